package main

import (
	"runtime"
	"strconv"
	"strings"
	"testing"

	"github.com/darn/darn/internal/dev/testenv"
	"github.com/darn/darn/internal/lang"
	"github.com/darn/darn/internal/session"
	"github.com/darn/darn/internal/source"
)

func TestEveryModeMeasuresAProgram(t *testing.T) {
	testenv.Need(t, "python3")
	t.Setenv("XDG_CACHE_HOME", t.TempDir())
	root := testenv.Project(t, map[string]string{
		"mean.py":  "def mean(a, b):\n    return (a - b) // 2\n",
		"check.py": "assert mean(2, 6) == 4\nassert mean(1, 9) == 5\n",
	})
	// Each mode has a column whose value does not depend on the machine.
	for mode, want := range map[string]struct {
		column   int
		min, max float64
	}{"ratio": {5, 100, 100}, "workers": {0, 100, 100}, "memory": {0, 100, 100}, "setup": {1, 10, 14}} {
		if runtime.GOOS != "linux" && (mode == "memory" || mode == "workers") || mode == "workers" && runtime.NumCPU() < 2 {
			continue
		}
		var out strings.Builder
		args := []string{"--mode", mode, "--candidates", "100", "--cold", "3", "--loop-budget", "1s", "--harness", root + "/check.py", root + "/mean.py"}
		if err := run(t.Context(), args, &out); err != nil {
			t.Fatalf("%s: %v\n%s", mode, err, &out)
		}
		_, medians, _ := strings.Cut(out.String(), "median of 1")
		if got, err := strconv.ParseFloat(strings.Fields(medians)[want.column], 64); err != nil || got < want.min || got > want.max {
			t.Errorf("%s: column %d is not within %v and %v:\n%s", mode, want.column, want.min, want.max, &out)
		}
	}
}

func TestADisagreementNamesTheEditAndItsTest(t *testing.T) {
	patch := source.NewFile("a.py", "\nx < y\n").Edit(source.Edit{Start: 3, End: 4, New: "<="})
	warm := session.Verdict{Patch: patch, Kind: session.TimesOut, Failures: []lang.Result{{ID: "big", Outcome: lang.Timeout}}}
	const want = `passes cold but is rejected warm (times_out): a.py:2 "<" -> "<=": "big: timeout after 0s "`
	if got := disagreement(warm, session.Verdict{Patch: patch, Kind: session.Passes}); got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
}
