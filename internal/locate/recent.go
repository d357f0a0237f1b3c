package locate

import (
	"slices"

	"github.com/darn/darn/internal/project/history"
)

// culpritWeight is that of the lines whose undoing mends the failures.
const culpritWeight = 0.8

func addRecent(evidence clues, hunks, culprits []history.Hunk) {
	mark := func(h history.Hunk, weight float64, reason string) {
		for line, last := h.Lines(); line <= last; line++ {
			evidence.add(h.File.Path, line, weight, reason)
		}
	}
	// A line among a thousand changed ones says little.
	lines := map[int]int{}
	for _, h := range hunks {
		first, last := h.Lines()
		lines[h.Age] += last - first + 1
	}
	for _, h := range hunks {
		weight, reason := 0.9, "changed, not yet committed"
		if h.Age > 0 {
			weight, reason = 0.3/float64(h.Age), "changed in commit "+h.Commit
		}
		mark(h, weight/(1+float64(lines[h.Age])/500), reason)
	}
	for _, h := range culprits {
		mark(h, culpritWeight, "taking this change back mends the failures")
	}
}

// Within reports whether a hunk lies in one of the places.
func Within(h history.Hunk, places []Place) bool {
	first, last := h.Lines()
	return slices.ContainsFunc(places, func(p Place) bool { return p.holds(h.File.Path, first) && p.holds(h.File.Path, last) })
}
