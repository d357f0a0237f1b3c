// Package learn fills the pool: it has a model reason about each bug of a suite
// and keeps what led to a confirmed fix, or has it explain fixes that are known.
package learn

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"iter"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/darn/darn/internal/model"
	"github.com/darn/darn/internal/model/pool"
	"github.com/darn/darn/internal/repair"
	"github.com/darn/darn/internal/research/bench"
	"github.com/darn/darn/internal/research/runstore"
	"github.com/darn/darn/internal/research/suite"
	"github.com/darn/darn/internal/strategy"
)

// A Collector is a strategy that can explain a fix.
type Collector interface {
	// Collect returns an example without its Origin and Problem, or nil.
	Collect(context.Context, strategy.Lab) (*pool.Example, error)
}

// A Run collects one kind of example from the chosen bugs of a suite.
type Run struct {
	Rig   *bench.Rig
	Suite string
	Bugs  *suite.Selection
	Pool  *pool.Pool
	Kind  pool.Kind
	// Model spends for the whole run, and each bug gets a scope of it under PerBug.
	Model  *model.Client
	PerBug model.Limit
	// Collector returns the collector that asks one bug's client.
	Collector func(*model.Client) Collector
	// Explainer, if set, is shown each bug with its reference fix, and nothing is repaired.
	Explainer func(*model.Client) Explainer
	// Options returns one bug's limits and events.
	Options func(suite.Info) repair.Options
	// Parallel is how many bugs run side by side.
	Parallel int
	// OnBug is told of each outcome, one call at a time.
	OnBug func(Outcome)
}

// A Status is what became of a bug.
type Status string

// The statuses.
const (
	Learned  Status = "learned"  // it gave a new example
	Known    Status = "known"    // the pool had one from it already
	Unsolved Status = "unsolved" // no reply had both an explanation and a passing fix
	Skipped  Status = "skipped"  // it is no bug here, or would make no useful example
	Failed   Status = "error"    // it could not be run
)

// An Outcome is one bug's status.
type Outcome struct {
	ID     string
	Status Status
	Reason string
}

// A Summary counts the outcomes. They add up to Total unless the run ended early.
type Summary struct {
	Total    int `json:"total"`
	Learned  int `json:"learned"`
	Known    int `json:"known"`
	Unsolved int `json:"unsolved"`
	Skipped  int `json:"skipped"`
	Errors   int `json:"errors"`
	// StoppedBy names the whole command's limit, if that ended the run.
	StoppedBy string      `json:"stopped_by,omitempty"`
	Usage     model.Usage `json:"usage"`
}

func (s *Summary) count(status Status) {
	*map[Status]*int{Learned: &s.Learned, Known: &s.Known, Unsolved: &s.Unsolved, Skipped: &s.Skipped, Failed: &s.Errors}[status]++
}

// Do stores each example as it comes, so the summary holds beside an error too.
func (r Run) Do(ctx context.Context) (Summary, error) {
	return studyAll(ctx, r, r.Bugs.Len(), r.Bugs.Bugs, r.study)
}

func studyAll[Bug any](ctx context.Context, r Run, total int, bugs func(context.Context) iter.Seq2[Bug, error], study func(context.Context, Bug) (Outcome, error)) (Summary, error) {
	summary := Summary{Total: total}
	var mu sync.Mutex
	group, groupCtx := errgroup.WithContext(ctx)
	group.SetLimit(max(r.Parallel, 1))
	var readErr error
	for bug, err := range bugs(groupCtx) {
		if readErr = err; err != nil {
			break
		}
		group.Go(func() error {
			outcome, err := study(groupCtx, bug)
			if err != nil {
				return err
			}
			mu.Lock()
			defer mu.Unlock()
			summary.count(outcome.Status)
			r.OnBug(outcome)
			return nil
		})
	}
	err := cmp.Or(group.Wait(), readErr)
	if spent, ok := errors.AsType[*model.BudgetError](err); ok {
		summary.StoppedBy, err = spent.Limit, nil
	}
	summary.Usage = r.Model.Usage()
	return summary, err
}

func (r Run) study(ctx context.Context, bug suite.Bug) (Outcome, error) {
	origin := r.Suite + "/" + bug.ID
	if known, err := r.Pool.Has(ctx, r.Kind, origin); known || err != nil {
		return Outcome{ID: bug.ID, Status: Known}, err
	}
	var example *pool.Example
	result, err := r.Rig.Attempt(ctx, bug, func(ctx context.Context, c *bench.Case, result *runstore.Result) (err error) {
		example, err = r.collect(ctx, c, result)
		return err
	})
	outcome := Outcome{ID: bug.ID, Status: Unsolved, Reason: result.Reason}
	switch {
	case example != nil:
		example.Origin, example.Problem, outcome.Status = origin, cmp.Or(bug.Problem, bug.ID), Learned
		// It is paid for, so an interrupt must not lose it.
		_, err = r.Pool.Add(context.WithoutCancel(ctx), *example)
	case err != nil:
	case result.Status == runstore.Invalid:
		outcome.Status = Skipped
	case result.Status == runstore.Error:
		outcome.Status = Failed
	default:
		err = r.Model.Exhausted()
	}
	return outcome, err
}

func (r Run) collect(ctx context.Context, c *bench.Case, result *runstore.Result) (*pool.Example, error) {
	if r.Explainer != nil {
		return r.explainReference(ctx, c.Task, result)
	}
	if r.Kind == pool.Reasoning && result.Scope == runstore.ScopeFunctions {
		result.Status, result.Reason = runstore.Invalid, "its fix spans several functions"
		return nil, nil
	}
	location := bench.FunctionLocation
	if c.Task.Fix == nil {
		location = bench.NoLocation
	}
	options := r.Options(c.Info)
	options.Model = r.Model.Scope(r.PerBug)
	rung := &collecting{Collector: r.Collector(options.Model)}
	options.Strategy, options.ModelRungs = "learn", []repair.Rung{{Name: "learn", Strategy: rung}}
	outcome, err := c.Repair(ctx, location, options)
	// A repair passes over a model's failure once it has any patch.
	if model.FaultOf(rung.err) == model.Fatal {
		return nil, fmt.Errorf("%w: %w", bench.ErrStop, rung.err)
	}
	if err == nil && rung.example == nil {
		result.Reason = "stopped by: " + outcome.StoppedBy
	}
	return rung.example, err
}

// collecting runs a Collector as a strategy.
type collecting struct {
	Collector
	example *pool.Example
	err     error
}

func (c *collecting) Repair(ctx context.Context, lab strategy.Lab) error {
	c.example, c.err = c.Collect(ctx, lab)
	return c.err
}
