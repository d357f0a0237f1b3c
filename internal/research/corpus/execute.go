package corpus

import (
	"context"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/darn/darn/internal/lang"
	"github.com/darn/darn/internal/lang/kit/judge"
	"github.com/darn/darn/internal/project"
	"github.com/darn/darn/internal/research/suite/runbugrun"
	"github.com/darn/darn/internal/session"
)

// The thresholds of RunBugRun's paper.
const (
	minPassRate    = 0.45
	maxTimeoutRate = 0.12
	minVoters      = 10
	maxVoters      = 15
)

// execute runs a program cold on tests, as darn bench will.
func (e *examiner) execute(ctx context.Context, p *program, tests []runbugrun.Test) (lang.Report, error) {
	task, err := runbugrun.Record{BuggyCode: p.Code}.Task(p.language.Name, tests)
	if err != nil {
		return lang.Report{}, err
	}
	dir, err := os.MkdirTemp("", "darn-corpus-")
	if err != nil {
		return lang.Report{}, err
	}
	defer os.RemoveAll(dir)
	spec, err := task.Export(dir)
	if err != nil {
		return lang.Report{}, err
	}
	s, err := project.Open(ctx, spec)
	if err != nil {
		return lang.Report{}, err
	}
	v, err := session.New(s, session.Options{Jobs: e.Jobs, TestTimeout: e.TestTimeout})
	if err != nil {
		return lang.Report{}, err
	}
	defer v.Close()
	limits := v.Limits()
	// Rates of time-outs are measured, so each test gets its full time.
	limits.HangTimeout = 0
	return v.Run(ctx, nil, limits)
}

// noOutput is expected of a new input, so that every run fails and shows what it printed.
const noOutput = "\x00"

// vote returns the new inputs on which enough accepted submissions all agree, with their output.
func (e *examiner) vote(ctx context.Context, inputs []runbugrun.Test, programs []*program) ([]runbugrun.Test, error) {
	outputs, dissent := map[string][]string{}, map[string]bool{}
	voted := map[string]bool{}
	for _, p := range programs {
		// One user's submissions would agree with each other.
		if len(inputs) == 0 || len(voted) == maxVoters || !p.accepted() || voted[string(p.User)] || !p.tokenize() {
			continue
		}
		report, err := e.execute(ctx, p, inputs)
		if err != nil {
			return nil, err
		}
		if report.BuildError == "" {
			voted[string(p.User)] = true
		}
		for _, r := range report.Results {
			outputs[r.ID] = append(outputs[r.ID], r.Actual)
			dissent[r.ID] = dissent[r.ID] || r.Outcome != lang.Fail
		}
	}
	same, _ := judge.New("")
	var agreed []runbugrun.Test
	for _, test := range inputs {
		id := strconv.FormatInt(test.ID, 10)
		votes := outputs[id]
		switch {
		case len(votes) < minVoters:
			e.Dropped["new input with too few accepted submissions to vote"]++
		case dissent[id] || slices.ContainsFunc(votes, func(vote string) bool { return !same.Match(votes[0], vote) }):
			e.Dropped["new input on which accepted submissions disagree"]++
		default:
			test.Output = votes[0]
			agreed = append(agreed, test)
			e.Voted[test.ID] = test.Output
		}
	}
	return agreed, nil
}

// reliable returns the tests that the fixes mostly pass, in time.
func (e *examiner) reliable(tests []runbugrun.Test, runs map[*program]lang.Report) []runbugrun.Test {
	ran, outcomes := map[string]int{}, map[lang.Outcome]map[string]int{lang.Pass: {}, lang.Timeout: {}}
	for _, report := range runs {
		for _, r := range report.Results {
			if ran[r.ID]++; outcomes[r.Outcome] != nil {
				outcomes[r.Outcome][r.ID]++
			}
		}
	}
	return slices.DeleteFunc(tests, func(test runbugrun.Test) bool {
		id := strconv.FormatInt(test.ID, 10)
		switch {
		case share(outcomes[lang.Timeout][id], ran[id]) > maxTimeoutRate:
			e.Dropped["test that times out too often"]++
		case ran[id] > 0 && share(outcomes[lang.Pass][id], ran[id]) < minPassRate:
			e.Dropped["test that passes too seldom"]++
		default:
			return false
		}
		return true
	})
}

