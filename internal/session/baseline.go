package session

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/darn/darn/internal/base/advice"
	"github.com/darn/darn/internal/lang"
)

// A Baseline is how the tests go before any patch.
type Baseline struct {
	lang.Report
	// Failing lists the tests to repair: those that fail every time, within --focus.
	// It may be empty while BuildError is set.
	Failing []lang.Result
	// Passing lists the ids of the tests that a patch must not break.
	Passing []string
	// Flaky lists tests that both passed and failed. In a project they decide
	// nothing; a single program must pass every case all the same.
	Flaky []string
	// Coverage is by test id, and nil where the runner gives none.
	Coverage map[string]lang.Coverage
	// Duration is the wall-clock time of the test command.
	Duration time.Duration
	// Ordered says that the failures depend on the tests that run before them.
	Ordered bool
	// Slow says that a test which seemed to hang only needed more time.
	Slow bool
}

// Red reports whether there is anything to repair.
func (b *Baseline) Red() bool { return len(b.Failing) > 0 || b.BuildError != "" }

func (b *Baseline) hangs() bool {
	return slices.ContainsFunc(b.Failing, func(r lang.Result) bool { return r.Outcome == lang.Timeout })
}

// overhead is the time that the test command spends outside its tests.
func (b *Baseline) overhead() time.Duration {
	rest := b.Duration
	for _, r := range b.Results {
		rest -= r.Duration
	}
	return max(rest, 0)
}

func (b *Baseline) markFlaky(id string) {
	b.Flaky = append(b.Flaky, id)
	b.Failing = slices.DeleteFunc(b.Failing, func(r lang.Result) bool { return r.ID == id })
	b.Passing = slices.DeleteFunc(b.Passing, func(passing string) bool { return passing == id })
}

// Baseline runs the tests on the unpatched subject, reruns the failures, and
// measures coverage.
func (v *Session) Baseline(ctx context.Context) (*Baseline, error) {
	v.options.Events.Phase("running the tests: %s", v.subject.Runner.Command())
	cache := v.baselineCache()
	baseline, err := v.recall(ctx, cache)
	if baseline == nil && err == nil {
		if baseline, err = v.measure(ctx); err == nil && baseline.Red() {
			cache.store(baseline)
		}
	}
	if err != nil {
		return nil, err
	}
	v.baseline, v.suite = baseline, newSuite(baseline, v.subject)
	return baseline, nil
}

// recall returns the stored baseline if its failures still fail as they did.
// That catches changes outside the tree, such as a newly installed package.
func (v *Session) recall(ctx context.Context, cache baselineCache) (*Baseline, error) {
	stored := cache.load()
	if stored == nil || stored.BuildError != "" || stored.Ordered || stored.hangs() {
		return nil, nil
	}
	if stored.Slow {
		v.allowSlowTests()
	}
	v.markTestFiles(stored.Results)
	again, err := v.rerun(ctx, stored)
	if err != nil || slices.ContainsFunc(again.sample, again.differs) {
		return nil, err
	}
	v.options.Events.Detail("the baseline is the stored one for this tree")
	return stored, nil
}

func (v *Session) measure(ctx context.Context) (*Baseline, error) {
	b, err := v.firstRun(ctx)
	if err != nil {
		return nil, err
	}
	if v.markTestFiles(b.Results); !b.Red() {
		return b, nil
	}
	var again rerun
	var slow bool
	group, groupCtx := errgroup.WithContext(ctx)
	group.Go(func() (err error) { again, err = v.rerun(groupCtx, b); return err })
	group.Go(func() (err error) { slow, err = v.onlySlow(groupCtx, b); return err })
	var coverage map[string]lang.Coverage
	group.Go(func() error { coverage = v.cover(groupCtx, b); return nil })
	if err := group.Wait(); err != nil {
		return nil, err
	}
	if slow {
		v.allowSlowTests()
		return v.measure(ctx)
	}
	b.Coverage, b.Slow = coverage, v.limits.TestTimeout == slowTest
	return b, v.explainDifferences(ctx, b, again)
}

