package cli

import (
	"bufio"
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"

	"github.com/spf13/cobra"

	"github.com/darn/darn/internal/base/advice"
	"github.com/darn/darn/internal/lang/all"
	"github.com/darn/darn/internal/research/corpus"
	"github.com/darn/darn/internal/research/report"
)

func newCorpusCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "corpus",
		Short: "Build, mine, label and describe a data set of executable bugs",
		Args:  atMost(0),
		RunE:  func(cmd *cobra.Command, _ []string) error { return cmd.Help() },
	}
	cmd.AddCommand(newCorpusBuildCommand(nil), newCorpusMineCommand(), newCorpusLabelCommand(), newCorpusStatsCommand(), newCorpusPriorsCommand())
	return cmd
}

// dataFlag takes the data's place as --data or as the only argument.
func dataFlag(cmd *cobra.Command, path *string, usage string) {
	cmd.Flags().StringVar(path, "data", "", usage)
	cmd.Args = atMost(1)
	cmd.PreRunE = func(cmd *cobra.Command, args []string) error {
		if len(args) == 1 {
			*path = args[0]
		}
		if *path == "" {
			return advice.Wrap(errors.New("no data was named"), "Give --data with %s.", usage)
		}
		return nil
	}
}

// newCorpusBuildCommand has other machines execute the submissions if submit is set.
func newCorpusBuildCommand(submit Submitter) *cobra.Command {
	options := corpus.BuildOptions{MaxChanges: 6}
	var data, out string
	var asJSON bool
	cmd := &cobra.Command{
		Use:   "build --data DIR --out DIR",
		Short: "Curate a judge's submissions into bugs that darn bench runbugrun reads",
		RunE: func(cmd *cobra.Command, _ []string) error {
			if out == "" {
				return advice.Wrap(errors.New("no folder was named for the data set"), "Give --out DIR.")
			}
			for i, name := range options.Languages {
				language, err := all.Named(name)
				if err != nil {
					return err
				}
				options.Languages[i] = language.Name
			}
			progress := newProgress(cmd)
			options.Events = progress.Event
			if submit != nil {
				options.Elsewhere = examineElsewhere(submit, out, options)
			}
			counts, err := corpus.Build(cmd.Context(), data, out, options)
			if progress.Close(); err != nil {
				return err
			}
			return printFigures(cmd, asJSON, counts,
				figures("Read", "problems", counts.Problems, "submissions", counts.Submissions, "pairs", counts.Paired,
					"tests kept", counts.Tests, "new inputs voted in", counts.NewTests),
				distribution("Dropped", counts.Dropped, 0), distribution("Written", counts.Written, 0))
		},
	}
	dataFlag(cmd, &data, "a folder in Project CodeNet's layout, or with submissions.jsonl and tests.jsonl")
	flags := cmd.Flags()
	flags.StringVar(&out, "out", "", "the new folder to write")
	flags.StringSliceVar(&options.Languages, "lang", nil, "only these languages")
	flags.Var((*natural)(&options.MaxChanges), "max-changes", "how many tokens apart a bug and its fix may be")
	flags.Float64Var(&options.TestShare, "test-share", 0.1, "the share of pairs for the test split")
	flags.Float64Var(&options.ValidShare, "valid-share", 0.05, "the share of pairs for the validation split")
	flags.BoolVar(&options.UnseenProblems, "unseen-problems", false, "keep each problem within one split")
	flags.Uint64Var(&options.Seed, "seed", 0, "the seed of the split")
	flags.Var((*natural)(&options.Jobs), "jobs", "how many tests to run at once (default: one for each core)")
	flags.Var((*duration)(&options.TestTimeout), "test-timeout", "how long one test may take (default 5s)")
	flags.BoolVar(&asJSON, "json", false, "print one JSON object")
	return cmd
}

// pairFlags select pairs from RunBugRun's bug files.
type pairFlags struct {
	selection corpus.Selection
	json      bool
}

func (f *pairFlags) register(cmd *cobra.Command) {
	dataFlag(cmd, &f.selection.Path, "a LANG_SPLITn.jsonl.gz file, or a folder of them")
	choiceFlag(cmd, &f.selection.Language, "lang", "which language", append([]string{corpus.All}, all.Names()...)...)
	choiceFlag(cmd, &f.selection.Split, "split", "which split", corpus.All, "train", "valid", "test")
	choiceFlag(cmd, &f.selection.Part, "part", "which problems", corpus.All, "dev", "rest")
	cmd.Flags().BoolVar(&f.json, "json", false, "print one JSON object")
}

