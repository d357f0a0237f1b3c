package generation

import (
	"cmp"
	"context"
	_ "embed"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/darn/darn/internal/base/advice"
	"github.com/darn/darn/internal/base/event"
	"github.com/darn/darn/internal/lang/kit/wire"
	"github.com/darn/darn/internal/sandbox"
)

//go:embed helper/judge.py
var judgeSource string

// DefaultTimeout is the CPU time that one sample gets, as in HumanEval's own harness.
const DefaultTimeout = 3 * time.Second

// Config says how samples are run.
type Config struct {
	Sandbox sandbox.Config
	Timeout time.Duration
	Jobs    int
	Events  event.Sink
}

// A trial is a text with the problem that judges it. Equal trials run once.
type trial struct {
	*Problem
	text string
}

// An outcome is how a trial ended. The zero value is a pass.
type outcome struct {
	exception, message string
	// origin is "tests", "raise" for the sample's own raise statement,
	// "importable" for a missing name that the standard library has, or "".
	origin string
}

func (o outcome) passed() bool { return o.exception == "" }

func judge(ctx context.Context, config Config, trials []trial) ([]outcome, error) {
	python, err := findPython(ctx)
	if err != nil {
		return nil, err
	}
	empty, err := os.MkdirTemp("", "darn-eval-")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(empty)
	if config.Sandbox.Root, err = filepath.EvalSymlinks(empty); err != nil {
		return nil, err
	}
	box, err := sandbox.New(config.Sandbox)
	if err != nil {
		return nil, err
	}
	defer box.Close()
	if isolation := box.Isolation(); len(isolation.NotEnforced) > 0 {
		config.Events.Note("the sandbox does not enforce: %s", strings.Join(isolation.NotEnforced, "; "))
	}

	outcomes, budget := make([]outcome, len(trials)), cmp.Or(config.Timeout, DefaultTimeout)
	var taken atomic.Int64
	group, ctx := errgroup.WithContext(ctx)
	for range min(cmp.Or(config.Jobs, runtime.NumCPU()), len(trials)) {
		group.Go(func() error {
			view, err := box.View(ctx)
			if err != nil {
				return err
			}
			defer view.Close()
			helper := wire.Helper{View: view, Command: sandbox.Command{Argv: []string{python, "-B", "-c", judgeSource}, Env: []string{"PYTHONHASHSEED=0"}}}
			defer helper.Stop()
			for {
				i := int(taken.Add(1)) - 1
				if i >= len(trials) {
					return nil
				}
				if i%500 == 0 {
					config.Events.Phase("testing %d of %d distinct texts", i+1, len(trials))
				}
				answer, err := helper.Call(ctx, 10*budget+time.Minute, fmt.Sprint(budget.Seconds()), trials[i].text, trials[i].Tests)
				if _, died := errors.AsType[*wire.Died](err); died {
					answer = []string{"Crash", err.Error(), ""}
				} else if err != nil {
					return err
				}
				if len(answer) == 3 {
					outcomes[i] = outcome{answer[0], answer[1], answer[2]}
				}
			}
		})
	}
	return outcomes, group.Wait()
}

// findPython looks past a version manager's shim, which needs the real home folder.
func findPython(ctx context.Context) (string, error) {
	path, err := exec.CommandContext(ctx, "python3", "-I", "-c", "import sys; print(sys.executable)").Output()
	if err != nil {
		return "", advice.Wrap(fmt.Errorf("python3 does not run: %w", err), "Install Python 3.9 or later, and put it on PATH.")
	}
	return strings.TrimSpace(string(path)), nil
}
