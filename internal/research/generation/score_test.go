package generation

import (
	"math"
	"slices"
	"testing"
	"time"

	"github.com/darn/darn/internal/dev/testenv"
)

func TestPassAtIsTheUnbiasedEstimate(t *testing.T) {
	// Of the 10 pairs from 5 samples, 3 hold neither of the 2 that pass.
	if got := passAt(5, 2, 2); math.Abs(got-0.7) > 1e-9 || passAt(5, 0, 5) != 0 || passAt(5, 3, 3) != 1 {
		t.Errorf("got %v", got)
	}
	var stage Stage
	stage.fill([][]bool{{true, false}, {true, true, false}})
	if r := stage.Rounds; stage.Passed != 3 || r.Min != 0.5 || r.Max != 1 || r.Mean != 0.75 || math.Abs(r.Deviation-math.Sqrt(0.125)) > 1e-9 {
		t.Errorf("got %+v, %+v", stage, r)
	}
}

func TestFailuresAreNamedByTheirCause(t *testing.T) {
	testenv.Need(t, "python3")
	const head = "def root(n):\n    "
	cases := []struct{ text, before, after string }{
		{head + "return 2", pass, pass},
		{head + "return 3", "test case failure", "test case failure"},
		{head + "pass", "empty function", "empty function"},
		{head + "return sqrt(n)", "missing import", pass},
		{head + "two = 2\n    return Two", "misremembered name", pass},
		{"", "missing content", "missing content"},
		{head + "return 2\ndef more(", "function overflow", pass},
		{head + "n = abs(2))\n    return n", "unbalanced delimiters", pass},
		{head + "n = 2\n     return n", "inconsistent indentation", pass},
		{"Here:\n```python\n" + head + "return 2\n```", "prose around the code", pass},
		{head + "return max([])", "empty sequence", "empty sequence"},
		{head + "raise ValueError(n)", "intentional raise", "intentional raise"},
		{head + "while True:\n        try: pass\n        except BaseException: pass", "execution timeout", "execution timeout"},
		// Neither a clean exit nor damage to the interpreter passes for, or reaches, another sample.
		{"import os\n" + head + "os._exit(0)", other, other},
		{"import math\n" + head + "math.floor = None\n    raise SystemExit(0)", "intentional raise", "intentional raise"},
		{"import math\n" + head + "return math.floor(2.5)", pass, pass},
	}
	problem := &Problem{ID: "MBPP/1", Entry: "root", Tests: "assert root(4) == 2"}
	var samples []Sample
	for _, c := range cases {
		samples = append(samples, Sample{Problem: problem, Text: c.text})
	}
	score, err := Suites[1].Evaluate(t.Context(), Config{Jobs: 1, Timeout: 500 * time.Millisecond}, samples)
	if err != nil {
		t.Fatal(err)
	}
	for i, c := range cases {
		if v := score.Samples[i]; v.Before != c.before || v.After != c.after {
			t.Errorf("%q: got %+v", c.text, v)
		}
	}
	var passed []int
	for _, stage := range score.Stages {
		passed = append(passed, stage.Passed)
	}
	if !slices.Equal(passed, []int{2, 3, 4, 5, 6, 7, 8}) || score.StepsNeeded[1] != 6 || len(score.Exceptions) != 14+1 {
		t.Errorf("got %v, %v and %v", passed, score.StepsNeeded, score.Exceptions)
	}
}
