package session

import (
	"context"
	"slices"
	"time"

	"github.com/darn/darn/internal/lang"
	"github.com/darn/darn/internal/source"
)

// A batch is the candidates whose tests are planned together.
type batch struct {
	candidates []*candidate
	depth      Depth
	// patient batches run under the long budgets of overtime.
	patient bool
	epoch   int
	pieces  []*piece
}

type candidate struct {
	plan    plan
	report  lang.Report
	verdict Verdict
}

func (v *Session) newBatch(patches []source.Patch, depth Depth, patient bool) *batch {
	v.mu.Lock()
	defer v.mu.Unlock()
	b := &batch{depth: depth, patient: patient, epoch: v.suite.epoch}
	v.batched += len(patches)
	order := v.suite.order()
	for _, patch := range patches {
		c := &candidate{verdict: Verdict{Patch: patch}}
		b.candidates = append(b.candidates, c)
		if err := v.subject.Permits(patch); err != nil {
			c.verdict.Kind, c.verdict.Reason = Refused, err.Error()
		} else if c.plan = v.suite.plan(order, patch); c.plan.targets == 0 && !v.suite.unbuilt {
			c.verdict.Kind = Unreached
		}
	}
	return b
}

// A stretch lengthens budgets for a second try.
type stretch struct {
	factor int
	floor  time.Duration
}

var (
	noStretch       = stretch{factor: 1}
	secondTry       = stretch{factor: 5}
	overtimeStretch = stretch{factor: 25, floor: time.Second / 2}
)

// maxSecondTries bounds, for each batch, the time-outs that are tried again at once.
const maxSecondTries = 2

// screen gives each candidate of p its verdict.
func (v *Session) screen(ctx context.Context, w *worker, p *piece) error {
	b := p.batch
	pending := slices.DeleteFunc(slices.Clone(p.candidates), func(c *candidate) bool { return c.verdict.Kind != "" })
	by := noStretch
	if b.patient {
		by = overtimeStretch
	}
	if err := v.trial(ctx, w, pending, b.depth, by); err != nil || v.options.LoopBudget > 0 {
		return err
	}
	var promising []*candidate
	for _, c := range pending {
		fixed := len(c.verdict.Fixed)
		if c.verdict.Kind == TimesOut && fixed > 0 && 2*fixed >= c.plan.targets && !b.patient {
			promising = append(promising, c)
		}
	}
	if err := v.trial(ctx, w, p.secondTries(ctx, promising), b.depth, secondTry); err != nil {
		return err
	}
	if v.subject.Program != nil {
		return nil
	}
	return v.appeal(ctx, w, pending, b.depth, by)
}

// trial runs candidates once.
func (v *Session) trial(ctx context.Context, w *worker, candidates []*candidate, depth Depth, by stretch) error {
	if len(candidates) == 0 {
		return nil
	}
	reports, err := v.workers.run(ctx, w, func(warm bool) []lang.Trial { return v.trials(candidates, depth, warm, by) })
	if err != nil {
		return err
	}
	v.mu.Lock()
	defer v.mu.Unlock()
	for i, c := range candidates {
		c.report = reports[i]
		c.verdict = v.suite.judge(c.verdict.Patch, c.plan, c.report, depth)
	}
	return nil
}

// unknownTestBudget is for tests that the baseline could not run.
const unknownTestBudget = 250 * time.Millisecond

func (v *Session) trials(candidates []*candidate, depth Depth, warm bool, by stretch) []lang.Trial {
	v.mu.Lock()
	defer v.mu.Unlock()
	stretched := func(budget time.Duration) time.Duration {
		return max(budget, min(max(budget*time.Duration(by.factor), by.floor), v.limits.TestTimeout))
	}
	budgets := v.suite.budgets(warm, v.options.LoopBudget)
	unknown := unknownTestBudget
	if !warm {
		unknown = 4 * coldFloor
	}
	trials := make([]lang.Trial, len(candidates))
	for i, c := range candidates {
		trials[i] = lang.Trial{Patch: c.verdict.Patch, Thorough: depth == Thorough, DefaultBudget: stretched(unknown)}
		for _, t := range c.plan.tests {
			trials[i].Checks = append(trials[i].Checks, lang.Check{ID: t.id, Budget: stretched(budgets[t.index])})
		}
	}
	return trials
}

// appeal hears again the candidates that only a passing test rejected, if that
// test cannot be trusted: it may be flaky, or fail without the tests before it.
func (v *Session) appeal(ctx context.Context, w *worker, candidates []*candidate, depth Depth, by stretch) error {
	for len(candidates) > 0 {
		var again []*candidate
		for _, c := range candidates {
			v.mu.Lock()
			killer := v.suite.killer(c.verdict, c.plan)
			v.mu.Unlock()
			if killer == nil || v.indivisible() {
				continue
			}
			trusted, err := v.vet(ctx, w, killer)
			if err != nil {
				return err
			}
			if !trusted {
				c.plan.tests = slices.DeleteFunc(c.plan.tests, func(t *test) bool { return t == killer })
				again = append(again, c)
			}
		}
		if err := v.trial(ctx, w, again, depth, by); err != nil {
			return err
		}
		candidates = again
	}
	return nil
}

// vet runs a guard on its own and unpatched, the first time that it matters.
func (v *Session) vet(ctx context.Context, w *worker, t *test) (trusted bool, err error) {
	v.mu.Lock()
	known, trusted := t.vetted || t.untrusted || v.suite.ordered, !t.untrusted
	v.mu.Unlock()
	if known {
		return trusted, nil
	}
	alone := [][]*test{{t}}
	reports, err := v.workers.run(ctx, w, func(warm bool) []lang.Trial {
		if !warm {
			return v.controls(slices.Repeat(alone, 2))
		}
		return v.controls(slices.Repeat(alone, 1+2*repeats(alone[0])))
	})
	if err != nil {
		return false, err
	}
	trusted = !slices.ContainsFunc(reports, func(r lang.Report) bool { return byID(r.Results)[t.id].Outcome != lang.Pass })
	v.mu.Lock()
	defer v.mu.Unlock()
	t.vetted, t.untrusted = true, t.untrusted || !trusted
	return trusted, nil
}
