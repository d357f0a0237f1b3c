// Package follow repairs by reading. It carries the user's change to the places
// that it missed, and does what an error says.
package follow

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/darn/darn/internal/project/index"
	"github.com/darn/darn/internal/session"
	"github.com/darn/darn/internal/source"
	"github.com/darn/darn/internal/strategy"
)

// Name is the rung's name.
const Name = "follow"

const (
	// maxRounds bounds how often a patch is built on one that got further.
	maxRounds = 8
	// maxDrafts bounds the patches that one round screens.
	maxDrafts = 16
)

// New returns the strategy.
func New() strategy.Strategy { return follower{} }

type follower struct{}

// Repair goes in rounds. Each reads the failures that are left, and keeps the patch that gets furthest.
func (follower) Repair(ctx context.Context, lab strategy.Lab) error {
	// It reads half-written code, and a fault here must not cost the user the other rungs.
	defer func() {
		if fault := recover(); fault != nil {
			lab.Problem().Events.Note("a fault in darn kept it from following your change or the error (%v); please report it", fault)
		}
	}()
	r := newReader(lab)
	base := r.start()
	for range maxRounds {
		next, err := r.round(ctx, base)
		if next == nil || err != nil {
			return err
		}
		base = next
	}
	return nil
}

// A reader holds what stays the same through a repair.
type reader struct {
	*strategy.Problem
	lab   strategy.Lab
	index *index.Index
	works func() []*work
	tried map[source.Key]bool
}

func newReader(lab strategy.Lab) *reader {
	p := lab.Problem()
	r := &reader{Problem: p, lab: lab, index: index.New(p.Subject), tried: map[source.Key]bool{source.Patch(nil).Key(): true}}
	r.works = sync.OnceValue(r.readWork)
	return r
}

// start returns the empty draft, with the baseline's failures.
func (r *reader) start() *draft {
	d := &draft{reader: r, x: r.index}
	said := r.Baseline.BuildError
	if r.Baseline.Opaque || r.Baseline.Incomplete {
		said += "\n" + r.Baseline.Output
	}
	d.failure = d.readFailure(said, r.Baseline.Failing)
	return d
}

// round returns the draft to build on, or nil if a fix was confirmed or nothing got further.
func (r *reader) round(ctx context.Context, base *draft) (*draft, error) {
	sure := r.untried(base.carried(ctx))
	if len(sure) == 0 && !base.builds() {
		sure = r.untried(base.swept(ctx))
	}
	var best *draft
	// The first reading of a change or of a build's errors needs no screen: it is nearly always right.
	if len(sure) > 0 {
		r.tried[sure[0].patch().Key()] = true
		verdict, err := r.lab.Confirm(ctx, sure[0].proposal())
		if err != nil || verdict.Kind == session.Passes {
			return nil, err
		}
		if next := sure[0].after(verdict); next.gain(base) > 0 {
			if best = next; len(sure) == 1 {
				return best, nil
			}
		}
		sure = sure[1:]
	}
	drafts := r.untried(slices.Concat(sure, base.diagnosed(ctx), base.allAtOnce(base.printedFixes()), base.learnt(ctx), base.awaited(), base.remedied(ctx), base.completed()))
	drafts = r.promising(ctx, drafts[:min(len(drafts), maxDrafts)])
	var patches []source.Patch
	for _, d := range drafts {
		patches = append(patches, d.patch())
		r.tried[d.patch().Key()] = true
	}
	if len(patches) == 0 {
		return best, ctx.Err()
	}
	i, cold := -1, best
	for verdict := range r.lab.Try(ctx, slices.Values(patches), session.Thorough) {
		i++
		if verdict.Kind == session.Passes {
			var err error
			if verdict, err = r.lab.Confirm(ctx, drafts[i].proposal()); err != nil || verdict.Kind == session.Passes {
				return nil, err
			}
		}
		if next := drafts[i].after(verdict); next.gain(base) > best.gain(base) {
			best = next
		}
	}
	if best == cold || best.builds() {
		return best, ctx.Err()
	}
	// A screen may stop at the first error, and words it in its own way.
	verdict, err := r.lab.Test(ctx, best.patch())
	if best = best.after(verdict); err != nil || best.gain(base) == 0 {
		return cold, err
	}
	return best, nil
}

