package script

import (
	"cmp"
	"context"
	"errors"
	"path"
	"strings"
	"time"

	"github.com/darn/darn/internal/lang"
	"github.com/darn/darn/internal/lang/kit/cases"
	"github.com/darn/darn/internal/lang/kit/wire"
	"github.com/darn/darn/internal/sandbox"
)

// A helper speaks the protocol of cases.Set.Remote, after this opening:
//
//	darn:   "hello" program kind      kind is "cases" or "harness"
//	helper: "ready", or "cold" reason
//
// In mode "cover", extra lists the probes that were reached. Otherwise it may be
// retire. The status may be needsCold, with the reason as stderr.
//
// Mode "hasty" is "quick", except that the helper may end a run as departed in
// place of sending "partial". That saves a round trip for most wrong candidates.
const (
	needsCold = "cold"     // the candidate uses something that the helper cannot imitate
	departed  = "departed" // the output is not byte for byte what is expected
	retire    = "retire"   // the candidate left a trace that the helper cannot remove
)

const (
	startLimit = time.Minute
	// rehearsalBudget is enough for a program to load its modules and open its input.
	rehearsalBudget = 20 * time.Millisecond
	// defaultBudget applies where the caller sets none.
	defaultBudget = 10 * time.Second
)

type screen struct {
	runner
	view   *sandbox.View
	helper *wire.Helper
}

// BatchSize is small because nothing is built: it only spares the scheduler.
func (runner) BatchSize() int { return 16 }

func (r runner) Warm(ctx context.Context, view *sandbox.View) (lang.Screen, error) {
	s, err := r.start(ctx, view)
	if err != nil {
		return nil, err
	}
	if all := r.Select(nil); len(all) > 0 {
		rehearsal, _, err := s.run(ctx, r.whole(r.File.Text), all[0], rehearsalBudget, "quick")
		if err == nil && rehearsal.Crash == needsCold {
			err = errors.New(rehearsal.Stderr)
		}
		if err != nil {
			s.helper.Stop()
			return nil, err
		}
	}
	return s, nil
}

func (r runner) start(ctx context.Context, view *sandbox.View) (*screen, error) {
	if err := r.install(view); err != nil {
		return nil, err
	}
	argv := append(r.Serve(helperDir(view)), path.Join(view.Root(), r.standIn()))
	// The helper's own memory must not count against a candidate.
	command := sandbox.Command{Argv: argv, Env: r.Env, Memory: 2 * cases.Memory}
	s := &screen{r, view, &wire.Helper{View: view, Command: command, Setup: r.greet}}
	return s, s.helper.Start(ctx)
}

func (r runner) greet(ctx context.Context, helper *wire.Helper) error {
	kind := "cases"
	if r.Harness != nil {
		kind = "harness"
	}
	reply, err := helper.Call(ctx, startLimit, "hello", r.whole(r.File.Text), kind)
	if err == nil && reply[0] != "ready" {
		err = errors.New(strings.Join(reply[1:], " "))
	}
	return err
}

func (s *screen) run(ctx context.Context, text string, c lang.Case, budget time.Duration, mode string) (cases.Execution, string, error) {
	execution, extra, err := s.Remote(ctx, s.helper, text, c, cmp.Or(budget, defaultBudget), mode)
	extra, retired := strings.CutSuffix(extra, retire)
	if retired {
		s.helper.Stop()
	}
	return execution, extra, err
}

func (s *screen) Screen(ctx context.Context, trials []lang.Trial) ([]lang.Report, error) {
	reports := make([]lang.Report, len(trials))
	ahead, err := s.runAhead(ctx, trials)
	if err != nil {
		return nil, err
	}
	for i, trial := range trials {
		program := trial.Patch.Text(s.File)
		text, mode := s.whole(program), modeOf(trial)
		reports[i], err = s.Set.Screen(trial, func(c lang.Case, budget time.Duration) (cases.Execution, error) {
			execution, ran := ahead[trialCase{i, c.ID}]
			var err error
			if !ran {
				execution, _, err = s.run(ctx, text, c, budget, mode)
			}
			if execution.Crash == departed {
				execution.Crash = ""
				if !s.Doomed(c, execution.Stdout) {
					mode = "quick"
					execution, _, err = s.run(ctx, text, c, budget, mode)
				}
			}
			if execution.Crash == needsCold {
				return s.runCold(ctx, trial, c, budget)
			}
			return execution, err
		})
		if err != nil {
			return nil, err
		}
		s.tidy(s.view, &reports[i], func() string { return program })
	}
	return reports, nil
}

func modeOf(trial lang.Trial) string {
	if trial.Thorough {
		return "thorough"
	}
	return "hasty"
}

// startUp is added to a warm budget for a fresh process, which has to boot.
const startUp = 500 * time.Millisecond

func (s *screen) runCold(ctx context.Context, trial lang.Trial, c lang.Case, budget time.Duration) (cases.Execution, error) {
	if err := s.view.Apply(trial.Patch); err != nil {
		return cases.Execution{}, err
	}
	_, command, err := s.prepare(s.view)
	if err != nil {
		return cases.Execution{}, err
	}
	return s.Execute(ctx, s.view, command, c, cmp.Or(budget, defaultBudget)+startUp)
}

func (s *screen) Close() error {
	s.helper.Stop()
	return nil
}
