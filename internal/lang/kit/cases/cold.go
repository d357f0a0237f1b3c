package cases

import (
	"context"
	"fmt"
	"slices"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/darn/darn/internal/lang"
	"github.com/darn/darn/internal/sandbox"
)

// BuildTimeout bounds one build of a single program.
const BuildTimeout = 3 * time.Minute

// A Built is a program that is ready to run, or the reason why it is not.
type Built struct {
	// Command runs it once. The runner sets its input and limits.
	Command sandbox.Command
	// Error holds the compiler's messages, with the program's own path and lines.
	Error string
}

// Cold is the lang.Runner of a single program. A language embeds it, and adds
// its fast path and coverage.
type Cold struct {
	*Set
	// Display is what a user would type to run the program.
	Display string
	// Build compiles, or checks the syntax of, the program as the view holds it.
	Build func(context.Context, *sandbox.View) (Built, error)
}

// Command implements lang.Runner.
func (r Cold) Command() string {
	if r.Harness != nil {
		return fmt.Sprintf("%s, with %s", r.Display, r.Harness.Path)
	}
	return r.Display + " < CASE"
}

// Run implements lang.Runner.
func (r Cold) Run(ctx context.Context, view *sandbox.View, req lang.Request) (lang.Report, error) {
	started := time.Now()
	built, err := r.Build(ctx, view)
	if err != nil || built.Error != "" {
		return lang.Report{BuildError: built.Error}, err
	}
	selected := r.Select(req.Tests)
	results := make([]lang.Result, len(selected))
	var failed, hung, late atomic.Bool
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(max(req.Jobs, 1))
	for i, c := range selected {
		group.Go(func() error {
			if req.FailFast && failed.Load() {
				return nil
			}
			if req.Timeout > 0 && time.Since(started) > req.Timeout {
				late.Store(true)
				return nil
			}
			execution, err := r.Execute(ctx, view, built.Command, c, req.Budget(c.ID, hung.Load()))
			results[i] = r.Judge(c, execution)
			failed.CompareAndSwap(false, results[i].Outcome.Failed())
			hung.CompareAndSwap(false, execution.TimedOut)
			return err
		})
	}
	if err := group.Wait(); err != nil {
		return lang.Report{}, err
	}
	results = slices.DeleteFunc(results, func(r lang.Result) bool { return r.Outcome == "" })
	return lang.Report{Results: results, Incomplete: late.Load()}, nil
}

// Execute runs command on one case in a fresh process, within a CPU budget.
func (s *Set) Execute(ctx context.Context, view *sandbox.View, command sandbox.Command, c lang.Case, budget time.Duration) (Execution, error) {
	command.Stdin = c.Input
	if budget > 0 {
		command.CPUTime, command.Timeout = budget, lang.WallLimit(budget)
	}
	if command.Memory == 0 {
		command.Memory = Memory
	}
	// Debugging output on standard error counts against the limit but is not wrong.
	command.MaxOutput = s.MaxOutput(c) + 8<<20
	exit, err := view.Run(ctx, command)
	return fromExit(exit), err
}

func fromExit(exit sandbox.Exit) Execution {
	e := Execution{
		Stdout: exit.Stdout, Stderr: exit.Stderr, Code: exit.Code,
		Crash: exit.Signal, TimedOut: exit.TimedOut, Duration: exit.CPU,
	}
	if exit.Exceeded != "" {
		e.Crash = "the limit on " + exit.Exceeded
	}
	return e
}
