package python

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"path"
	"time"

	"github.com/darn/darn/internal/lang"
	"github.com/darn/darn/internal/lang/kit/wire"
	"github.com/darn/darn/internal/sandbox"
)

const (
	// batchSize spreads the cost of a fork and its page faults, about 5 ms.
	batchSize = 128
	// startLimit bounds the start of a helper, which times the project's code itself.
	startLimit = 10 * time.Minute
)

// A server is a helper that has loaded up to a stage, and forks from there.
type server struct {
	launch launch
	stage  string
	cover  []string
	helper wire.Helper
	// tests are those whose files the stage "collected" loads. Nil means all.
	tests []string
	hello hello
	// greeted says that the running process has reached its stage.
	greeted bool
	// refusal says why the stage cannot be used, once that is known.
	refusal error
	// startup is how long the helper took to reach the stage.
	startup time.Duration
}

type hello struct {
	// Ready is false where forking is unsafe.
	Ready bool
	// Loaded lists the project's files that have been imported.
	Loaded []string
	// Tests lists those that have been collected.
	Tests      []string
	BuildError string `json:"build_error"`
}

func newServer(l launch, view *sandbox.View, stage string, cover []string) *server {
	return &server{launch: l, stage: stage, cover: cover, helper: wire.Helper{View: view}}
}

// spawn starts the process unless it is running. It imports the test runner, and then waits for start.
func (s *server) spawn(ctx context.Context) error {
	if s.helper.Command.Argv == nil {
		dir, err := newRunDir(s.helper.View)
		if err != nil {
			return err
		}
		req := request{Log: path.Join(dir, "log"), LoadBudget: minLoadBudget.Seconds(), Cover: s.cover}
		if s.helper.Command, err = s.launch.command(s.helper.View, dir, s.stage, req); err != nil {
			return err
		}
	}
	s.greeted = s.greeted && s.helper.Running()
	return s.helper.Start(ctx)
}

// start brings the helper to its stage unless it is there. The view must be unpatched.
func (s *server) start(ctx context.Context) error {
	if s.refusal != nil {
		return s.refusal
	}
	err := s.spawn(ctx)
	if err == nil && !s.greeted {
		err = s.greet(ctx)
	}
	if ctx.Err() == nil {
		s.refusal = err
	}
	return err
}

func (s *server) greet(ctx context.Context) error {
	started := time.Now()
	err := s.call(ctx, startLimit, s.tests, &s.hello)
	if died, ok := errors.AsType[*wire.Died](err); ok {
		// No candidate is to blame.
		return errors.New("starting up, " + died.Error())
	}
	if err == nil && !s.hello.Ready {
		s.helper.Stop()
		return errors.New("loading the tests starts threads, so forking is unsafe")
	}
	s.greeted, s.startup = err == nil, time.Since(started)
	return err
}

func (s *server) call(ctx context.Context, limit time.Duration, message, reply any) error {
	data, err := json.Marshal(message)
	if err != nil {
		return err
	}
	fields, err := s.helper.Call(ctx, limit, string(data))
	if err != nil {
		return err
	}
	if err := json.Unmarshal([]byte(fields[0]), reply); err != nil {
		s.helper.Stop()
		return fmt.Errorf("reading the Python helper's reply: %w", err)
	}
	return nil
}

type wireEdit struct {
	Start int    `json:"start"`
	End   int    `json:"end"`
	New   []byte `json:"new"`
}

type wireTrial struct {
	Patch    map[string][]wireEdit `json:"patch"`
	Tests    []string              `json:"tests"`
	Budgets  []float64             `json:"budgets"`
	Budget   float64               `json:"budget"`
	Thorough bool                  `json:"thorough"`
}

type wireResult struct {
	lang.Result
	Coverage lang.Coverage
	// Execution is set where a case's output is left to the judge.
	Execution *struct {
		Stdout []byte
		Stderr string
		Status int
	}
}

type wireReport struct {
	Results    []wireResult
	BuildError string `json:"build_error"`
	// Deferred says that the trial needs a fresh import.
	Deferred bool
}

func encodeTrial(trial lang.Trial) wireTrial {
	w := wireTrial{Patch: map[string][]wireEdit{}, Budget: trial.DefaultBudget.Seconds(), Thorough: trial.Thorough}
	for _, change := range trial.Patch {
		for _, e := range change.Edits {
			w.Patch[change.File.Path] = append(w.Patch[change.File.Path], wireEdit{e.Start, e.End, []byte(e.New)})
		}
	}
	if trial.Checks != nil {
		w.Tests = make([]string, 0, len(trial.Checks))
	}
	for _, check := range trial.Checks {
		w.Tests, w.Budgets = append(w.Tests, check.ID), append(w.Budgets, check.Budget.Seconds())
	}
	return w
}

// trialLimit is a last resort against a helper that no longer watches its own workers.
func trialLimit(trial lang.Trial) time.Duration {
	if trial.Checks == nil {
		return time.Hour
	}
	limit := time.Minute
	for _, check := range trial.Checks {
		limit += 4 * lang.WallLimit(check.Budget)
	}
	return limit
}

// screen runs trials without touching the disk.
func (s *server) screen(ctx context.Context, trials []lang.Trial) ([]wireReport, error) {
	if err := s.start(ctx); err != nil {
		return nil, err
	}
	var limit time.Duration
	message := make([]wireTrial, len(trials))
	for i, trial := range trials {
		message[i] = encodeTrial(trial)
		limit += trialLimit(trial)
	}
	var reports []wireReport
	err := s.call(ctx, limit, message, &reports)
	died, ok := errors.AsType[*wire.Died](err)
	if !ok {
		return reports, err
	}
	if len(trials) == 1 {
		return []wireReport{{Results: []wireResult{{Result: died.Result(trials[0])}}}}, nil
	}
	// One of the trials killed the helper itself, and halving finds it.
	for _, half := range [][]lang.Trial{trials[:len(trials)/2], trials[len(trials)/2:]} {
		part, err := s.screen(ctx, half)
		if err != nil {
			return nil, err
		}
		reports = append(reports, part...)
	}
	return reports, nil
}
