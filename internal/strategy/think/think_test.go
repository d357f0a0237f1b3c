package think

import (
	"context"
	"errors"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/darn/darn/internal/dev/testenv"
	"github.com/darn/darn/internal/lang"
	"github.com/darn/darn/internal/locate"
	"github.com/darn/darn/internal/model"
	"github.com/darn/darn/internal/model/modeltest"
	"github.com/darn/darn/internal/model/pool"
	"github.com/darn/darn/internal/project"
	"github.com/darn/darn/internal/session"
	"github.com/darn/darn/internal/source"
	"github.com/darn/darn/internal/strategy"
)

const (
	program = "def half(n):\n    return n // 3\n\ndef twice(n):\n    return n * 2\n\ndef idle():\n    return 0\n"
	right   = "It divides by three.\n```python\ndef half(n):\n    return n // 2\n```"
	wrong   = "Maybe four.\n```python\ndef half(n):\n    return n // 4\n```"
)

// A desk is a Lab that runs nothing: only "n // 2" passes. It has no Try, so a
// strategy that used the screen would panic. The command line's tests use real labs.
type desk struct {
	strategy.Lab
	problem           *strategy.Problem
	tested, confirmed int
}

func newDesk(t *testing.T) *desk {
	t.Helper()
	s, err := project.Open(t.Context(), project.Spec{Path: testenv.Project(t, map[string]string{"a.py": program}), TestCommand: "false"})
	if err != nil {
		t.Fatal(err)
	}
	return &desk{problem: &strategy.Problem{
		Subject:  s,
		Baseline: &session.Baseline{Failing: []lang.Result{{ID: "test_half", Outcome: lang.Fail, Expected: "6", Actual: "4"}}},
		Ranking:  &locate.Ranking{Functions: []locate.Function{{Path: "a.py", Name: "half", Score: 1}}},
	}}
}

func (d *desk) Problem() *strategy.Problem { return d.problem }

func verdictOn(patch source.Patch) session.Verdict {
	if strings.Contains(patch[0].Text(), "n // 2") {
		return session.Verdict{Patch: patch, Kind: session.Passes}
	}
	return session.Verdict{Patch: patch, Kind: session.Fails, Failures: []lang.Result{{ID: "test_half", Outcome: lang.Fail, Expected: "6", Actual: "3"}}}
}

func (d *desk) Test(_ context.Context, patch source.Patch) (session.Verdict, error) {
	d.tested++
	return verdictOn(patch), nil
}

func (d *desk) Confirm(_ context.Context, proposal strategy.Proposal) (session.Verdict, error) {
	d.confirmed++
	return verdictOn(proposal.Patch), nil
}

func with(t *testing.T, m *modeltest.Model) Strategy {
	t.Helper()
	templates, err := Prompts.Load("")
	if err != nil {
		t.Fatal(err)
	}
	return Strategy{Settings: Defaults, Model: m.Client(), Templates: templates}
}

func repair(t *testing.T, s Strategy, lab strategy.Lab) {
	t.Helper()
	if err := s.Repair(t.Context(), lab); err != nil {
		t.Fatal(err)
	}
}

func last(req model.Request) string { return req.Messages[len(req.Messages)-1].Text }

func TestFeedbackLeadsToAFixAndThenItStops(t *testing.T) {
	m, lab := modeltest.Replies(wrong, "I would rather write a poem.", wrong, right), newDesk(t)
	repair(t, with(t, m), lab)
	asked := m.Requests()
	if len(asked) != 4 || lab.tested != 2 || lab.confirmed != 1 {
		t.Fatalf("%d calls, %d tests and %d confirmations; want 4, 2 and 1", len(asked), lab.tested, lab.confirmed)
	}
	for i, want := range []string{"Expected: 6\nActual: 4", "Expected: 6\nActual: 3", "no usable fix", "still wrong"} {
		if !strings.Contains(last(asked[i]), want) || len(asked[i].Messages) != 6+2*i {
			t.Errorf("turn %d has %d messages and ends:\n%s", i+1, len(asked[i].Messages), last(asked[i]))
		}
	}
}

