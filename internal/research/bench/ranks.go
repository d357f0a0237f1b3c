package bench

import (
	"slices"

	"github.com/darn/darn/internal/locate"
)

// ranksIn returns the first places, from 1, that the fault has among suspect
// lines and functions, or 0.
func (f fault) ranksIn(ranking *locate.Ranking) (line, function int) {
	line = 1 + slices.IndexFunc(ranking.Lines, func(l locate.Line) bool { return f.touches(l.Path, l.Line, l.Line) })
	// A line belongs to its innermost function alone. The code outside functions
	// counts only if the fault is nowhere else, or every new import would be a hit.
	var inside, outside []int
	for _, hunk := range f.hunks {
		for number := hunk.first; number <= hunk.last; number++ {
			switch owner := innermost(ranking.Functions, hunk.path, number); {
			case owner < 0:
			case ranking.Functions[owner].Outside:
				outside = append(outside, owner)
			default:
				inside = append(inside, owner)
			}
		}
	}
	if inside == nil {
		inside = outside
	}
	if inside == nil {
		return line, 0
	}
	return line, 1 + slices.Min(inside)
}

func innermost(functions []locate.Function, path string, line int) int {
	best := -1
	for i, f := range functions {
		if f.Path != path || line < f.FirstLine || line > f.LastLine {
			continue
		}
		if best < 0 || functions[best].Outside || !f.Outside && f.LastLine-f.FirstLine < functions[best].LastLine-functions[best].FirstLine {
			best = i
		}
	}
	return best
}
