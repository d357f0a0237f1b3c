package search_test

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/darn/darn/internal/base/event"
	"github.com/darn/darn/internal/dev/testenv"
	"github.com/darn/darn/internal/lang"
	"github.com/darn/darn/internal/locate"
	"github.com/darn/darn/internal/project"
	"github.com/darn/darn/internal/repair"
	"github.com/darn/darn/internal/session"
	"github.com/darn/darn/internal/strategy"
	"github.com/darn/darn/internal/strategy/search"
)

// open returns a Python program with cases, given as inputs and outputs in turn.
func open(t testing.TB, code string, inOut ...string) *project.Subject {
	t.Helper()
	testenv.Need(t, "python3")
	spec := project.Spec{Path: filepath.Join(testenv.Project(t, map[string]string{"main.py": code}), "main.py")}
	for pair := range slices.Chunk(inOut, 2) {
		spec.Cases = append(spec.Cases, lang.Case{ID: fmt.Sprint(len(spec.Cases)), Input: pair[0] + "\n", Output: pair[1] + "\n"})
	}
	s, err := project.Open(t.Context(), spec)
	if err != nil {
		t.Fatal(err)
	}
	return s
}

func firstTexts(problem *strategy.Problem, most int) []string {
	var texts []string
	for patch := range search.Candidates(problem) {
		if texts = append(texts, patch[0].Text()); len(texts) == most {
			break
		}
	}
	return texts
}

func problemOf(s *project.Subject, options locate.Options) *strategy.Problem {
	baseline := &session.Baseline{Failing: []lang.Result{{ID: "0", Outcome: lang.Fail}}}
	return &strategy.Problem{Subject: s, Baseline: baseline, Ranking: locate.Rank(s, baseline, options)}
}

const twoFunctions = `def low(a, b):
    """
    >>> low(1, 2)
    1
    """
    return a if a > b else b

def high(a, b):
    return a if a < b else b
`

func TestCandidatesAreDistinctRepeatableAndSpareInlineTests(t *testing.T) {
	problem := problemOf(open(t, twoFunctions, "", "1"), locate.Options{})
	texts := firstTexts(problem, -1)
	if len(texts) < 500 || !slices.Equal(texts, firstTexts(problem, -1)) {
		t.Fatalf("%d candidates, or not the same twice", len(texts))
	}
	seen := map[string]bool{twoFunctions: true}
	for _, text := range texts {
		if seen[text] || !strings.Contains(text, "    >>> low(1, 2)\n    1\n") {
			t.Fatalf("a repeat, or an edited doctest:\n%s", text)
		}
		seen[text] = true
	}
	problem.Seed = 7
	reseeded := firstTexts(problem, -1)
	if slices.Equal(reseeded, texts) || len(reseeded) != len(texts) {
		t.Error("another seed should give the same candidates in another order")
	}
}

func TestSuspicionOrdersTheSearchWithoutCuttingItOff(t *testing.T) {
	problem := problemOf(open(t, twoFunctions, "", "1"), locate.Options{})
	problem.Ranking.Lines = []locate.Line{{Path: "main.py", Line: 9, Score: 1}, {Path: "main.py", Line: 6}}
	texts := firstTexts(problem, -1)
	suspect, other := slices.Index(texts, strings.Replace(twoFunctions, "a < b", "a <= b", 1)), slices.Index(texts, strings.Replace(twoFunctions, "a > b", "a >= b", 1))
	if suspect < 0 || suspect > 10 || other < 20 {
		t.Errorf("the suspect line's edit is number %d, and the other's %d", suspect, other)
	}
}

func TestAGivenLocationConfinesTheSearch(t *testing.T) {
	s := open(t, twoFunctions, "", "1")
	place, err := locate.ParsePlace(s, filepath.Join(s.Root, "main.py")+":6")
	if err != nil {
		t.Fatal(err)
	}
	texts := firstTexts(problemOf(s, locate.Options{At: []locate.Place{place}}), -1)
	if len(texts) == 0 {
		t.Fatal("no candidates")
	}
	for _, text := range texts {
		if !strings.HasSuffix(text, "def high(a, b):\n    return a if a < b else b\n") {
			t.Fatalf("edited outside the location:\n%s", text)
		}
	}
}

