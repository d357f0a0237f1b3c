// Package revert finds the least of the user's recent work whose undoing mends the
// tests. That locates the fault, but is no fix: the work was probably meant.
package revert

import (
	"cmp"
	"context"
	"iter"
	"slices"

	"github.com/darn/darn/internal/locate"
	"github.com/darn/darn/internal/project/history"
	"github.com/darn/darn/internal/session"
	"github.com/darn/darn/internal/source"
	"github.com/darn/darn/internal/strategy"
)

// Name is the strategy of a patch that only takes work back.
const Name = "revert"

// A Blame is some hunks of one step, whose undoing mends every failure.
type Blame struct {
	Hunks []history.Hunk
	// Broke lists the tests that fail instead, if any.
	Broke []string
}

// Tweaks reports whether the hunks alter only literals, operators and messages.
func (b *Blame) Tweaks() bool {
	return !slices.ContainsFunc(b.Hunks, func(h history.Hunk) bool { return !h.Tweak() })
}

// Probe tries the work of each step in turn, the newest first. It prefers a blame
// that breaks nothing, and returns nil if it finds none.
func Probe(ctx context.Context, lab strategy.Lab) (blame *Blame) {
	problem := lab.Problem()
	suspicion := suspicionBy(problem.Ranking)
	var sets [][]history.Hunk
	for _, step := range problem.History.Steps() {
		slices.SortStableFunc(step, func(a, b history.Hunk) int { return cmp.Compare(suspicion(b), suspicion(a)) })
		sets = append(sets, candidates(step, step[0].Age)...)
	}
	for set, verdict := range try(ctx, lab, sets) {
		if verdict.Kind == session.Passes {
			return least(ctx, lab, &Blame{Hunks: set})
		}
		if blame == nil && mends(problem, verdict) {
			blame = &Blame{set, verdict.Broke}
		}
	}
	if blame == nil {
		return nil
	}
	// It may break tests only because it takes other work back too.
	return least(ctx, lab, blame)
}

// mends reports whether every failure passed, whatever else broke.
func mends(p *strategy.Problem, verdict session.Verdict) bool {
	return verdict.Kind == session.Passes || len(verdict.Broke) > 0 && len(verdict.Fixed) >= max(1, len(p.Baseline.Failing))
}

// candidates goes from small to large: tweaks, other hunks, and then all. Older
// work gets few, so that the search keeps its time.
func candidates(hunks []history.Hunk, age int) (sets [][]history.Hunk) {
	most := 12
	if age > 0 {
		most = 3
	}
	tweaks := slices.DeleteFunc(slices.Clone(hunks), func(h history.Hunk) bool { return !h.Tweak() })
	others := slices.DeleteFunc(slices.Clone(hunks), history.Hunk.Tweak)
	for _, kind := range [][]history.Hunk{tweaks, others} {
		for i := range min(len(kind), most) {
			sets = append(sets, kind[i:i+1])
		}
		if len(kind) > 1 && len(kind) < len(hunks) && kind[0].Tweak() {
			sets = append(sets, kind)
		}
	}
	if len(hunks) > 1 {
		sets = append(sets, hunks)
	}
	return sets
}

func try(ctx context.Context, lab strategy.Lab, sets [][]history.Hunk) iter.Seq2[[]history.Hunk, session.Verdict] {
	sets = slices.DeleteFunc(sets, func(set []history.Hunk) bool { return history.Undo(set) == nil })
	var patches []source.Patch
	for _, set := range sets {
		patches = append(patches, history.Undo(set))
	}
	return func(yield func([]history.Hunk, session.Verdict) bool) {
		i := 0
		for verdict := range lab.Try(ctx, slices.Values(patches), session.Quick) {
			lab.Problem().Events.Detail("without %d of your hunks, from %s: %s, with %d tests mended and %d broken", len(sets[i]), sets[i][0], verdict.Kind, len(verdict.Fixed), len(verdict.Broke))
			if !yield(sets[i], verdict) {
				return
			}
			i++
		}
	}
}

// least leaves out the hunks, the least suspect first, that need not be taken back.
func least(ctx context.Context, lab strategy.Lab, blame *Blame) *Blame {
	const rounds, most = 4, 12
	for round := range rounds {
		hunks := blame.Hunks
		if len(blame.Broke) > 0 && round == rounds/2 {
			break
		}
		var sets [][]history.Hunk
		for kept := 2; kept < len(hunks)-1; kept *= 2 {
			sets = append(sets, hunks[:kept])
		}
		for i := len(hunks) - 1; i >= 0 && len(hunks) > 1 && len(hunks) <= most; i-- {
			sets = append(sets, slices.Delete(slices.Clone(hunks), i, i+1))
		}
		for set, verdict := range try(ctx, lab, sets) {
			if verdict.Kind == session.Passes {
				blame = &Blame{Hunks: set}
				break
			}
			if len(blame.Broke) > 0 && len(blame.Hunks) == len(hunks) && mends(lab.Problem(), verdict) {
				blame = &Blame{set, verdict.Broke}
			}
		}
		if len(blame.Hunks) == len(hunks) {
			break
		}
	}
	return blame
}

// suspicionBy scores a hunk by the likeliest line that it touches.
func suspicionBy(ranking *locate.Ranking) func(history.Hunk) float64 {
	scores := map[source.Place]float64{}
	for _, line := range ranking.Lines {
		scores[source.Place{Path: line.Path, Line: line.Line}] = line.Score
	}
	return func(h history.Hunk) (best float64) {
		for line, last := h.Lines(); line <= last; line++ {
			best = max(best, scores[source.Place{Path: h.File.Path, Line: line}])
		}
		return best
	}
}
