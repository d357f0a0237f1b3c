// Package quixbugs reads QuixBugs (Lin, Koppel, Chen and Solar-Lezama): forty
// classic algorithms with a one-line bug, in Python and in Java.
package quixbugs

import (
	"context"
	"path/filepath"
	"strings"

	"github.com/darn/darn/internal/research/suite"
)

// Suite names its bugs python/gcd and java/gcd.
var Suite = suite.Suite{
	Name:      "quixbugs",
	Layout:    "a checkout of QuixBugs",
	Published: "https://github.com/jkoppel/QuixBugs",
	NewReader: newReader,
}

// An edition is QuixBugs in one language. A program is a bug if it has a test file.
type edition struct {
	language, testDir, testPrefix, testSuffix string
	load                                      func(root, program string) (suite.Task, error)
}

var editions = []edition{
	{"python", "python_testcases", "test_", ".py", loadPython},
	{"java", "java_testcases/junit", "", "_TEST.java", loadJava},
}

func newReader(root string) (suite.Reader, error) {
	var bugs []suite.Bug
	for _, e := range editions {
		for _, name := range suite.Names(filepath.Join(root, e.testDir)) {
			program, hasPrefix := strings.CutPrefix(name, e.testPrefix)
			program, hasSuffix := strings.CutSuffix(program, e.testSuffix)
			if !hasPrefix || !hasSuffix {
				continue
			}
			problem := strings.ToLower(program)
			bugs = append(bugs, suite.Bug{
				Info: suite.Info{ID: e.language + "/" + problem, Problem: problem, Language: e.language, Split: "test"},
				Load: func(context.Context) (suite.Task, error) { return e.load(root, program) },
			})
		}
	}
	return suite.Listed(bugs)
}
