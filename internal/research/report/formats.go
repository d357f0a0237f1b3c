package report

import (
	"encoding/csv"
	"fmt"
	"io"
	"regexp"
	"strings"
	"text/tabwriter"
	"unicode"
)

// A Table is figures as text, ready for any of the formats.
type Table struct {
	Title   string
	Columns []string
	Rows    [][]string
}

func (t *Table) add(cells ...any) {
	row := make([]string, len(cells))
	for i, cell := range cells {
		row[i] = fmt.Sprint(cell)
	}
	t.Rows = append(t.Rows, row)
}

// Printable makes text from a data set or a program safe to show on one line.
func Printable(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r) {
			return ' '
		}
		return r
	}, text)
}

func mapCells(row []string, escape func(string) string) []string {
	cells := make([]string, len(row))
	for i, cell := range row {
		cells[i] = escape(cell)
	}
	return cells
}

// WriteText writes tables in aligned columns.
func WriteText(w io.Writer, tables []Table) error {
	out := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	for i, table := range tables {
		if i > 0 {
			fmt.Fprintln(out)
		}
		fmt.Fprintln(out, Printable(table.Title))
		for _, row := range append([][]string{table.Columns}, table.Rows...) {
			fmt.Fprintln(out, "  "+strings.Join(mapCells(row, Printable), "\t"))
		}
	}
	return out.Flush()
}

var markdownSpecial = regexp.MustCompile("[\\\\`*_\\[\\]<>|&~$]")

// WriteMarkdown writes tables as GitHub renders them.
func WriteMarkdown(w io.Writer, tables []Table) error {
	escape := func(text string) string { return markdownSpecial.ReplaceAllString(Printable(text), `\$0`) }
	var out strings.Builder
	for i, table := range tables {
		if i > 0 {
			out.WriteString("\n")
		}
		fmt.Fprintf(&out, "### %s\n\n| %s |\n|%s\n", escape(table.Title),
			strings.Join(mapCells(table.Columns, escape), " | "), strings.Repeat("---|", len(table.Columns)))
		for _, row := range table.Rows {
			fmt.Fprintf(&out, "| %s |\n", strings.Join(mapCells(row, escape), " | "))
		}
	}
	_, err := io.WriteString(w, out.String())
	return err
}

// WriteCSV writes one line for each cell: its table, row, column and value.
// That keeps tables of different shapes in one sheet that can be pivoted.
func WriteCSV(w io.Writer, tables []Table) error {
	lines := [][]string{{"table", "row", "column", "value"}}
	for _, table := range tables {
		for _, row := range table.Rows {
			for i := 1; i < len(row); i++ {
				lines = append(lines, mapCells([]string{table.Title, row[0], table.Columns[i], row[i]}, keepAsText))
			}
		}
	}
	return csv.NewWriter(w).WriteAll(lines)
}

// keepAsText stops a spreadsheet from running a cell as a formula.
func keepAsText(cell string) string {
	cell = Printable(cell)
	if start := strings.TrimSpace(cell); start != "" && strings.ContainsAny(start[:1], "=+-@") {
		return "'" + cell
	}
	return cell
}
