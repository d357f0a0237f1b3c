package mutate_test

import (
	"strings"
	"testing"

	"github.com/darn/darn/internal/advice"
	"github.com/darn/darn/internal/strategy/search/mutate"
)

func TestLearntPriorsPutTheUsualFixFirst(t *testing.T) {
	const buggy, fixed = "def f(a, b):\n    return a < b\n", "def f(a, b):\n    return a != b  # mended\n"
	var learner mutate.Learner
	for range 40 {
		if !learner.Add(idiomsOf("a.py"), parse(t, "a.py", buggy), parse(t, "a.py", fixed)) {
			t.Fatal("the fix was not recognised")
		}
	}
	if learner.Add(idiomsOf("a.py"), parse(t, "a.py", buggy), parse(t, "a.py", "import this\n")) {
		t.Error("a rewrite was taken for one edit")
	}
	priors, err := mutate.ParsePriors(strings.ReplaceAll(learner.Priors().String(), "\n", "\r\n"))
	if err != nil {
		t.Fatal(err)
	}
	file := mutate.Open(parse(t, "a.py", buggy), idiomsOf("a.py"), mutate.Gather(mutate.Observations{}), priors)
	best := &mutate.Candidate{}
	for _, op := range mutate.Operators {
		for _, c := range file.Propose(op, 2) {
			if c.Weight > best.Weight {
				best = c
			}
		}
	}
	if got, want := best.Explain(), "replace `a < b` with `a != b`"; got != want {
		t.Errorf("the likeliest edit is %q, want %q", got, want)
	}
}

func TestBadPriorsAreRefusedWithAdvice(t *testing.T) {
	for _, table := range []string{"", "darn priors 2\n", "darn priors 1\nname\t\t\t-1\n", "darn priors 1\nname\t\t\tNaN\n", "darn priors 1\nname\t2\n"} {
		if _, err := mutate.ParsePriors(table); advice.Next(err) == "" {
			t.Errorf("%q: got %v", table, err)
		}
	}
}
