// Package mine finds the commits of a repository that make a failing test pass,
// and writes them as a list for the commits suite.
package mine

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/darn/darn/internal/base/advice"
	"github.com/darn/darn/internal/lang"
	"github.com/darn/darn/internal/research/bench"
	"github.com/darn/darn/internal/research/suite"
	"github.com/darn/darn/internal/research/suite/commits"
)

// Options say which commits to try, and how to run their tests.
type Options struct {
	// Revisions is a revision or a range, as git log takes it.
	Revisions string
	Since     time.Time
	// MaxFiles and MaxLines bound a commit's change to source code.
	MaxFiles, MaxLines int
	// Limit, unless 0, is how many of the repository's commits the list should hold.
	Limit int
	Rig   bench.Config
}

// Counts says what became of the commits, in this run and in those that it resumes.
type Counts struct {
	Commits    int `json:"commits"`
	Candidates int `json:"candidates"`
	Kept       int `json:"kept"`
	Rejected   int `json:"rejected"`
	// Undecided commits could not be tested here. The next run tries them again.
	Undecided int `json:"undecided"`
}

// maxFailures is after how many commits a run gives up if none could be tested.
const maxFailures = 5

// Run adds the fix commits of a repository to the list at out.
func Run(ctx context.Context, repository, out string, options Options) (Counts, error) {
	clone, err := findClone(repository)
	if err != nil {
		return Counts{}, err
	}
	rows, read, err := candidates(ctx, clone, options)
	counts := Counts{Commits: read, Candidates: len(rows)}
	if err != nil {
		return counts, err
	}
	kept, rejected, err := openOutput(out)
	if err != nil {
		return counts, err
	}
	name, err := pathFrom(out, clone)
	if err != nil {
		return counts, err
	}
	rig, err := bench.NewRig(options.Rig)
	if err != nil {
		return counts, err
	}
	defer rig.Close()

	rows = slices.DeleteFunc(rows, func(row commits.Row) bool {
		if kept.names(row.Commit) {
			counts.Kept++
		} else if rejected.names(row.Commit) {
			counts.Rejected++
		}
		return kept.names(row.Commit) || rejected.names(row.Commit)
	})
	var firstFailure error
	untested := func() bool { return counts.Kept+counts.Rejected == 0 }
	for i, row := range rows {
		if options.Limit > 0 && counts.Kept >= options.Limit || untested() && counts.Undecided == maxFailures {
			break
		}
		row.Repo = name
		reason, err := whyNoFix(ctx, rig, row.Bug(clone))
		verdict := "kept"
		switch {
		case ctx.Err() != nil:
			return counts, ctx.Err()
		case err != nil:
			if counts.Undecided++; firstFailure == nil {
				firstFailure = err
			}
			verdict, err = "undecided ("+advice.Full(err)+")", nil
		case reason != "":
			counts.Rejected++
			verdict, err = "rejected ("+reason+")", rejected.add(row.Commit+"\t"+strings.Join(strings.Fields(reason), " ")+"\n")
		default:
			counts.Kept++
			err = kept.add(row.String())
		}
		if err != nil {
			return counts, err
		}
		options.Rig.Events.Phase("[%d/%d] %.8s: %s", i+1, len(rows), row.Commit, verdict)
	}
	if firstFailure != nil && untested() {
		return counts, fmt.Errorf("no commit could be tested: %w", firstFailure)
	}
	return counts, nil
}

func findClone(repository string) (string, error) {
	absolute, err := filepath.Abs(repository)
	if err != nil {
		return "", err
	}
	clone := suite.Clone(absolute)
	if clone == "" {
		return "", advice.Wrap(fmt.Errorf("%s is not the top of a git repository", repository), "Clone the repository, and name its folder.")
	}
	return filepath.EvalSymlinks(clone)
}

// pathFrom returns the way to a clone from the folder of a list.
func pathFrom(list, clone string) (string, error) {
	list, err := filepath.Abs(list)
	if err == nil {
		list, err = filepath.EvalSymlinks(list)
	}
	if err != nil {
		return "", err
	}
	return filepath.Rel(filepath.Dir(list), clone)
}

// whyNoFix returns why a commit is no fix, or "". An error is for a verdict that
// may be this machine's fault.
func whyNoFix(ctx context.Context, rig *bench.Rig, bug suite.Bug) (string, error) {
	task, err := bug.Load(ctx)
	if errors.Is(err, commits.ErrUnmodified) {
		return err.Error(), nil
	} else if err != nil {
		return "", err
	}
	check, err := rig.Check(ctx, bug.Language, task)
	switch {
	case err != nil:
		return "", err
	case check.Invalid != "" && check.Passed == 0:
		return "", advice.Wrap(errors.New(check.Invalid), "Install what the tests need, or try other commits with --since or --revisions.")
	case check.Invalid != "":
		return check.Invalid, nil
	case check.FailsToBuild():
		return "", nil // That is no matter of chance.
	case check.Targets == nil:
		return "the tests do not run to their end without the fix", nil
	}
	// One run cannot tell a fix from a flaky test.
	again := lang.Request{Tests: check.Targets, TestTimeout: check.TestTimeout}
	for _, fixed := range []bool{false, true} {
		if fixed {
			task = task.Reference()
		}
		report, err := rig.Test(ctx, task, again)
		if err != nil {
			return "", err
		}
		if reason, err := whyUnsteady(check.Targets, report, fixed); reason != "" || err != nil {
			return reason, err
		}
	}
	return "", nil
}

// whyUnsteady is like whyNoFix, for a second run of the targets. Each must pass with the fix, and fail without it.
func whyUnsteady(targets []string, report lang.Report, fixed bool) (string, error) {
	for _, id := range targets {
		switch i := slices.IndexFunc(report.Results, func(r lang.Result) bool { return r.ID == id }); {
		case i < 0 && report.Incomplete:
			return "", fmt.Errorf("a second run ended before %s", id)
		case i < 0:
			return "no result in a second run: " + id, nil
		case fixed && report.Results[i].Outcome != lang.Pass, !fixed && !report.Results[i].Outcome.Failed():
			return "flaky or dependent on other tests: " + id, nil
		}
	}
	return "", nil
}
