package repair

import (
	"context"
	"iter"
	"slices"
	"sync/atomic"

	"github.com/darn/darn/internal/base/event"
	"github.com/darn/darn/internal/lang"
	"github.com/darn/darn/internal/session"
	"github.com/darn/darn/internal/source"
	"github.com/darn/darn/internal/strategy"
)

// A lab is one rung's way to the session. It counts candidates against the
// budget, and stands between a proposal and its confirmation.
type lab struct {
	a       *attempt
	problem *strategy.Problem
	rung    string
	origin  origin
	// counted says that the rung has had a verdict, and so does not confirm what it never tried.
	counted atomic.Bool
	// hold, if set, may take a proposal that is to be ranked before it is confirmed.
	hold func(strategy.Proposal) bool
}

func (a *attempt) lab(rung string, from origin) *lab {
	return &lab{a: a, problem: a.problem, rung: rung, origin: from}
}

func (l *lab) Problem() *strategy.Problem { return l.problem }

func (l *lab) Try(ctx context.Context, patches iter.Seq[source.Patch], depth session.Depth) iter.Seq[session.Verdict] {
	return func(yield func(session.Verdict) bool) {
		if l.a.spent() {
			return
		}
		for verdict := range l.a.session.Try(ctx, patches, depth) {
			if l.origin == takenBack {
				// Code that worked a moment ago is slow rather than endless.
				verdict = l.a.session.Retry(ctx, verdict)
			}
			if l.count(verdict); !yield(verdict) || l.a.spent() {
				return
			}
		}
		if l.a.session.Err() != nil {
			l.a.stop(stoppedBy(StoppedByError))
		}
	}
}

func (l *lab) Test(ctx context.Context, patch source.Patch) (session.Verdict, error) {
	if err := l.a.catchUp(); err != nil {
		return session.Verdict{}, err
	}
	if l.a.spent() || l.a.outdated() {
		return session.Verdict{}, context.Canceled
	}
	verdict, err := l.a.session.Test(ctx, patch)
	if err == nil {
		l.count(verdict)
	}
	return verdict, err
}

func (l *lab) Observe(ctx context.Context, experiment session.Experiment) (lang.Report, error) {
	return l.a.session.Observe(ctx, experiment)
}

func (l *lab) Record(name string, value float64) { l.a.tally.measure(name, value) }

func (l *lab) count(verdict session.Verdict) {
	a := l.a
	if verdict.Kind == session.Unreached || verdict.Kind == session.Refused {
		return
	}
	if l.counted.Store(true); l.origin != takenBack {
		a.found.screened(l.rung, verdict)
	}
	if len(verdict.Fixed)+len(verdict.Broke) > 0 || verdict.Kind == session.Unbuildable && l.problem.Baseline.BuildError == "" {
		a.found.locked(func() { a.found.changed = true })
	}
	a.options.Events.Emit(event.Event{Kind: event.Progress, Done: a.tally.count(l.rung, verdict.Kind), Total: a.options.MaxCandidates})
}

// headStart multiplies the chance of a fix that came before its rivals, since
// the search's order rests on what the tests showed too.
const headStart = 3

func (l *lab) Confirm(_ context.Context, proposal strategy.Proposal) (verdict session.Verdict, err error) {
	a := l.a
	proposal.Chance *= headStart
	defer func() {
		if a.narrow && verdict.Kind != session.Passes && verdict.Kind != session.Refused {
			a.abandon()
		}
	}()
	// A proposal with tests of its own may need edits that the original tests do not.
	if proposal.Tests == nil && !proposal.Whole {
		if small := a.shrink(a.ctx, proposal.Patch); small.Key() != proposal.Patch.Key() {
			shrunk := proposal
			if shrunk.Patch = small; l.origin == guessed && proposal.Grounds == "" {
				shrunk.Explanation = ""
			}
			if verdict, err = l.weigh(shrunk); err != nil || verdict.Kind == session.Passes || verdict.Kind == session.Refused {
				return verdict, err
			}
		}
	}
	return l.weigh(proposal)
}

// weigh confirms a proposal, unless a look at it, or the screen, shows that a whole run would be wasted.
func (l *lab) weigh(proposal strategy.Proposal) (session.Verdict, error) {
	a := l.a
	against := a.plainObjection(proposal.Patch)
	if against == nil {
		if l.hold != nil && l.hold(proposal) {
			return session.Verdict{Patch: proposal.Patch, Kind: session.Passes}, nil
		}
		if b := a.problem.Baseline; !l.counted.Load() && !b.Quick() && b.BuildError == "" && a.session.ColdReason() == "" {
			// Only a test's own failure is taken from the screen, which may not know new files.
			if verdict := a.screen(proposal.Patch, session.Thorough); len(verdict.Failures) > 0 && verdict.Kind == session.Fails {
				l.count(verdict)
				return verdict, nil
			}
		}
		if err := a.catchUp(); err != nil || a.outdated() {
			return session.Verdict{Patch: proposal.Patch, Kind: session.Fails}, err
		}
		if a.grown && l.counted.Load() {
			if verdict := a.screen(proposal.Patch, session.Quick); verdict.Kind != session.Passes {
				return session.Verdict{Patch: proposal.Patch, Kind: session.Fails}, a.session.Err()
			}
		}
		against = a.objection(proposal, l.origin)
	}
	if against == nil {
		verdict, err := a.confirm(l.rung, proposal, nil)
		if err == nil && !l.counted.Load() {
			a.tally.count(l.rung, verdict.Kind)
		}
		return verdict, err
	}
	a.options.Events.Detail("set aside: %s. %s", located(proposal.Patch, proposal.Explanation), against.text)
	a.found.locked(func() { a.found.aside = append(a.found.aside, setAside{proposal, l.rung, l.origin}) })
	return session.Verdict{Patch: proposal.Patch, Kind: session.Refused, Reason: against.text}, nil
}

// maxShrinkEdits bounds the patches that are shrunk, at a cost of the square of their edits.
const maxShrinkEdits = 24

// shrink drops edits, one at a time, for as long as the screen passes the rest.
func (a *attempt) shrink(ctx context.Context, patch source.Patch) source.Patch {
	for {
		shrunk := false
		for verdict := range a.session.Try(ctx, slices.Values(withOneLess(patch)), session.Quick) {
			if shrunk = verdict.Kind == session.Passes; shrunk {
				patch = verdict.Patch
				break
			}
		}
		if !shrunk {
			return patch
		}
	}
}

// withOneLess returns the patches that leave out one of a patch's edits.
func withOneLess(patch source.Patch) []source.Patch {
	parts := patch.Split()
	if len(parts) < 2 || len(parts) > maxShrinkEdits {
		return nil
	}
	var smaller []source.Patch
	for i := range parts {
		if rest, ok := source.Merge(slices.Concat(parts[:i], parts[i+1:])...); ok {
			smaller = append(smaller, rest)
		}
	}
	return smaller
}
