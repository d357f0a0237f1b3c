package bench

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/darn/darn/internal/lang"
)

// passes reports whether a run built, finished, failed no test and passed at least one.
func passes(report lang.Report) bool {
	_, failed := firstFailure(report)
	return !failed && report.BuildError == "" && !report.Incomplete && countPassed(report) > 0
}

func countPassed(report lang.Report) int {
	passed := 0
	for _, result := range report.Results {
		if result.Outcome == lang.Pass {
			passed++
		}
	}
	return passed
}

func firstFailure(report lang.Report) (lang.Result, bool) {
	i := slices.IndexFunc(report.Results, func(r lang.Result) bool { return r.Outcome.Failed() })
	if i < 0 {
		return lang.Result{}, false
	}
	return report.Results[i], true
}

// timedOut reports whether a run failed by the clock, or for no known reason.
// Under FailFast, only its first failure counts.
func timedOut(report lang.Report, req lang.Request) bool {
	if report.BuildError != "" {
		return false
	} else if failure, failed := firstFailure(report); failed && req.FailFast {
		return failure.Outcome == lang.Timeout
	}
	return report.Incomplete || slices.ContainsFunc(report.Results, func(r lang.Result) bool { return r.Outcome == lang.Timeout })
}

// The ways to fail, besides an exception's name; see runstore.Result.Failure.
const (
	failureTimeout = "timeout"
	failureBuild   = "compilation error"
	failureCrash   = "crash"
	failureWrong   = "wrong result"
)

var exceptionName = regexp.MustCompile(`\b[A-Z]\w*(Error|Exception)\b`)

func classify(report lang.Report) string {
	failure, _ := firstFailure(report)
	switch {
	case report.BuildError != "":
		return failureBuild
	case failure.Outcome == lang.Timeout:
		return failureTimeout
	// C's assert aborts, so a wrong result looks like a crash.
	case failure.Outcome == lang.Fail, strings.Contains(failure.Message, "Assertion"):
		return failureWrong
	}
	return cmp.Or(exceptionName.FindString(failure.Message), failureCrash)
}

// describe finishes a sentence about code that does not pass.
func describe(report lang.Report) string {
	failure, failed := firstFailure(report)
	switch {
	case report.BuildError != "":
		return "does not build: " + gist(report.BuildError)
	case failure.Outcome == lang.Timeout:
		return "times out in test " + failure.ID
	case failed && failure.Outcome == lang.Fail && failure.Expected != "":
		expected, actual := fromFirstDifference(failure.Expected, failure.Actual)
		return fmt.Sprintf("fails test %s: expected %.60q, got %.60q", failure.ID, expected, actual)
	case failed:
		return fmt.Sprintf("fails test %s: %s", failure.ID, gist(failure.Message))
	case report.Incomplete:
		return "does not finish its tests: " + gist(report.Output)
	}
	return "runs no test"
}

// fromFirstDifference drops the lines that both texts start with.
func fromFirstDifference(a, b string) (string, string) {
	for {
		lineA, restA, moreA := strings.Cut(a, "\n")
		lineB, restB, moreB := strings.Cut(b, "\n")
		if !moreA || !moreB || lineA != lineB {
			return a, b
		}
		a, b = restA, restB
	}
}

var errorLine = regexp.MustCompile(`(?m)^.*(error|Error|Exception)\b:.*$`)

// gist picks the line of a message that is likeliest to name the cause.
func gist(message string) string {
	return fmt.Sprintf("%.200s", strings.TrimSpace(cmp.Or(errorLine.FindString(message), firstLine(message))))
}

func firstLine(text string) string {
	line, _, _ := strings.Cut(strings.TrimSpace(text), "\n")
	return line
}

func failingTests(report lang.Report) []string {
	var ids []string
	for _, result := range report.Results {
		if result.Outcome.Failed() {
			ids = append(ids, result.ID)
		}
	}
	slices.Sort(ids)
	return ids
}

// without returns a report as if the given tests had not run.
func without(report lang.Report, ids []string) lang.Report {
	report.Results = slices.DeleteFunc(slices.Clone(report.Results), func(r lang.Result) bool { return slices.Contains(ids, r.ID) })
	return report
}
