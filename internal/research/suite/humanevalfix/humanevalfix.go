// Package humanevalfix reads HumanEvalFix (Muennighoff et al., OctoPack):
// HumanEval's solutions in five languages, each with a seeded bug.
package humanevalfix

import (
	"context"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/darn/darn/internal/project"
	"github.com/darn/darn/internal/research/suite"
	"github.com/darn/darn/internal/research/suite/jsonl"
)

// Suite names its bugs by their task_id, such as Python/10.
var Suite = suite.Suite{
	Name:      "humanevalfix",
	Layout:    "a folder with python.jsonl, js.jsonl, java.jsonl, go.jsonl or cpp.jsonl (gzipped or not), or with OctoPack's LANG/data/humanevalpack.jsonl",
	Published: "https://github.com/bigcode-project/octopack",
	NewReader: newReader,
}

type record struct {
	TaskID      string `json:"task_id"`
	Prompt      string `json:"prompt"`
	Declaration string `json:"declaration"`
	Buggy       string `json:"buggy_solution"`
	Canonical   string `json:"canonical_solution"`
	Test        string `json:"test"`
	EntryPoint  string `json:"entry_point"`
	BugType     string `json:"bug_type"`
}

func (r record) number() string { return r.TaskID[strings.LastIndexByte(r.TaskID, '/')+1:] }

// An edition is HumanEvalFix in one language.
type edition struct {
	stem, language           string
	programPath, harnessPath string
	program                  func(r record, solution string) string
	harness                  func(r record) string
	// hasPlus says that HumanEvalPlus's inputs fit it.
	hasPlus bool
}

var editions = []edition{
	{"python", "python", "solution.py", "harness.py", declared, ownTest, true},
	{"js", "javascript", "solution.js", "harness.js", declared, ownTest, false},
	{"java", "java", "Solution.java", "Main.java", declared, ownTest, false},
	{"go", "go", "solution.go", "solution_test.go", goProgram, goHarness, false},
	{"cpp", "cpp", "solution.cpp", "harness.cpp", cppProgram, ownTest, false},
}

func declared(r record, solution string) string { return r.Declaration + solution }
func ownTest(r record) string                   { return r.Test }

// cppProgram falls back on the prompt where a declaration runs on into the
// function's body, as task 38's does.
func cppProgram(r record, solution string) string {
	if strings.Count(r.Declaration, "{")-strings.Count(r.Declaration, "}") > 1 {
		return r.Prompt + solution
	}
	return declared(r, solution)
}

type reader struct {
	suite.List
	plus *jsonl.Index
}

func (r *reader) Close() error { return r.plus.Close() }

func newReader(dir string) (suite.Reader, error) {
	r := &reader{}
	for _, e := range editions {
		path := jsonl.Find(dir, e.stem)
		if path == "" {
			path = jsonl.Find(filepath.Join(dir, e.stem, "data"), "humanevalpack")
		}
		if path == "" {
			continue
		}
		for line, err := range jsonl.Lines(path) {
			if err != nil {
				return nil, err
			}
			r.List = append(r.List, r.bug(e, line))
		}
	}
	if len(r.List) == 0 {
		return nil, suite.ErrLayout
	}
	var err error
	r.plus, err = indexPlus(dir)
	return r, err
}

func (r *reader) bug(e edition, line jsonl.Line) suite.Bug {
	info := suite.Info{ID: e.stem + "/" + line.Place(), Language: e.language, Split: "test"}
	var rec record
	if err := line.Decode(&rec); err != nil {
		return suite.Broken(info, err)
	} else if rec.TaskID == "" || rec.Buggy == "" || rec.Test == "" {
		return suite.Broken(info, fmt.Errorf("%s: the record lacks task_id, buggy_solution or test", line.Place()))
	}
	info.ID, info.Problem = rec.TaskID, rec.number()
	if rec.BugType != "" {
		info.Labels = []string{rec.BugType}
	}
	return suite.Bug{Info: info, Load: func(context.Context) (suite.Task, error) {
		reference := e.program(rec, rec.Canonical)
		task := suite.Task{
			Files:   suite.Files{e.programPath: e.program(rec, rec.Buggy), e.harnessPath: e.harness(rec)},
			Program: e.programPath,
			Fix:     suite.Files{e.programPath: reference},
			Spec:    project.Spec{Path: e.programPath, Harness: e.harnessPath},
		}
		if !e.hasPlus || r.plus == nil {
			return task, nil
		}
		harness, err := plusHarness(r.plus, rec, reference)
		if harness != "" {
			task.HeldOut.Files = suite.Files{e.harnessPath: harness}
		}
		return task, err
	}}
}
