package search

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/darn/darn/internal/strategy/search/mutate"
	"github.com/darn/darn/internal/strategy/search/synth"
)

const (
	// plainLuck is the bits by which a plain condition may cost more than its evidence. A longer one gets none.
	plainLuck = 5
	// luckOfNumber is the bits that it takes, beyond picking out a visit, to give it just the right number.
	luckOfNumber = 2
)

// A solution is an edit that meets a goal.
type solution struct {
	edit *mutate.Candidate
	// likelihood falls with the edit's length, and support, up to 1, with the luck that it may owe its place to.
	likelihood, support float64
}

// solveAll puts a pass's solutions among the single edits, and returns how many
// there are. The well-founded come next, and the more luck one may owe, the later.
func (r *run) solveAll(ctx context.Context, p *pass) int {
	var solutions []solution
	for _, o := range p.openings {
		if ctx.Err() == nil && !o.hopeless && (o.forced != nil || !o.Speculative) {
			found := r.solve(o)
			solutions, o.fruitful = append(solutions, found...), slices.ContainsFunc(found, solution.founded)
		}
	}
	slices.SortStableFunc(solutions, func(a, b solution) int { return cmp.Compare(b.likelihood*b.support, a.likelihood*a.support) })
	const ahead, halving, least = 2, 32, 1e-9
	top := ahead * max(r.singles.head(), least)
	for rank, s := range solutions {
		weight := top * s.support / (1 + float64(rank)/halving)
		r.singles.add(&attempt{edit: s.edit, weight: weight, chance: weight, original: s.edit.Patch()[0].File, founded: s.founded()})
	}
	return len(solutions)
}

func (s solution) founded() bool { return s.support == 1 }

// solve returns the edits that meet an opening's goals.
func (r *run) solve(o *opening) (solutions []solution) {
	for _, by := range o.readings() {
		support, most := 1.0, 10
		var found []*synth.Expr
		var evidence float64
		if o.Effect == mutate.Computes {
			want, s := o.number(o.Way, by, o.forced)
			if want == nil {
				continue
			}
			evidence = s.evidence() + luckOfNumber*float64(s.changed)
			found = o.values().Numbers(want, evidence, most)
		} else if s, ok := o.condition(o.Way, by, o.forced); ok && s.kept > 0 {
			if evidence = r.evidenceFor(o, s); o.forced != nil || by == wrongLines {
				s.Budget = evidence
			} else {
				support, most = 0.25, 4
			}
			if s.PlainBudget = evidence; !o.Speculative {
				s.PlainBudget += plainLuck
			}
			found = o.values().Conditions(s.Goal, most)
		}
		for _, e := range found {
			if edit := o.Fill(e); edit != nil {
				solutions = append(solutions, solution{edit, o.suspicion * o.Share * math.Exp2(-e.Cost), support * math.Exp2(min(0, evidence-e.Cost))})
			}
		}
	}
	return solutions
}

// evidenceFor is a spec's evidence, less the bits that it takes to choose the opening's way. It counts
// the cases that were not recorded too, since a candidate must pass them all the same.
func (r *run) evidenceFor(o *opening, s spec) float64 {
	if program := r.Subject.Program; program != nil && len(program.Cases) > len(o.stays) {
		s.changed = max(s.changed, len(r.Baseline.Failing))
		s.kept = max(s.kept, s.kept*len(r.Baseline.Passing)/mostPassingCases)
	}
	return s.evidence() + math.Log2(min(1, o.Share))
}

// worthForcing reports whether an opening could have a solution, whatever forcing shows.
func (r *run) worthForcing(o *opening) bool {
	const cheapestCondition = 4
	return o.Effect == mutate.Computes || slices.ContainsFunc(o.readings(), func(by reading) bool {
		s, ok := o.condition(o.Way, by, nil)
		return ok && (!o.Speculative || r.evidenceFor(o, s) >= cheapestCondition)
	})
}
