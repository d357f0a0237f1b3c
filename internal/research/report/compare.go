package report

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
)

// A Report is the figures of some runs, and how those of one suite compare.
type Report struct {
	Version     int          `json:"version"`
	Runs        []*Summary   `json:"runs"`
	Comparisons []Comparison `json:"comparisons,omitempty"`
}

// A Comparison is over the bugs that are valid in all of a suite's runs.
type Comparison struct {
	Suite      string `json:"suite"`
	Shared     int    `json:"shared_bugs"`
	FixedByAny int    `json:"fixed_by_any"`
	FixedByAll int    `json:"fixed_by_all"`
	// Unique lists, by run, the bugs that no other run fixes.
	Unique map[string][]string `json:"unique"`
	Pairs  []Pair              `json:"pairs"`
}

// A Pair is the overlap of two runs' plausible fixes.
type Pair struct {
	A     string `json:"a"`
	B     string `json:"b"`
	Both  int    `json:"both"`
	OnlyA int    `json:"only_a"`
	OnlyB int    `json:"only_b"`
	// P is from McNemar's exact test: the chance of so lopsided a difference
	// between two equally good methods.
	P float64 `json:"p_value"`
}

// New summarizes and compares runs.
func New(runs ...Run) (*Report, error) {
	report := &Report{Version: FormatVersion}
	bySuite := map[string][]*Summary{}
	for _, run := range runs {
		if slices.ContainsFunc(report.Runs, func(s *Summary) bool { return s.Name == run.Name }) {
			run.Name += fmt.Sprintf(" (%d)", len(report.Runs)+1)
		}
		summary, err := Summarize(run)
		if err != nil {
			return nil, err
		}
		report.Runs = append(report.Runs, summary)
		if summary.scored() {
			bySuite[run.Header.Suite] = append(bySuite[run.Header.Suite], summary)
		}
	}
	for _, name := range sortedKeys(bySuite) {
		if len(bySuite[name]) > 1 {
			report.Comparisons = append(report.Comparisons, compare(name, bySuite[name]))
		}
	}
	return report, nil
}

func compare(suiteName string, runs []*Summary) Comparison {
	shared := slices.DeleteFunc(sortedKeys(runs[0].fixed), func(id string) bool {
		return slices.ContainsFunc(runs, func(run *Summary) bool {
			_, valid := run.fixed[id]
			return !valid
		})
	})
	c := Comparison{Suite: suiteName, Shared: len(shared), Unique: map[string][]string{}}
	for i, a := range runs {
		c.Unique[a.Name] = []string{}
		for _, b := range runs[i+1:] {
			c.Pairs = append(c.Pairs, pair(a, b, shared))
		}
	}
	for _, id := range shared {
		fixers := slices.DeleteFunc(slices.Clone(runs), func(run *Summary) bool { return !run.fixed[id] })
		c.FixedByAny += min(len(fixers), 1)
		switch len(fixers) {
		case 1:
			c.Unique[fixers[0].Name] = append(c.Unique[fixers[0].Name], id)
		case len(runs):
			c.FixedByAll++
		}
	}
	return c
}

func pair(a, b *Summary, bugs []string) Pair {
	p := Pair{A: a.Name, B: b.Name}
	for _, id := range bugs {
		switch {
		case a.fixed[id] && b.fixed[id]:
			p.Both++
		case a.fixed[id]:
			p.OnlyA++
		case b.fixed[id]:
			p.OnlyB++
		}
	}
	p.P = mcNemar(p.OnlyA, p.OnlyB)
	return p
}

func sortedKeys[K cmp.Ordered, V any](m map[K]V) []K { return slices.Sorted(maps.Keys(m)) }
