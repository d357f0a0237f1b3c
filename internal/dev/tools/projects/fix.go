package main

import (
	"context"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/darn/darn/internal/locate"
	"github.com/darn/darn/internal/repair"
	"github.com/darn/darn/internal/research/report"
	"github.com/darn/darn/internal/research/suite"
	"github.com/darn/darn/internal/research/suite/jsonl"
	"github.com/darn/darn/internal/source"
)

// An outcome is what darn made of a slip.
type outcome struct {
	slip
	// Identical says that the patch restores the project, white space aside.
	Identical bool `json:"identical"`
	// Beyond is darn's cost less that of one run of the project's tests.
	Beyond cost          `json:"beyond_tests"`
	Tests  cost          `json:"tests"`
	Result repair.Result `json:"result"`
}

func fixCommand(ctx context.Context, flags *flag.FlagSet, args []string, out io.Writer) error {
	var d darn
	d.register(flags)
	history := flags.String("history", noHistory, "none; uncommitted; or commit, with ten real changes of the project's own")
	each := flags.Int("each", 0, "only the first so many slips of each project")
	logPath := flags.String("out", os.DevNull, "write each outcome to this file, as a line of JSON")
	if err := flags.Parse(args); err != nil {
		return err
	} else if flags.NArg() == 0 || !slices.Contains([]string{noHistory, uncommitted, inCommit}, *history) {
		return errors.New("name the file of slips, and give --history as none, uncommitted or commit")
	}
	d.flags = flags.Args()[1:]
	slips, err := readSlips(flags.Arg(0), *each)
	if err != nil {
		return err
	}
	log, err := os.Create(*logPath)
	if err != nil {
		return err
	}
	defer log.Close()

	var outcomes []outcome
	testCosts := map[string]cost{}
	for _, s := range slips {
		task, err := checkout(ctx, s.Clone, s.Commit)
		if _, known := testCosts[s.Clone]; err == nil && !known {
			err = withGreen(ctx, task, func(g green) error { testCosts[s.Clone] = g.cost; return nil })
		}
		o := outcome{slip: s, Tests: testCosts[s.Clone]}
		if err == nil {
			err = o.attempt(ctx, d, task, *history)
		}
		if err == nil {
			err = json.NewEncoder(log).Encode(o)
		}
		if err != nil {
			return fmt.Errorf("%s: %w", s, err)
		}
		outcomes = append(outcomes, o)
		fmt.Fprintf(os.Stderr, "[%d/%d] %s: %s, identical %t, %d candidates, %.1fs beyond the tests\n",
			len(outcomes), len(slips), s, o.Result.Status, o.Identical, o.Result.Candidates, o.Beyond.Wall)
		if o.Result.Error != "" {
			fmt.Fprintf(os.Stderr, "%.1000s\n", o.Result.Error)
		}
	}
	return report.WriteText(out, []report.Table{summarize(*history, outcomes)})
}

func readSlips(path string, each int) ([]slip, error) {
	var slips []slip
	counts := map[string]int{}
	for line, err := range jsonl.Lines(path) {
		var s slip
		if err == nil {
			err = line.Decode(&s)
		}
		if err != nil {
			return nil, err
		}
		if counts[s.Clone]++; each == 0 || counts[s.Clone] <= each {
			slips = append(slips, s)
		}
	}
	return slips, nil
}

func (o *outcome) attempt(ctx context.Context, d darn, green suite.Task, history string) error {
	original := green.Files[o.Path]
	if o.Offset < 0 || o.Offset > len(original) || !strings.HasPrefix(original[o.Offset:], o.Old) {
		return errors.New("the commit does not hold that token")
	}
	task := green.With(suite.Files{o.Path: source.Apply(original, []source.Edit{o.edit()})})
	return exported(task, func(dir string) error {
		if err := makeHistory(ctx, dir, history, o.slip, green.Files, task.Files); err != nil {
			return err
		}
		result, spent, err := d.fix(ctx, dir)
		if err != nil {
			return err
		}
		o.Result, o.Beyond = result, spent.minus(o.Tests)
		patch, err := source.ParseDiff(result.Patch, func(path string) (*source.File, error) { return source.NewFile(path, task.Files[path]), nil })
		squeezed := func(text string) string { return strings.Join(strings.Fields(text), "") }
		o.Identical = len(patch) == 1 && patch[0].File.Path == o.Path && squeezed(patch[0].Text()) == squeezed(original)
		return err
	})
}

// summarize takes its medians over all slips, so that a miss counts with its whole time.
func summarize(history string, outcomes []outcome) report.Table {
	table := report.Table{
		Title:   "Slips with the history " + history,
		Columns: []string{"", "slips", "fixed", "identical", "line in top 10", "median seconds beyond the tests", "the same in CPU"},
	}
	var names []string
	groups := map[string][]outcome{}
	for _, group := range []func(outcome) string{
		func(o outcome) string { return filepath.Base(o.Clone) },
		func(o outcome) string { return o.Kind },
		func(outcome) string { return "all" },
	} {
		for _, o := range outcomes {
			name := group(o)
			if groups[name] = append(groups[name], o); len(groups[name]) == 1 {
				names = append(names, name)
			}
		}
	}
	for _, name := range names {
		group := groups[name]
		share := func(holds func(outcome) bool) string {
			count := len(group) - len(slices.DeleteFunc(slices.Clone(group), holds))
			return fmt.Sprintf("%d (%.0f%%)", count, 100*float64(count)/float64(len(group)))
		}
		var wall, cpu []float64
		for _, o := range group {
			wall, cpu = append(wall, o.Beyond.Wall), append(cpu, o.Beyond.CPU)
		}
		table.Rows = append(table.Rows, []string{
			name, fmt.Sprint(len(group)),
			share(func(o outcome) bool { return o.Result.Status == repair.Fixed }),
			share(func(o outcome) bool { return o.Identical }),
			share(func(o outcome) bool {
				return slices.ContainsFunc(o.Result.Suspects, func(l locate.Line) bool { return l.Path == o.Path && l.Line == o.Line })
			}),
			fmt.Sprintf("%.1f", median(wall)), fmt.Sprintf("%.1f", median(cpu)),
		})
	}
	return table
}
