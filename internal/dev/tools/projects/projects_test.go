package main

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/darn/darn/internal/dev/testenv"
	"github.com/darn/darn/internal/project/git"
	"github.com/darn/darn/internal/source"
)

const fees = `def fee(total, floor):
    if total > floor:
        return total - 1
    return floor

def untested(a, b):
    return a + b + 2
`

func TestSlipsLieInTestedLinesAndShowInHistory(t *testing.T) {
	testenv.Need(t, "git", "python3")
	clone := testenv.Project(t, map[string]string{
		"fees.py":      fees,
		"test_fees.py": "import unittest, fees\nclass T(unittest.TestCase):\n    def test(self): assert (fees.fee(9, 3), fees.fee(3, 3)) == (8, 3)\n",
	})
	check := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	check(commitAll(t.Context(), clone))
	var out strings.Builder
	check(run(t.Context(), []string{"seed", "--count", "2", clone}, &out))
	var s slip
	for i, line := range strings.SplitN(out.String(), "\n", 2) {
		if check(json.Unmarshal([]byte(line), &s)); s.Kind != kinds[i] || s.Line < 2 || s.Line > 3 || !strings.HasPrefix(fees[s.Offset:], s.Old) {
			t.Errorf("slip %d is %s", i, line)
		}
	}

	task, err := checkout(t.Context(), clone, s.Commit)
	check(err)
	slipped := task.With(map[string]string{s.Path: source.Apply(fees, []source.Edit{s.edit()})})
	check(exported(slipped, func(dir string) error {
		check(makeHistory(t.Context(), dir, uncommitted, s, task.Files, slipped.Files))
		committed, err := git.Tree(t.Context(), dir, "HEAD")
		now, _ := os.ReadFile(filepath.Join(dir, s.Path))
		if committed[s.Path] != fees || string(now) != slipped.Files[s.Path] {
			t.Errorf("the commit has %q and the work tree %q", committed[s.Path], now)
		}
		return err
	}))
}
