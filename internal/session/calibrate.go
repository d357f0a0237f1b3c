package session

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/darn/darn/internal/lang"
)

// Calibrate has the screen reproduce the baseline, and goes cold if it cannot.
// It takes the budgets for endless loops from that run, and moves failures that
// repeated runs show to be flaky out of the baseline's Failing.
func (v *Session) Calibrate(ctx context.Context) error {
	if err := v.calibrateWarm(ctx); err != nil {
		return err
	}
	return v.calibrateCold(ctx)
}

// calibrateCold gives each cold candidate a fresh view if the tests go
// differently in one where they have run before.
func (v *Session) calibrateCold(ctx context.Context) error {
	if v.workers.warm() || v.subject.Program != nil || v.suite.unbuilt || v.baseline.hangs() || v.options.LoopBudget > 0 {
		return nil
	}
	tests := v.suite.having(target, guard)
	reports, err := borrow(ctx, v.workers, func(w *worker) ([]lang.Report, error) {
		return v.workers.run(ctx, w, func(bool) []lang.Trial { return v.controls([][]*test{tests, tests}) })
	})
	if err != nil || len(reports) == 0 {
		return err
	}
	if again := (rerun{results: byID(reports[1].Results)}); slices.ContainsFunc(reports[0].Results, again.differs) {
		v.workers.freshViews.Store(true)
		v.options.Events.Detail("the tests leave something behind, so each candidate gets a fresh view")
	}
	return nil
}

func (v *Session) calibrateWarm(ctx context.Context) error {
	if v.suite.unbuilt || !v.workers.warm() {
		return nil
	}
	order := v.suite.order()
	// Tests known to hang would only use up their budgets.
	tests := slices.DeleteFunc(slices.Clone(order), func(t *test) bool { return t.hung })
	if len(tests) == 0 {
		tests = order[:1]
	}
	tests = v.affordable(tests)
	targets := slices.DeleteFunc(slices.Clone(tests), func(t *test) bool { return t.role != target })
	// The first run of a test pays for loading and compiling, so the targets,
	// which every candidate runs, are timed again.
	runs := [][]*test{tests, targets}
	if v.subject.Program == nil && !v.suite.ordered {
		runs = append(runs, slices.Repeat([][]*test{targets}, repeats(targets))...)
	}
	reports, err := borrow(ctx, v.workers, func(w *worker) ([]lang.Report, error) {
		return v.workers.run(ctx, w, func(warm bool) []lang.Trial {
			if !warm {
				return nil
			}
			return v.controls(runs)
		})
	})
	if err != nil || len(reports) == 0 {
		return err
	}
	v.adopt(tests, reports)
	return nil
}

// longSuite is the time past which running all tests again would delay the first candidate too much.
const longSuite = 2 * time.Second

// affordable leaves out a long suite's guards, except those in a target's file.
// Few candidates reach the others, and each is vetted when it first rejects one.
func (v *Session) affordable(tests []*test) []*test {
	if v.subject.Program != nil || v.suite.ordered || v.baseline.Duration < longSuite {
		return tests
	}
	near := map[string]bool{}
	for _, t := range v.suite.having(target) {
		near[t.file] = true
	}
	for _, t := range tests {
		t.uncalibrated = !near[t.file]
	}
	return slices.DeleteFunc(tests, func(t *test) bool { return t.uncalibrated })
}

// repeats is how often tests can be run again for a small cost.
func repeats(tests []*test) int {
	const most, affordable = 8, 200 * time.Millisecond
	total := time.Microsecond
	for _, t := range tests {
		total += t.cold
	}
	return min(most, int(affordable/total))
}

// controls returns a trial of the unpatched subject for each list of tests.
func (v *Session) controls(runs [][]*test) []lang.Trial {
	var trials []lang.Trial
	for _, tests := range runs {
		trial := lang.Trial{Thorough: true, Checks: []lang.Check{}}
		for _, t := range tests {
			budget := max(firstRunFloor, budgetFactor*t.cold)
			if t.hung {
				budget = warmFloor
			}
			trial.Checks = append(trial.Checks, lang.Check{ID: t.id, Budget: budget})
		}
		if len(tests) > 0 {
			trials = append(trials, trial)
		}
	}
	return trials
}

// adopt takes the screen's times, and leaves to confirmation the tests on which
// it disagrees with the baseline.
func (v *Session) adopt(tests []*test, reports []lang.Report) {
	passed, failed := map[string]bool{}, map[string]bool{}
	last, flips := map[string]lang.Outcome{}, map[string]int{}
	for i, report := range reports {
		if i > 0 && v.suite.ordered {
			break
		}
		for _, r := range report.Results {
			if before, ran := last[r.ID]; ran && before.Failed() != r.Outcome.Failed() {
				flips[r.ID]++
			}
			last[r.ID] = r.Outcome
			passed[r.ID] = passed[r.ID] || r.Outcome == lang.Pass
			failed[r.ID] = failed[r.ID] || r.Outcome.Failed()
			if t := v.suite.byID[r.ID]; t != nil && (i == 0 || r.Duration < t.warm) {
				t.warm = r.Duration
			}
		}
	}
	var differing []*test
	for _, t := range tests {
		switch {
		// A test that changes once and stays so may only have met what its first run left behind.
		case flips[t.id] > 1 && v.subject.Program == nil:
			t.role = ignored
			v.baseline.markFlaky(t.id)
		case t.role == target && !failed[t.id], t.role == guard && !passed[t.id], flips[t.id] > 0:
			differing = append(differing, t)
		}
	}
	if len(differing) == 0 {
		return
	}
	trustedTarget := slices.ContainsFunc(v.suite.having(target), func(t *test) bool { return !slices.Contains(differing, t) })
	if !trustedTarget || v.suite.ordered || 2*len(differing) > len(tests) {
		v.workers.goCold(fmt.Sprintf("it does not reproduce the baseline of %s %.200s", differing[0].id, reports[0].BuildError))
		return
	}
	for _, t := range differing {
		t.untrusted = true
	}
	v.options.Events.Detail("%d tests, such as %s, go differently on the fast path and are left to confirmation", len(differing), differing[0].id)
}
