package report

import (
	"fmt"
	"slices"

	"github.com/darn/darn/internal/research/runstore"
)

// Tables lays out the report with the named breakdowns. Of each run's bugs that
// were not scored, it lists at most maxExcluded.
func (r *Report) Tables(by []string, maxExcluded int) []Table {
	tables := []Table{overview(r.Runs), reasoningTable(r.Runs)}
	for _, run := range r.Runs {
		own := run.tables(by, maxExcluded)
		for i := range own {
			if len(r.Runs) > 1 {
				own[i].Title += ": " + run.Name
			}
		}
		tables = append(tables, own...)
	}
	for _, c := range r.Comparisons {
		tables = append(tables, c.tables()...)
	}
	return slices.DeleteFunc(tables, func(t Table) bool { return len(t.Rows) == 0 })
}

// A figure is a row of the overview. It is left out if no run has a value for it.
type figure struct {
	name  string
	value func(*Summary) string
}

func overview(runs []*Summary) Table {
	table := Table{Title: "Results", Columns: []string{"run"}}
	for _, run := range runs {
		table.Columns = append(table.Columns, run.Name)
	}
	for _, f := range figures(runs) {
		row := []string{f.name}
		for _, run := range runs {
			row = append(row, f.value(run))
		}
		if slices.ContainsFunc(row[1:], func(cell string) bool { return cell != "" }) {
			table.Rows = append(table.Rows, row)
		}
	}
	return table
}

func figures(runs []*Summary) []figure {
	list := []figure{
		{"suite", func(s *Summary) string { return s.Run.Suite }},
		{"total", func(s *Summary) string { return fmt.Sprint(s.Total) }},
		{"invalid", func(s *Summary) string { return fmt.Sprint(s.Invalid) }},
		{"valid", func(s *Summary) string { return fmt.Sprint(s.Valid) }},
		{"errors", func(s *Summary) string { return when(s.Errors > 0, "%d", s.Errors) }},
		{"plausible", func(s *Summary) string { return when(s.scored(), "%s", share(s.Plausible, s.Valid)) }},
		{"called fixed", func(s *Summary) string { return when(s.rated(), "%s", share(s.Fixed, s.Valid)) }},
		{"identical to the reference", func(s *Summary) string { return when(s.scored(), "%s", share(s.Identical, s.Valid)) }},
		{"exact match", func(s *Summary) string { return when(s.Run.Kind == runstore.Eval, "%s", share(s.Exact, s.Valid)) }},
		{"pass held-out tests", func(s *Summary) string { return share(s.HeldOutPassed, s.HeldOutTested) }},
		{"labelled correct", func(s *Summary) string { return share(s.Correct, s.Labelled) }},
	}
	list = append(list, rankFigures("plausible@", runs, func(s *Summary) map[int]int {
		if s.Run.Kind == runstore.Eval {
			return s.PlausibleAt
		}
		return nil
	})...)
	list = append(list, rankFigures("top@", runs, func(s *Summary) map[int]int { return s.TopAt })...)
	list = append(list, locatedFigures()...)
	return append(list,
		figure{"candidates", func(s *Summary) string { return when(s.scored(), "%d", s.Candidates) }},
		figure{"seconds in all", func(s *Summary) string { return when(s.scored(), "%.1f", s.Seconds) }},
		figure{"median seconds a bug", func(s *Summary) string { return when(s.scored(), "%.2f", s.MedianSeconds) }},
		figure{"median seconds to a fix", func(s *Summary) string {
			return when(s.Run.Kind == runstore.Bench && s.Plausible > 0, "%.2f", s.MedianSecondsToFix)
		}},
		figure{"tokens", func(s *Summary) string { return when(s.Tokens > 0, "%d", s.Tokens) }},
		figure{"cost in USD", func(s *Summary) string { return when(s.Tokens > 0 || s.CostUSD > 0, "%.4f", s.CostUSD) }},
	)
}

