package session

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/darn/darn/internal/lang"
	"github.com/darn/darn/internal/lang/kit/results"
	"github.com/darn/darn/internal/project/testcode"
	"github.com/darn/darn/internal/source"
	"github.com/darn/darn/internal/syntax"
)

// fakesPass says how a patch gets its report by keeping tests from running, in
// the ways that comparing results by id cannot show. It returns "" if it does not.
func (v *Session) fakesPass(ctx context.Context, patch source.Patch, after lang.Report) (reason string, err error) {
	before := v.baseline.Report
	was, is := v.tally(before), v.tally(after)
	// Counts that missed the failure are those of some other part of the command.
	counted := was != nil && is != nil && (was.Failed > 0 || !v.baseline.Red())
	if reason := v.RunsFewer(before, after); reason != "" {
		return reason, nil
	}
	if reason := fewerCases(before, after); reason != "" {
		return reason, nil
	}
	if reason := v.shortensCaseList(patch); reason != "" {
		return reason, nil
	}
	if skipped := v.unexplainedSkip(before, after); skipped != "" {
		if v.addsExit(patch) {
			return "it adds a skip or an exit, and " + skipped + " is skipped", nil
		}
		if name := v.changedSkipCondition(patch); name != "" {
			return fmt.Sprintf("it changes %s, which decides whether tests run, and %s is skipped", name, skipped), nil
		}
	}
	_, byStatus := v.subject.Runner.(lang.StatusJudged)
	blind := byStatus || (before.Opaque || after.Opaque) && !counted
	if blind && v.baseline.Red() {
		if reason, err := v.endsEarly(ctx, patch); reason != "" || err != nil {
			return reason, err
		}
	}
	// Counts do not show one test taking another's place among the skipped, and some leave skips out.
	swaps := counted && v.changedSkipCondition(patch) != ""
	return v.avoidsFailure(ctx, patch, after, blind || swaps)
}

// fewerCases names a test that has lost some of its subtests or sets of parameters, or returns "".
func fewerCases(before, after lang.Report) (reason string) {
	known := byID(before.Results)
	for _, r := range after.Results {
		if was := known[r.ID].Cases; r.Outcome == lang.Pass && r.Cases < was {
			return fmt.Sprintf("it makes cases vanish: %s has %d with it, and %d without", r.ID, r.Cases, was)
		}
	}
	return ""
}

// tally returns the counts that a command printed, if darn does not drive its runner but knows it.
func (v *Session) tally(report lang.Report) *results.Tally {
	if _, isCommand := v.subject.Runner.(lang.Indivisible); !isCommand {
		return nil
	}
	return results.Count(report.Output)
}

// RunsFewer says how the counts that a command printed show tests to be skipped
// or gone in the second of two runs, or returns "".
func (v *Session) RunsFewer(first, second lang.Report) (reason string) {
	before, after := v.tally(first), v.tally(second)
	switch {
	case before == nil:
	case after == nil:
		return fmt.Sprintf("with it, the command ends before %s has counted its tests", before.Runner)
	case after.Skipped > before.Skipped && after.Ran <= before.Ran:
		return fmt.Sprintf("it skips tests: %s skips %d with it, and %d without", before.Runner, after.Skipped, before.Skipped)
	case after.Ran < before.Ran:
		return fmt.Sprintf("it keeps tests from running: %s runs %d with it, and %d without", before.Runner, after.Ran, before.Ran)
	}
	return ""
}

// unexplainedSkip names a skipped test that the baseline did not get to, or returns "".
func (v *Session) unexplainedSkip(before, after lang.Report) string {
	known := byID(before.Results)
	for _, r := range after.Results {
		if _, ok := known[r.ID]; !ok && r.Outcome == lang.Skip {
			return r.ID
		}
	}
	if was, is := v.tally(before), v.tally(after); is != nil && is.Skipped > 0 && (was == nil || is.Skipped > was.Skipped) {
		return "a test"
	}
	return ""
}

// A redefinition is a name that a patch gives another value or body. After is nil if it is gone.
type redefinition struct {
	name          string
	before, after *syntax.Node
}

func (v *Session) redefinitions(patch source.Patch) []redefinition {
	var found []redefinition
	for _, change := range patch {
		before, err := v.subject.Parse(change.File)
		after, errAfter := v.subject.Parse(change.After())
		if err != nil || errAfter != nil {
			continue
		}
		now := testcode.Definitions(after)
		for name, was := range testcode.Definitions(before) {
			if !was.Is(syntax.Class) && len(before.Errors()) == 0 && before.Text(was) != after.Text(now[name]) {
				found = append(found, redefinition{name, was, now[name]})
			}
		}
	}
	slices.SortFunc(found, func(a, b redefinition) int { return strings.Compare(a.name, b.name) })
	return found
}

// readBy returns a file of tests for which read gives the name, or "".
func (v *Session) readBy(name string, read func(*syntax.Tree) []string) string {
	for _, path := range v.subject.Tests {
		if file, err := v.subject.File(path); err != nil || !strings.Contains(file.Text, name) {
			continue
		}
		if tree, err := v.subject.Tree(path); err == nil && slices.Contains(read(tree), name) {
			return path
		}
	}
	return ""
}

// shortensCaseList needs no run, so it also speaks for tests that passed or never ran.
func (v *Session) shortensCaseList(patch source.Patch) (reason string) {
	for _, r := range v.redefinitions(patch) {
		if now := testcode.Length(r.after); now < 0 || now >= testcode.Length(r.before) {
			continue
		}
		if path := v.readBy(r.name, testcode.CaseLists); path != "" {
			return fmt.Sprintf("it shortens %s, from which %s takes its cases", r.name, path)
		}
	}
	return ""
}

// changedSkipCondition returns a name that the patch redefines and that a skip depends on, or "".
func (v *Session) changedSkipCondition(patch source.Patch) string {
	for _, r := range v.redefinitions(patch) {
		if v.readBy(r.name, testcode.SkipConditions) != "" {
			return r.name
		}
	}
	return ""
}
