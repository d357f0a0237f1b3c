package bench

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/darn/darn/internal/dev/testenv"
	"github.com/darn/darn/internal/lang"
	"github.com/darn/darn/internal/research/pose"
	"github.com/darn/darn/internal/research/runstore"
	"github.com/darn/darn/internal/research/suite"
	suites "github.com/darn/darn/internal/research/suite/all"
	"github.com/darn/darn/internal/sandbox"
)

const (
	double   = "print(int(input()) * 2)\n"
	addTwo   = "print(int(input()) + 2)\n"
	endless  = "while True: pass\n"
	patience = time.Minute
)

// doubling's first case does not tell double from addTwo.
var doubling = []lang.Case{{ID: "two", Input: "2", Output: "4"}, {ID: "five", Input: "5", Output: "10"}}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func equal(t *testing.T, want, got any) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

func newRig(t *testing.T, config Config) *Rig {
	t.Helper()
	testenv.Need(t, "python3")
	t.Setenv("DARN_CACHE_DIR", t.TempDir())
	if config.TestTimeout == 0 {
		config.TestTimeout = patience
	}
	rig := must(NewRig(config))
	t.Cleanup(func() { rig.Close() })
	return rig
}

func needNamespaces(t *testing.T, rig *Rig) {
	t.Helper()
	if isolation := must(rig.Isolation()); isolation.Mode != sandbox.ModeNamespaces {
		testenv.Missing(t, "support for namespaces ("+isolation.Reason+")")
	}
}

func bugOf(id string, task suite.Task) suite.Bug {
	return suite.Bug{Info: suite.Info{ID: id, Language: "python"}, Load: func(context.Context) (suite.Task, error) { return task, nil }}
}

func evaluate(t *testing.T, rig *Rig, bug suite.Bug, programs ...string) runstore.Result {
	t.Helper()
	candidates := func(string) (map[string][]string, error) { return map[string][]string{"": programs}, nil }
	result := must(rig.Attempt(t.Context(), bug, Eval(candidates, false)))
	if result.Reason != "" {
		t.Fatal(result.Reason)
	}
	return result
}

func firstBug(t *testing.T, name string, files map[string]string) (suite.Bug, *suite.Data) {
	t.Helper()
	data := must(suites.Open(name, testenv.Project(t, files)))
	t.Cleanup(func() { data.Close() })
	for bug, err := range data.Bugs(t.Context(), suite.Filter{}) {
		return must(bug, err), data
	}
	panic("the data set is empty")
}

func TestCheck(t *testing.T) {
	rig := newRig(t, Config{})
	for name, c := range map[string]struct {
		buggy, fixed string
		want         Check
	}{
		"a bug":        {addTwo, double, Check{ReferenceRun: ReferenceRun{Passed: 2}, BugRun: BugRun{FailingTest: "five", Failure: failureWrong}}},
		"no reference": {"1 / 0", "", Check{BugRun: BugRun{FailingTest: "two", Failure: "ZeroDivisionError"}}},
		"no bug":       {double, "", Check{Invalid: "the bug passes every test"}},
		"a bad fix":    {"", addTwo, Check{Invalid: `the reference fails test five: expected "10", got "7\n"`}},
		"a fix that a final newline breaks": {
			addTwo, "import sys; text = sys.stdin.read(); print(text.isdigit() and int(text) * 2)",
			Check{ReferenceRun: ReferenceRun{Verbatim: true, Passed: 2}, BugRun: BugRun{FailingTest: "five", Failure: failureWrong}},
		},
	} {
		got := must(rig.Check(t.Context(), "python", suite.SingleProgram("p.py", c.buggy, c.fixed, doubling)))
		if !cmp.Equal(got, c.want) {
			t.Errorf("%s: got %+v, want %+v", name, got, c.want)
		}
	}
}

func TestCheckIsCachedButNotItsTimeOuts(t *testing.T) {
	rig := newRig(t, Config{TestTimeout: time.Second})
	valid := suite.SingleProgram("p.py", addTwo, double, doubling)
	hangs := suite.SingleProgram("p.py", endless, double, doubling)
	first := must(rig.Check(t.Context(), "python", valid))
	equal(t, failureTimeout, must(rig.Check(t.Context(), "python", hangs)).Failure)

	// Without its workspace, another rig can only answer from the cache.
	later := must(NewRig(rig.config))
	defer later.Close()
	must(0, os.RemoveAll(later.workspace.path))
	equal(t, first, must(later.Check(t.Context(), "python", valid)))
	edited := suite.SingleProgram("p.py", addTwo, double, doubling[1:])
	for _, task := range []suite.Task{hangs, edited} {
		if _, err := later.Check(t.Context(), "python", task); !errors.Is(err, os.ErrNotExist) {
			t.Errorf("%v was answered without a run: %v", task.Files, err)
		}
	}
}

