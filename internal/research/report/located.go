package report

import (
	"fmt"

	"github.com/darn/darn/internal/research/runstore"
)

// locatedWithin lists the lengths of a ranking at which it is scored.
var locatedWithin = []int{1, 5, 10}

// Located counts, by k, the bugs whose reference fix touches one of the first k
// suspect lines or functions. Both are nil if no bug was ranked.
type Located struct {
	LineTop     map[int]int `json:"line_top,omitempty"`
	FunctionTop map[int]int `json:"function_top,omitempty"`
}

func (l *Located) add(r *runstore.Result) {
	if r.LineRank == 0 && r.FunctionRank == 0 {
		return
	}
	if l.LineTop == nil {
		l.LineTop, l.FunctionTop = map[int]int{}, map[int]int{}
	}
	count := func(top map[int]int, rank int) {
		for _, k := range locatedWithin {
			hits := top[k]
			if rank > 0 && rank <= k {
				hits++
			}
			top[k] = hits
		}
	}
	count(l.LineTop, r.LineRank)
	count(l.FunctionTop, r.FunctionRank)
}

// locatedFigures are shares of all valid bugs: one that was not ranked is a miss.
func locatedFigures() []figure {
	var list []figure
	add := func(unit string, top func(*Summary) map[int]int) {
		for _, k := range locatedWithin {
			list = append(list, figure{fmt.Sprintf("faulty %s in the top %d", unit, k), func(s *Summary) string {
				return when(top(s) != nil, "%s", share(top(s)[k], s.Valid))
			}})
		}
	}
	add("function", func(s *Summary) map[int]int { return s.FunctionTop })
	add("line", func(s *Summary) map[int]int { return s.LineTop })
	return list
}
