package bench

import (
	"cmp"
	"context"
	"iter"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/darn/darn/internal/research/runstore"
	"github.com/darn/darn/internal/research/suite"
)

// A Run applies a method to every chosen bug that the store has no result for.
type Run struct {
	Rig    *Rig
	Bugs   *suite.Selection
	Store  *runstore.Store
	Method Method
	// Parallel is how many bugs run side by side.
	Parallel int
	// Elsewhere, if set, takes the place of Method and Parallel.
	Elsewhere Delegate
	// OnResult is told of each result once it is stored, one call at a time.
	OnResult func(runstore.Result, Progress)
}

// A Delegate has bugs attempted on other machines, and records each result.
type Delegate func(ctx context.Context, bugs iter.Seq2[suite.Bug, error], record func(runstore.Result) error) error

// Progress says how far a run has come.
type Progress struct {
	// Done includes the Resumed bugs, whose results an earlier command stored.
	Total, Done, Resumed int
	// Left is an estimate from this command's pace.
	Left time.Duration
}

// Do returns when every bug has a result, ctx ends, or results cannot be stored.
func (r Run) Do(ctx context.Context) (Progress, error) {
	progress := Progress{Total: r.Bugs.Len()}
	finished, err := r.finished(ctx)
	if err != nil {
		return progress, err
	}
	progress.Done, progress.Resumed = len(finished), len(finished)
	if progress.Resumed > 0 {
		r.Rig.config.Events.Note("resuming: %d of %d bugs have a result already (--fresh starts again)", progress.Resumed, progress.Total)
	}

	var mu sync.Mutex
	started := time.Now()
	record := func(result runstore.Result) error {
		mu.Lock()
		defer mu.Unlock()
		if err := r.Store.Put(result); err != nil {
			return err
		}
		progress.Done++
		pace := time.Since(started) / time.Duration(progress.Done-progress.Resumed)
		progress.Left = pace * time.Duration(progress.Total-progress.Done)
		if r.OnResult != nil {
			r.OnResult(result, progress)
		}
		return nil
	}

	if r.Elsewhere != nil {
		err := r.Elsewhere(ctx, func(yield func(suite.Bug, error) bool) {
			for bug, err := range r.Bugs.Bugs(ctx) {
				if !finished[bug.ID] && !yield(bug, err) {
					return
				}
			}
		}, record)
		return progress, err
	}
	group, groupCtx := errgroup.WithContext(ctx)
	group.SetLimit(max(r.Parallel, 1))
	var readErr error
	for bug, err := range r.Bugs.Bugs(groupCtx) {
		if readErr = err; err != nil || finished[bug.ID] {
			continue
		}
		group.Go(func() error {
			result, err := r.Rig.Attempt(groupCtx, bug, r.Method)
			if err != nil {
				return err
			}
			return record(result)
		})
	}
	err = cmp.Or(group.Wait(), readErr)
	return progress, err
}

// finished returns the bugs whose stored result is final and is about the code
// and tests that the data holds now.
func (r Run) finished(ctx context.Context) (map[string]bool, error) {
	finished := map[string]bool{}
	for bug, err := range r.Bugs.Bugs(ctx) {
		if err != nil {
			return nil, err
		}
		result, found, err := r.Store.Get(bug.ID)
		if err != nil {
			return nil, err
		} else if !found || result.Provisional {
			continue
		}
		if task, err := bug.Load(ctx); err == nil && Fingerprint(task) == result.Fingerprint {
			finished[bug.ID] = true
		}
	}
	return finished, nil
}
