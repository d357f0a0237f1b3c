package main

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"

	"github.com/darn/darn/internal/research/report"
)

// fixTable measures each binary in turn on each folder, red or green.
func fixTable(ctx context.Context, o options) (report.Table, error) {
	table := report.Table{Title: "darn fix against a plain run", Columns: []string{
		"project", "darn", "status", "plain s", "darn s", "in plain runs", "plain CPU s", "darn CPU s", "candidates a second", "plain MB", "darn MB",
	}}
	if len(o.arguments) == 0 {
		return table, errors.New("name at least one folder, after the flags")
	}
	for _, dir := range o.arguments {
		plain, _, err := plainRun(ctx, dir)
		if err != nil {
			return table, err
		}
		for _, d := range o.darns {
			a, spent, err := d.fix(ctx, dir)
			if err != nil {
				return table, err
			}
			rate := ""
			if a.Candidates > 0 && a.Timing.Search > 0 {
				rate = fmt.Sprintf("%.1f", float64(a.Candidates)/a.Timing.Search)
			}
			row := append([]string{filepath.Base(dir), d.path, a.Status}, cells(plain.seconds, spent.seconds, spent.seconds/plain.seconds, plain.cpu, spent.cpu)...)
			table.Rows = append(table.Rows, append(row, rate, fmt.Sprintf("%.0f", plain.megabytes), fmt.Sprintf("%.0f", spent.megabytes)))
		}
	}
	return table, nil
}

func cells(values ...float64) (texts []string) {
	for _, value := range values {
		texts = append(texts, fmt.Sprintf("%.2f", value))
	}
	return texts
}
