package session

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/darn/darn/internal/lang"
	"github.com/darn/darn/internal/source"
)

// A Confirmation is the verdict on a diff, with what it rests on.
type Confirmation struct {
	Verdict
	// Others counts the tests that passed before and still do.
	Others int
	// Reaching counts the tests that run the changed code, or is 0 if that is unknown.
	Reaching int
	Skipped  int
	// Ignored lists the tests that decided nothing: flaky, or failing outside the focus.
	Ignored []string
	// Opaque says that the command gave nothing but an exit status.
	Opaque bool
	// report is that of the whole run.
	report lang.Report
}

// Test runs one patch cold under the whole test command.
func (v *Session) Test(ctx context.Context, patch source.Patch) (Verdict, error) {
	c, err := v.test(ctx, patch, nil)
	return c.Verdict, err
}

// Confirm turns the patch into its diff, applies that to a fresh view and runs
// the user's whole test command. Only this can show that a patch is a fix.
func (v *Session) Confirm(ctx context.Context, patch source.Patch) (Confirmation, error) {
	applied, err := source.ParseDiff(patch.Diff(""), v.subject.AnyFile)
	if err == nil && applied.Key() != patch.Key() {
		err = errors.New("it gives another text")
	}
	if err != nil {
		return refusal(patch, fmt.Errorf("its diff does not apply: %w", err)), nil
	}
	// The failures run twice, in case one passes by luck.
	var second lang.Report
	c, err := v.test(ctx, applied, func(ctx context.Context) (err error) {
		second, err = v.Run(ctx, applied, v.patient(v.repeatable()))
		return err
	})
	c.Patch = patch
	if err != nil || c.Kind != Passes && c.Kind != Improves {
		return c, err
	}
	failedAgain := func(r lang.Result) bool { return r.Outcome.Failed() && slices.Contains(c.Fixed, r.ID) }
	if slices.ContainsFunc(second.Results, failedAgain) && v.subject.Program == nil && len(second.Results) < c.Ran {
		// It may only need the tests before it.
		if second, err = v.Run(ctx, applied, v.patient(nil)); err != nil {
			return c, err
		}
	}
	if i := slices.IndexFunc(second.Results, failedAgain); i >= 0 {
		c.Kind, c.Reason, c.Failures = Fails, second.Results[i].ID+" passes only some of the time", second.Results[i:i+1]
		return c, nil
	}
	if reason, err := v.fakesPass(ctx, patch, c.report); reason != "" || err != nil {
		c.Kind, c.Reason = Refused, reason
		return c, err
	}
	return c, v.ruleOutLuck(ctx, &c)
}

func refusal(patch source.Patch, why error) Confirmation {
	return Confirmation{Verdict: Verdict{Patch: patch, Kind: Refused, Reason: why.Error()}}
}

// repeatable returns the tests of a confirmation's second run; nil means all.
func (v *Session) repeatable() []string {
	if v.baseline.Ordered {
		return nil
	}
	failing := ids(v.baseline.Failing)
	if v.subject.Program != nil {
		return slices.Concat(v.baseline.Flaky, failing[:min(len(failing), maxRerunCases)])
	}
	return failing
}

// patient returns a request in which a test that hangs does not cut short one
// that is merely slow.
func (v *Session) patient(tests []string) lang.Request {
	req := v.only(tests)
	req.Budgets = map[string]time.Duration{}
	if v.subject.Program != nil {
		return req
	}
	v.mu.Lock()
	defer v.mu.Unlock()
	for _, t := range v.suite.having(target, guard) {
		req.Budgets[t.id] = max(req.TestTimeout, budgetFactor*t.cold)
		if t.hung {
			req.Budgets[t.id] = req.TestTimeout
		}
	}
	return req
}

// test runs the whole command on a patch, and beside it one more job, if given.
func (v *Session) test(ctx context.Context, patch source.Patch, beside func(context.Context) error) (Confirmation, error) {
	if err := v.subject.Permits(patch); err != nil {
		return refusal(patch, err), nil
	}
	if err := v.learnWholeSuite(ctx); err != nil {
		return Confirmation{}, err
	}
	var report lang.Report
	group, groupCtx := errgroup.WithContext(ctx)
	group.Go(func() (err error) { report, err = v.Run(groupCtx, patch, v.patient(nil)); return err })
	if beside != nil {
		group.Go(func() error { return beside(groupCtx) })
	}
	if err := group.Wait(); err != nil {
		return Confirmation{}, err
	}
	c := v.conclude(patch, report)
	if v.subject.Program != nil || len(c.Fixed) == 0 && v.baseline.Red() || len(c.Broke) == 0 {
		return c, nil
	}
	if found, err := v.findFlakyGuards(ctx, patch, c.Broke); err != nil || !found {
		return c, err
	}
	return v.conclude(patch, report), nil
}

func (v *Session) conclude(patch source.Patch, report lang.Report) Confirmation {
	v.mu.Lock()
	defer v.mu.Unlock()
	su := v.suite
	c := Confirmation{Opaque: report.Opaque, report: report}
	c.Verdict = su.judge(patch, plan{tests: su.having(target, guard)}, report, whole)
	su.reveal(c.Failures)
	for _, name := range v.options.Focus {
		if c.Kind == Passes && !slices.ContainsFunc(report.Results, func(r lang.Result) bool { return selects(name, r.ID) }) {
			c.Kind, c.Reason = Fails, "no test is named "+name
		}
	}
	reached := su.reach.of(patch)
	for _, r := range report.Results {
		t := su.byID[r.ID]
		switch {
		case r.Outcome == lang.Skip:
			c.Skipped++
		case t != nil && t.role == ignored:
			c.Ignored = append(c.Ignored, r.ID)
		case r.Outcome == lang.Pass && r.ID != lang.WholeCommand && !slices.Contains(c.Fixed, r.ID):
			c.Others++
		}
		if t != nil && reached != nil && reached.Bit(t.index) == 1 {
			c.Reaching++
		}
	}
	return c
}

// learnWholeSuite runs the tests outside the focus on the unpatched subject,
// once, to know which of them a patch must not break.
func (v *Session) learnWholeSuite(ctx context.Context) error {
	v.mu.Lock()
	known := v.options.Focus == nil || v.suite.whole
	v.mu.Unlock()
	if known {
		return nil
	}
	req := v.impatient(nil, v.baseline)
	if v.options.TestTimeout == 0 {
		req.TestTimeout = max(req.TestTimeout, secondLook)
	}
	report, err := v.Run(ctx, nil, req)
	if err != nil {
		return err
	}
	v.mu.Lock()
	defer v.mu.Unlock()
	su := v.suite
	for _, r := range report.Results {
		if su.byID[r.ID] == nil {
			su.add(r)
		}
	}
	su.whole, su.brokenElsewhere = true, report.BuildError != "" && !su.lenient
	su.epoch++
	return nil
}
