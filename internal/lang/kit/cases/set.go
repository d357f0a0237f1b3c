// Package cases holds what all languages share in testing a single program:
// judging an execution, the cold runner, and the loop of a screen.
package cases

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/darn/darn/internal/lang"
	"github.com/darn/darn/internal/lang/kit/judge"
	"github.com/darn/darn/internal/source"
)

// Memory is what one execution may use, in bytes.
const Memory = 512 << 20

// HarnessMark must be printed to standard output when a harness has run to its
// end with no failed assertion. Without it, a program could pass by exiting early.
const HarnessMark = "darn: the harness ran to its end"

// An Execution is one run of a program.
type Execution struct {
	Stdout, Stderr string
	Code           int
	// Crash names the signal or limit that ended it.
	Crash    string
	TimedOut bool
	// Duration is CPU time where that is known.
	Duration time.Duration
	// BuildError is set when the program did not compile or parse.
	BuildError string
}

// A Set is a program's tests: its cases, or one case that stands for its harness.
type Set struct {
	lang.Program
	judge judge.Judge
	all   []lang.Case
	byID  map[string]lang.Case
}

// NewSet returns the tests of p.
func NewSet(p lang.Program) (*Set, error) {
	j, err := judge.New(p.Tolerance)
	if err != nil {
		return nil, err
	}
	s := &Set{Program: p, judge: j, all: p.Cases, byID: map[string]lang.Case{}}
	if p.Harness != nil {
		s.all = []lang.Case{{ID: p.Harness.Path}}
	}
	for _, c := range s.all {
		s.byID[c.ID] = c
	}
	return s, nil
}

// Select returns the cases with the given ids, in that order. Nil means all.
func (s *Set) Select(ids []string) []lang.Case {
	if ids == nil {
		return s.all
	}
	var selected []lang.Case
	for _, id := range ids {
		if c, ok := s.byID[id]; ok {
			selected = append(selected, c)
		}
	}
	return selected
}

// MaxOutput is how much a run of c may print before it is stopped as wrong.
func (s *Set) MaxOutput(c lang.Case) int {
	if s.Harness != nil {
		return 1 << 20
	}
	// Room for numbers with many more digits than expected, and for padding.
	return 32*len(c.Output) + 64<<10
}

// Doomed reports whether a run of c that has printed partial can no longer pass.
func (s *Set) Doomed(c lang.Case, partial string) bool {
	return s.Harness == nil && s.judge.Doomed(c.Output, partial)
}

// Judge returns the result of one execution of c.
func (s *Set) Judge(c lang.Case, e Execution) lang.Result {
	result := lang.Result{ID: c.ID, Outcome: s.outcome(c, e), Duration: e.Duration}
	if result.Outcome == lang.Pass {
		return result
	}
	var summary string
	switch {
	case e.TimedOut:
		summary = "timed out"
	case e.Crash != "":
		summary = "ended by " + e.Crash
	case e.Code != 0:
		summary = fmt.Sprintf("exit status %d", e.Code)
	case s.Harness != nil:
		summary = "the harness failed or did not run to its end"
	default:
		summary = "wrong output"
	}
	details := e.Stderr
	if s.Harness != nil {
		result.File, details = s.Harness.Path, cmp.Or(e.Stderr, e.Stdout)
	} else {
		result.Input, result.Expected, result.Actual = c.Input, c.Output, e.Stdout
	}
	result.Message = strings.TrimSpace(summary + "\n" + lang.Clip(details))
	return result
}

func (s *Set) outcome(c lang.Case, e Execution) lang.Outcome {
	switch {
	case e.TimedOut:
		return lang.Timeout
	case e.Crash != "":
		return lang.Error
	case s.Harness != nil && e.Code == 0 && strings.Contains(e.Stdout, HarnessMark):
		return lang.Pass
	case s.Harness != nil && (e.Code == 0 || strings.Contains(strings.ToLower(e.Stderr), "assert")):
		return lang.Fail
	// A program that fails at once prints nothing too.
	case s.Harness == nil && s.judge.Match(c.Output, e.Stdout) && (e.Code == 0 || strings.TrimSpace(c.Output) != ""):
		return lang.Pass
	case e.Code != 0 && e.Stderr != "":
		return lang.Error
	}
	return lang.Fail
}

// A Batch is the trials of one call of a screen, and their reports so far.
type Batch struct {
	Trials  []lang.Trial
	Reports []lang.Report
}

// NewBatch returns a batch in which each trial has an empty report.
func (s *Set) NewBatch(trials []lang.Trial) (Batch, error) {
	for _, trial := range trials {
		if slices.ContainsFunc(trial.Patch, func(c source.Change) bool { return c.File.Path != s.File.Path }) {
			return Batch{}, errors.New("a patch to a single program changes another file")
		}
	}
	return Batch{Trials: trials, Reports: make([]lang.Report, len(trials))}, nil
}

// Screen runs one trial's checks through execute.
func (s *Set) Screen(trial lang.Trial, execute func(c lang.Case, budget time.Duration) (Execution, error)) (lang.Report, error) {
	checks := trial.Checks
	if checks == nil {
		for _, c := range s.all {
			checks = append(checks, lang.Check{ID: c.ID, Budget: trial.DefaultBudget})
		}
	}
	var report lang.Report
	for _, check := range checks {
		c := s.byID[check.ID]
		execution, err := execute(c, check.Budget)
		if err != nil || execution.BuildError != "" {
			return lang.Report{BuildError: execution.BuildError}, err
		}
		result := s.Judge(c, execution)
		report.Results = append(report.Results, result)
		if result.Outcome.Failed() && !trial.Thorough {
			break
		}
	}
	return report, nil
}
