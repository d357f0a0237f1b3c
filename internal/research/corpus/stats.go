package corpus

import (
	"cmp"
	"context"
	"strconv"
	"strings"
)

// A Distribution counts pairs by some property of theirs.
type Distribution map[string]int

// Stats are the distributions of a data set. The last three count a pair once
// for each label, top-level label or exception that it has.
type Stats struct {
	Pairs     int          `json:"pairs"`
	Problems  int          `json:"problems"`
	Languages Distribution `json:"languages"`
	Splits    Distribution `json:"splits"`
	Changes   Distribution `json:"changes"`
	Hunks     Distribution `json:"hunks"`
	Labels    Distribution `json:"labels"`
	Stems     Distribution `json:"label_stems"`
	// Errors is by language and exception, as "python: TypeError".
	Errors Distribution `json:"errors"`
}

// Describe counts the selected pairs by what their records say.
func Describe(ctx context.Context, selection Selection) (Stats, error) {
	s := Stats{
		Languages: Distribution{}, Splits: Distribution{}, Changes: Distribution{}, Hunks: Distribution{},
		Labels: Distribution{}, Stems: Distribution{}, Errors: Distribution{},
	}
	problems := map[string]bool{}
	for pair, err := range selection.Pairs(ctx) {
		if err != nil {
			return s, err
		}
		s.Pairs++
		problems[pair.ProblemID] = true
		s.Languages[pair.Language.Name]++
		s.Splits[pair.Split]++
		s.Changes[known(pair.ChangeCount)]++
		s.Hunks[known(pair.LineHunks)]++
		labels, stems, exceptions := pair.Labels, []string{}, []string{}
		if len(labels) == 0 {
			labels = []string{"(none)"}
		}
		for _, name := range labels {
			stem, _, _ := strings.Cut(name, ".")
			stems = append(stems, stem)
		}
		for _, e := range pair.Errors {
			exceptions = append(exceptions, pair.Language.Name+": "+cmp.Or(e.Exception, "(unnamed)"))
		}
		s.Labels.addOnce(labels)
		s.Stems.addOnce(stems)
		s.Errors.addOnce(exceptions)
	}
	s.Problems = len(problems)
	return s, nil
}

func known(n int) string {
	if n == 0 {
		return "unknown"
	}
	return strconv.Itoa(n)
}

func (d Distribution) addOnce(names []string) {
	seen := map[string]bool{}
	for _, name := range names {
		if !seen[name] {
			seen[name] = true
			d[name]++
		}
	}
}
