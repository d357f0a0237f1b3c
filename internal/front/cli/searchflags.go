package cli

import (
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/darn/darn/internal/research/runstore"
	"github.com/darn/darn/internal/source"
	"github.com/darn/darn/internal/strategy/search"
	"github.com/darn/darn/internal/strategy/search/mutate"
)

// A priorsFile is a flag that reads a table of priors.
type priorsFile struct {
	priors **mutate.Priors
	table  []byte
	digest string
}

func (p *priorsFile) Type() string { return "file" }

// String identifies the table by its content, so that a benchmark never resumes with another.
func (p *priorsFile) String() string { return p.digest }

func (p *priorsFile) Set(path string) error {
	table, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	return p.parse(table)
}

func (p *priorsFile) parse(table []byte) (err error) {
	p.table, p.digest = table, runstore.Digest(string(table))
	*p.priors, err = mutate.ParsePriors(source.Decode(table))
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