// slowRunner stands in for a suite with a test that takes ten seconds.
type slowRunner struct{}

func (slowRunner) Command() string { return "slow" }

func (slowRunner) Run(_ context.Context, view *sandbox.View, req lang.Request) (lang.Report, error) {
	result := lang.Result{ID: "slow", Outcome: lang.Fail, Duration: 10 * time.Second}
	code, err := view.ReadFile("p.py")
	if req.TestTimeout < result.Duration {
		result.Outcome = lang.Timeout
	} else if string(code) == double {
		result.Outcome = lang.Pass
	}
	return lang.Report{Results: []lang.Result{result}}, err
}

func TestAProjectsSlowTestIsNotHeldToTheJudgesLimit(t *testing.T) {
	rig := newRig(t, Config{})
	rig.config.TestTimeout = 0
	task := suite.Task{Files: suite.Files{"p.py": addTwo}, Program: "p.py", Fix: suite.Files{"p.py": double}}
	task.Spec.Driver = slowRunner{}
	result := evaluate(t, rig, bugOf("1", task), double)
	equal(t, []string{failureWrong, runstore.Fixed}, []string{result.Failure, result.Status})
}

// fakeRunner gives the outcomes of the tests "0", "1" and so on for the code in p.py.
type fakeRunner func(code string, req lang.Request) []lang.Outcome

func (fakeRunner) Command() string { return "fake" }

func (f fakeRunner) Run(_ context.Context, view *sandbox.View, req lang.Request) (lang.Report, error) {
	var report lang.Report
	code, err := view.ReadFile("p.py")
	for i, outcome := range f(string(code), req) {
		report.Results = append(report.Results, lang.Result{ID: fmt.Sprint(i), Outcome: outcome})
		if req.FailFast && outcome.Failed() {
			break
		}
	}
	return report, err
}

func (f fakeRunner) task() suite.Task {
	task := suite.Task{Files: suite.Files{"p.py": addTwo}, Program: "p.py", Fix: suite.Files{"p.py": double}, Unkempt: true}
	task.Spec.Driver = f
	return task
}

func passIf(holds bool) lang.Outcome {
	if holds {
		return lang.Pass
	}
	return lang.Fail
}

func TestEvalIgnoresSetAsideTests(t *testing.T) {
	task := fakeRunner(func(code string, _ lang.Request) []lang.Outcome {
		return []lang.Outcome{lang.Fail, passIf(code == double)}
	}).task()
	candidates := func(string) (map[string][]string, error) { return map[string][]string{"": {addTwo, double}}, nil }
	result := must(newRig(t, Config{}).Attempt(t.Context(), bugOf("1", task), Eval(candidates, true)))
	equal(t, []bool{false, true}, []bool{result.Patches[0].Plausible, result.Patches[1].Plausible})
}

func TestSetAsideTestsAreTriedAgain(t *testing.T) {
	rig, installed := newRig(t, Config{}), 0
	task := fakeRunner(func(code string, _ lang.Request) []lang.Outcome {
		return []lang.Outcome{lang.Pass, passIf(code == double && installed > 0), passIf(code == double && installed > 1)}
	}).task()
	for _, targets := range [][]string{nil, {"1"}, {"1", "2"}} {
		equal(t, targets, must(rig.Check(t.Context(), "python", task)).Targets)
		installed++
	}
}

func TestASecondCheckRunsOnlyWhatIsSetAside(t *testing.T) {
	for as, red := range map[pose.Pose]bool{pose.Bug: true, pose.Slip: true, pose.Unfinished: false} {
		var asked [][]string
		rig, task := newRig(t, Config{}), fakeRunner(func(code string, req lang.Request) []lang.Outcome {
			asked = append(asked, req.Tests)
			return []lang.Outcome{lang.Fail, passIf(code == double || !red)}
		}).task()
		first := must(rig.checkDraws(t.Context(), "python", as, []pose.Draw{{Task: task}}))
		equal(t, red, first.Invalid == "")
		asked = nil
		equal(t, first, must(rig.checkDraws(t.Context(), "python", as, []pose.Draw{{Task: task}})))
		equal(t, [][]string{{"0"}}, asked)
	}
}

