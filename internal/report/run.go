// Package report turns stored benchmark runs into figures, comparisons and exports.
package report

import (
	"iter"

	"github.com/darn/darn/internal/runstore"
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
