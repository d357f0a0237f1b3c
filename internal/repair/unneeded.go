package repair

import (
	"slices"

	"github.com/darn/darn/internal/session"
	"github.com/darn/darn/internal/source"
)

// A Hunk is one run of changed lines.
type Hunk struct {
	Path string `json:"path"`
	// Line is in the file before the patch.
	Line   int    `json:"line"`
	Change string `json:"change"`
}

// findUnneeded leaves out hunks for as long as the tests go as well, so all that
// it names can go at once. It starts from the end, since code mostly comes
// after the imports and helpers that it needs.
func (r *run) findUnneeded(whole session.Verdict) error {
	kept := whole.Patch.Split()
	if len(kept) > maxShrinkEdits {
		r.options.Events.Note("with more than %d hunks, darn does not look for those that the fix does not need", maxShrinkEdits)
		return nil
	}
	for i := len(kept) - 1; i >= 0 && len(kept) > 1; i-- {
		if r.clock.left() <= 0 {
			r.options.Events.Note("the time ran out before %d of the hunks were tried alone; --timeout gives more", i+1)
			break
		}
		rest := slices.Delete(slices.Clone(kept), i, i+1)
		smaller, _ := source.Merge(rest...) // The parts of one patch never overlap.
		verdict, err := r.session.Test(r.ctx, smaller)
		if err != nil {
			return err
		}
		if r.result.Candidates++; verdict.Kind == whole.Kind && len(verdict.Fixed) >= len(whole.Fixed) {
			change := kept[i][0]
			hunk := Hunk{change.File.Path, change.File.Line(change.Edits[0].Start), describe(kept[i])}
			r.result.Unneeded, kept = slices.Insert(r.result.Unneeded, 0, hunk), rest
		}
	}
	return nil
}
