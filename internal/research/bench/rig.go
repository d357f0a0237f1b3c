// Package bench runs the bugs of a suite: it checks that each is a bug here,
// has it repaired or takes another tool's candidates, and scores the patches.
package bench

import (
	"cmp"
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"github.com/darn/darn/internal/base/event"
	"github.com/darn/darn/internal/base/userdir"
	"github.com/darn/darn/internal/lang"
	"github.com/darn/darn/internal/project"
	"github.com/darn/darn/internal/research/pose"
	"github.com/darn/darn/internal/research/runstore"
	"github.com/darn/darn/internal/research/suite"
	"github.com/darn/darn/internal/sandbox"
)

// judgeTimeout is RunBugRun's limit for one case.
const judgeTimeout = 5 * time.Second

// runTimeout ends a run whose runner cannot bound single tests.
const runTimeout = 30 * time.Minute

// A Config sets up a Rig.
type Config struct {
	// Sandbox applies to all that is run. Its Hide must list the data's secrets.
	Sandbox sandbox.Config
	// TestTimeout bounds one test. Zero means the judge's limit, or more for a
	// slow test of a project or harness.
	TestTimeout time.Duration
	// Jobs is how many tests of one task may run at once.
	Jobs int
	// HoldOut is the share of a task's cases to keep from the repair, drawn by Seed.
	HoldOut float64
	Seed    uint64
	// Pose is how a commit is presented. Seed draws its slip or missing hunk.
	Pose   pose.Pose
	Events event.Sink
}

// A Rig exports tasks and runs their tests cold. It is safe for concurrent use.
type Rig struct {
	config     Config
	workspace  *workspace
	memo       *runstore.Memo
	toolchains sync.Map // a language's name to its func() (string, error)
}

// NewRig prepares a rig, which must be closed.
func NewRig(config Config) (*Rig, error) {
	w, err := newWorkspace()
	if err != nil {
		return nil, err
	}
	rig := &Rig{config: config, workspace: w}
	cache, err := userdir.Cache()
	if err == nil {
		rig.memo, err = runstore.OpenMemo(filepath.Join(cache, "checks-v1.db"))
	}
	if err != nil {
		config.Events.Note("checks will not be cached: %v", err)
	}
	return rig, nil
}

// Close removes all that the rig exported.
func (r *Rig) Close() error { return errors.Join(r.memo.Close(), r.workspace.close()) }

// Isolation says how the rig's commands are isolated on this machine.
func (r *Rig) Isolation() (sandbox.Isolation, error) {
	config := r.config.Sandbox
	config.Root = r.workspace.path
	box, err := sandbox.New(config)
	if err != nil {
		return sandbox.Isolation{}, err
	}
	return box.Isolation(), box.Close()
}

// Test runs a task's tests. The request's time limits and jobs default to the rig's.
func (r *Rig) Test(ctx context.Context, task suite.Task, req lang.Request) (report lang.Report, err error) {
	req.TestTimeout = cmp.Or(req.TestTimeout, r.config.TestTimeout, judgeTimeout)
	req.Timeout = cmp.Or(req.Timeout, runTimeout)
	req.Jobs = cmp.Or(req.Jobs, r.config.Jobs)
	task.Uncommitted = false // Only a repair reads the history.
	err = r.withView(ctx, task, func(s *project.Subject, view *sandbox.View) (err error) {
		report, err = s.Runner.Run(ctx, view, req)
		return err
	})
	// A run that was cut short may look like a failure.
	return report, cmp.Or(ctx.Err(), err)
}

func (r *Rig) withView(ctx context.Context, task suite.Task, use func(*project.Subject, *sandbox.View) error) error {
	return r.withSubject(ctx, task, func(s *project.Subject) error {
		box, err := sandbox.New(s.Sandbox)
		if err != nil {
			return err
		}
		defer box.Close()
		view, err := box.View(ctx)
		if err != nil {
			return err
		}
		return use(s, view)
	})
}

// withSubject exports a task for the duration of use.
func (r *Rig) withSubject(ctx context.Context, task suite.Task, use func(*project.Subject) error) error {
	dir, err := os.MkdirTemp(r.workspace.path, "")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	spec, err := task.Export(dir)
	if err != nil {
		return err
	}
	env := slices.Concat(spec.Sandbox.Env, r.config.Sandbox.Env)
	spec.Sandbox = r.config.Sandbox
	spec.Sandbox.Env = env
	// Beside this task lie others, and the references that are being checked.
	spec.Sandbox.Hide = slices.Concat(spec.Sandbox.Hide, workspaces())
	s, err := project.Open(ctx, spec)
	if err != nil {
		return err
	}
	return use(s)
}
