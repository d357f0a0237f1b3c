// Package darn repairs programs: failing tests in, a verified patch out.
//
// It runs the tests in a sandbox and never writes to the project. The sandbox
// starts the importing program again as its supervisor, which takes over during
// package initialisation, before main runs.
package darn

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/darn/darn/internal/base/advice"
	"github.com/darn/darn/internal/base/event"
	"github.com/darn/darn/internal/project"
	"github.com/darn/darn/internal/repair"
	"github.com/darn/darn/internal/sandbox"
	"github.com/darn/darn/internal/session"
)

// Options mirror the flags of darn fix. The zero value is their defaults; no
// configuration file is read.
type Options struct {
	// Test is the test command. If it is empty, the runner is detected.
	Test string
	// Cases is a folder of inputs and outputs for a single program.
	Cases string
	// Focus lists the failing tests to repair, and At the places to edit, as FILE[:A[-B]].
	Focus, At []string
	// Env lets variables into the sandbox, as NAME or NAME=VALUE.
	Env []string
	// Network lets tests use the host's network.
	Network bool
	// Writable lists files and folders outside the project that tests may change.
	Writable []string
	// Unconfined runs altered code even where the machine offers no way to confine it.
	Unconfined bool
	// Timeout bounds the search, and TestTimeout one test.
	Timeout, TestTimeout time.Duration
	MaxCandidates, Jobs  int
	Seed                 uint64
	// MinConfidence makes a patch that is rated lower Doubtful. It is Medium by default.
	MinConfidence Confidence
	// Log, if set, gets each step and note as a line. It may be called concurrently.
	Log func(line string)
}

// A Status is how a repair ended. More may be added.
type Status string

// The statuses.
const (
	Passing  Status = "passing"  // nothing fails
	Fixed    Status = "fixed"    // every failure passes and nothing else broke
	Doubtful Status = "doubtful" // no fix: a patch passes, but is below MinConfidence or takes back recent work
	Partial  Status = "partial"  // some failures pass and nothing else broke
	Unfixed  Status = "unfixed"  // nothing was found within the budget
)

// A Confidence says how far a patch that passes the tests can be trusted.
type Confidence string

// The ratings.
const (
	Low    Confidence = "low"
	Medium Confidence = "medium"
	High   Confidence = "high"
)

// A Result is the outcome of Fix.
type Result struct {
	Status Status
	// Patch is a unified diff, relative to the project or to the program's
	// folder. It is set if the status is Fixed, Doubtful or Partial, and is a
	// fix only under the first.
	Patch string
	// Explanation says in one line what the patch does.
	Explanation string
	// Confidence rates the patch, and Reasons says why. Both are empty without one.
	Confidence Confidence
	Reasons    []string
	// TestDoubts says where a test may be what is wrong.
	TestDoubts []string
	// Fixed lists the tests that went from red to green.
	Fixed []string
	// Limits says what passing them does not prove.
	Limits []string
	// Candidates counts the patches that were run.
	Candidates int
}

// Fix searches for a patch that makes the failing tests of the project, or the
// single program, at path pass. Finding none is a Status, not an error.
func Fix(ctx context.Context, path string, options Options) (*Result, error) {
	if !slices.Contains([]Confidence{"", Low, Medium, High}, options.MinConfidence) {
		return nil, fmt.Errorf("MinConfidence is %q, and must be low, medium or high", options.MinConfidence)
	}
	s, err := project.Open(ctx, project.Spec{
		Path: path, TestCommand: options.Test, CasesDir: options.Cases,
		Sandbox: sandbox.Config{Env: options.Env, Network: options.Network, Writable: options.Writable, Unconfined: options.Unconfined},
	})
	if err != nil {
		return nil, withAdvice(err)
	}
	found, err := repair.Run(ctx, s, repair.Options{
		Options: session.Options{Focus: options.Focus, TestTimeout: options.TestTimeout, Jobs: options.Jobs, Events: logSink(options.Log)},
		At:      options.At, Timeout: options.Timeout, MaxCandidates: options.MaxCandidates, Seed: options.Seed,
		MinConfidence: repair.Confidence(cmp.Or(options.MinConfidence, Medium)),
	})
	if err != nil {
		return nil, withAdvice(err)
	}
	result := &Result{
		Status: Status(found.Status), Explanation: found.Explanation,
		Fixed: found.Evidence.Fixed, Limits: found.Evidence.Limits, Candidates: found.Candidates,
	}
	if len(found.Patches) > 0 {
		result.Patch = found.Patches[0].Edits.Diff("")
		result.Confidence, result.Reasons = Confidence(found.Confidence), found.Evidence.Reasons
	}
	for _, doubt := range found.TestDoubts {
		result.TestDoubts = append(result.TestDoubts, doubt.Text)
	}
	return result, nil
}

func withAdvice(err error) error {
	if next := advice.Next(err); next != "" {
		return errors.Join(err, errors.New(next))
	}
	return err
}

func logSink(log func(string)) event.Sink {
	return func(e event.Event) {
		if log != nil && (e.Kind == event.Phase || e.Kind == event.Note) {
			log(e.Text)
		}
	}
}
