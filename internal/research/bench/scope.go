package bench

import (
	"context"
	"slices"

	"github.com/darn/darn/internal/research/runstore"
	"github.com/darn/darn/internal/research/suite"
)

// scopes is narrowest first.
var scopes = []string{runstore.ScopeLine, runstore.ScopeHunk, runstore.ScopeFunction}

// WithinScope narrows a filter to the bugs whose reference fix reaches no
// further than a scope. A bug that cannot be read stays, to be reported.
func WithinScope(ctx context.Context, data *suite.Data, filter suite.Filter, scope string) (suite.Filter, error) {
	whole := filter
	whole.Limit, whole.Shard = 0, suite.Shard{}
	bugs, err := data.Select(ctx, whole)
	if err != nil {
		return filter, err
	}
	allowed := scopes[:slices.Index(scopes, scope)+1]
	filter.IDs = map[string]bool{}
	for bug, err := range bugs.Bugs(ctx) {
		if err != nil {
			return filter, err
		}
		if task, err := bug.Load(ctx); err != nil || slices.Contains(allowed, faultOf(task).scope()) {
			filter.IDs[bug.ID] = true
		}
	}
	return filter, nil
}
