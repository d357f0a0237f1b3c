package repair

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/darn/darn/internal/lang"
	"github.com/darn/darn/internal/session"
	"github.com/darn/darn/internal/source"
	"github.com/darn/darn/internal/strategy"
	"github.com/darn/darn/internal/strategy/search"
)

// mostRivals ends the looking for more.
const mostRivals = 16

// rivals are the edits that passed the screen after the search had a fix. Only the
// search touches them until collected is closed.
type rivals struct {
	proposals []strategy.Proposal
	// unconfirmed says that they include the fix itself, which has had no whole run.
	unconfirmed bool
	// until is the count of candidates at which enough have been tried.
	until     int
	timer     *time.Timer
	cutShort  bool
	collected chan struct{}
}

// further is how many candidates are tried after a fix that took so many. It
// grows with them, so that a hard fix takes at most about half as long again.
func (a *attempt) further(tried int) int {
	switch {
	case a.session.ColdReason() != "":
		return min(2+tried/2, 32)
	case a.subject.Program == nil:
		return min(50+tried/4, 2000)
	}
	// A build that holds many candidates has been paid for already.
	least := min(max(200, a.subject.Runner.(lang.Warmer).BatchSize()), 400)
	return min(least+tried/2, 4000)
}

// Further implements strategy.Collector.
func (l *searchLab) Further() int {
	a := l.a
	if a.options.Unrated {
		return 0
	}
	a.options.Events.Phase("looking for other edits that pass")
	further := a.further(l.screened)
	r := &rivals{until: l.screened + further, timer: time.AfterFunc(a.clock.share(4), l.end), collected: make(chan struct{})}
	if l.held != nil {
		r.proposals, r.unconfirmed = []strategy.Proposal{*l.held}, true
	}
	a.found.locked(func() { a.found.rivals = r })
	return further
}

func (l *lab) rivalsOrNil() (r *rivals) {
	l.a.found.locked(func() { r = l.a.found.rivals })
	return r
}

// Rival implements strategy.Collector.
func (l *searchLab) Rival(proposal strategy.Proposal) bool {
	r := l.rivalsOrNil()
	r.proposals = append(r.proposals, proposal)
	return len(r.proposals) < mostRivals
}

func (l *searchLab) endRivals(ctx context.Context) {
	if r := l.rivalsOrNil(); r != nil {
		late := !r.timer.Stop() || ctx.Err() != nil || l.a.spent()
		r.cutShort = late && l.screened < r.until && len(r.proposals) < mostRivals
		close(r.collected)
	}
}

// challengers returns the search's likeliest edits that pass, for a patch that
// was found without it.
func (a *attempt) challengers(ctx context.Context) []strategy.Proposal {
	var patches []source.Patch
	for patch := range search.Candidates(a.problem) {
		if patches = append(patches, patch); len(patches) == a.further(0) {
			break
		}
	}
	var found []strategy.Proposal
	rank := 0.0
	for verdict := range a.session.Try(ctx, slices.Values(patches), session.Quick) {
		if rank++; verdict.Kind == session.Passes {
			if found = append(found, strategy.Proposal{Patch: verdict.Patch, Chance: 1 / (rank + 10)}); len(found) == mostRivals {
				break
			}
		}
	}
	return found
}

// distinct shrinks rivals, drops those that come to the same as another or as one
// of known, or that lose the user's work, and puts the likeliest first.
func (a *attempt) distinct(ctx context.Context, proposals []strategy.Proposal, known []Patch) []strategy.Proposal {
	seen := map[source.Key]bool{}
	for _, p := range known {
		seen[p.Edits.Key()] = true
	}
	proposals = slices.Clone(proposals)
	slices.SortStableFunc(proposals, func(a, b strategy.Proposal) int { return cmp.Compare(b.Chance, a.Chance) })
	// One screening of them all spares a build for each of the many that need every edit.
	var smaller []source.Patch
	var owners []int
	for i, rival := range proposals {
		for _, patch := range withOneLess(rival.Patch) {
			smaller, owners = append(smaller, patch), append(owners, i)
		}
	}
	loose := map[int]source.Patch{}
	for verdict := range a.session.Try(ctx, slices.Values(smaller), session.Quick) {
		if verdict.Kind == session.Passes && loose[owners[0]] == nil {
			loose[owners[0]] = verdict.Patch
		}
		owners = owners[1:]
	}
	var kept []strategy.Proposal
	for i, rival := range proposals {
		if patch := loose[i]; patch != nil {
			rival.Patch, rival.Explanation = a.shrink(ctx, patch), ""
		}
		if key := rival.Patch.Key(); !seen[key] && a.objection(rival, guessed) == nil {
			kept, seen[key] = append(kept, rival), true
		}
	}
	return kept
}
