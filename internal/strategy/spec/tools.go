package spec

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/darn/darn/internal/lang"
	"github.com/darn/darn/internal/model"
	"github.com/darn/darn/internal/model/pool"
	"github.com/darn/darn/internal/strategy/dialog"
	"github.com/darn/darn/internal/strategy/spec/inspect"
)

const (
	// resultBytes bounds what one call tells the model.
	resultBytes     = 6000
	mostExpressions = 8
)

type arguments = map[string]string

// A tool is something that the reasoning agent can do.
type tool struct {
	model.Tool
	run func(context.Context, *attempt, arguments) (string, error)
}

var (
	variableName = model.Parameter{Name: "name", Description: "the variable or field"}
	methodName   = model.Parameter{Name: "name", Description: "the function or method, perhaps as Class.method"}
	className    = model.Parameter{Name: "name", Description: "the class, struct or type"}
	oneFile      = model.Parameter{Name: "file", Description: "the file's path in the project"}
	anyFile      = model.Parameter{Name: "file", Description: "look only in this file", Optional: true}
)

func takes(name, description string, parameters ...model.Parameter) model.Tool {
	return model.Tool{Name: name, Description: description, Parameters: parameters}
}

func byName(ask func(*inspect.Index, string) (string, error), parameter string) func(context.Context, *attempt, arguments) (string, error) {
	return func(_ context.Context, a *attempt, args arguments) (string, error) {
		return ask(a.index, args[parameter])
	}
}

func byNameInFile(ask func(*inspect.Index, string, string) (string, error)) func(context.Context, *attempt, arguments) (string, error) {
	return func(_ context.Context, a *attempt, args arguments) (string, error) {
		return ask(a.index, args["name"], args["file"])
	}
}

// tools are the ten of the paper's Table 1, under its names, and one more.
var tools = []tool{
	{takes("identify_variable", "Where a variable is declared, its type, and where it is used.", variableName, anyFile), byNameInFile((*inspect.Index).Variable)},
	{takes("find_variable_assignments", "Every place that gives a variable a value.", variableName, anyFile), byNameInFile((*inspect.Index).Assignments)},
	{takes("track_variable_dataflow", "Where a variable's values come from, and where they go.", variableName, anyFile), byNameInFile((*inspect.Index).Dataflow)},
	{takes("trace_method_usage", "Every call of a function, in sources and tests.", methodName), byName((*inspect.Index).Calls, "name")},
	{takes("analyze_method_details", "A function's parameters, what it calls, and its code with line numbers.", methodName, anyFile), byNameInFile((*inspect.Index).Details)},
	{takes("find_method_in_file", "An outline of a function's branches, loops and exits.", methodName, anyFile), byNameInFile((*inspect.Index).ControlFlow)},
	{takes("find_class_loc", "The file and lines that define a class.", className), byName((*inspect.Index).ClassLocation, "name")},
	{takes("identify_class", "A class's definition, with its fields and methods.", className), byName((*inspect.Index).Class, "name")},
	{takes("get_imports", "What a file imports.", oneFile), byName((*inspect.Index).Imports, "file")},
	{takes("example_retrieval", "A past bug with similar code and cause, and its fix, if there is one.",
		model.Parameter{Name: "root_cause", Description: "your diagnosis, in a sentence or two"}), retrieve},
	{takes("read_runtime_values", "Runs a failing test, and gives the values of expressions each time that a line is about to run.", oneFile,
		model.Parameter{Name: "line", Description: "the line's number"},
		model.Parameter{Name: "expressions", Description: "expressions without side effects, separated by semicolons"},
		model.Parameter{Name: "test", Description: "a failing test's id, if not the first", Optional: true}), readValues},
}

func toolDescriptions() []model.Tool {
	var all []model.Tool
	for _, t := range tools {
		all = append(all, t.Tool)
	}
	return all
}

func toolCalled(name string) *tool {
	if i := slices.IndexFunc(tools, func(t tool) bool { return t.Name == name }); i >= 0 {
		return &tools[i]
	}
	return nil
}

// call runs a tool. A mistake in the call is its result, from which the model can
// learn; an error is what ends the run.
func (a *attempt) call(ctx context.Context, call model.ToolCall) (string, error) {
	t := toolCalled(call.Name)
	if t == nil {
		return "Error: there is no such tool.", nil
	}
	for _, p := range t.Parameters {
		if !p.Optional && strings.TrimSpace(call.Arguments[p.Name]) == "" {
			return fmt.Sprintf("Error: the arguments must be a JSON object with %q: %s.", p.Name, p.Description), nil
		}
	}
	a.consulted = append(a.consulted, t.Name)
	a.problem.Events.Detail("attempt %d: the agent calls %s", a.number+1, t.Name)
	result, err := t.run(ctx, a, call.Arguments)
	if _, spent := errors.AsType[*model.BudgetError](err); spent || ctx.Err() != nil || model.FaultOf(err) == model.Fatal {
		return "", err
	} else if err != nil {
		result = "Error: " + err.Error()
	}
	if len(result) > resultBytes {
		result = strings.ToValidUTF8(result[:resultBytes], "") + "\n[the rest is left out]"
	}
	return result, nil
}

func retrieve(ctx context.Context, a *attempt, args arguments) (string, error) {
	const none = "No past bug is similar enough."
	if a.Examples == nil {
		return none, nil
	}
	// The cause is about one function, and which is best told by its words.
	likeliest := a.suspects[max(0, slices.IndexFunc(a.suspects, func(s dialog.Suspect) bool {
		return s.Name != "" && strings.Contains(args["root_cause"], s.Name[strings.LastIndexByte(s.Name, '.')+1:])
	}))]
	example, cosine, err := a.Examples.Nearest(ctx, pool.Query{Code: likeliest.Code(), Problem: a.Problem}, args["root_cause"])
	if example == nil {
		return none, err
	}
	hit := cosine > a.Threshold
	a.lab.Record(measureSimilarity, cosine)
	a.lab.Record(measureHit, oneIf(hit))
	if !hit {
		return none, nil
	}
	a.retrieved = append(a.retrieved, example.Origin)
	return a.Templates.Render("example", example)
}

func readValues(ctx context.Context, a *attempt, args arguments) (_ string, err error) {
	probe := dialog.Probe{Test: args["test"]}
	if probe.Path, err = a.index.File(args["file"]); err != nil {
		return "", err
	}
	if probe.Line, err = strconv.Atoi(strings.TrimSpace(args["line"])); err != nil {
		return "", errors.New("line must be one number")
	}
	if probe.Test != "" && !slices.ContainsFunc(a.problem.Baseline.Failing, func(r lang.Result) bool { return r.ID == probe.Test }) {
		return "", errors.New("no failing test has that id; leave it out to run the first")
	}
	// Models also give a JSON list, whatever the description says.
	if json.Unmarshal([]byte(args["expressions"]), &probe.Expressions) != nil {
		probe.Expressions = strings.Split(args["expressions"], ";")
	}
	for i, expression := range probe.Expressions {
		probe.Expressions[i] = strings.TrimSpace(expression)
	}
	probe.Expressions = slices.DeleteFunc(probe.Expressions, func(e string) bool { return e == "" })
	if n := len(probe.Expressions); n == 0 || n > mostExpressions {
		return "", fmt.Errorf("give from 1 to %d expressions", mostExpressions)
	}
	return dialog.Values(ctx, a.lab, probe)
}
