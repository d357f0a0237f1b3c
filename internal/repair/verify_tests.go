package repair

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/darn/darn/internal/base/event"
	"github.com/darn/darn/internal/lang"
	"github.com/darn/darn/internal/project"
	"github.com/darn/darn/internal/project/testcode"
	"github.com/darn/darn/internal/source"
)

// newTestTimeout bounds a test that has never run, and so may just be slow.
const newTestTimeout = 2 * time.Minute

// runOwnTests runs the tests as the patch leaves them, with its code and without.
func (r *run) runOwnTests(t *trial) error {
	r.options.Events.Phase("running the patch's own tests, with its code and without")
	limits := r.session.Limits()
	patient := limits
	if r.options.TestTimeout == 0 {
		patient.TestTimeout, patient.Timeout = max(limits.TestTimeout, newTestTimeout), max(limits.Timeout, newTestTimeout)
	}
	old, err := r.oldTests(t, patient)
	if err != nil {
		return err
	}
	after, err := r.session.Run(r.ctx, t.whole, patient)
	if err != nil {
		return err
	}
	before := after
	if len(t.code) > 0 {
		// A test may be new because the old code hangs.
		for _, result := range after.Results {
			limits.TestTimeout = max(limits.TestTimeout, 5*result.Duration)
		}
		limits.Timeout, limits.HangTimeout = max(limits.Timeout, limits.TestTimeout), 0
		if before, err = r.session.Run(r.ctx, t.aside, limits); err != nil {
			return err
		}
	}
	r.result.NewTests = r.newTests(old, before, after)
	r.object(t, old, after)
	return nil
}

// oldTests returns how the old tests go with the patch's code, by id.
func (r *run) oldTests(t *trial, limits lang.Request) (old map[string]lang.Result, err error) {
	report := r.result.Baseline.Report
	if r.options.Focus != nil || report.BuildError != "" || report.Incomplete {
		// The baseline did not see them all.
		report, err = r.session.Run(r.ctx, t.code, limits)
		return resultsByID(report.Results), err
	}
	old = resultsByID(slices.Concat(report.Results, t.old.Failures))
	for _, id := range t.old.Fixed {
		old[id] = lang.Result{ID: id, File: old[id].File, Outcome: lang.Pass}
	}
	return old, nil
}

func resultsByID(results []lang.Result) map[string]lang.Result {
	index := map[string]lang.Result{}
	for _, result := range results {
		index[result.ID] = result
	}
	return index
}

// newTests picks out the tests that the patch adds or adds to. One that an edit
// may have changed is not among them, whatever its id.
func (r *run) newTests(old map[string]lang.Result, before, after lang.Report) (tests []NewTest) {
	given, was, now := r.result.GivenTests, resultsByID(before.Results), resultsByID(after.Results)
	altered := given.Altered()
	// An edit outside any test, as of a helper or a table, may bear on all of them.
	shared := slices.ContainsFunc(altered, func(c ChangedTest) bool {
		return c.Change == testcode.Edited && !slices.ContainsFunc(after.Results, c.names)
	})
	lostCases := map[string]bool{}
	for id := range old {
		if test, _, isCase := strings.Cut(id, "["); isCase && now[id].ID == "" {
			lostCases[test] = true
		}
	}
	for _, result := range after.Results {
		test := NewTest{ID: result.ID, Before: was[result.ID].Outcome, After: result.Outcome}
		names := func(c ChangedTest) bool { return c.names(result) }
		parent, _, _ := strings.Cut(result.ID, "[")
		_, isOld := old[result.ID]
		switch {
		case slices.ContainsFunc(altered, names), lostCases[parent], slices.Contains(r.result.Baseline.Flaky, result.ID):
		case result.ID == lang.WholeCommand:
			if after.Opaque && !r.result.Baseline.Red() && len(altered) == 0 && test.Before != "" {
				tests = append(tests, test)
			}
		case isOld:
			grown := slices.ContainsFunc(given.ChangedTests, names) || test.Proves()
			if grown && !shared && test.Before != "" && old[result.ID].Outcome == lang.Pass && !slices.Contains(r.result.Failing, result.ID) {
				tests = append(tests, test)
			}
		case test.Before != "":
			tests = append(tests, test)
		case before.BuildError != "":
			tests = append(tests, NewTest{result.ID, Unbuilt, result.Outcome})
		}
	}
	return tests
}

// object finds what goes wrong only once the patch's own tests are in.
func (r *run) object(t *trial, old map[string]lang.Result, after lang.Report) {
	var broken, silenced []string
	for _, result := range after.Results {
		was, isOld := old[result.ID]
		if !result.Outcome.Failed() || isOld && was.Outcome.Failed() || slices.Contains(r.result.Baseline.Flaky, result.ID) {
			continue
		}
		t.failures = append(t.failures, result)
		if isOld && !slices.ContainsFunc(r.result.NewTests, func(test NewTest) bool { return test.ID == result.ID }) {
			broken = append(broken, result.ID)
		}
	}
	now, altered := resultsByID(after.Results), r.result.Altered()
	for id, was := range old {
		shown := slices.ContainsFunc(altered, func(c ChangedTest) bool { return c.mayEnd(was, r.subject) })
		if outcome := now[id].Outcome; was.Outcome == lang.Pass && id != lang.WholeCommand && (outcome == lang.Skip || outcome == "" && !shown) {
			silenced = append(silenced, id)
		}
	}
	slices.Sort(silenced)
	fewer := r.session.RunsFewer(r.result.Baseline.Report, after)
	switch {
	case after.BuildError != "" && t.old.Reason == "":
		t.objection = "its tests do not build or load:\n" + strings.TrimSpace(after.BuildError)
	case len(broken) > 0:
		t.objection = "with its changes to the tests, it breaks " + List(broken)
	case len(silenced) > 0:
		t.objection = fmt.Sprintf("its changes to the tests skip %s, or keep that from running", List(silenced))
	case len(t.failures) > 0:
	case after.Incomplete:
		t.objection = "the test command does not end normally with its changes to the tests"
	case !slices.ContainsFunc(altered, func(c ChangedTest) bool { return c.Change == testcode.Deleted }):
		t.objection = fewer
	}
}