func TestALaterTimeOutCountsWhenEveryResultDoes(t *testing.T) {
	task := fakeRunner(func(code string, _ lang.Request) []lang.Outcome {
		if code == double {
			return []lang.Outcome{lang.Pass, lang.Pass}
		}
		return []lang.Outcome{lang.Fail, lang.Timeout}
	}).task()
	equal(t, true, must(newRig(t, Config{}).Check(t.Context(), "python", task)).TimedOut)
}

func TestTheReferenceGetsASecondTryOnAHeldOutTest(t *testing.T) {
	task := fakeRunner(func(code string, req lang.Request) []lang.Outcome {
		if code == double && req.Jobs != 1 {
			return []lang.Outcome{lang.Timeout}
		}
		return []lang.Outcome{passIf(code == double)}
	}).task()
	task.HeldOut.Files = suite.Files{"held.py": ""}
	c := &Case{Task: task, rig: newRig(t, Config{Jobs: 2})}
	equal(t, new(false), must(c.passesHeldOut(t.Context(), nil)))
}

func TestFingerprintCoversHeldOutTests(t *testing.T) {
	task, seen := suite.SingleProgram("p.py", addTwo, double, doubling), map[string]bool{}
	for _, held := range []suite.Tests{{}, {Cases: doubling}, {Cases: doubling[1:]}, {Files: suite.Files{"held.py": ""}}} {
		task.HeldOut = held
		seen[Fingerprint(task)] = true
	}
	equal(t, 4, len(seen))
}

func TestRepliesKeepTheOrderOfTheirLines(t *testing.T) {
	dir := testenv.Project(t, map[string]string{"r.jsonl": strings.Repeat(`{"bug": "gcd", "answer": ""}
		{"bug": "GCD", "answer": ""}
`, 2)})
	replies := must(ReadReplies(dir + "/r.jsonl"))
	replies.Resolve(strings.ToLower)
	var lines []int
	for _, r := range replies.byBug["gcd"] {
		lines = append(lines, r.line)
	}
	equal(t, []int{1, 2, 3, 4}, lines)
}

func TestEvalGivesTheFiveOutcomes(t *testing.T) {
	rig := newRig(t, Config{TestTimeout: time.Second})
	result := evaluate(t, rig, bugOf("1", suite.SingleProgram("p.py", addTwo, double, doubling)),
		addTwo, "print(", "if input() == '2': 1 / 0\n"+endless, "print( int(input())*2 ) # twice", double)
	var tests []map[string][]string
	var marks []string
	for _, p := range result.Patches {
		tests, marks = append(tests, p.Tests), append(marks, fmt.Sprint(p.Plausible, p.Identical, p.Exact))
	}
	both := []string{"two", "five"}
	equal(t, []map[string][]string{
		{"pass": {"two"}, "fail": {"five"}}, {"compilation_error": both}, {"error": {"two"}, "timeout": {"five"}}, {"pass": both}, {"pass": both},
	}, tests)
	equal(t, []string{"false false false", "false false false", "false false false", "true true false", "true true true"}, marks)
}

func TestHeldOutCasesCatchOverfittingAndExcuseTheReferencesFailures(t *testing.T) {
	task := suite.SingleProgram("p.py", addTwo, double, doubling[1:])
	task.HeldOut.Cases = []lang.Case{{ID: "wrong", Input: "1", Output: "99"}, doubling[0]}
	result := evaluate(t, newRig(t, Config{}), bugOf("1", task), "print(10)", "print(2 * int(input()))", addTwo)
	equal(t, []*bool{new(false), new(true), nil}, []*bool{result.Patches[0].HeldOut, result.Patches[1].HeldOut, result.Patches[2].HeldOut})

	withheld := evaluate(t, newRig(t, Config{HoldOut: 0.5}), bugOf("1", suite.SingleProgram("p.py", addTwo, double, doubling)), "print(10)")
	equal(t, []bool{true, false}, []bool{withheld.Patches[0].Plausible, *withheld.Patches[0].HeldOut})
}

func TestHumanEvalPlusInputsAreHeldOut(t *testing.T) {
	bug, _ := firstBug(t, "humanevalfix", map[string]string{
		"python.jsonl": `{"task_id": "Python/1", "entry_point": "share", "declaration": "def share(x):\n", "buggy_solution": "    return x\n",` +
			`"canonical_solution": "    return 1 / x\n", "test": "assert share(2) == 0.5"}`,
		"HumanEvalPlus.jsonl": `{"task_id": "HumanEval/1", "atol": 0, "plus_input": [[0], [Infinity], [3]]}`,
	})
	result := evaluate(t, newRig(t, Config{}), bug, "def share(x):\n    return x / 4\n", "def share(x):\n    return x and x ** -1 + 1e-12 * (x > 2)\n")
	equal(t, []*bool{new(false), new(true)}, []*bool{result.Patches[0].HeldOut, result.Patches[1].HeldOut})
}

