package spec

import (
	"embed"
	"slices"

	"github.com/darn/darn/internal/model"
	"github.com/darn/darn/internal/model/prompt"
	"github.com/darn/darn/internal/strategy/dialog"
)

//go:embed prompts/*.tmpl
var promptFiles embed.FS

// Prompts are the strategy's templates.
var Prompts = prompt.Set{Name: Name, Files: promptFiles}

// A brief is the data of the templates about one attempt. It fills as the attempt goes on.
type brief struct {
	Code          []listing
	Failures      string
	Specification string
	// Support is what the reasoning agent concluded.
	Support string
	// Earlier is the last attempt's outcome, or nil.
	Earlier *setback
	// Tools is empty where the model has tool calls of its own.
	Tools []model.Tool
	Steps int
}

// A listing is one suspect as a prompt shows it.
type listing struct {
	Language, Path, Name string
	Line                 int
	Code, Context, Lines string
}

// A setback is a diagnosis whose code did not pass.
type setback struct {
	Cause string
	dialog.Feedback
}

func listings(suspects []dialog.Suspect, lean bool) []listing {
	var all []listing
	for _, s := range suspects {
		file := s.File()
		l := listing{Language: s.Language.Name, Path: file.Path, Name: s.Name, Line: file.Line(s.Span.Start), Code: s.Code(), Lines: s.GivenCode()}
		switch again := slices.ContainsFunc(all, func(other listing) bool { return other.Path == l.Path }); {
		case lean:
		case !again:
			l.Context = s.Context(dialog.ContextBytes)
		case len(file.Text) > dialog.ContextBytes: // A smaller file has been shown whole.
			l.Context = s.Context(dialog.ContextBytes / 4)
		}
		all = append(all, l)
	}
	return all
}
