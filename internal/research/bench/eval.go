package bench

import (
	"context"
	"errors"
	"maps"
	"slices"
	"time"

	"github.com/darn/darn/internal/base/advice"
	"github.com/darn/darn/internal/lang"
	"github.com/darn/darn/internal/research/runstore"
	"github.com/darn/darn/internal/research/suite"
	"github.com/darn/darn/internal/source"
)

// compilationError is RunBugRun's fifth outcome, beside lang's pass, fail, error and timeout.
const compilationError = "compilation_error"

// Eval returns the Method that scores another tool's candidates. With failFast,
// a candidate's tests stop at its first failure, unless some are set aside.
func Eval(candidatesOf func(id string) (map[string][]string, error), failFast bool) Method {
	return func(ctx context.Context, c *Case, result *runstore.Result) error {
		if c.Task.Program == "" {
			return advice.Wrap(errors.New("the bug spans several files, so one program cannot be a candidate"),
				"Leave it out of the file of candidates.")
		}
		variants, err := candidatesOf(c.ID)
		if err != nil {
			return err
		}
		started := time.Now()
		seen := map[string]runstore.Patch{}
		for _, variant := range slices.Sorted(maps.Keys(variants)) {
			for i, program := range variants[variant] {
				patch, ok := seen[program]
				if !ok {
					if patch, err = c.evaluate(ctx, program, failFast); err != nil {
						return err
					}
					seen[program] = patch
				}
				patch.Variant, patch.Rank = variant, i+1
				result.Patches = append(result.Patches, patch)
			}
		}
		result.Status, result.Candidates, result.Seconds = runstore.Unfixed, len(result.Patches), time.Since(started).Seconds()
		if result.Best() != nil {
			result.Status = runstore.Fixed
		}
		return nil
	}
}

func (c *Case) evaluate(ctx context.Context, program string, failFast bool) (runstore.Patch, error) {
	path := c.Task.Program
	req := lang.Request{FailFast: failFast && c.setAside == nil, TestTimeout: c.testTimeout}
	report, err := c.rig.Test(ctx, c.Task.With(suite.Files{path: program}), req)
	if err != nil {
		return runstore.Patch{}, err
	}
	judged := without(report, c.setAside)
	plausible := passes(judged) && countPassed(judged) >= c.mustPass
	patch, err := c.score(ctx, source.NewFile(path, c.Task.Files[path]).Rewrite(program), plausible)
	patch.Tests = map[string][]string{}
	for _, result := range report.Results {
		patch.Tests[string(result.Outcome)] = append(patch.Tests[string(result.Outcome)], result.ID)
	}
	if report.BuildError != "" && len(report.Results) == 0 {
		patch.Tests[compilationError] = c.testIDs()
	}
	return patch, err
}

// testIDs names the tests of code that does not build. A project's are unknown
// then, so its program stands for them.
func (c *Case) testIDs() []string {
	var ids []string
	for _, test := range c.Task.Spec.Cases {
		ids = append(ids, test.ID)
	}
	if ids == nil {
		return []string{c.Task.Program}
	}
	return ids
}
