package page

import (
	"cmp"
	"maps"
	"slices"

	"github.com/darn/darn/internal/research/report"
)

// An overlap counts a suite's shared bugs by the set of runs that fix them.
type overlap struct {
	report.Comparison
	Series []series
	Sets   []fixerSet
}

type fixerSet struct {
	// Fixes has an entry for each of the overlap's Series.
	Fixes []bool
	Count int
	Share float64
}

func overlapOf(c report.Comparison, scored []series) overlap {
	o := overlap{Comparison: c, Series: slices.DeleteFunc(slices.Clone(scored), func(s series) bool { return s.Run.Suite != c.Suite })}
	counts := map[string]int{}
	for id := range o.Series[0].fixed {
		var key []byte
		for _, s := range o.Series {
			if fixed, valid := s.fixed[id]; fixed {
				key = append(key, 'y')
			} else if valid {
				key = append(key, 'n')
			}
		}
		if len(key) == len(o.Series) {
			counts[string(key)]++
		}
	}
	keys := slices.SortedFunc(maps.Keys(counts), func(a, b string) int { return cmp.Or(counts[b]-counts[a], cmp.Compare(b, a)) })
	for _, key := range keys {
		set := fixerSet{Count: counts[key], Share: float64(counts[key]) / float64(counts[keys[0]])}
		for _, fixes := range key {
			set.Fixes = append(set.Fixes, fixes == 'y')
		}
		o.Sets = append(o.Sets, set)
	}
	return o
}
