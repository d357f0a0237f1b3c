package cli

import (
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/darn/darn/internal/advice"
	"github.com/darn/darn/internal/corpus"
	"github.com/darn/darn/internal/lang"
	"github.com/darn/darn/internal/lang/all"
	"github.com/darn/darn/internal/runstore"
	"github.com/darn/darn/internal/source"
	"github.com/darn/darn/internal/strategy/search"
	"github.com/darn/darn/internal/strategy/search/mutate"
)

func newCorpusPriorsCommand() *cobra.Command {
	var selection corpus.Selection
	cmd := &cobra.Command{
		Use:   "priors --data PATH",
		Short: "Learn which edits people's fixes make, and print the search's table of priors",
		RunE: func(cmd *cobra.Command, _ []string) error {
			var learner mutate.Learner
			read, learnt := 0, 0
			for pair, err := range selection.Pairs(cmd.Context()) {
				if err != nil {
					return err
				}
				read++
				idiomatic, ok := pair.Language.(lang.Idiomatic)
				if buggy, fixed, err := pair.Trees(); ok && err == nil && learner.Add(idiomatic.Idioms(), buggy, fixed) {
					learnt++
				}
			}
			if learnt == 0 {
				return advice.Wrap(fmt.Errorf("none of the %d pairs read has a fix that is one of the search's edits", read),
					"Give --data more pairs with their fixed code, or choose another --split.")
			}
			fmt.Fprintf(cmd.ErrOrStderr(), "Learnt from the %d of %d pairs whose fix is one edit.\n", learnt, read)
			_, err := fmt.Fprint(cmd.OutOrStdout(), learner.Priors())
			return err
		},
	}
	dataFlag(cmd, &selection.Path, "a LANG_SPLITn.jsonl.gz file, or a folder of them")
	choiceFlag(cmd, &selection.Language, "lang", "which language", append([]string{corpus.All}, all.Names()...)...)
	choiceFlag(cmd, &selection.Split, "split", "which split", "train", "valid", "test", corpus.All)
	return cmd
}

// A priorsFile is a flag that reads a table of priors.
type priorsFile struct {
	priors **mutate.Priors
	digest string
}

func (p *priorsFile) Type() string { return "file" }

// String identifies the table by its content, so that a benchmark never resumes with another.
func (p *priorsFile) String() string { return p.digest }

func (p *priorsFile) Set(path string) error {
	table, err := os.ReadFile(path)
	if err == nil {
		p.digest = runstore.Digest(string(table))
		*p.priors, err = mutate.ParsePriors(source.Decode(table))
	}
	return err
}

// abilities is a flag that takes parts of the search, separated by commas.
type abilities []search.Ability

func (a *abilities) Type() string   { return "list" }
func (a *abilities) String() string { return strings.Join(asStrings(*a), ",") }

func (a *abilities) Set(list string) error {
	for name := range strings.SplitSeq(list, ",") {
		ability := search.Ability(strings.TrimSpace(name))
		if !slices.Contains(search.Abilities, ability) {
			return fmt.Errorf("%q is not one of %s", name, strings.Join(asStrings(search.Abilities), ", "))
		}
		*a = append(*a, ability)
	}
	slices.Sort(*a)
	*a = slices.Compact(*a)
	return nil
}
