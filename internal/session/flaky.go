package session

import (
	"context"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/darn/darn/internal/lang"
	"github.com/darn/darn/internal/source"
)

// maxFlakySuspects is how many broken tests could plausibly all be flaky.
const maxFlakySuspects = 3

// findFlakyGuards checks whether tests that a patch seems to break are flaky:
// they fail without it too. One that fails only with it, however seldom, is broken.
func (v *Session) findFlakyGuards(ctx context.Context, patch source.Patch, broke []string) (found bool, err error) {
	v.mu.Lock()
	steady := slices.ContainsFunc(broke, func(id string) bool { return v.suite.byID[id] == nil || v.suite.byID[id].steady })
	v.mu.Unlock()
	if steady || len(broke) > maxFlakySuspects {
		return false, nil
	}
	// Both sides run the whole command, since a test may need those before it.
	const rounds, roundsIfUnsteady = 3, 12
	failsBefore, passesAfter := map[string]bool{}, false
	for round := 0; round < rounds || passesAfter && round < roundsIfUnsteady; round++ {
		was, is, err := v.sideBySide(ctx, patch, nil)
		if err != nil {
			return false, err
		}
		for _, id := range broke {
			failsBefore[id] = failsBefore[id] || was[id].ID != "" && was[id].Outcome.Failed()
			passesAfter = passesAfter || is[id].Outcome == lang.Pass
		}
		if !slices.ContainsFunc(broke, func(id string) bool { return !failsBefore[id] }) {
			break
		}
	}
	v.mu.Lock()
	defer v.mu.Unlock()
	for _, id := range broke {
		if t := v.suite.byID[id]; failsBefore[id] {
			t.role, found = ignored, true
		} else {
			t.steady = true
		}
	}
	return found, nil
}

// ruleOutLuck makes up for the repeated runs that calibration gives a project's
// failures only on the fast path: it runs them again cold, with the patch and
// without, and takes back a fix of any that do not go the same way each time.
func (v *Session) ruleOutLuck(ctx context.Context, c *Confirmation) error {
	if v.subject.Program != nil || v.workers.warm() || len(v.baseline.Failing) == 0 || v.baseline.hangs() {
		return nil
	}
	const most, affordable = 3, 3 * time.Second
	for range min(most, affordable/max(v.baseline.Duration, 1)) {
		before, after, err := v.sideBySide(ctx, c.Patch, v.repeatable())
		if err != nil {
			return err
		}
		for _, id := range c.Fixed {
			if before[id].Outcome == lang.Pass || after[id].Outcome != lang.Pass && after[id].ID != "" {
				c.Kind, c.Reason = Fails, id+" is flaky"
				return nil
			}
		}
	}
	return nil
}

// sideBySide runs tests without the patch and with it.
func (v *Session) sideBySide(ctx context.Context, patch source.Patch, tests []string) (before, after map[string]lang.Result, err error) {
	var was, is lang.Report
	group, ctx := errgroup.WithContext(ctx)
	group.Go(func() (err error) { was, err = v.Run(ctx, nil, v.impatient(tests, v.baseline)); return err })
	group.Go(func() (err error) { is, err = v.Run(ctx, patch, v.patient(tests)); return err })
	err = group.Wait()
	return byID(was.Results), byID(is.Results), err
}