func (v *Session) markTestFiles(results []lang.Result) {
	var files []string
	for _, r := range results {
		if r.File != "" && !slices.Contains(files, r.File) {
			files = append(files, r.File)
		}
	}
	v.subject.MarkTests(files)
}

func (v *Session) firstRun(ctx context.Context) (*Baseline, error) {
	started := time.Now()
	report, err := v.Run(ctx, nil, v.only(v.options.Focus))
	if err != nil {
		return nil, err
	}
	b := &Baseline{Report: report, Duration: time.Since(started)}
	for _, r := range report.Results {
		switch {
		case r.Outcome == lang.Pass:
			b.Passing = append(b.Passing, r.ID)
		case r.Outcome.Failed() && v.inFocus(r.ID):
			b.Failing = append(b.Failing, r)
		}
	}
	if err := v.checkFocus(report); err != nil {
		return nil, err
	}
	if !b.Red() && report.Incomplete {
		b.BuildError = "the test command did not finish normally\n" + report.Output
	}
	if !b.Red() && len(b.Passing) == 0 {
		return nil, advice.Wrap(fmt.Errorf("no tests ran under %s", v.subject.Runner.Command()),
			"Add a test that fails, or give the command that runs yours with --test CMD.")
	}
	return b, nil
}

// selects reports whether name is id, or a file, class or test that id is part of.
func selects(name, id string) bool {
	rest, ok := strings.CutPrefix(id, strings.TrimSuffix(strings.TrimPrefix(name, "./"), "/"))
	return ok && (rest == "" || strings.ContainsRune(":[/.# ", rune(rest[0])))
}

func (v *Session) inFocus(id string) bool {
	return v.options.Focus == nil || slices.ContainsFunc(v.options.Focus, func(name string) bool { return selects(name, id) })
}

func (v *Session) checkFocus(report lang.Report) error {
	if report.Opaque && v.options.Focus != nil {
		return advice.Wrap(errors.New("--focus needs test names, and this command gives only an exit status"),
			"Select the test in the command itself.")
	}
	for _, name := range v.options.Focus {
		if report.BuildError == "" && !slices.ContainsFunc(report.Results, func(r lang.Result) bool { return selects(name, r.ID) }) {
			return advice.Wrap(fmt.Errorf("no test is named %q", name), "Use the runner's own id; darn locate lists those of the failing tests.")
		}
	}
	return nil
}

// cover returns nil where coverage cannot be had: the ranking does without.
func (v *Session) cover(ctx context.Context, b *Baseline) map[string]lang.Coverage {
	coverer, ok := v.subject.Runner.(lang.Coverer)
	if !ok || len(b.Failing) == 0 {
		return nil
	}
	defer v.takeTurn()()
	view, err := v.sandbox.View(ctx)
	var coverage map[string]lang.Coverage
	if err == nil {
		defer view.Close()
		coverage, err = coverer.Cover(ctx, view, v.impatient(v.options.Focus, b), v.subject.Sources)
	}
	if err != nil && ctx.Err() == nil {
		v.options.Events.Note("no coverage, so the ranking is rougher: %v", err)
		return nil
	}
	return coverage
}

// impatient returns a request that waits only briefly for tests known to hang.
func (v *Session) impatient(tests []string, b *Baseline) lang.Request {
	req := v.only(tests)
	req.Budgets = map[string]time.Duration{}
	for _, r := range b.Results {
		if r.Outcome == lang.Timeout {
			req.Budgets[r.ID] = min(laterHang/5, req.TestTimeout)
		} else {
			req.Budgets[r.ID] = max(req.TestTimeout, budgetFactor*r.Duration)
		}
	}
	return req
}