// swept returns the one draft that answers all of a build's errors at once, each in the likeliest way.
func (d *draft) swept(ctx context.Context) []*draft {
	// Remedies come first, since they go by the columns of the version that failed.
	told, _, _ := d.prescribed(ctx)
	next := cmp.Or(append(d.allAtOnce(append(d.printedFixes(), told...)), d)...)
	if named := next.diagnosed(ctx); len(named) > 0 && len(named[0].steps) > len(next.steps) {
		named[0].answers = append(named[0].answers, next.answers...)
		next = named[0]
	}
	return []*draft{next}
}

// promising drops the guesses that mend not even the first of many failures, since
// to have all those fail again, with their messages, is slow.
func (r *reader) promising(ctx context.Context, drafts []*draft) []*draft {
	const many = 10
	if len(r.Baseline.Failing) < many || r.Baseline.BuildError != "" {
		return drafts
	}
	var guesses []*draft
	var patches []source.Patch
	for _, d := range drafts {
		if d.proposal().Grounds == "" {
			guesses, patches = append(guesses, d), append(patches, d.patch())
		}
	}
	for verdict := range r.lab.Try(ctx, slices.Values(patches), session.Quick) {
		if guess := guesses[0]; len(verdict.Fixed) == 0 {
			r.tried[guess.patch().Key()] = true
			drafts = slices.DeleteFunc(drafts, func(d *draft) bool { return d == guess })
		}
		guesses = guesses[1:]
	}
	return drafts
}

// untried drops the drafts that repeat a patch.
func (r *reader) untried(drafts []*draft) []*draft {
	seen := maps.Clone(r.tried)
	return slices.DeleteFunc(drafts, func(d *draft) bool {
		key := d.patch().Key()
		repeats := seen[key]
		seen[key] = true
		return repeats
	})
}

// after returns the draft with the failures that it leaves.
func (d *draft) after(verdict session.Verdict) *draft {
	next := d.fork()
	next.answers = d.answers
	next.failure = next.readFailure(verdict.Reason, verdict.Failures)
	next.failure.verdict = &verdict
	return next
}

// gain says how much further than base a tested draft got. d may be nil.
func (d *draft) gain(base *draft) int {
	if d == nil {
		return 0
	}
	now, before := d.failure.verdict, cmp.Or(base.failure.verdict, &session.Verdict{})
	built := base.builds()
	switch now.Kind {
	case session.Refused, session.Unreached, session.TimesOut:
		return 0
	case session.Unbuildable:
		if built {
			return 0
		}
	default:
		if built && len(now.Broke) > len(before.Broke) {
			return 0
		}
	}
	gain := 2 * max(0, len(now.Fixed)-len(before.Fixed))
	if !built && now.Kind != session.Unbuildable {
		gain += 2
	}
	// An error that it set out to answer has gone, though another may show behind it.
	if slices.ContainsFunc(d.answers, func(said string) bool {
		return strings.Count(d.failure.text, said) < strings.Count(base.failure.text, said)
	}) {
		gain++
	}
	return gain
}

// failingTests selects the tests that failed, or all if they did not build.
func (r *reader) failingTests() (ids []string) {
	for _, result := range r.Baseline.Failing {
		if r.Baseline.BuildError == "" {
			ids = append(ids, result.ID)
		}
	}
	return ids
}

func (r *reader) isTest(path string) bool {
	_, found := slices.BinarySearch(r.Subject.Tests, path)
	return found
}

func (r *reader) isSource(path string) bool {
	_, found := slices.BinarySearch(r.Subject.Sources, path)
	return found
}
