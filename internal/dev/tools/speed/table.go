package main

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"time"

	"github.com/darn/darn/internal/base/advice"
)

type column struct{ title, format, meaning string }

// A row is one subject's measurements.
type row struct {
	values []float64
	notes  []string
	// agreed is how many of the compared candidates got one answer from both paths.
	compared, agreed int
}

// A table prints each row as it comes, since a row can take minutes.
type table struct {
	out     io.Writer
	columns []column
	rows    []row
	skipped int
}

const nameFormat, cellFormat = "%-28s", " %10s"

func newTable(out io.Writer, columns []column) *table {
	fmt.Fprintf(out, nameFormat, "subject")
	for _, c := range columns {
		fmt.Fprintf(out, cellFormat, c.title)
	}
	fmt.Fprintln(out)
	return &table{out: out, columns: columns}
}

func (t *table) add(name string, r row, err error) {
	if err != nil {
		t.skipped++
		fmt.Fprintf(t.out, nameFormat+" not measured: %s\n", name, advice.Full(err))
		return
	}
	t.rows = append(t.rows, r)
	t.print(name, r.values)
	for _, note := range r.notes {
		fmt.Fprintln(t.out, "   ", note)
	}
}

func (t *table) print(name string, values []float64) {
	fmt.Fprintf(t.out, nameFormat, name)
	for i, c := range t.columns {
		fmt.Fprintf(t.out, cellFormat, fmt.Sprintf(c.format, values[i]))
	}
	fmt.Fprintln(t.out)
}

// finish prints the medians, the agreement over all subjects and the legend.
func (t *table) finish() error {
	if len(t.rows) == 0 {
		return errors.New("no subject could be measured")
	}
	medians := make([]float64, len(t.columns))
	for i := range medians {
		var values []float64
		for _, r := range t.rows {
			values = append(values, r.values[i])
		}
		medians[i] = median(values)
	}
	t.print(fmt.Sprintf("median of %d", len(t.rows)), medians)
	fmt.Fprintln(t.out)
	compared, agreed := 0, 0
	for _, r := range t.rows {
		compared, agreed = compared+r.compared, agreed+r.agreed
	}
	if compared > 0 {
		fmt.Fprintf(t.out, "The paths agree on %d of %d candidates (%.2f%%).\n", agreed, compared, percent(agreed, compared))
	}
	if t.skipped > 0 {
		fmt.Fprintf(t.out, "The medians leave out the %d not measured.\n", t.skipped)
	}
	for _, c := range t.columns {
		fmt.Fprintf(t.out, "%10s  %s\n", c.title, c.meaning)
	}
	return nil
}

func median(values []float64) float64 {
	sorted := slices.Sorted(slices.Values(values))
	return (sorted[(len(sorted)-1)/2] + sorted[len(sorted)/2]) / 2
}

func percent[T int | time.Duration](part, whole T) float64 {
	return 100 * float64(part) / float64(whole)
}

func milliseconds(d time.Duration) float64 { return d.Seconds() * 1000 }
