package runbugrun

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/darn/darn/internal/lang"
	"github.com/darn/darn/internal/lang/all"
	"github.com/darn/darn/internal/research/suite"
)

// A Record is one line of a v1 bug file.
type Record struct {
	ID                int64  `json:"id"`
	BuggySubmissionID int64  `json:"buggy_submission_id,omitempty"`
	FixedSubmissionID int64  `json:"fixed_submission_id,omitempty"`
	ProblemID         string `json:"problem_id"`
	UserID            string `json:"user_id,omitempty"`
	BuggyCode         string `json:"buggy_code"`
	// FixedCode is empty where no fix is known.
	FixedCode      string         `json:"fixed_code"`
	Labels         []string       `json:"labels"`
	ChangeCount    int            `json:"change_count"`
	LineHunks      int            `json:"line_hunks"`
	Errors         []RuntimeError `json:"errors,omitempty"`
	BuggyMainClass string         `json:"buggy_main_class,omitempty"`
	FixedMainClass string         `json:"fixed_main_class,omitempty"`
}

// A RuntimeError is what a buggy program printed when it crashed.
type RuntimeError struct {
	Lines     []int  `json:"lines"`
	Exception string `json:"exception"`
	Output    string `json:"output"`
}

// A Test is one line of tests_all.jsonl.gz.
type Test struct {
	ID        int64  `json:"id"`
	ProblemID string `json:"problem_id"`
	Input     string `json:"input"`
	Output    string `json:"output"`
}

var className = regexp.MustCompile(`[\pL_$][\pL\pN_$]*$`)

// Task returns the record's program under the given tests.
func (r Record) Task(language string, tests []Test) (suite.Task, error) {
	l, err := all.Named(language)
	if err != nil {
		return suite.Task{}, err
	}
	if r.BuggyCode == "" {
		return suite.Task{}, errors.New("the record has no buggy_code")
	}
	if len(tests) == 0 {
		return suite.Task{}, fmt.Errorf("problem %q has no tests", r.ProblemID)
	}
	cases := make([]lang.Case, len(tests))
	for i, test := range tests {
		cases[i] = lang.Case{ID: strconv.FormatInt(test.ID, 10), Input: test.Input, Output: test.Output}
	}
	stem := "Main"
	if class := className.FindString(r.BuggyMainClass); class != "" {
		stem = class
	}
	return suite.SingleProgram(stem+l.Extensions[0], r.BuggyCode, r.FixedCode, cases), nil
}

type testSource func(ctx context.Context, problem string) ([]Test, error)

func (r Record) bug(language, split string, testsOf testSource, eps tolerances) suite.Bug {
	info := suite.Info{
		ID: strconv.FormatInt(r.ID, 10), Problem: r.ProblemID, Language: language, Split: split,
		Labels: r.Labels, Changes: r.ChangeCount,
	}
	if len(r.Errors) > 0 {
		info.Exception = r.Errors[0].Exception
	}
	return suite.Bug{Info: info, Load: func(ctx context.Context) (suite.Task, error) {
		tests, err := testsOf(ctx, r.ProblemID)
		if err != nil {
			return suite.Task{}, err
		}
		if slices.ContainsFunc(tests, func(test Test) bool { return strings.TrimSpace(test.Output) == "" }) {
			return suite.Task{}, errors.New("a test expects no output, which RunBugRun's judge never accepts")
		}
		task, err := r.Task(language, tests)
		task.Spec.Tolerance = eps.of(r.ProblemID)
		return task, err
	}}
}