func TestAroundFinishesANearMissThatTheSearchCouldNotWrite(t *testing.T) {
	const buggy, nearMiss = "n = int(input())\nprint(n)\n", "n = int(input())\ntotal = 0\nfor i in range(n):\n    total += i * i * i\nprint(total)\n"
	s := open(t, buggy, "3", "36", "4", "100", "10", "3025")
	for most, want := range map[int]repair.Status{1: repair.Unfixed, 500: repair.Fixed} {
		rung := repair.Rung{Name: "near", Strategy: strategyFunc(func(ctx context.Context, lab strategy.Lab) error {
			verdict, err := lab.Test(ctx, s.Program.File.Rewrite(nearMiss))
			if err != nil {
				return err
			}
			return search.Around(search.Settings{}, verdict, most).Repair(ctx, lab)
		})}
		options := repair.Options{Strategy: rung.Name, ModelRungs: []repair.Rung{rung}, Standalone: true}
		options.NoCache = true
		result, err := repair.Run(t.Context(), s, options)
		if err != nil || result.Status != want || want == repair.Fixed && !strings.Contains(result.Patch, "range(n + 1)") {
			t.Errorf("with %d candidates: %s, %v\n%s", most, result.Status, err, result.Patch)
		}
	}
}

type strategyFunc func(context.Context, strategy.Lab) error

func (f strategyFunc) Repair(ctx context.Context, lab strategy.Lab) error { return f(ctx, lab) }

func TestRepair(t *testing.T) {
	for _, c := range []struct {
		name, buggy, fixed, explanation string
		cases                           []string
	}{
		{
			name:  "one slip",
			buggy: "n = int(input())\nprint(n, sum(range(n)))\n", fixed: "n = int(input())\nprint(n, sum(range(n + 1)))\n",
			explanation: "replace `range(n)` with `range(n + 1)`",
			cases:       []string{"3", "3 6", "4", "4 10", "10", "10 55"},
		},
		{
			name:  "a slip behind a syntax error",
			buggy: "a, b = map(int, input().split()\nprint(a - b)\n", fixed: "a, b = map(int, input().split())\nprint(a + b)\n",
			explanation: "; then replace `a - b` with `a + b`",
			cases:       []string{"1 2", "3", "5 7", "12", "4 0", "4"},
		},
		{
			name:  "a slip behind a crash",
			buggy: "words = input().split()\nprint(min(wrods))\n", fixed: "words = input().split()\nprint(max(words))\n",
			cases: []string{"a c b", "c", "z y", "z", "k m", "m"},
		},
		{
			name:  "independent failures",
			buggy: "op, a, b = map(int, input().split())\nif op == 1:\n    print(a - b)\nif op == 2:\n    print(min(a, b))\nif op == 3:\n    print(a % b)\n",
			fixed: "op, a, b = map(int, input().split())\nif op == 1:\n    print(a + b)\nif op == 2:\n    print(max(a, b))\nif op == 3:\n    print(a // b)\n",
			cases: []string{"1 5 9", "14", "1 20 3", "23", "2 4 8", "8", "2 9 7", "9", "3 70 8", "8", "3 45 4", "11"},
		},
	} {
		t.Run(c.name, func(t *testing.T) {
			var tallies []string
			options := repair.Options{Strategy: repair.Search, Standalone: true, MaxCandidates: 6000, Timeout: repair.DefaultModelTimeout}
			options.NoCache, options.Events = true, func(e event.Event) {
				if strings.HasPrefix(e.Text, "search tried") {
					tallies = append(tallies, e.Text)
				}
			}
			result, err := repair.Run(t.Context(), open(t, c.buggy, c.cases...), options)
			if err != nil || result.Status != repair.Fixed {
				t.Fatalf("%s, %v", result.Status, err)
			}
			if got := result.Patches[0].Edits[0].Text(); got != c.fixed || !strings.Contains(result.Explanation, c.explanation) {
				t.Errorf("%s gives\n%s", result.Explanation, got)
			}
			if len(tallies) != 1 {
				t.Errorf("the search reported %q", tallies)
			}
		})
	}
}
