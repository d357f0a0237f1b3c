// Package report turns stored benchmark runs into figures, comparisons and exports.
package report

import (
	"errors"
	"fmt"
	"iter"
	"strings"

	"github.com/darn/darn/internal/base/advice"
	"github.com/darn/darn/internal/research/runstore"
)

// A Run is the results of one store, or of several shards.
type Run struct {
	Name    string
	Header  runstore.Header
	Results iter.Seq2[runstore.Result, error]
}

// FromStore returns the run in a store, named by its path.
func FromStore(store *runstore.Store) Run {
	return Run{Name: store.Path, Header: store.Header, Results: store.Results()}
}

// Only narrows a run to some bugs.
func (r Run) Only(keep func(id string) bool) Run {
	all := r.Results
	r.Results = func(yield func(runstore.Result, error) bool) {
		for result, err := range all {
			if (err != nil || keep(result.ID)) && !yield(result, err) {
				return
			}
		}
	}
	return r
}

// Join makes one run of the shards of one command. A bug that is in several counts once.
func Join(shards []Run) (Run, error) {
	joined := Run{Header: shards[0].Header}
	var names []string
	for _, shard := range shards {
		// Another machine keeps the data elsewhere, and has its own tools.
		header := shard.Header
		header.Data, header.Toolchains = joined.Header.Data, joined.Header.Toolchains
		if differences := joined.Header.Differences(header); len(differences) > 0 {
			cause := fmt.Sprintf("%s and %s are not shards of one run: %s", shards[0].Name, shard.Name, strings.Join(differences, "; "))
			return Run{}, advice.Wrap(errors.New(cause), "Leave out --join to compare them.")
		}
		joined.Header.AddIsolation(shard.Header)
		names = append(names, shard.Name)
	}
	joined.Name = strings.Join(names, "+")
	joined.Results = func(yield func(runstore.Result, error) bool) {
		seen := map[string]bool{}
		for _, shard := range shards {
			for result, err := range shard.Results {
				if (err != nil || !seen[result.ID]) && !yield(result, err) {
					return
				}
				seen[result.ID] = true
			}
		}
	}
	return joined, nil
}