// onlyNewTestsProve reports whether the old tests have nothing to say, and the new ones have.
func (t *trial) onlyNewTestsProve(first *Result) bool {
	return t.harmless && len(first.Patches) == 0 && t.objection == "" && len(first.proofs()) > 0
}

// newTestsMayConvince reports whether a patch that the old tests are too weak to
// vouch for brings tests that could, and leaves the old ones as they were.
func (t *trial) newTestsMayConvince(first *Result) bool {
	return first.Status == Doubtful && len(first.TestDoubts)+len(first.Altered())+len(t.failures) == 0 && t.objection == "" && len(first.proofs()) > 0
}

// proveByNewTests confirms and rates the code as a fix of the patch's own tests.
func (t *trial) proveByNewTests(ctx context.Context, s *project.Subject, first *Result, options Options) (*Result, error) {
	s.Advance(t.aside)
	if options.Focus != nil {
		options.Focus = slices.Concat(first.proofs(), t.old.Fixed)
	}
	events := options.Events
	options.Events = func(e event.Event) {
		if e.Kind != event.Note || !slices.Contains(first.Notes, e.Text) {
			events.Emit(e)
		}
	}
	result, err := conduct(ctx, s, options, func(r *run) error {
		r.result.AlreadyApplied, r.result.GivenTests = first.AlreadyApplied, first.GivenTests
		// A file may hold both, so the code is cut anew.
		var code source.Patch
		for _, change := range t.whole {
			file, err := s.AnyFile(change.File.Path)
			if err != nil {
				return err
			}
			code = append(code, file.Become(change.After())...)
		}
		_, err := r.judge(code)
		return err
	})
	result.Seconds += first.Seconds
	result.Notes = append(slices.DeleteFunc(first.Notes, func(note string) bool { return slices.Contains(result.Notes, note) }), result.Notes...)
	if first.Status == Doubtful {
		return result, err
	}
	for i := range result.Patches {
		// The patch's edits of old tests neither count as fixes nor hide what still fails.
		e := &result.Patches[i].Evidence
		e.Fixed, e.OthersPassed, e.StillFailing = first.proofs(), len(first.Baseline.Passing), slices.Clone(first.Failing)
		result.Patches[i].Complete = result.Patches[i].Complete && !first.Baseline.Red()
	}
	return result, err
}

// conclude makes the result speak of the whole patch.
func (t *trial) conclude(result *Result, s *project.Subject, options Options) {
	var failing []string
	for _, failure := range t.failures {
		failing = append(failing, failure.ID)
	}
	switch {
	case result.Rejection != "":
		t.explainRejection(result, s)
	case t.objection != "":
		result.refuse(t.objection, t.failures)
	case len(t.failures) > 0 && len(result.Patches) == 0:
		result.refuse("a test that it adds fails with it: "+List(failing), t.failures)
	case len(result.Patches) > 0:
		p := &result.Patches[0]
		p.Edits, p.Diff, p.Complete = t.whole, t.whole.Diff(options.diffPrefix(s)), p.Complete && len(failing) == 0
		p.Evidence.StillFailing = append(p.Evidence.StillFailing, failing...)
		for _, id := range result.proofs() {
			if !slices.Contains(p.Evidence.Fixed, id) {
				p.Evidence.Fixed = append(p.Evidence.Fixed, id)
			}
		}
		if len(t.old.Fixed) == 0 {
			p.Evidence.Limits = append(p.Evidence.Limits, "Only the patch's own tests show a fault, so check that they ask for the right thing.")
		}
		result.Evidence, result.FailuresAfter = p.Evidence, t.failures[:min(len(t.failures), maxFailuresAfter)]
		if result.Patch, result.PatchBytes = "", nil; !p.Complete {
			result.Status, result.StoppedBy = Partial, StoppedByExhaustion
		} else if result.Status == Fixed {
			if result.Patch = p.Diff; !utf8.ValidString(p.Diff) {
				result.PatchBytes = []byte(p.Diff)
			}
		}
	}
}

// explainRejection adds what the part that was set aside has to do with it.
func (t *trial) explainRejection(result *Result, s *project.Subject) {
	if len(t.code) == 0 {
		result.Rejection = fmt.Sprintf("it changes only %s, and the old tests are judged without that", List(result.SetAside))
	}
	other := slices.IndexFunc(result.SetAside, func(name string) bool { return s.Language(name) == nil && !project.IsTestPath(name) })
	switch {
	case result.Next != "":
	case len(result.Altered()) > 0:
		result.Next = "Its edits of old tests never count. If those tests were wrong, commit the edits first, and verify the rest."
	case other >= 0:
		result.Next = fmt.Sprintf("If %[1]s neither configures the tests nor holds what they expect, pass --allow %[1]s.", result.SetAside[other])
	}
}
