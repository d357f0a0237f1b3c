package repair

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/darn/darn/internal/base/advice"
	"github.com/darn/darn/internal/model"
	"github.com/darn/darn/internal/strategy"
	"github.com/darn/darn/internal/strategy/search"
	"github.com/darn/darn/internal/strategy/tidy"
)

// The strategies that need no model.
const (
	Auto   = "auto"
	Search = "search"
)

// A Rung is a strategy under its name.
type Rung struct {
	Name string
	strategy.Strategy
}

// stoppedBy is the cause with which proposing is cancelled.
type stoppedBy string

func (s stoppedBy) Error() string { return string(s) }

// maxModelDelay is the longest that the free rungs have to themselves.
const maxModelDelay = 10 * time.Second

func (r *run) checkStrategy() error {
	if free, paid := r.rungs(); len(free)+len(paid) == 0 {
		return advice.Wrap(fmt.Errorf("the strategy %q is not available", r.options.Strategy),
			"Use auto or search, or name a model with --model for a strategy that needs one.")
	}
	return nil
}

// rungs returns the strategies to run: those that are free, and those that ask a model.
func (r *run) rungs() (free, paid []Rung) {
	searching := Rung{Search, search.New(r.options.Search)}
	switch name := cmp.Or(r.options.Strategy, Auto); name {
	case Auto:
		free = []Rung{{tidy.Name, tidy.New()}}
		if len(r.recent) > 0 {
			free = append(free, Rung{"revert", r.recent})
		}
		return append(free, searching), r.options.ModelRungs
	case Search:
		return []Rung{searching}, nil
	default:
		return nil, slices.DeleteFunc(slices.Clone(r.options.ModelRungs), func(rung Rung) bool { return rung.Name != name })
	}
}

func (r *run) timeout() time.Duration {
	if _, paid := r.rungs(); len(paid) > 0 {
		return cmp.Or(r.options.Timeout, DefaultModelTimeout)
	}
	return cmp.Or(r.options.Timeout, DefaultTimeout)
}

// climb runs the free rungs in turn, and after a delay the paid ones beside
// them, until a fix is settled on or a budget runs out.
func (r *run) climb(ctx context.Context) error {
	ctx, r.stop = context.WithCancelCause(ctx)
	defer r.stop(nil)
	timeout := r.timeout()
	r.clock = startClock(timeout, func() { r.stop(stoppedBy(StoppedByTimeout)) })
	free, paid := r.rungs()

	var freeErr, paidErr error
	var beside sync.WaitGroup
	freeDone := make(chan struct{})
	beside.Go(func() {
		if len(paid) == 0 {
			return
		}
		select {
		case <-time.After(min(maxModelDelay, timeout/4)):
		case <-freeDone:
		}
		paidErr = r.runPaid(ctx, paid)
	})
	freeErr = r.runFree(ctx, free)
	close(freeDone)
	beside.Wait()

	r.result.StoppedBy = StoppedByExhaustion
	if budget, ok := errors.AsType[*model.BudgetError](paidErr); ok {
		r.result.StoppedBy, paidErr = budget.Limit, nil
	}
	if cause, ok := errors.AsType[stoppedBy](context.Cause(ctx)); ok && (r.result.StoppedBy == StoppedByExhaustion || cause == StoppedByFix) {
		r.result.StoppedBy = string(cause)
	}
	err := cmp.Or(freeErr, paidErr, r.verifier.Err())
	if err == nil && !r.fixed() {
		err = r.confirmLead()
	}
	err = cmp.Or(err, r.rate())
	r.stopClock()
	return err
}

func (r *run) stopClock() {
	searching, confirming := r.clock.stop()
	r.result.Timing.Search, r.result.Timing.Confirm = seconds(searching), seconds(confirming)
}