func TestAblations(t *testing.T) {
	for ablation, want := range map[Ablation]struct {
		calls                            int
		example, thought, steps, failure bool
	}{
		None:       {125, true, true, true, true},
		NoPool:     {125, false, false, true, true},
		NoFeedback: {25, true, true, true, false},
		TwoShot:    {25, true, false, false, false},
		ZeroShot:   {25, false, false, false, false},
	} {
		m := modeltest.Replies(wrong)
		s := with(t, m)
		s.Ablation = ablation
		repair(t, s, newDesk(t))
		asked, got := m.Requests(), want
		has := func(text string) bool { return strings.Contains(modeltest.Transcript(asked[0]), text) }
		got.calls, got.example, got.thought, got.steps, got.failure = len(asked), has("def page"), has("The cause is"), has("step by step"), has("Expected")
		if got != want || asked[len(asked)-1].Sample != 24 {
			t.Errorf("%s: got %+v, want %+v", ablation, got, want)
		}
	}
}

func TestItWorksDownTheRanking(t *testing.T) {
	m, lab := modeltest.Replies("No."), newDesk(t)
	lab.problem.Ranking.Functions = []locate.Function{{Path: "a.py", Name: "twice", Score: 1}, {Path: "a.py", Name: "half", Score: 0.5}, {Path: "a.py", Name: "idle"}}
	s := with(t, m)
	s.Attempts, s.Turns = 6, 1
	repair(t, s, lab)
	var order []string
	for _, req := range m.Requests() {
		_, code, _ := strings.Cut(last(req), "this code:\n```python\ndef ")
		order = append(order, code[:4])
	}
	if want := []string{"twic", "half", "twic", "twic", "half", "twic"}; !slices.Equal(order, want) {
		t.Errorf("asked about %v, want %v", order, want)
	}
}

func TestATooLongPromptShrinksAndARefusalCostsOneAttempt(t *testing.T) {
	faults := []model.Fault{model.Unusable, model.TooLong, model.TooLong}
	m := &modeltest.Model{Answer: func(req model.Request) (model.Reply, error) {
		if req.Sample < len(faults) {
			return model.Reply{}, &model.Error{Fault: faults[req.Sample]}
		}
		return model.Reply{Text: right}, nil
	}}
	lab := newDesk(t)
	repair(t, with(t, m), lab)
	for i, want := range [][2]bool{{true, true}, {true, true}, {false, true}, {false, false}} {
		text := modeltest.Transcript(m.Requests()[i])
		if got := [2]bool{strings.Contains(text, "def page"), strings.Contains(text, "def twice")}; got != want {
			t.Errorf("attempt %d has examples and context %v, want %v", i+1, got, want)
		}
	}
	if lab.confirmed != 1 {
		t.Error("no patch was confirmed")
	}
}

func TestFatalErrorsAndBudgetsAreReturned(t *testing.T) {
	s := with(t, &modeltest.Model{Answer: func(model.Request) (model.Reply, error) { return model.Reply{}, errors.New("bad key") }})
	if err := s.Repair(t.Context(), newDesk(t)); model.FaultOf(err) != model.Fatal {
		t.Errorf("got %v", err)
	}
	s.Model = modeltest.Replies(wrong).Client().Scope(model.Limit{Tokens: 5000})
	if _, ok := errors.AsType[*model.BudgetError](s.Repair(t.Context(), newDesk(t))); !ok {
		t.Error("the budget did not end the run")
	}
}

func TestCollectedReasoningIsShownToOtherProblemsOnly(t *testing.T) {
	m := modeltest.Replies(wrong, strings.TrimPrefix(right, "It divides by three."), right)
	s := with(t, m)
	s.Problem = "halving"
	example, err := s.Collect(t.Context(), newDesk(t))
	if err != nil || example == nil || example.Explanation != "It divides by three." || example.Fixed != "def half(n):\n    return n // 2" {
		t.Fatalf("collected %+v, %v", example, err)
	}
	if asked := m.Requests(); len(asked) != 3 || len(asked[2].Messages) != 2 {
		t.Errorf("want three conversations of one turn without examples, got %+v", asked)
	}

	p, err := pool.Open(t.Context(), filepath.Join(t.TempDir(), "pool.db"))
	if err != nil {
		t.Fatal(err)
	}
	defer p.Close()
	example.Buggy = "def halve(x):\n    return x // 3"
	if _, err := p.Add(t.Context(), *example); err != nil {
		t.Fatal(err)
	}
	for problem, shown := range map[string]bool{"halving": false, "another": true, "": true} {
		m := modeltest.Replies(right)
		s := with(t, m)
		s.Problem = problem
		s.Examples, _ = p.Selector(t.Context(), pool.Reasoning, pool.BuiltIn{})
		repair(t, s, newDesk(t))
		if first := m.Requests()[0]; strings.Contains(modeltest.Transcript(first), "divides by three") != shown || len(first.Messages) != 6 {
			t.Errorf("problem %q was asked:\n%s", problem, modeltest.Transcript(first))
		}
	}
}
