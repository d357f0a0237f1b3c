package bench

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/darn/darn/internal/base/advice"
	"github.com/darn/darn/internal/research/pose"
	"github.com/darn/darn/internal/research/runstore"
	"github.com/darn/darn/internal/research/suite"
)

// A Case is a bug that has passed its check.
type Case struct {
	suite.Info
	// Task has the form of input under which the reference passes, and lacks
	// the cases that are withheld.
	Task suite.Task

	rig   *Rig
	fault fault
	// mustPass is how many tests a plausible patch passes at least.
	mustPass int
	// testTimeout is as in ReferenceRun.
	testTimeout time.Duration
	// setAside is as in ReferenceRun.
	setAside []string
	// focus lists the failures to repair, if others are set aside.
	focus []string
}

// A Method fills in the status, the patches and the costs of a result. An error
// is that bug's alone, unless it wraps ErrStop.
type Method func(context.Context, *Case, *runstore.Result) error

// ErrStop marks an error that every other bug would meet too.
var ErrStop = errors.New("the run cannot go on")

// CheckOnly is the Method that does nothing after the check.
func CheckOnly(_ context.Context, _ *Case, result *runstore.Result) error {
	result.Status = runstore.Valid
	return nil
}

// Attempt checks one bug and applies a method to it. All that goes wrong with
// the bug is in the result. An error means that there is no result to keep:
// ctx ended, or the method said ErrStop.
func (r *Rig) Attempt(ctx context.Context, bug suite.Bug, method Method) (runstore.Result, error) {
	result := runstore.Result{Info: bug.Info}
	err := r.attempt(ctx, bug, method, &result)
	if ctx.Err() != nil || errors.Is(err, ErrStop) {
		return runstore.Result{}, cmp.Or(ctx.Err(), err)
	} else if err != nil {
		result.Status, result.Reason, result.Provisional, result.Patches = runstore.Error, advice.Full(err), true, nil
	}
	return result, nil
}

func (r *Rig) attempt(ctx context.Context, bug suite.Bug, method Method, result *runstore.Result) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = advice.Wrap(fmt.Errorf("internal error: %v", cause), "This is a fault in darn; please report it.")
		}
	}()
	task, err := bug.Load(ctx)
	if err != nil {
		result.Status, result.Reason, result.Provisional = runstore.Invalid, advice.Full(err), true
		return nil
	}
	result.Fingerprint = Fingerprint(task)
	as := cmp.Or(r.config.Pose, pose.Bug)
	draws, err := as.Draws(task, r.config.Seed)
	if err != nil {
		result.Status, result.Reason = runstore.Invalid, "not a case: "+err.Error()
		return nil
	} else if task.Origin != nil {
		result.Posed = &runstore.Posed{As: string(as)}
	}
	check, err := r.checkDraws(ctx, bug.Language, as, draws)
	if err != nil {
		return err
	} else if check.Invalid != "" {
		result.Status, result.Reason, result.Provisional = runstore.Invalid, check.Invalid, check.TimedOut
		return nil
	}
	task = draws[check.Draw].Task
	task.Verbatim = check.Verbatim
	if result.Posed != nil {
		result.Posed.Kind, result.Posed.Reference = draws[check.Draw].Kind, runstore.Text(referencePatch(task).Diff(""))
	}
	c := &Case{
		Info: bug.Info, Task: task.Withhold(r.config.HoldOut, r.config.Seed, check.FailingTest),
		rig: r, fault: faultOf(task), mustPass: check.Passed, testTimeout: check.TestTimeout, setAside: check.SetAside,
	}
	if len(c.Task.Spec.Cases) > 0 {
		c.mustPass = len(c.Task.Spec.Cases)
	}
	if result.Targets, result.SetAside = check.Targets, check.SetAside; check.SetAside != nil {
		c.focus = check.Targets
	}
	result.Failure = cmp.Or(bug.Exception, check.Failure)
	result.Scope, result.Changes = c.fault.scope(), cmp.Or(bug.Changes, c.fault.changes)
	return method(ctx, c, result)
}
