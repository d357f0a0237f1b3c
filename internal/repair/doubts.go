package repair

import (
	"fmt"
	"slices"

	"github.com/darn/darn/internal/locate"
	"github.com/darn/darn/internal/rate"
	"github.com/darn/darn/internal/session"
)

func work(undone locate.Revert) string {
	if undone.Commit == "" {
		return "an uncommitted edit"
	}
	return "part of commit " + undone.Commit
}

// keepClash remembers the first undoing of recent work that mends one test and
// breaks another. The caller holds r.mu.
func (r *run) keepClash(verdict session.Verdict) {
	if r.clash == nil && len(r.recent) > 0 && len(verdict.Fixed) > 0 && len(verdict.Broke) > 0 {
		if _, ok := r.recent.Undone(verdict.Patch); ok {
			r.clash = &verdict
		}
	}
}

// leftBehind reports whether a patch only takes back a change that was plainly meant.
func (r *run) leftBehind(p Patch) (rate.Doubt, bool) {
	undone, ok := r.recent.Undone(p.Edits)
	if !ok {
		return rate.Doubt{}, false
	}
	value, where := rate.Announced(r.outer, r.problem, p.Edits, undone.Commit)
	return rate.Doubt{Kind: rate.LeftBehind, Tests: p.Evidence.Fixed, Text: fmt.Sprintf(
		"The patch takes back %s, which seems deliberate, since `%s` is in %s too. If so, update %s instead.",
		work(undone), value, where, List(p.Evidence.Fixed))}, value != ""
}

func (r *run) testDoubts() []rate.Doubt {
	if r.problem == nil {
		return nil
	}
	defer r.surviveFault()
	var doubts []rate.Doubt
	if patches := r.result.Patches; len(patches) > 0 {
		if doubt, ok := r.leftBehind(patches[0]); ok {
			doubts = append(doubts, doubt)
		}
		// Tests that one fair patch satisfies do not contradict each other.
		if patches[0].Complete && !patches[0].Confidence.Below(Medium) {
			return doubts
		}
	}
	if clash := r.clash; clash != nil {
		undone, _ := r.recent.Undone(clash.Patch)
		file := clash.Patch[0].File
		doubts = append(doubts, rate.Doubt{Kind: rate.LeftBehind, Tests: slices.Concat(clash.Fixed, clash.Broke), Text: fmt.Sprintf(
			"Taking back %s at %s:%d mends %s, but breaks %s. If that change was meant, the failing test is out of date.",
			work(undone), file.Path, file.Line(clash.Patch[0].Edits[0].Start), List(clash.Fixed), List(clash.Broke))})
	}
	return append(doubts, rate.Contradictions(r.problem)...)
}
