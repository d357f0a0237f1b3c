package dialog

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/darn/darn/internal/lang"
	"github.com/darn/darn/internal/project/testcode"
	"github.com/darn/darn/internal/session"
	"github.com/darn/darn/internal/source"
	"github.com/darn/darn/internal/strategy"
)

// Of the times that a line is reached, these many are shown from each end.
const firstVisits, lastVisits = 6, 3

// A Probe asks what some expressions are whenever a line is about to run.
type Probe struct {
	Path        string
	Line        int
	Expressions []string
	// Test is the id of the test to run. Empty means the failure that Failures shows first.
	Test string
}

// Values runs a failing test on the unpatched code and describes what the probe
// saw, or why it saw nothing.
func Values(ctx context.Context, lab strategy.Lab, probe Probe) (string, error) {
	text, _, err := probe.run(ctx, lab)
	return text, err
}

func (probe Probe) run(ctx context.Context, lab strategy.Lab) (text string, seen bool, err error) {
	problem := lab.Problem()
	s := problem.Subject
	if !slices.Contains(s.Sources, probe.Path) {
		return "Values can be read only in source files that are no tests.", false, nil
	}
	if len(problem.Baseline.Failing) == 0 {
		return "The code does not build, so nothing runs.", false, nil
	}
	if probe.Test == "" {
		probe.Test = easiestFirst(problem.Baseline.Failing, nil)[0].ID
	}
	tree, err := s.Tree(probe.Path)
	if err != nil {
		return "", false, err
	}
	statement := testcode.StatementAt(tree, probe.Line)
	if statement == nil {
		return fmt.Sprintf("No statement runs at line %d of %s.", probe.Line, probe.Path), false, nil
	}
	logger := s.Language(probe.Path).Logger(tree)
	var edits []source.Edit
	for i, expression := range probe.Expressions {
		edits = append(edits, logger.Before(statement, i, expression))
	}
	report, err := lab.Observe(ctx, session.Experiment{Patch: logger.Patch(edits...), Tests: []string{probe.Test}, LogsValues: true})
	if err != nil {
		return "", false, err
	}
	line := tree.File.Line(statement.Start)
	place := fmt.Sprintf("line %d (%s)", line, cut(strings.TrimSpace(Show(tree.File, tree.File.LineSpan(line))), 0, longestLine))
	visits := visitsIn(report.ValueLog, probe.Expressions)
	switch {
	case len(visits) == 0 && report.BuildError != "":
		return "The code does not build with those expressions:\n" + quote(s, report.BuildError), false, nil
	case len(visits) == 0 && report.Opaque:
		return fmt.Sprintf("Either %s is never reached, or the code does not build with those expressions:\n%s", place, quote(s, report.Output)), false, nil
	case len(visits) == 0:
		return fmt.Sprintf("Test %s never reaches %s.", probe.Test, place), false, nil
	}
	hangs := slices.ContainsFunc(report.Results, func(r lang.Result) bool { return r.Outcome == lang.Timeout })
	switch left := len(visits) - firstVisits - lastVisits; {
	case hangs && len(visits) > firstVisits:
		// How far an endless loop got differs from run to run.
		visits = append(visits[:firstVisits], "[and so on, until the time ran out]")
	case left > 0:
		visits = slices.Replace(visits, firstVisits, firstVisits+left, fmt.Sprintf("[%d more times]", left))
	}
	return fmt.Sprintf("In test %s, each time just before %s:\n%s", probe.Test, place, strings.Join(visits, "\n")), true, nil
}

// visitsIn returns a line for each time that the probe ran.
func visitsIn(log string, expressions []string) []string {
	var visits []string
	for _, line := range lang.ReadLog(strings.ToValidUTF8(log, "?")) {
		i := line.Mark
		if i >= len(expressions) {
			continue
		}
		if line.Failed {
			line.Text = "fails with " + line.Text
		}
		text := expressions[i] + " = " + cut(line.Text, 0, longestLine)
		if i == 0 || len(visits) == 0 {
			visits = append(visits, text)
		} else {
			visits[len(visits)-1] += "; " + text
		}
	}
	return visits
}