func newCorpusLabelCommand() *cobra.Command {
	var f pairFlags
	var compare bool
	cmd := &cobra.Command{
		Use:   "label --data PATH",
		Short: "Label pairs of bugs and fixes by what changed",
		Long:  "Print each pair as a line of JSON, with its labels, change count and hunks worked out from its two syntax trees.",
		RunE: func(cmd *cobra.Command, _ []string) error {
			if !compare && !f.json {
				out := bufio.NewWriter(cmd.OutOrStdout())
				_, err := corpus.Label(cmd.Context(), f.selection, out)
				return cmp.Or(err, out.Flush())
			}
			a, err := corpus.Label(cmd.Context(), f.selection, nil)
			if err != nil {
				return err
			}
			return printFigures(cmd, f.json, a, figures("Agreement with the given labels",
				"pairs", a.Pairs, "skipped", a.Skipped, "with labels", a.Labelled, "precision", a.Precision, "recall", a.Recall,
				"micro-F1", a.F1, "change counts that match", a.Changes, "hunk counts that match", a.Hunks))
		},
	}
	f.register(cmd)
	cmd.Flag("json").Usage = "as --compare, as one JSON object"
	cmd.Flags().BoolVar(&compare, "compare", false, "print only how well the labels agree with those that the pairs have")
	return cmd
}

func newCorpusStatsCommand() *cobra.Command {
	var f pairFlags
	cmd := &cobra.Command{
		Use:   "stats --data PATH",
		Short: "Count pairs by language, changes, hunks, labels and errors",
		RunE: func(cmd *cobra.Command, _ []string) error {
			s, err := corpus.Describe(cmd.Context(), f.selection)
			if err != nil {
				return err
			}
			return printFigures(cmd, f.json, s, figures("Data set", "pairs", s.Pairs, "problems", s.Problems),
				distribution("Language", s.Languages, s.Pairs), distribution("Split", s.Splits, s.Pairs),
				distribution("Token changes", s.Changes, s.Pairs), distribution("Hunks", s.Hunks, s.Pairs),
				distribution("Top-level label", s.Stems, s.Pairs), distribution("Label", s.Labels, s.Pairs), distribution("Error", s.Errors, s.Pairs))
		},
	}
	f.register(cmd)
	return cmd
}

func printFigures(cmd *cobra.Command, asJSON bool, value any, tables ...report.Table) error {
	if asJSON {
		return printJSON(cmd.OutOrStdout(), value)
	}
	return report.WriteText(cmd.OutOrStdout(), slices.DeleteFunc(tables, func(t report.Table) bool { return t.Rows == nil }))
}

// figures makes a table of alternating names and values.
func figures(title string, namesAndValues ...any) report.Table {
	table := report.Table{Title: title, Columns: []string{"", "value"}}
	for pair := range slices.Chunk(namesAndValues, 2) {
		value := fmt.Sprint(pair[1])
		if ratio, ok := pair[1].(float64); ok {
			value = fmt.Sprintf("%.3f", ratio)
		}
		table.Rows = append(table.Rows, []string{fmt.Sprint(pair[0]), value})
	}
	return table
}

// distribution lists numbers in their order and names by their counts, with
// shares of total unless that is 0.
func distribution(title string, d corpus.Distribution, total int) report.Table {
	table := report.Table{Title: title, Columns: []string{"", "count"}}
	if total > 0 {
		table.Columns = append(table.Columns, "share")
	}
	for _, name := range slices.SortedFunc(maps.Keys(d), func(a, b string) int {
		x, _ := strconv.Atoi(a)
		y, _ := strconv.Atoi(b)
		return cmp.Or(cmp.Compare(x, y), cmp.Compare(d[b], d[a]), cmp.Compare(a, b))
	}) {
		row := []string{name, strconv.Itoa(d[name])}
		if total > 0 {
			row = append(row, fmt.Sprintf("%.1f%%", 100*float64(d[name])/float64(total)))
		}
		table.Rows = append(table.Rows, row)
	}
	return table
}