func rankFigures(prefix string, runs []*Summary, counts func(*Summary) map[int]int) []figure {
	ranks := map[int]bool{}
	for _, run := range runs {
		for k := range counts(run) {
			ranks[k] = true
		}
	}
	var list []figure
	for _, k := range sortedKeys(ranks) {
		list = append(list, figure{fmt.Sprint(prefix, k), func(s *Summary) string {
			count, ok := counts(s)[k]
			return when(ok, "%s", share(count, s.Valid))
		}})
	}
	return list
}

func (s *Summary) scored() bool { return s.Run.Kind != runstore.Check && s.Run.Kind != runstore.Locate }

// rated reports whether darn judged its own patches.
func (s *Summary) rated() bool {
	return s.Run.Kind == runstore.Bench && s.Run.Settings["unrated"] != "true"
}

func (s *Summary) tables(by []string, maxExcluded int) []Table {
	tables := s.posedTables()
	for _, name := range by {
		tables = append(tables, s.breakdown(name, s.By[name]))
	}
	tables = append(append(tables, s.calibrationTable(), s.stepTable()), s.intentTables()...)
	var variants []Group
	for _, v := range s.Variants {
		variants = append(variants, v.Group)
	}
	outcomes := Table{Title: "Outcomes of tests", Columns: []string{"outcome", "runs"}}
	for _, outcome := range sortedKeys(s.Outcomes) {
		outcomes.add(outcome, s.Outcomes[outcome])
	}
	excluded := Table{Title: "Not scored", Columns: []string{"bug", "status", "reason"}}
	if len(s.Excluded) > maxExcluded {
		excluded.Title += fmt.Sprintf(" (%d of %d; darn report lists all)", maxExcluded, len(s.Excluded))
	}
	for _, e := range s.Excluded[:min(len(s.Excluded), maxExcluded)] {
		excluded.add(e.ID, e.Status, e.Reason)
	}
	return append(tables, s.breakdown("variant", variants), outcomes, excluded)
}

func (s *Summary) breakdown(name string, groups []Group) Table {
	table := Table{Title: "By " + name, Columns: []string{name, "valid"}}
	if s.scored() {
		table.Columns = append(table.Columns, "plausible", "rate", "95% interval", "identical")
	}
	if s.HeldOutTested > 0 {
		table.Columns = append(table.Columns, "pass held-out")
	}
	common := len(table.Columns)
	if s.rated() {
		table.Columns = append(table.Columns, "called fixed")
	}
	for _, g := range groups {
		cells := []any{
			g.Name, g.Valid, g.Plausible, percent(g.Rate.Value), interval(g.Rate), g.Identical,
			fmt.Sprintf("%d of %d", g.HeldOutPassed, g.HeldOutTested),
		}
		table.add(append(cells[:common], g.Fixed)[:len(table.Columns)]...)
	}
	return table
}

func (c Comparison) tables() []Table {
	unique := Table{
		Title:   fmt.Sprintf("Unique fixes in %s (%d shared bugs, %d fixed by some run, %d by all)", c.Suite, c.Shared, c.FixedByAny, c.FixedByAll),
		Columns: []string{"run", "fixed by it alone"},
	}
	for _, name := range sortedKeys(c.Unique) {
		unique.add(name, len(c.Unique[name]))
	}
	pairs := Table{Title: "Overlap in " + c.Suite, Columns: []string{"runs", "both", "first only", "second only", "p (McNemar)"}}
	for _, p := range c.Pairs {
		pairs.add(p.A+" and "+p.B, p.Both, p.OnlyA, p.OnlyB, fmt.Sprintf("%.3g", p.P))
	}
	return []Table{unique, pairs}
}

func when(condition bool, format string, args ...any) string {
	if !condition {
		return ""
	}
	return fmt.Sprintf(format, args...)
}

func share(count, of int) string {
	rate := wilson(count, of)
	return when(of > 0, "%d of %d (%.1f%%; 95%% interval %s)", count, of, 100*rate.Value, interval(rate))
}

func interval(r Rate) string { return fmt.Sprintf("%.1f to %.1f%%", 100*r.Low, 100*r.High) }

// outOf is share without the interval.
func outOf(count, of int) string {
	return when(of > 0, "%d of %d (%s)", count, of, percent(wilson(count, of).Value))
}

func percent(share float64) string { return fmt.Sprintf("%.1f%%", 100*share) }