// runFree ends at the first fix, however it is rated.
func (r *run) runFree(ctx context.Context, rungs []Rung) error {
	for _, rung := range rungs {
		if ctx.Err() != nil {
			break
		}
		// Tidy mostly has nothing to try, and is done at once.
		if rung.Name != tidy.Name {
			r.options.Events.Phase("%s: trying %s", r.summary(), rung.Name)
		}
		if err := r.runRung(ctx, rung, &lab{run: r, rung: rung.Name}); err != nil || r.fixed() {
			return err
		}
	}
	if len(rungs) == 0 {
		return nil
	}
	return (&lab{run: r, rung: Search}).overtime(ctx)
}

// runPaid gives each rung an equal share of the time and money that are left, so
// that the first cannot use up what the others need.
func (r *run) runPaid(ctx context.Context, rungs []Rung) error {
	for i, rung := range rungs {
		// A patch that is not trusted keeps the cap from ending the run by itself.
		if (&lab{run: r}).spent() {
			r.stop(stoppedBy(StoppedByCandidates))
		}
		if ctx.Err() != nil {
			break
		}
		r.options.Events.Phase("%s: trying %s", r.summary(), rung.Name)
		sharers := len(rungs) - i
		err := r.runShare(ctx, rung, sharers)
		if _, spent := errors.AsType[*model.BudgetError](err); err != nil && (!spent || sharers == 1) {
			return err
		}
	}
	return nil
}

func (r *run) runShare(ctx context.Context, rung Rung, sharers int) error {
	if sharers > 1 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, r.clock.left()/time.Duration(sharers))
		defer cancel()
		if r.options.Model != nil {
			defer r.options.Model.Ration(sharers)()
		}
	}
	own := &lab{run: r, rung: rung.Name}
	if r.climbsAll() {
		return r.runRung(ctx, rung, modelLab{own, r.briefed(ctx, own)})
	}
	return r.runRung(ctx, rung, own)
}

// runRung returns no error for the end of ctx, or of the candidates.
func (r *run) runRung(ctx context.Context, rung Rung, lab strategy.Lab) error {
	err := rung.Repair(ctx, lab)
	if rung.Name == Search {
		r.endCollection(ctx)
	}
	if errors.Is(err, context.Canceled) || ctx.Err() != nil && (errors.Is(err, ctx.Err()) || errors.Is(err, context.Cause(ctx))) {
		err = nil
	}
	return cmp.Or(err, r.settle())
}

// settle rates what has been confirmed, and ends the run at a fix, unless that
// is rated low or below the user's minimum and a model could do better.
func (r *run) settle() error {
	if err := r.rate(); err != nil || !r.fixed() {
		return err
	}
	r.mu.Lock()
	rating := r.result.Patches[0].Confidence
	r.mu.Unlock()
	if _, paid := r.rungs(); len(paid) == 0 || r.options.Unrated || !r.climbsAll() || !rating.Below(Medium) && !rating.Below(r.options.MinConfidence) {
		r.stop(stoppedBy(StoppedByFix))
	}
	return nil
}

func (r *run) summary() string {
	b := r.baseline
	switch {
	case r.fixed():
		return "the patch so far is not trusted"
	case len(b.Failing) == 0:
		return "the code does not build"
	case b.Opaque:
		return "the test command fails"
	}
	return fmt.Sprintf("%d of %d tests fail", len(b.Failing), len(b.Failing)+len(b.Passing))
}

// confirmLead turns the best partial candidate into a result, even after the budget ran out.
func (r *run) confirmLead() error {
	confirmed := 0
	if len(r.result.Patches) > 0 {
		confirmed = len(r.result.Patches[0].Evidence.Fixed)
	}
	if len(r.lead.Fixed) <= confirmed || r.outer.Err() != nil {
		return nil
	}
	_, err := (&lab{run: r, rung: r.leadRung}).confirm(strategy.Proposal{Patch: r.lead.Patch})
	return err
}

func (r *run) fixed() bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	return len(r.result.Patches) > 0 && r.result.Patches[0].Complete
}