func TestCodeUnderTestCannotReadTheFix(t *testing.T) {
	bug, data := firstBug(t, "runbugrun", map[string]string{
		"p1-1/buggy.py": addTwo, "p1-1/fixed.py": double, "p1-1/input1": "5", "p1-1/output1": "10",
	})
	thief := func(path string) string { return fmt.Sprintf("exec(open(%q).read())", path) }
	fix := data.Path + "/p1-1/fixed.py"

	careless := newRig(t, Config{})
	needNamespaces(t, careless)
	if !evaluate(t, careless, bug, thief(fix)).Patches[0].Plausible {
		t.Fatal("the theft fails even when nothing is hidden, so this test proves nothing")
	}

	// This stands for a reference that another run is checking at the same time.
	beside := careless.workspace.path + "/Main.py"
	must(0, os.WriteFile(beside, []byte(double), 0o644))
	rig := newRig(t, Config{Sandbox: sandbox.Config{Hide: data.Secrets()}})
	for _, patch := range evaluate(t, rig, bug, thief(fix), thief(beside)).Patches {
		equal(t, map[string][]string{"error": {"1"}}, patch.Tests)
	}
}

func TestOneBrokenCaseNeverEndsARun(t *testing.T) {
	task := suite.SingleProgram("p.py", addTwo, double, doubling)
	bugs := suite.List{
		suite.Broken(suite.Info{ID: "unreadable"}, errors.New("no such file")),
		bugOf("panics", task), bugOf("errs", task), bugOf("fine", task), bugOf("passes", task.With(task.Fix)),
	}
	var attempts atomic.Int32
	run := Run{
		Rig: newRig(t, Config{}), Parallel: 2,
		Bugs:  must((&suite.Data{Reader: bugs}).Select(t.Context(), suite.Filter{})),
		Store: must(runstore.Resume(t.TempDir()+"/run.db", runstore.Header{}, false)),
		Method: func(ctx context.Context, c *Case, result *runstore.Result) error {
			attempts.Add(1)
			switch c.ID {
			case "panics":
				panic("oops")
			case "errs":
				return errors.New("oops")
			}
			return CheckOnly(ctx, c, result)
		},
	}
	defer run.Store.Close()
	must(run.Do(t.Context()))
	var statuses []string
	for result := range run.Store.Results() {
		statuses = append(statuses, result.ID+" "+result.Status)
	}
	equal(t, []string{"errs error", "fine valid", "panics error", "passes invalid", "unreadable invalid"}, statuses)

	// Errors are tried again, and so is a bug whose data has changed.
	attempts.Store(0)
	equal(t, 2, must(run.Do(t.Context())).Resumed)
	equal(t, int32(2), attempts.Swap(0))
	bugs[3] = bugOf("fine", task.With(suite.Files{"p.py": "print(0)"}))
	must(run.Do(t.Context()))
	equal(t, int32(3), attempts.Load())

	run.Method = func(context.Context, *Case, *runstore.Result) error { return fmt.Errorf("%w: a bad key", ErrStop) }
	if _, err := run.Do(t.Context()); !errors.Is(err, ErrStop) {
		t.Errorf("got %v", err)
	}
}

func TestCandidateProblemsNameTheirLines(t *testing.T) {
	data := &suite.Data{Reader: suite.List{{Info: suite.Info{ID: "1"}}, {Info: suite.Info{ID: "2"}}, {Info: suite.Info{ID: "3"}}}}
	dir := testenv.Project(t, map[string]string{"c.jsonl": `{"id": 1, "preds": ["a"]}
		{"id": 9, "preds": []}

		{"id": 1, "preds": ["b"]}
		{"id": 3, "preds": "c"}
		{"preds": []}
		{"id": 3, "preds": ["cut of
		{"id": "2", "preds": {"beam": ["d", "e"]}}`})
	c := must(ReadCandidates(t.Context(), dir+"/c.jsonl", data))
	defer c.Close()
	want := []string{"line 2: unknown id", "line 4: bug 1 was already answered on line 1", `line 5: "preds" must be`, `line 6: "id" is missing`, "line 7: not valid JSON"}
	if !slices.EqualFunc(c.Problems, want, func(p Problem, text string) bool { return strings.Contains(p.Message, text) }) {
		t.Errorf("got %+v", c.Problems)
	}
	equal(t, map[string]bool{"1": true, "2": true}, c.IDs())
	equal(t, map[string][]string{"beam": {"d", "e"}}, must(c.Of("2")))
}
