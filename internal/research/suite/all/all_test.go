package all_test

import (
	"database/sql"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/darn/darn/internal/base/advice"
	"github.com/darn/darn/internal/dev/testenv"
	"github.com/darn/darn/internal/lang"
	"github.com/darn/darn/internal/research/suite"
	"github.com/darn/darn/internal/research/suite/all"
	"github.com/darn/darn/internal/sandbox"
)

func bugsOf(t *testing.T, name, dir string) []suite.Bug {
	t.Helper()
	data, err := all.Open(name, dir)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { data.Close() })
	var bugs []suite.Bug
	for bug, err := range data.Bugs(t.Context(), suite.Filter{}) {
		if err != nil {
			t.Fatal(err)
		}
		bugs = append(bugs, bug)
	}
	return bugs
}

func load(t *testing.T, bug suite.Bug) suite.Task {
	t.Helper()
	task, err := bug.Load(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	return task
}

func equal(t *testing.T, want, got any) {
	t.Helper()
	if diff := cmp.Diff(want, got, cmpopts.IgnoreUnexported(sandbox.Config{})); diff != "" {
		t.Error(diff)
	}
}

func TestMissingDataSaysWhereItIsPublished(t *testing.T) {
	for _, s := range all.Suites {
		for _, dir := range []string{"", t.TempDir(), t.TempDir() + "/absent"} {
			if _, err := all.Open(s.Name, dir); !strings.Contains(advice.Next(err), s.Published) {
				t.Errorf("%s in %q: %v", s.Name, dir, err)
			}
		}
	}
}

func TestRunBugRunReadsTheSameInEveryForm(t *testing.T) {
	const eps = `{"default": 0.0001, "by_problem": {"p1": 1e-09}}`
	v1 := testenv.Project(t, map[string]string{
		"ruby_test0.jsonl": `{"id": 7, "problem_id": "p1", "buggy_code": "p 1", "fixed_code": "p 2", "labels": null, "line_hunks": null}`,
		"tests_all.jsonl": `{"id": 2, "problem_id": "p1", "input": "a", "output": "2"}
			{"id": 3, "problem_id": "p2", "input": "other", "output": "0"}
			{"id": 10, "problem_id": "p1", "input": "b\n", "output": "2"}`,
		"float_eps.json": eps,
	})
	folders := testenv.Project(t, map[string]string{
		"p1-7/buggy.rb": "p 1", "p1-7/fixed.rb": "p 2", "float_eps.json": eps,
		"p1-7/input2": "a", "p1-7/output2": "2", "p1-7/input10": "b\n", "p1-7/output10": "2",
	})
	v2 := testenv.Project(t, map[string]string{"float_eps.json": eps})
	db, err := sql.Open("sqlite", v2+"/run bug run.db")
	if err == nil {
		_, err = db.Exec(`
			CREATE TABLE bugs (id, buggy_code, fixed_code, problem_id, language, split, active,
				label_ids, runtime_errors, change_count, buggy_main_class);
			INSERT INTO bugs (id, buggy_code, fixed_code, problem_id, language, split, active) VALUES
				(7, 'p 1', 'p 2', 'p1', 4, 2, 1), (8, 'inactive', '', 'p1', 4, 2, 0),
				(9, 'C#', '', 'p1', 8, 2, 1), (10, 'unfiltered', '', 'p1', 4, 3, 1);
			CREATE TABLE tests (id, problem_id, input, output, active);
			INSERT INTO tests VALUES (2, 'p1', 'a', '2', 1), (4, 'p1', 'inactive', '', 0), (10, 'p1', 'b' || char(10), '2', 1)`)
		db.Close()
	}
	if err != nil {
		t.Fatal(err)
	}
	want := suite.SingleProgram("Main.rb", "p 1", "p 2", []lang.Case{{ID: "2", Input: "a", Output: "2"}, {ID: "10", Input: "b\n", Output: "2"}})
	want.Spec.Tolerance = "0.000000001"
	for _, path := range []string{v1, folders, v2, v2 + "/run bug run.db"} {
		bugs := bugsOf(t, "runbugrun", path)
		if len(bugs) != 1 {
			t.Fatalf("%s has %d bugs", path, len(bugs))
		}
		equal(t, []string{"7", "p1", "ruby"}, []string{bugs[0].ID, bugs[0].Problem, bugs[0].Language})
		equal(t, want, load(t, bugs[0]))
	}
}

func TestBrokenRecordsSpoilOnlyThemselves(t *testing.T) {
	bugs := bugsOf(t, "runbugrun", testenv.Project(t, map[string]string{
		"java_valid3.jsonl": `{"id": 1, "problem_id": "p1", "buggy_code
			{"id": 2, "problem_id": "untested", "buggy_code": "class A {}"}
			{"id": 3, "problem_id": "p1", "buggy_code": "class A {}", "fixed_code": null, "buggy_main_class": "../pkg.A"}`,
		"tests_all.jsonl": `{"id": 1, "problem_id": "p1", "input": "", "output": "1"}`,
	}))
	for i, want := range []string{"java_valid3.jsonl, line 1: not valid JSON", "has no tests"} {
		if _, err := bugs[i].Load(t.Context()); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
	if task := load(t, bugs[2]); task.Program != "A.java" || task.Fix != nil {
		t.Errorf("got %+v", task)
	}
}

func TestCodeflaws(t *testing.T) {
	const dir = "benchmark/12-A-bug-5-6/"
	// The gzipped text is "9".
	const nine = "\x1f\x8b\x08\x00\x00\x00\x00\x00\x00\x03\xb3\x04\x00\x85\x67\x07\x8d\x01\x00\x00\x00"
	bugs := bugsOf(t, "codeflaws", testenv.Project(t, map[string]string{
		dir + "12-A-5.c": "bug", dir + "12-A-6.c": "fix", dir + "input-neg1": "1", dir + "output-neg1": "2",
		dir + "heldout-input-pos1.gz": nine, dir + "heldout-output-pos1": "4",
		dir + "input-pos2": strings.Repeat("1 ", 255) + "...", dir + "output-pos2": "cut off",
		"benchmark/13-B-bug-7-8/Makefile": "",
	}))
	equal(t, suite.Info{ID: "12-A-bug-5-6", Problem: "12-A", Language: "c", Split: "test"}, bugs[0].Info)
	want := suite.SingleProgram("main.c", "bug", "fix", []lang.Case{{ID: "neg1", Input: "1", Output: "2"}})
	want.Spec.Tolerance = "0"
	want.HeldOut.Cases = []lang.Case{{ID: "pos1", Input: "9", Output: "4"}}
	equal(t, want, load(t, bugs[0]))
	if _, err := bugs[1].Load(t.Context()); err == nil || bugs[1].Split != "train" {
		t.Errorf("the incomplete folder is in %s and gives %v", bugs[1].Split, err)
	}
}

func TestQuixBugsKeepsReferencesAndOtherProgramsOut(t *testing.T) {
	bugs := bugsOf(t, "quixbugs", testenv.Project(t, map[string]string{
		"conftest.py": "", "python_testcases/test_twice.py": "", "json_testcases/twice.json": "", "python_programs/other.py": "",
		"python_programs/twice.py":             "bug\n\"\"\"\nwhat it does\n\"\"\"\n",
		"correct_python_programs/twice.py":     "fix\n\"\"\"\nanother fix\n\"\"\"\n",
		"java_testcases/junit/TWICE_TEST.java": "Node", "java_programs/Node.java": "", "java_programs/TWICE.class": "",
		"java_programs/TWICE.java":         "package java_programs;\nbug",
		"correct_java_programs/TWICE.java": "package correct_java_programs;\nimport java_programs.Node;\nfix",
	}))
	python, java := load(t, bugs[0]), load(t, bugs[1])
	equal(t, []string{"python/twice", "java/twice", "twice"}, []string{bugs[0].ID, bugs[1].ID, bugs[1].Problem})
	equal(t, []string{"conftest.py", "json_testcases/twice.json", "python_programs/twice.py", "python_testcases/test_twice.py"}, python.Files.Paths())
	equal(t, "fix\n\"\"\"\nwhat it does\n\"\"\"\n", python.Fix[python.Program])
	equal(t, []string{"java_programs/Node.java", "java_programs/TWICE.java", "java_testcases/junit/TWICE_TEST.java"}, java.Files.Paths())
	equal(t, "package java_programs;\nfix", java.Fix[java.Program])
}

func TestHumanEvalJavaSharesTaskNumbers(t *testing.T) {
	bugs := bugsOf(t, "humaneval-java", testenv.Project(t, map[string]string{
		"src/main/java/humaneval/buggy/COUNT_UPPER.java":   "package humaneval.buggy; bug",
		"src/main/java/humaneval/correct/COUNT_UPPER.java": "package humaneval.correct; fix",
		"src/test/java/humaneval/TEST_COUNT_UPPER.java":    "",
	}))
	task := load(t, bugs[0])
	equal(t, []string{"98", "package humaneval.buggy; fix"}, []string{bugs[0].Problem, task.Fix[task.Program]})
	if slices.ContainsFunc(task.Files.Paths(), func(path string) bool { return strings.Contains(path, "correct") }) {
		t.Errorf("a repair would see %q", task.Files.Paths())
	}
}

func TestHumanEvalFixGoImportsOnlyWhatEachVersionUses(t *testing.T) {
	bugs := bugsOf(t, "humanevalfix", testenv.Project(t, map[string]string{
		"go/data/humanevalpack.jsonl": `{"task_id": "Go/5", "prompt": "import (\n \"math\"\n)\n// See sort.Ints.\nfunc F(x float64) float64 {\n",` +
			`"buggy_solution": "return x }", "canonical_solution": "return math.Abs(x) }", "test": "func TestF(t *testing.T) {}"}`,
	}))
	task := load(t, bugs[0])
	const head = "\n// See sort.Ints.\nfunc F(x float64) float64 {\n"
	equal(t, "package main\n\n"+head+"return x }", task.Files[task.Program])
	equal(t, "package main\n\nimport \"math\"\n"+head+"return math.Abs(x) }", task.Fix[task.Program])
}