// failuresAmong returns the results of those of the given tests that failed.
func failuresAmong(report lang.Report, tests []runbugrun.Test) []lang.Result {
	return slices.DeleteFunc(slices.Clone(report.Results), func(r lang.Result) bool {
		return !r.Outcome.Failed() || !slices.ContainsFunc(tests, func(t runbugrun.Test) bool { return strconv.FormatInt(t.ID, 10) == r.ID })
	})
}

func timedOut(results []lang.Result) bool {
	return slices.ContainsFunc(results, func(r lang.Result) bool { return r.Outcome == lang.Timeout })
}

// flakyRuns is how often a fix is run again to see that it always passes.
const flakyRuns = 2

// fixFlaw says why an accepted submission is no fix, given its first run.
func (e *examiner) fixFlaw(ctx context.Context, p *program, first lang.Report, tests []runbugrun.Test) (string, error) {
	switch failures := failuresAmong(first, tests); {
	case first.BuildError != "":
		return "pair with a syntax error", nil
	case len(tests) == 0:
		return "pair whose problem has no reliable test", nil
	case timedOut(failures):
		return "pair whose fix times out", nil
	case len(failures) > 0:
		return "pair whose fix fails", nil
	}
	for range flakyRuns {
		if again, err := e.execute(ctx, p, tests); err != nil || len(failuresAmong(again, tests)) > 0 {
			return "pair whose fix is flaky", err
		}
	}
	return "", nil
}

// bugFlaw says why a rejected submission is no bug, or else returns its crashes.
func (e *examiner) bugFlaw(ctx context.Context, p *program, tests []runbugrun.Test) (string, []runbugrun.RuntimeError, error) {
	report, err := e.execute(ctx, p, tests)
	failures := failuresAmong(report, tests)
	switch {
	case err != nil:
		return "", nil, err
	case report.BuildError != "":
		return "pair with a syntax error", nil, nil
	case len(failures) == 0:
		return "pair whose bug passes", nil, nil
	case timedOut(failures):
		return "pair whose bug times out", nil, nil
	}
	var crashes []runbugrun.RuntimeError
	for _, r := range failures {
		crash := describeCrash(r.Message)
		known := slices.ContainsFunc(crashes, func(c runbugrun.RuntimeError) bool {
			return c.Exception == crash.Exception && slices.Equal(c.Lines, crash.Lines)
		})
		if r.Outcome == lang.Error && !known {
			crashes = append(crashes, crash)
		}
	}
	return "", crashes, nil
}

var (
	exceptionName = regexp.MustCompile(`\b(\w+(Error|Exception)|SIG[A-Z]+|panic)\b`)
	programLine   = regexp.MustCompile(`\bMain\.\w+(?:", line |:| on line )(\d+)`)
	programFolder = regexp.MustCompile(`/\S*/darn-[^/\s]*/`)
)

func describeCrash(message string) runbugrun.RuntimeError {
	// The first line is darn's own summary.
	summary, output, _ := strings.Cut(programFolder.ReplaceAllString(message, ""), "\n")
	crash := runbugrun.RuntimeError{Lines: []int{}, Output: output, Exception: exceptionName.FindString(output + " " + summary)}
	for _, match := range programLine.FindAllStringSubmatch(output, 20) {
		if line, _ := strconv.Atoi(match[1]); !slices.Contains(crash.Lines, line) {
			crash.Lines = append(crash.Lines, line)
		}
	}
	return crash
}
