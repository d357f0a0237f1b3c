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

// A lab is one rung's way to the verifier. It counts candidates against the
// budget and keeps what is confirmed.
type lab struct {
	run      *run
	rung     string
	screened atomic.Int64
}

func (l *lab) Problem() *strategy.Problem { return l.run.problem }

func (l *lab) Try(ctx context.Context, patches iter.Seq[source.Patch], depth session.Depth) iter.Seq[session.Verdict] {
	return func(yield func(session.Verdict) bool) {
		if l.spent() {
			return
		}
		for verdict := range l.run.verifier.Try(ctx, patches, depth) {
			l.count(verdict)
			if !yield(verdict) || l.spent() {
				return
			}
			if l.screened.Add(1)%overtimeEvery == firstOvertime && !l.run.fixed() {
				// A failure to run tests ends this loop too, and is the verifier's Err.
				_ = l.overtime(ctx)
			}
		}
		if l.run.verifier.Err() != nil {
			l.run.stop(stoppedBy(StoppedByError))
		}
	}
}

// Overtime comes at fixed counts of candidates, not by the clock, so that runs repeat.
const (
	firstOvertime = 4_000
	overtimeEvery = 40_000
)

// overtime gives the likeliest candidates that timed out their long second try.
func (l *lab) overtime(ctx context.Context) error {
	for verdict := range l.run.verifier.Overtime(ctx) {
		if l.spent() {
			break
		}
		if l.count(verdict); verdict.Kind != session.Passes {
			continue
		}
		if _, err := l.Confirm(ctx, strategy.Proposal{Patch: verdict.Patch}); err != nil {
			return err
		}
		if err := l.run.settle(); err != nil {
			return err
		}
	}
	return nil
}

func (l *lab) Test(ctx context.Context, patch source.Patch) (session.Verdict, error) {
	if l.spent() {
		return session.Verdict{}, context.Canceled
	}
	verdict, err := l.run.verifier.Test(ctx, patch)
	if err == nil {
		l.count(verdict)
	}
	return verdict, err
}

func (l *lab) Observe(ctx context.Context, experiment session.Experiment) (lang.Report, error) {
	return l.run.verifier.Observe(ctx, experiment)
}

func (l *lab) Record(name string, value float64) {
	r := l.run
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.result.Measures == nil {
		r.result.Measures = map[string][]float64{}
	}
	r.result.Measures[name] = append(r.result.Measures[name], value)
}

// spent ends the run if no more candidates may be tried.
func (l *lab) spent() bool {
	r := l.run
	r.mu.Lock()
	spent := r.options.MaxCandidates > 0 && r.result.Candidates >= r.options.MaxCandidates
	r.mu.Unlock()
	if spent && !r.fixed() {
		r.stop(stoppedBy(StoppedByCandidates))
	}
	return spent
}

func (l *lab) count(verdict session.Verdict) {
	if verdict.Kind == session.Unreached || verdict.Kind == session.Refused {
		return
	}
	r := l.run
	r.mu.Lock()
	if r.result.Candidates++; r.result.Tried == nil {
		r.result.Tried, r.result.Verdicts = map[string]int{}, map[session.Kind]int{}
	}
	r.result.Tried[l.rung]++
	r.result.Verdicts[verdict.Kind]++
	r.keepHint(l.rung, verdict)
	r.keepClash(verdict)
	if verdict.Kind == session.Improves && len(verdict.Fixed) > len(r.lead.Fixed) {
		r.lead, r.leadRung = verdict, l.rung
	}
	progress := event.Event{Kind: event.Progress, Done: r.result.Candidates, Total: r.options.MaxCandidates}
	r.mu.Unlock()
	r.options.Events.Emit(progress)
}

func (l *lab) Confirm(_ context.Context, proposal strategy.Proposal) (session.Verdict, error) {
	proposal.Chance *= headStart
	// A proposal with tests of its own may need edits that the original tests do not.
	if proposal.Tests == nil && !proposal.Whole {
		if small := l.run.shrink(proposal.Patch); small.Key() != proposal.Patch.Key() {
			shrunk := proposal
			if shrunk.Patch = small; l.rung == Search {
				shrunk.Explanation = ""
			}
			if verdict, err := l.confirm(shrunk); err != nil || verdict.Kind == session.Passes {
				return verdict, err
			}
		}
	}
	return l.confirm(proposal)
}

func (l *lab) confirm(proposal strategy.Proposal) (session.Verdict, error) {
	r := l.run
	if len(proposal.Patch) == 0 {
		return session.Verdict{Kind: session.Refused, Reason: "it changes nothing"}, nil
	}
	defer r.clock.pause()()
	explanation := located(proposal.Patch, proposal.Explanation)
	r.options.Events.Detail("confirming %s", explanation)
	c, err := r.verifier.Confirm(r.outer, proposal.Patch)
	if err != nil {
		return session.Verdict{}, err
	}
	if c.Kind != session.Passes && c.Kind != session.Improves {
		r.options.Events.Detail("not confirmed: %s %.200s %s", c.Kind, c.Reason, List(c.Broke))
		return c.Verdict, nil
	}
	prefix := ""
	if !r.options.Standalone {
		prefix = DiffPrefix(r.subject.Root)
	}
	r.keep(Patch{
		Diff: proposal.Patch.Diff(prefix), Complete: c.Kind == session.Passes, Strategy: l.rung, Confidence: Unrated,
		Explanation: explanation, Evidence: r.evidence(c), Details: proposal.Details, Edits: proposal.Patch, Tests: proposal.Tests,
		chance: proposal.Chance,
	})
	return c.Verdict, nil
}

// keep adds a patch after those that are as good: complete, or fixing as many tests.
func (r *run) keep(patch Patch) {
	r.mu.Lock()
	defer r.mu.Unlock()
	patches := r.result.Patches
	if slices.ContainsFunc(patches, func(p Patch) bool { return p.Diff == patch.Diff }) {
		return
	}
	at := slices.IndexFunc(patches, func(p Patch) bool {
		return !p.Complete && (patch.Complete || len(p.Evidence.Fixed) < len(patch.Evidence.Fixed))
	})
	if at < 0 {
		at = len(patches)
	}
	r.result.Patches = slices.Insert(patches, at, patch)
}

// maxShrinkEdits bounds the patches that are shrunk, at a cost of the square of their edits.
const maxShrinkEdits = 24

// shrink drops edits, one at a time, for as long as the screen passes the rest.
func (r *run) shrink(patch source.Patch) source.Patch {
	defer r.clock.pause()()
	for {
		shrunk := false
		for verdict := range r.verifier.Try(r.outer, slices.Values(withOneLess(patch)), session.Quick) {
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
