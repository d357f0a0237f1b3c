// Package humanevaljava reads HumanEval-Java (Jiang, Liu, Lutellier and Tan):
// HumanEval's solutions in Java, each with a seeded bug and JUnit 4 tests.
package humanevaljava

import (
	"context"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/darn/darn/internal/lang/java"
	"github.com/darn/darn/internal/project"
	"github.com/darn/darn/internal/research/suite"
)

// Suite names its bugs by their classes, such as COUNT_UPPER.
var Suite = suite.Suite{
	Name:      "humaneval-java",
	Layout:    "a checkout of human-eval-java",
	Published: "https://github.com/ASSERT-KTH/human-eval-java",
	NewReader: newReader,
}

const (
	buggyDir   = "src/main/java/humaneval/buggy/"
	correctDir = "src/main/java/humaneval/correct/"
	testDir    = "src/test/java/humaneval/"
)

func newReader(root string) (suite.Reader, error) {
	var bugs []suite.Bug
	for _, name := range suite.Names(filepath.Join(root, buggyDir)) {
		class, ok := strings.CutSuffix(name, ".java")
		if !ok {
			continue
		}
		info := suite.Info{ID: class, Problem: class, Language: "java", Split: "test"}
		if number := slices.Index(classOfTask, class); number >= 0 {
			info.Problem = strconv.Itoa(number)
		}
		bugs = append(bugs, suite.Bug{Info: info, Load: func(context.Context) (suite.Task, error) { return load(root, name) }})
	}
	return suite.Listed(bugs)
}

func load(root, name string) (suite.Task, error) {
	program := buggyDir + name
	files, err := suite.ReadFiles(root, program, testDir+"TEST_"+name)
	if err != nil {
		return suite.Task{}, err
	}
	correct, err := suite.ReadFiles(root, correctDir+name)
	if err != nil {
		return suite.Task{}, err
	}
	fix := strings.ReplaceAll(correct[correctDir+name], "humaneval.correct", "humaneval.buggy")
	driver, err := java.JUnit(java.Layout{Sources: []string{"src/main/java"}, Tests: []string{"src/test/java"}})
	return suite.Task{
		Files: files, Program: program, Fix: suite.Files{program: fix},
		Spec: project.Spec{Driver: driver, Protect: []string{"src/test/"}},
	}, err
}
