package generation

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/darn/darn/internal/research/report"
)

// Tables lays the score out for reading.
func (s *Score) Tables() []report.Table {
	percent := func(rate float64) string { return fmt.Sprintf("%.1f%%", 100*rate) }
	stages := report.Table{
		Title:   fmt.Sprintf("%s: %d samples of %d problems", s.Suite, s.Total, s.Problems),
		Columns: []string{"after", "changed", "pass"},
	}
	ks := slices.Sorted(maps.Keys(s.Stages[0].PassAt))
	for _, k := range ks {
		stages.Columns = append(stages.Columns, "pass@"+strconv.Itoa(k))
	}
	rounds := report.Table{Title: "Pass rate over the rounds", Columns: []string{"after", "rounds", "minimum", "maximum", "mean", "deviation"}}
	for _, stage := range s.Stages {
		row := cells(stage.Name, stage.Changed, stage.Passed)
		for _, k := range ks {
			row = append(row, percent(stage.PassAt[k]))
		}
		stages.Rows = append(stages.Rows, row)
		if r := stage.Rounds; r != nil {
			rounds.Rows = append(rounds.Rows, cells(stage.Name, r.Count, percent(r.Min), percent(r.Max), percent(r.Mean), percent(r.Deviation)))
		}
	}
	needed := report.Table{Title: "Steps that passing samples needed", Columns: []string{"steps", "samples"}}
	for _, steps := range slices.Sorted(maps.Keys(s.StepsNeeded)) {
		needed.Rows = append(needed.Rows, cells(steps, s.StepsNeeded[steps]))
	}
	totals := report.Table{Title: "Tidy", Columns: []string{"figure", "value"}, Rows: [][]string{
		cells("passing samples broken", strings.TrimSpace(fmt.Sprint(len(s.Broken), " ", strings.Join(s.Broken, " ")))),
		cells("lines skipped", s.Invalid),
		cells("samples a second", int(float64(s.Total)/max(s.TidySeconds, 1e-6))),
	}}
	return []report.Table{stages, rounds, failureTable("exception", s.Exceptions), failureTable("cause", s.Causes), needed, totals}
}

func failureTable(by string, failures []Failure) report.Table {
	table := report.Table{Title: "Failures by " + by, Columns: []string{by, "before", "after", "cleared", "now pass"}}
	if failures[0].Fixable != nil {
		table.Columns = append(table.Columns, "fixable in the paper")
	}
	for _, f := range failures {
		fixable := "no"
		if f.Fixable != nil && *f.Fixable {
			fixable = "yes"
		}
		if f.Before+f.After > 0 {
			table.Rows = append(table.Rows, cells(f.Name, f.Before, f.After, f.Cleared, f.Fixed, fixable)[:len(table.Columns)])
		}
	}
	return table
}

func cells(values ...any) []string {
	var row []string
	for _, value := range values {
		row = append(row, fmt.Sprint(value))
	}
	return row
}
