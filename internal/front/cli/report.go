package cli

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/darn/darn/internal/base/advice"
	"github.com/darn/darn/internal/front/page"
	"github.com/darn/darn/internal/research/report"
	"github.com/darn/darn/internal/research/runstore"
)

// reportFlags say how the results of a benchmark run are shown and exported.
type reportFlags struct {
	formatFlags
	by                         breakdowns
	results, candidates, diffs string
}

var tableWriters = map[string]func(io.Writer, []report.Table) error{
	"text": report.WriteText, "markdown": report.WriteMarkdown, "csv": report.WriteCSV,
}

func (f *reportFlags) register(cmd *cobra.Command, by []string) {
	flags := cmd.Flags()
	choiceFlag(cmd, &f.format, "format", "what to print on standard output", "text", "markdown", "csv", "json")
	flags.BoolVar(&f.json, "json", false, "short for --format json")
	f.by = by
	flags.Var(&f.by, "by", "the breakdowns to show, with commas between them")
	flags.StringVar(&f.results, "export-results", "", "write each bug's result to this file, as JSON Lines")
	flags.StringVar(&f.candidates, "export-candidates", "", "write the patched programs to this file, as darn eval reads them")
	flags.StringVar(&f.diffs, "export-diffs", "", "write each plausible patch to this folder")
}

// breakdowns is a flag that takes some of report.Dimensions.
type breakdowns []string

func (b *breakdowns) Type() string   { return "names" }
func (b *breakdowns) String() string { return strings.Join(*b, ",") }

func (b *breakdowns) Set(text string) error {
	*b = strings.FieldsFunc(text, func(r rune) bool { return r == ',' || r == ' ' })
	if slices.ContainsFunc(*b, func(name string) bool { return !slices.Contains(report.Dimensions(), name) }) {
		return fmt.Errorf("it must be some of %s", strings.Join(report.Dimensions(), ", "))
	}
	return nil
}

func (f *reportFlags) print(cmd *cobra.Command, r *report.Report, maxListed int, asJSON any) error {
	if f.isJSON() {
		return printJSON(cmd.OutOrStdout(), asJSON)
	}
	return tableWriters[f.format](cmd.OutOrStdout(), r.Tables(f.by, maxListed))
}

func (f *reportFlags) export(run report.Run) error {
	err := errors.Join(exportFile(f.results, run, report.ExportResults), exportFile(f.candidates, run, report.ExportCandidates))
	if err == nil && f.diffs != "" {
		err = report.ExportDiffs(f.diffs, run)
	}
	if err != nil {
		return advice.Wrap(fmt.Errorf("cannot export: %w", err), "The results are safe in the run store. Name another place.")
	}
	return nil
}

func exportFile(path string, run report.Run, write func(io.Writer, report.Run) error) error {
	if path == "" {
		return nil
	}
	if store, err := runstore.Open(path); err == nil {
		store.Close()
		return fmt.Errorf("%s is a run store", path)
	}
	file, err := os.Create(path)
	if err != nil {
		return err
	}
	out := bufio.NewWriter(file)
	return errors.Join(write(out, run), out.Flush(), file.Close())
}

type reportCommand struct {
	output reportFlags
	join   bool
	labels string
}

func newReportCommand() *cobra.Command {
	var c reportCommand
	cmd := &cobra.Command{
		Use:     "report RUN...",
		Short:   "Show, compare and export the results of bench and eval",
		Long:    "Show the figures of stored runs with 95% intervals. Runs of one suite are compared: unique fixes, overlap and a paired test.",
		Example: "darn report search.db\ndarn report search.db think.db --format markdown\ndarn report --join shard-*.db",
		RunE:    c.run,
	}
	c.output.register(cmd, report.Dimensions())
	c.output.html.register(cmd)
	cmd.Flags().BoolVar(&c.join, "join", false, "treat the run stores as shards of one run")
	cmd.Flags().StringVar(&c.labels, "import-labels", "", `store judgements from a file of lines such as {"id": 7249, "correct": true}`)
	return cmd
}

func (c *reportCommand) run(cmd *cobra.Command, paths []string) error {
	exports := c.output.results+c.output.candidates+c.output.diffs != ""
	switch {
	case len(paths) == 0:
		return advice.Wrap(errors.New("RUN is missing"), "Name the file that darn bench or darn eval wrote with --out.")
	case len(paths) > 1 && (c.labels != "" || exports && !c.join):
		return advice.Wrap(errors.New("labels and exports belong to one run"), "Name one run store at a time.")
	}
	var runs []report.Run
	for _, path := range paths {
		store, err := runstore.Open(path)
		if err != nil {
			return err
		}
		defer store.Close()
		if c.labels != "" {
			count, err := store.ImportLabels(c.labels)
			if err != nil {
				return err
			}
			fmt.Fprintf(cmd.ErrOrStderr(), "labels imported: %d\n", count)
		}
		runs = append(runs, report.FromStore(store))
	}
	if c.join {
		joined, err := report.Join(runs)
		if err != nil {
			return err
		}
		runs = []report.Run{joined}
	}
	if err := c.output.export(runs[0]); err != nil {
		return err
	}
	r, err := report.New(runs...)
	if err != nil {
		return err
	}
	if err := c.output.html.write(func(w io.Writer) error { return page.Runs(w, r, runs) }); err != nil {
		return err
	}
	return c.output.print(cmd, r, math.MaxInt, r)
}
