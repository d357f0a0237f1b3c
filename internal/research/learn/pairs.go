package learn

import (
	"context"
	"errors"
	"fmt"
	"iter"

	"github.com/darn/darn/internal/model"
	"github.com/darn/darn/internal/model/pool"
	"github.com/darn/darn/internal/research/bench"
	"github.com/darn/darn/internal/research/runstore"
	"github.com/darn/darn/internal/research/suite"
	"github.com/darn/darn/internal/source"
)

// An Explainer is a strategy that can say why a known fix was needed.
type Explainer interface {
	// Explain returns the pair with its root cause, or nil.
	Explain(ctx context.Context, pair pool.Example) (*pool.Example, error)
}

// DoPairs is Do for bugs that come with a fix and no tests. Of the Run it needs
// neither Rig, Suite, Bugs, Collector nor Options.
func (r Run) DoPairs(ctx context.Context, pairs []pool.Example) (Summary, error) {
	each := func(ctx context.Context) iter.Seq2[pool.Example, error] {
		return func(yield func(pool.Example, error) bool) {
			for _, pair := range pairs {
				if !yield(pair, ctx.Err()) {
					return
				}
			}
		}
	}
	return studyAll(ctx, r, len(pairs), each, r.studyPair)
}

func (r Run) studyPair(ctx context.Context, pair pool.Example) (Outcome, error) {
	known, err := r.Pool.Has(ctx, pool.Cause, pair.Origin)
	if known || err != nil {
		return Outcome{ID: pair.Origin, Status: Known}, err
	}
	if err := pair.CheckPair(); err != nil {
		return Outcome{ID: pair.Origin, Status: Skipped, Reason: err.Error()}, nil
	}
	example := &pair
	if pair.Explanation == "" {
		if example, err = r.explain(ctx, pair); example == nil {
			return Outcome{ID: pair.Origin, Status: Unsolved}, err
		}
	}
	_, err = r.Pool.Add(context.WithoutCancel(ctx), *example)
	return Outcome{ID: pair.Origin, Status: Learned}, err
}

// explain returns nil, and no error, if the bug's own cap is reached, so that the run goes on.
func (r Run) explain(ctx context.Context, pair pool.Example) (*pool.Example, error) {
	example, err := r.Explainer(r.Model.Scope(r.PerBug)).Explain(ctx, pair)
	if spent, ok := errors.AsType[*model.BudgetError](err); ok && spent.PerBug {
		return nil, nil
	}
	return example, err
}

func (r Run) explainReference(ctx context.Context, task suite.Task, result *runstore.Result) (*pool.Example, error) {
	var patch source.Patch
	for _, path := range task.Fix.Paths() {
		patch = append(patch, source.NewFile(path, task.Files[path]).Rewrite(task.Fix[path])...)
	}
	pair := pool.Pair(patch)
	if err := pair.CheckPair(); err != nil {
		result.Status, result.Reason = runstore.Invalid, err.Error()
		return nil, nil
	}
	pair.Verified = true // The rig has seen the reference pass.
	example, err := r.explain(ctx, pair)
	if err != nil {
		return nil, fmt.Errorf("%w: %w", bench.ErrStop, err)
	}
	return example, nil
}
