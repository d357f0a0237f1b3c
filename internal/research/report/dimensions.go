package report

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/darn/darn/internal/research/runstore"
	"github.com/darn/darn/internal/research/suite"
)

// A dimension sorts valid bugs into groups. A bug may be in several, or in none.
type dimension struct {
	name   string
	groups func(*runstore.Result) []string
	// order lists the groups that have a natural order; the others go by size.
	order []string
}

const manyChanges = 7

var candidateBands = []string{"up to 10", "up to 100", "up to 1000", "up to 10000", "up to 100000", "more"}

var rankBands = []string{"first", "2 to 5", "6 to 10", "lower"}

var dimensions = []dimension{
	{"part", func(r *runstore.Result) []string { return one(r.Part()) }, []string{suite.Dev, suite.Rest}},
	{"language", func(r *runstore.Result) []string { return one(r.Language) }, nil},
	{"changes", byChanges, []string{"1", "2", "3", "4", "5", "6", "7 or more"}},
	{"scope", func(r *runstore.Result) []string { return one(r.Scope) },
		[]string{runstore.ScopeLine, runstore.ScopeHunk, runstore.ScopeFunction, runstore.ScopeFunctions}},
	{"error", func(r *runstore.Result) []string { return one(r.Failure) }, nil},
	{"label", func(r *runstore.Result) []string { return slices.Compact(slices.Sorted(slices.Values(r.Labels))) }, nil},
	{"candidates", byCandidates, candidateBands},
	{"line-rank", func(r *runstore.Result) []string { return byRank(r.LineRank) }, rankBands},
	{"function-rank", func(r *runstore.Result) []string { return byRank(r.FunctionRank) }, rankBands},
	{"strategy", byBest(func(p *runstore.Patch) string { return p.Strategy }), nil},
	{"confidence", byBest(func(p *runstore.Patch) string { return p.Confidence }), []string{"high", "medium", "low"}},
}

// Dimensions lists the names by which a run can be broken down.
func Dimensions() []string {
	var names []string
	for _, d := range dimensions {
		names = append(names, d.name)
	}
	return names
}

func one(name string) []string {
	if name == "" {
		return nil
	}
	return []string{name}
}

func byChanges(r *runstore.Result) []string {
	switch {
	case r.Changes <= 0:
		return nil
	case r.Changes >= manyChanges:
		return one(fmt.Sprintf("%d or more", manyChanges))
	}
	return one(strconv.Itoa(r.Changes))
}

func byCandidates(r *runstore.Result) []string {
	band := 0
	for limit := 10; r.Candidates > limit && band < len(candidateBands)-1; limit *= 10 {
		band++
	}
	return one(candidateBands[band])
}

func byRank(rank int) []string {
	if rank == 0 {
		return nil
	}
	band, _ := slices.BinarySearch([]int{1, 5, 10}, rank)
	return one(rankBands[band])
}

func byBest(field func(*runstore.Patch) string) func(*runstore.Result) []string {
	return func(r *runstore.Result) []string {
		if best := r.Best(); best != nil {
			return one(field(best))
		}
		return nil
	}
}

func (d dimension) sort(groups []Group) {
	slices.SortFunc(groups, func(a, b Group) int {
		return cmp.Or(
			cmp.Compare(slices.Index(d.order, a.Name), slices.Index(d.order, b.Name)),
			cmp.Compare(b.Valid, a.Valid), strings.Compare(a.Name, b.Name))
	})
}
