package bench

import (
	"context"
	"slices"
	"strings"

	"github.com/darn/darn/internal/lang"
	"github.com/darn/darn/internal/research/runstore"
	"github.com/darn/darn/internal/research/suite"
	"github.com/darn/darn/internal/source"
)

// score says what can be known of a patch beyond whether it is plausible.
func (c *Case) score(ctx context.Context, patch source.Patch, plausible bool) (runstore.Patch, error) {
	scored := runstore.Patch{Diff: runstore.Text(patch.Diff("")), Plausible: plausible}
	changed := suite.Files{}
	for _, change := range patch {
		changed[change.File.Path] = change.Text()
	}
	patched := c.Task.With(changed)
	if !slices.ContainsFunc(changed.Paths(), func(path string) bool { return path != c.Task.Program }) {
		scored.Program = runstore.Text(patched.Files[c.Task.Program])
	}
	if c.Task.Fix != nil {
		reference := c.Task.Reference()
		scored.Identical, scored.Exact = true, true
		for _, path := range slices.Concat(changed.Paths(), c.Task.Changed()) {
			got, want := patched.Files[path], reference.Files[path]
			scored.Identical = scored.Identical && sameTokens(path, got, want)
			scored.Exact = scored.Exact && strings.TrimSpace(got) == strings.TrimSpace(want)
		}
	}
	if !plausible {
		return scored, nil
	}
	var err error
	scored.HeldOut, err = c.passesHeldOut(ctx, changed)
	return scored, err
}

// passesHeldOut returns nil if there is no held-out test to go by. A test that
// the reference fails too is not held against a patch.
func (c *Case) passesHeldOut(ctx context.Context, changed suite.Files) (*bool, error) {
	task, ok := c.Task.UnderHeldOut()
	if !ok {
		return nil, nil
	}
	req := lang.Request{FailFast: true}
	if task.Spec.Harness != "" {
		req.TestTimeout = slowTestTimeout // A harness holds all its tests in one.
	}
	var verdict *bool
	for {
		report, err := c.rig.testPatiently(ctx, task.With(changed), req)
		if err != nil || passes(report) {
			return new(true), err
		}
		failure, failed := firstFailure(report)
		if task.Fix == nil || !failed {
			return new(false), nil
		}
		only := req
		only.Tests = []string{failure.ID}
		ofReference, err := c.rig.testPatiently(ctx, task.Reference(), only)
		if err != nil || passes(ofReference) {
			return new(false), err
		}
		if countPassed(report) > 0 {
			verdict = new(true)
		}
		task.Spec.Cases = slices.DeleteFunc(slices.Clone(task.Spec.Cases), func(left lang.Case) bool {
			return left.ID == failure.ID || slices.ContainsFunc(report.Results, func(r lang.Result) bool {
				return r.ID == left.ID && r.Outcome == lang.Pass
			})
		})
		if len(task.Spec.Cases) == 0 {
			return verdict, nil
		}
	}
}
