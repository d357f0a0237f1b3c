// Package revert repairs by taking back the smallest part of recent work.
package revert

import (
	"cmp"
	"context"
	"slices"

	"github.com/darn/darn/internal/locate"
	"github.com/darn/darn/internal/session"
	"github.com/darn/darn/internal/source"
	"github.com/darn/darn/internal/strategy"
)

// Strategy holds the hunks that may be taken back, newest first.
type Strategy []locate.Revert

const (
	// maxSingles bounds the pieces, and the hunks, of uncommitted work that are
	// tried alone. Older work gets fewer, so that the search keeps its time.
	maxSingles = 48
	// maxPaired bounds the hunks that are tried two at a time.
	maxPaired = 6
)

// Repair tries the work of one age before it looks further back.
func (s Strategy) Repair(ctx context.Context, lab strategy.Lab) error {
	suspicion := suspicionBy(lab.Problem().Ranking)
	var patches []source.Patch
	for rest := s; len(rest) > 0; {
		var hunks []source.Patch
		age := rest[0].Age
		for ; len(rest) > 0 && rest[0].Age == age; rest = rest[1:] {
			hunks = append(hunks, rest[0].Patch)
		}
		patches = append(patches, candidates(hunks, suspicion, maxSingles/max(age, 1))...)
	}
	for verdict := range lab.Try(ctx, slices.Values(patches), session.Quick) {
		if verdict.Kind != session.Passes {
			continue
		}
		if confirmed, err := lab.Confirm(ctx, strategy.Proposal{Patch: verdict.Patch}); err != nil || confirmed.Kind == session.Passes {
			return err
		}
	}
	return nil
}

// candidates goes from small to large: pieces of hunks, hunks, pairs of them and
// then all. The larger ones are made of pieces, so that the lab can shrink them.
func candidates(hunks []source.Patch, suspicion func(source.Patch) float64, limit int) []source.Patch {
	likeliest := func(patches []source.Patch) []source.Patch {
		slices.SortStableFunc(patches, func(a, b source.Patch) int { return cmp.Compare(suspicion(b), suspicion(a)) })
		return patches[:min(len(patches), limit)]
	}
	var pieces, whole []source.Patch
	for _, hunk := range likeliest(hunks) {
		hunk = inPieces(hunk)
		pieces, whole = append(pieces, hunk.Split()...), append(whole, hunk)
	}
	patches := slices.Concat(likeliest(pieces), whole)
	add := func(parts ...source.Patch) {
		if merged, ok := source.Merge(parts...); ok {
			patches = append(patches, merged)
		}
	}
	for i := range min(len(whole), maxPaired) {
		for _, likelier := range whole[:i] {
			add(likelier, whole[i])
		}
	}
	add(hunks...)
	seen := map[source.Key]bool{}
	return slices.DeleteFunc(patches, func(patch source.Patch) bool {
		key := patch.Key()
		repeat := seen[key]
		seen[key] = true
		return repeat
	})
}

// suspicionBy scores a patch of one edit by the likeliest line that it touches.
func suspicionBy(ranking *locate.Ranking) func(source.Patch) float64 {
	type place struct {
		path string
		line int
	}
	scores := map[place]float64{}
	for _, line := range ranking.Lines {
		scores[place{line.Path, line.Line}] = line.Score
	}
	return func(patch source.Patch) (best float64) {
		file := patch[0].File
		first, last := file.Lines(patch[0].Edits[0].Span())
		for line := first; line <= last; line++ {
			best = max(best, scores[place{file.Path, line}])
		}
		return best
	}
}

// Undone returns the recent work that patch does nothing but take back.
func (s Strategy) Undone(patch source.Patch) (locate.Revert, bool) {
	var oldest locate.Revert
	for _, part := range patch.Split() {
		key := part.Key()
		same := func(other source.Patch) bool { return other.Key() == key }
		i := slices.IndexFunc(s, func(r locate.Revert) bool {
			return r.Patch[0].File.Path == part[0].File.Path && (same(r.Patch) || slices.ContainsFunc(inPieces(r.Patch).Split(), same))
		})
		if i < 0 {
			return locate.Revert{}, false
		}
		if s[i].Age >= oldest.Age {
			oldest = s[i]
		}
	}
	return oldest, len(patch) > 0
}
