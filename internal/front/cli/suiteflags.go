package cli

import (
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/darn/darn/internal/base/advice"
	languages "github.com/darn/darn/internal/lang/all"
	"github.com/darn/darn/internal/research/bench"
	"github.com/darn/darn/internal/research/suite"
	suites "github.com/darn/darn/internal/research/suite/all"
)

// suiteFlags choose the bugs of a suite.
type suiteFlags struct {
	data, split, part, scope, shard string
	languages, labels, bugs         []string
	limit                           int
	sampleSeed                      uint64
}

func (f *suiteFlags) register(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.StringVar(&f.data, "data", "", "the folder that holds the suite's data")
	flags.StringSliceVar(&f.languages, "lang", nil, "only bugs in these languages: "+strings.Join(languages.Names(), ", "))
	choiceFlag(cmd, &f.split, "split", "only bugs of this split", "all", "train", "valid", "test")
	choiceFlag(cmd, &f.part, "part", "only the problems to study, or those to score", "all", suite.Dev, suite.Rest)
	flags.StringSliceVar(&f.labels, "label", nil, "only bugs with one of these labels, such as v1.2 or Cli in defects4j")
	choiceFlag(cmd, &f.scope, "scope", "only bugs whose reference fix stays within one", "all", "line", "hunk", "function")
	flags.StringArrayVar(&f.bugs, "bug", nil, "only the bug with this id (repeatable)")
	flags.Var((*natural)(&f.limit), "limit", "only a seeded sample of this many bugs")
	flags.Uint64Var(&f.sampleSeed, "sample-seed", 0, "the seed of --limit, --hold-out and poses (default: --seed)")
	flags.StringVar(&f.shard, "shard", "", "only the Ith of N equal parts, as I/N")
	_ = cmd.MarkFlagDirname("data")
}

// open returns the named suite's data, and the filter that the flags describe.
func (f *suiteFlags) open(cmd *cobra.Command, name string) (*suite.Data, suite.Filter, error) {
	filter, err := f.filter(cmd)
	if err != nil {
		return nil, filter, err
	}
	data, err := suites.Open(name, f.data)
	if err != nil || f.scope == "all" {
		return data, filter, err
	}
	if filter, err = bench.WithinScope(cmd.Context(), data, filter, "single "+f.scope); err != nil {
		return nil, filter, errors.Join(err, data.Close())
	}
	return data, filter, nil
}

func (f *suiteFlags) filter(cmd *cobra.Command) (filter suite.Filter, err error) {
	filter = suite.Filter{Labels: f.labels, Limit: f.limit, Seed: f.sampleSeed}
	if !cmd.Flags().Changed("sample-seed") {
		filter.Seed, _ = cmd.Flags().GetUint64("seed")
	}
	if f.split != "all" {
		filter.Split = f.split
	}
	if f.part != "all" {
		filter.Part = f.part
	}
	for _, name := range f.languages {
		language, err := languages.Named(strings.TrimSpace(name))
		if err != nil {
			return filter, err
		}
		filter.Languages = append(filter.Languages, language.Name)
	}
	if len(f.bugs) > 0 {
		filter.IDs = map[string]bool{}
		for _, id := range f.bugs {
			filter.IDs[id] = true
		}
	}
	filter.Shard, err = suite.ParseShard(f.shard)
	return filter, err
}

// choose applies a filter, and refuses one that leaves nothing to do.
func (f *suiteFlags) choose(cmd *cobra.Command, data *suite.Data, filter suite.Filter) (*suite.Selection, error) {
	bugs, err := data.Select(cmd.Context(), filter)
	if err != nil || filter.Shard.Count > 0 {
		return bugs, err
	}
	const next = "Check --lang, --split, --part, --label, --scope and --bug."
	for _, id := range f.bugs {
		if filter.Limit == 0 && !bugs.Has(id) {
			return nil, advice.Wrap(fmt.Errorf("no bug with the id %q matches", id), next)
		}
	}
	if bugs.Len() == 0 {
		return nil, advice.Wrap(fmt.Errorf("no bug in %s matches", f.data), next)
	}
	return bugs, nil
}

// suiteArguments checks that a command has the named arguments, a suite first.
func suiteArguments(names ...string) cobra.PositionalArgs {
	return func(cmd *cobra.Command, args []string) error {
		if len(args) < len(names) {
			return advice.Wrap(fmt.Errorf("%s is missing", names[len(args)]),
				"Write %s. The suites are %s.", strings.TrimSuffix(cmd.UseLine(), " [flags]"), strings.Join(suites.Names(), ", "))
		}
		return atMost(len(names))(cmd, args)
	}
}
