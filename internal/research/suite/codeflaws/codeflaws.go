// Package codeflaws reads Codeflaws (Tan et al.): C programs from Codeforces,
// each with its author's fix, tests for repair and held-out tests.
package codeflaws

import (
	"context"
	"errors"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/darn/darn/internal/lang"
	"github.com/darn/darn/internal/research/suite"
)

// Suite puts odd contests in the train split and even ones in the test split.
var Suite = suite.Suite{
	Name:      "codeflaws",
	Layout:    "the folder of CONTEST-PROBLEM-bug-BUGGY-FIXED folders",
	Published: "https://codeflaws.github.io",
	NewReader: newReader,
}

var folderName = regexp.MustCompile(`^((\d+)-\w+)-bug-(\d+)-(\d+)$`)

func newReader(root string) (suite.Reader, error) {
	if suite.Exists(root, "benchmark") {
		root = filepath.Join(root, "benchmark")
	}
	var bugs []suite.Bug
	for _, name := range suite.Names(root) {
		match := folderName.FindStringSubmatch(name)
		if match == nil {
			continue
		}
		problem, contest := match[1], match[2]
		info := suite.Info{ID: name, Problem: problem, Language: "c", Split: "test"}
		if strings.ContainsAny(contest[len(contest)-1:], "13579") {
			info.Split = "train"
		}
		bugs = append(bugs, suite.Bug{Info: info, Load: func(context.Context) (suite.Task, error) {
			return load(filepath.Join(root, name), problem+"-"+match[3]+".c", problem+"-"+match[4]+".c")
		}})
	}
	return suite.Listed(bugs)
}

func load(dir, buggy, fixed string) (suite.Task, error) {
	files, err := suite.ReadFiles(dir, buggy, fixed)
	if err != nil {
		return suite.Task{}, err
	}
	cases, err := wholeCases(dir, "")
	if err != nil {
		return suite.Task{}, err
	} else if len(cases) == 0 {
		return suite.Task{}, errors.New("the folder has no tests")
	}
	task := suite.SingleProgram("main.c", files[buggy], files[fixed], cases)
	task.Spec.Tolerance = "0" // Its own scripts compare text, and many of its bugs print too few digits.
	task.HeldOut.Cases, err = wholeCases(dir, "heldout-")
	return task, err
}

// wholeCases leaves out the tests whose long text is cut off with dots, as
// Codeforces shows it. Their input and output do not belong together.
func wholeCases(dir, prefix string) ([]lang.Case, error) {
	const shortestCut = 128
	cutOff := func(text string) bool { return len(text) >= shortestCut && strings.HasSuffix(text, "...") }
	cases, err := suite.ReadCases(dir, prefix+"input-", prefix+"output-")
	return slices.DeleteFunc(cases, func(c lang.Case) bool { return cutOff(c.Input) || cutOff(c.Output) }), err
}