// onlySlow gives a project's first time-out much longer, so that a slow test is
// not taken for a failure and "repaired".
func (v *Session) onlySlow(ctx context.Context, b *Baseline) (bool, error) {
	first := slices.IndexFunc(b.Failing, func(r lang.Result) bool { return r.Outcome == lang.Timeout })
	if first < 0 || v.limits.TestTimeout == slowTest || v.subject.Program != nil || v.options.TestTimeout > 0 {
		return false, nil
	}
	if v.indivisible() {
		// A long build or suite has printed something by now.
		return strings.TrimSpace(b.Output) != "", nil
	}
	id := b.Failing[first].ID
	req := v.only([]string{id})
	req.TestTimeout = secondLook
	// A test that blocks uses no CPU time, so bound the wait too, allowing for start-up.
	req.Timeout = 2*req.TestTimeout + b.overhead()
	report, err := v.Run(ctx, nil, req)
	result, ran := byID(report.Results)[id]
	return ran && result.Outcome != lang.Timeout, err
}

func (v *Session) allowSlowTests() {
	v.options.Events.Phase("running the tests again, with %s for each", slowTest)
	v.limits.TestTimeout, v.limits.HangTimeout = slowTest, 0
	if v.indivisible() {
		v.limits.Timeout = slowTest
	}
}

// A rerun is a second run of some of a baseline's failures, on their own.
type rerun struct {
	sample  []lang.Result
	results map[string]lang.Result
}

// maxRerunCases bounds the rerun of a program's cases, which share no state.
const maxRerunCases = 4

func (v *Session) rerun(ctx context.Context, b *Baseline) (rerun, error) {
	sample := slices.DeleteFunc(slices.Clone(b.Failing), func(r lang.Result) bool { return r.Outcome == lang.Timeout })
	if v.subject.Program != nil {
		sample = sample[:min(len(sample), maxRerunCases)]
	}
	if len(sample) == 0 {
		return rerun{}, nil
	}
	report, err := v.Run(ctx, nil, v.only(ids(sample)))
	return rerun{sample, byID(report.Results)}, err
}

func (r rerun) differs(first lang.Result) bool {
	second := r.results[first.ID]
	// With only an exit status, the output is all that tells two failures apart.
	sameMessage := first.ID != lang.WholeCommand || gist(lastLine(second.Message)) == gist(lastLine(first.Message))
	return second.Outcome != first.Outcome || gist(second.Actual) != gist(first.Actual) || !sameMessage
}

func lastLine(text string) string {
	text = strings.TrimSpace(text)
	return text[strings.LastIndexByte(text, '\n')+1:]
}

var volatile = regexp.MustCompile(`0x[0-9a-fA-F]+|\d+\.\d+|\d{5,}|/\S+`)

// gist drops the addresses, times and paths that differ from run to run.
func gist(text string) string { return volatile.ReplaceAllString(text, "") }

// explainDifferences tells flaky failures from those that depend on the tests
// before them, by running everything again as it first ran.
func (v *Session) explainDifferences(ctx context.Context, b *Baseline, again rerun) error {
	suspects := slices.DeleteFunc(again.sample, func(r lang.Result) bool { return !again.differs(r) })
	passedAgain := func(r lang.Result) bool { return again.results[r.ID].Outcome == lang.Pass }
	if v.subject.Program != nil || v.indivisible() || len(b.Failing) == len(b.Results) {
		// The rerun had the same company as the first run, so order explains nothing.
		for _, r := range suspects {
			if passedAgain(r) && v.subject.Program != nil {
				b.Flaky = append(b.Flaky, r.ID)
			} else if passedAgain(r) {
				b.markFlaky(r.ID)
			}
		}
		return nil
	}
	const wholeReruns = 2
	for i := 0; i < wholeReruns && len(suspects) > 0; i++ {
		report, err := v.Run(ctx, nil, v.impatient(v.options.Focus, b))
		if err != nil {
			return err
		}
		again.results = byID(report.Results)
		suspects = slices.DeleteFunc(suspects, func(r lang.Result) bool {
			if passedAgain(r) {
				b.markFlaky(r.ID)
			}
			return again.differs(r)
		})
	}
	b.Ordered = len(suspects) > 0
	return nil
}
