package think

import (
	"embed"

	"github.com/darn/darn/internal/model"
	"github.com/darn/darn/internal/model/pool"
	"github.com/darn/darn/internal/model/prompt"
)

//go:embed prompts/*.tmpl
var promptFiles embed.FS

// Prompts are the strategy's templates.
var Prompts = prompt.Set{Name: Name, Files: promptFiles}

// A question is the data of the "fix" template.
type question struct {
	Language, Path, Code string
	Context, Lines       string
	Failures             string
	// Suspected says that the bug may be elsewhere.
	Suspected  bool
	StepByStep bool
}

// An answer is the data of the "answer" template.
type answer struct{ Language, Reasoning, Fixed string }

// opening writes a conversation's start. The examples are earlier turns, from
// which a model picks up the form of an answer better than from quotations.
func opening(templates *prompt.Templates, with parts, examples []pool.Example, bug question) ([]model.Message, error) {
	var messages []model.Message
	var failed error
	say := func(role model.Role, name string, data any) {
		text, err := templates.Render(name, data)
		if err != nil {
			failed = err
		} else if text != "" {
			messages = append(messages, model.Message{Role: role, Text: text})
		}
	}
	ask := func(q question) {
		if q.StepByStep = with.reasoning; !with.tests {
			q.Failures = ""
		}
		say(model.User, "fix", q)
	}
	say(model.System, "system", nil)
	for _, e := range examples {
		ask(question{Language: e.Language, Code: e.Buggy, Failures: e.Failure})
		a := answer{Language: e.Language, Fixed: e.Fixed}
		if with.reasoning {
			a.Reasoning = e.Explanation
		}
		say(model.Assistant, "answer", a)
	}
	ask(bug)
	return messages, failed
}
