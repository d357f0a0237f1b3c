package spec

import (
	"context"
	"encoding/json"
	"regexp"
	"strings"

	"github.com/darn/darn/internal/model"
)

// callsPerStep bounds the tools that one reply may call.
const callsPerStep = 4

// reason lets the agent investigate, and returns its conclusions.
func (a *attempt) reason(ctx context.Context) (string, error) {
	defer func() { a.lab.Record(measureToolCalls, float64(len(a.consulted))) }()
	native := a.Model.NativeTools() && !a.PlainTools
	support, err := a.investigate(ctx, native)
	if native && model.FaultOf(err) == model.NoTools {
		return a.investigate(ctx, false)
	}
	return support, err
}

func (a *attempt) investigate(ctx context.Context, native bool) (string, error) {
	agent, opening := a.converse(stepReason, a.number), a.brief
	if native {
		agent.Tools = toolDescriptions()
	} else {
		opening.Tools = toolDescriptions()
	}
	reply, err := agent.say(ctx, "reason", opening)
	for step := 1; err == nil && step < a.Steps; step++ {
		calls := reply.Calls
		if len(calls) == 0 {
			// Even with tool calls, small models often write theirs out.
			calls = writtenCalls(reply.Text)
		}
		if len(calls) == 0 {
			break
		}
		results, failed := a.answer(ctx, calls, len(reply.Calls) > 0, step == a.Steps-1)
		if failed != nil {
			return "", failed
		}
		agent.Messages = append(agent.Messages, results...)
		reply, err = agent.ask(ctx)
	}
	if err != nil {
		return "", err
	}
	if sectionOf(reply.Text, causeHeading) == "" || reply.Truncated {
		return "", unusable(reply, "conclusions")
	}
	if at := intendedHeading.FindStringIndex(reply.Text); at != nil && at[0] < causeHeading.FindStringIndex(reply.Text)[0] {
		return reply.Text[at[0]:], nil
	}
	return reply.Text, nil
}

// answer runs the calls, and returns the messages that hold their results.
func (a *attempt) answer(ctx context.Context, calls []model.ToolCall, native, last bool) ([]model.Message, error) {
	var messages []model.Message
	var texts []string
	for i, call := range calls {
		result := "Not run: too many calls in one reply."
		if i < callsPerStep {
			var err error
			if result, err = a.call(ctx, call); err != nil {
				return nil, err
			}
		}
		messages, texts = append(messages, call.Result(result)), append(texts, "Result of "+call.Name+":\n"+result)
	}
	if !native {
		messages = []model.Message{{Role: model.User, Text: strings.Join(texts, "\n\n")}}
	}
	if !last {
		return messages, nil
	}
	// Within the last result, since not every server lets a user speak after a tool.
	conclude, err := a.Templates.Render("conclude", nil)
	messages[len(messages)-1].Text += "\n\n" + conclude
	return messages, err
}

// writtenCall matches up to the arguments of `CALL name {...}`, which is what the
// prompt asks for, and of the forms that models were trained on: `name({...})`,
// "Action Input:" on the next line, and `{"name": ..., "arguments": {...}}`.
var writtenCall = regexp.MustCompile("(CALL +)?\\b([a-z_]+)[\\s(:,\"`*]*(?:Action Input|arguments|parameters|json)?[\\s:\"`*]*\\{")

// writtenCalls finds the tool calls in plain text.
func writtenCalls(text string) []model.ToolCall {
	var calls []model.ToolCall
	for _, at := range writtenCall.FindAllStringSubmatchIndex(text, -1) {
		name := text[at[4]:at[5]]
		if announced := at[2] >= 0; !announced && toolCalled(name) == nil {
			continue
		}
		// A call with broken JSON has no arguments, and is told so.
		var object json.RawMessage
		_ = json.NewDecoder(strings.NewReader(text[at[1]-1:])).Decode(&object)
		if calls = append(calls, model.ToolCall{Name: name, Arguments: model.ParseArguments(object)}); len(calls) > callsPerStep {
			break
		}
	}
	return calls
}
