package repair

import (
	"cmp"
	"context"
	"slices"

	"github.com/darn/darn/internal/lang"
	"github.com/darn/darn/internal/session"
	"github.com/darn/darn/internal/source"
	"github.com/darn/darn/internal/strategy"
	"github.com/darn/darn/internal/strategy/search"
)

// mostRivals ends the looking for more.
const mostRivals = 16

// headStart multiplies the chance of a fix that came before its rivals, since
// the search's order rests on what the tests showed too.
const headStart = 3

// further is how many candidates are tried after a fix that took so many. It
// grows with them, so that a hard fix takes at most about half as long again.
func (r *run) further(tried int) int {
	switch {
	case r.verifier.ColdReason() != "":
		return min(2+tried/2, 32)
	case r.subject.Program == nil:
		return min(50+tried/4, 2000)
	}
	// A build that holds many candidates has been paid for already.
	least := min(max(200, r.subject.Runner.(lang.Warmer).BatchSize()), 400)
	return min(least+tried/2, 4000)
}

// Further implements strategy.Collector.
func (l *lab) Further() int {
	if l.rung != Search || l.run.options.Unrated {
		return 0
	}
	// Another rung's rating waits, so that the fix is compared with all its rivals.
	r := l.run
	r.rating.Lock()
	tried := int(l.screened.Load())
	r.collection = collection{lab: l, until: tried + r.further(tried)}
	return r.further(tried)
}

// A collection is the search's looking for rivals. It is guarded by r.rating.
type collection struct {
	// lab is set while it is under way.
	lab      *lab
	until    int
	cutShort bool
}

// endCollection follows the search's rung, on its goroutine.
func (r *run) endCollection(ctx context.Context) {
	c := &r.collection
	if c.lab == nil {
		return
	}
	defer r.rating.Unlock()
	short := int(c.lab.screened.Load()) < c.until && len(r.rivals) < mostRivals
	c.cutShort, c.lab = short && (ctx.Err() != nil || c.lab.spent()), nil
}

// Rival implements strategy.Collector.
func (l *lab) Rival(proposal strategy.Proposal) bool {
	r := l.run
	r.mu.Lock()
	defer r.mu.Unlock()
	r.rivals = append(r.rivals, proposal)
	return len(r.rivals) < mostRivals
}

// challengers returns the search's likeliest edits that pass, for a patch that
// was found without it.
func (r *run) challengers() []strategy.Proposal {
	var patches []source.Patch
	for patch := range search.Candidates(r.problem) {
		if patches = append(patches, patch); len(patches) == r.further(0) {
			break
		}
	}
	var found []strategy.Proposal
	rank := 0.0
	for verdict := range r.verifier.Try(r.outer, slices.Values(patches), session.Quick) {
		if rank++; verdict.Kind == session.Passes {
			if found = append(found, strategy.Proposal{Patch: verdict.Patch, Chance: 1 / (rank + 10)}); len(found) == mostRivals {
				break
			}
		}
	}
	return found
}

// distinct shrinks rivals, drops those that come to the same as another or as
// one of known, and puts the likeliest first.
func (r *run) distinct(rivals []strategy.Proposal, known []Patch) []strategy.Proposal {
	seen := map[source.Key]bool{}
	for _, p := range known {
		seen[p.Edits.Key()] = true
	}
	rivals = slices.Clone(rivals)
	slices.SortStableFunc(rivals, func(a, b strategy.Proposal) int { return cmp.Compare(b.Chance, a.Chance) })
	// One screening of them all spares a build for each of the many that need every edit.
	var smaller []source.Patch
	var owners []int
	for i, rival := range rivals {
		for _, patch := range withOneLess(rival.Patch) {
			smaller, owners = append(smaller, patch), append(owners, i)
		}
	}
	loose := map[int]source.Patch{}
	for verdict := range r.verifier.Try(r.outer, slices.Values(smaller), session.Quick) {
		if verdict.Kind == session.Passes && loose[owners[0]] == nil {
			loose[owners[0]] = verdict.Patch
		}
		owners = owners[1:]
	}
	var kept []strategy.Proposal
	for i, rival := range rivals {
		if patch := loose[i]; patch != nil {
			rival.Patch, rival.Explanation = r.shrink(patch), ""
		}
		if key := rival.Patch.Key(); !seen[key] {
			kept, seen[key] = append(kept, rival), true
		}
	}
	return kept
}
