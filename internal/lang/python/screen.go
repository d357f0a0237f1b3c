package python

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"
	"syscall"
	"time"

	"golang.org/x/sys/unix"

	"github.com/darn/darn/internal/lang"
	"github.com/darn/darn/internal/lang/kit/wire"
	"github.com/darn/darn/internal/sandbox"
	"github.com/darn/darn/internal/source"
)

// A projectScreen gives each trial to the fastest tier that can judge it: the
// swapper, which has loaded the tests and exchanges functions in memory, or
// else a reloader, which forks and imports the patched files from disk.
type projectScreen struct {
	view    *sandbox.View
	swapper *server
	// reloaders start on demand. The one that has loaded most comes first.
	reloaders []*server
}

func (s *projectScreen) start(ctx context.Context) error {
	if s.swapper.start(ctx) == nil {
		return nil
	}
	_, err := s.reloader(ctx, nil)
	if err != nil {
		_ = s.Close()
	}
	return err
}

// Screen implements lang.Screen.
func (s *projectScreen) Screen(ctx context.Context, trials []lang.Trial) ([]lang.Report, error) {
	swapped, err := s.swapper.screen(ctx, trials)
	if err != nil && s.swapper.refusal == nil {
		return nil, err
	}
	reports := make([]lang.Report, len(trials))
	for i, trial := range trials {
		if swapped == nil || swapped[i].Deferred {
			if reports[i], err = s.reload(ctx, trial); err != nil {
				return nil, err
			}
			continue
		}
		reports[i].BuildError = swapped[i].BuildError
		// A swapped function did not run at import, so it cannot have mended one.
		if reports[i].BuildError == "" && trial.Checks == nil {
			reports[i].BuildError = s.swapper.hello.BuildError
		}
		for _, result := range swapped[i].Results {
			reports[i].Results = append(reports[i].Results, result.Result)
		}
	}
	return reports, nil
}

// reloader returns the first reloader that has not read a file of patch.
func (s *projectScreen) reloader(ctx context.Context, patch source.Patch) (*server, error) {
	var err error
	for i, r := range s.reloaders {
		if err = r.start(ctx); err != nil {
			continue
		}
		stale := slices.ContainsFunc(patch, func(c source.Change) bool {
			return !strings.HasSuffix(c.File.Path, ".py") || slices.Contains(r.hello.Loaded, c.File.Path)
		})
		if !stale || i == len(s.reloaders)-1 {
			return r, nil
		}
	}
	return nil, err
}

func (s *projectScreen) reload(ctx context.Context, trial lang.Trial) (report lang.Report, err error) {
	r, err := s.reloader(ctx, trial.Patch)
	if err != nil {
		return report, err
	}
	defer func() { err = errors.Join(err, s.view.Apply(nil)) }()
	if err := s.view.Apply(trial.Patch); err != nil {
		return report, err
	}
	req := lang.Request{TestTimeout: trial.DefaultBudget, FailFast: !trial.Thorough, Budgets: map[string]time.Duration{}}
	if trial.Checks != nil {
		req.Tests = []string{}
	}
	for _, check := range trial.Checks {
		req.Tests, req.Budgets[check.ID] = append(req.Tests, check.ID), check.Budget
	}
	message := newRequest(req)
	message.LoadBudget = s.loadBudget(trial).Seconds()
	var t *transcript
	if slices.ContainsFunc(trial.Patch, func(c source.Change) bool { return slices.Contains(r.hello.Loaded, c.File.Path) }) {
		// The project is part of the test runner itself.
		t, err = r.launch.run(ctx, s.view, req, nil)
	} else {
		t, err = drive(s.view, req, message, func(_ string, message request) (sandbox.Exit, error) {
			var reply struct{ Status int }
			if err := r.call(ctx, trialLimit(trial), message, &reply); err != nil || reply.Status >= 0 {
				return sandbox.Exit{Code: reply.Status}, err
			}
			return sandbox.Exit{Signal: unix.SignalName(syscall.Signal(-reply.Status))}, nil
		})
	}
	if died, ok := errors.AsType[*wire.Died](err); ok {
		return lang.Report{Results: []lang.Result{killed(trial, died)}}, nil
	}
	if err != nil {
		return report, err
	}
	return t.report(), nil
}

// loadBudget is how long a candidate may take over importing one test file.
// The time that loading them all took is ample, where that worked.
func (s *projectScreen) loadBudget(trial lang.Trial) time.Duration {
	if s.swapper.refusal != nil || s.swapper.hello.BuildError != "" {
		return cmp.Or(trial.DefaultBudget, minLoadBudget)
	}
	return s.swapper.startup
}

// Close implements lang.Screen.
func (s *projectScreen) Close() error {
	s.swapper.helper.Stop()
	for _, r := range s.reloaders {
		r.helper.Stop()
	}
	return nil
}
