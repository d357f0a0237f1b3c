// Package revert repairs by taking back the smallest part of recent work.
package revert

import (
	"context"
	"slices"

	"github.com/darn/darn/internal/locate"
	"github.com/darn/darn/internal/source"
	"github.com/darn/darn/internal/strategy"
	"github.com/darn/darn/internal/verify"
)

// Strategy holds the hunks that may be taken back, newest first.
type Strategy []locate.Revert

// maxHunks bounds the hunks of one commit that are tried singly.
const maxHunks = 60

// Repair tries each hunk of one age alone and then all of them, which the lab
// shrinks, before it looks further back.
func (s Strategy) Repair(ctx context.Context, lab strategy.Lab) error {
	var patches []source.Patch
	for rest := s; len(rest) > 0; {
		var hunks []source.Patch
		for age := rest[0].Age; len(rest) > 0 && rest[0].Age == age; rest = rest[1:] {
			hunks = append(hunks, rest[0].Patch)
		}
		patches = append(patches, hunks[:min(len(hunks), maxHunks)]...)
		if all, ok := source.Merge(hunks...); ok && len(hunks) > 1 {
			patches = append(patches, all)
		}
	}
	for verdict := range lab.Try(ctx, slices.Values(patches), verify.Quick) {
		if verdict.Kind != verify.Passes {
			continue
		}
		if confirmed, err := lab.Confirm(ctx, strategy.Proposal{Patch: verdict.Patch}); err != nil || confirmed.Kind == verify.Passes {
			return err
		}
	}
	return nil
}

// Undone returns the recent work that patch does nothing but take back.
func (s Strategy) Undone(patch source.Patch) (locate.Revert, bool) {
	var oldest locate.Revert
	for _, part := range patch.Split() {
		key := part.Key()
		i := slices.IndexFunc(s, func(r locate.Revert) bool { return r.Patch.Key() == key })
		if i < 0 {
			return locate.Revert{}, false
		}
		if s[i].Age >= oldest.Age {
			oldest = s[i]
		}
	}
	return oldest, len(patch) > 0
}
