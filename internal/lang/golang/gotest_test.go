package golang_test

import (
	"strings"
	"testing"

	"github.com/darn/darn/internal/base/advice"
	"github.com/darn/darn/internal/dev/testenv"
	"github.com/darn/darn/internal/lang"
	"github.com/darn/darn/internal/lang/golang"
	"github.com/darn/darn/internal/lang/kit/runnertest"
)

const stepCode = `package step

func Step(n int) int {
	if n == 1 {
		panic("one")
	} else if n == 2 {
		for {
		}
	}
	switch n {
	case 3:
		return n - 1
	}
	return n + 1
}
`

const stepTests = `package step

import ("fmt"; "os"; "testing")

func TestPanics(t *testing.T) { t.Run("inner", func(*testing.T) { Step(1) }) }
func TestHangs(t *testing.T)  { Step(2) }
func TestExits(t *testing.T)  { os.Exit(3) }
func TestSkips(t *testing.T)  { t.Skip() }
func TestTable(t *testing.T) {
	for _, n := range []int{3, 4} {
		t.Run(fmt.Sprint("n is ", n), func(t *testing.T) {
			t.Parallel()
			fmt.Print("--- PASS: no newline")
			if got := Step(n); got != n+1 {
				t.Errorf("got %d, want %d", got, n+1)
			}
		})
	}
}
func ExampleStep() {
	fmt.Println(Step(3))
	// Output: 4
}
`

func TestGoTestInAModule(t *testing.T) {
	testenv.Need(t, "go")
	f := runnertest.New(t, golang.Language, runnertest.Files{
		"go.mod": "module example.com/step\n\ngo 1.22\n", "step.go": stepCode, "step_test.go": stepTests,
	})
	results := f.Expect(runnertest.Request("TestHangs"), runnertest.Outcomes{
		"TestPanics": lang.Error, "TestPanics/inner": lang.Error, "TestHangs": lang.Timeout, "TestExits": lang.Error, "TestSkips": lang.Skip,
		"TestTable": lang.Fail, "TestTable/n_is_3": lang.Fail, "TestTable/n_is_4": lang.Pass, "ExampleStep": lang.Fail,
	})
	f.Contains(results["TestPanics/inner"].Message, "step.go:5")
	f.ExpectValues(results["TestTable/n_is_3"], "step_test.go", "4", "2")
	f.ExpectValues(results["ExampleStep"], "step_test.go", "4", "2")
	f.ExpectLines(runnertest.Request("TestHangs"), "step.go", map[string][]int{
		"TestPanics": {3, 4, 5}, "TestHangs": {3, 4, 6, 7},
		"TestTable/n_is_3": {3, 4, 6, 10, 11, 12}, "TestTable/n_is_4": {3, 4, 6, 10, 14},
	})

	f.Replace("step.go", "n - 1", "m - 1")
	f.Contains(f.Run(runnertest.Request()).BuildError, "step.go:12:10: undefined: m")

	f.Replace("step.go", "n - 1", "n + 1")
	f.Runner = golang.Language.Recognize(f.Project, strings.Fields("go test -v -run Example|Skips -cover ."))
	f.Expect(runnertest.Only("ExampleStep"), runnertest.Outcomes{"ExampleStep": lang.Pass})
}

func TestGoTestInAWorkspace(t *testing.T) {
	testenv.Need(t, "go")
	const passing = "package p\nimport \"testing\"\nfunc TestA(*testing.T) {}\n"
	f := runnertest.New(t, golang.Language, runnertest.Files{
		"go.work":  "go 1.22\r\nuse (\r\n\t./a\r\n\t./b // broken\r\n)\r\n",
		"a/go.mod": "module a\ngo 1.22\n", "a/p/p_test.go": passing,
		"b/go.mod": "module b\ngo 1.22\n", "b/p_test.go": passing + "var _ = missing\n",
		"unused/go.mod": "module unused\ngo 1.22\n", "unused/p_test.go": passing,
	})
	report := f.Run(runnertest.Request())
	f.Contains(report.BuildError, "b/p_test.go:4:9: undefined: missing")
	if len(report.Results) != 1 || report.Results[0].File != "a/p/p_test.go" {
		t.Errorf("a package that builds must still run: %+v", report)
	}
	f.Expect(runnertest.Only("a/p::TestA"), runnertest.Outcomes{"a/p::TestA": lang.Pass})
}

func TestLikelyPackagesStartFirstAndAreReportedInOrder(t *testing.T) {
	testenv.Need(t, "go")
	const failing = "package p\nimport \"testing\"\nfunc TestA(t *testing.T) { t.Error(\"wrong\") }\n"
	f := runnertest.New(t, golang.Language, runnertest.Files{"go.mod": "module m\ngo 1.22\n", "a/p_test.go": failing, "b/p_test.go": failing})
	var heard []string
	req := runnertest.Request()
	req.First = []string{"b/p.go"}
	req.OnStart = func(r lang.Result) { heard = append(heard, r.ID) }
	req.OnResult = func(r lang.Result) { heard = append(heard, r.File, strings.TrimSpace(r.Message)) }
	if report := f.Run(req); len(report.Results) != 2 || report.Results[0].ID != "a::TestA" {
		t.Errorf("got %+v", report)
	}
	f.Contains(strings.Join(heard, " "), "b::TestA b/p_test.go p_test.go:3: wrong a::TestA a/p_test.go")
}

func TestGoTestWithoutGoMod(t *testing.T) {
	testenv.Need(t, "go")
	f := runnertest.New(t, golang.Language, runnertest.Files{
		"step.go":      stepCode,
		"step_test.go": "package step_test\nimport \"testing\"\nimport \"example.com/old/step\"\nfunc TestA(*testing.T) { step.Step(4) }\n",
	})
	extra := f.Runner.(lang.TestWriter).ExtraTests("step.go", "extra")
	f.Contains(extra.Convention, "package step")
	if err := f.View.WriteFile(extra.Path, []byte("package step\nimport \"testing\"\nfunc TestB(*testing.T) {}\n")); err != nil {
		t.Fatal(err)
	}
	f.Expect(runnertest.Request(), runnertest.Outcomes{"TestA": lang.Pass, "TestB": lang.Pass})
}

func TestGoTestNamesAMissingModule(t *testing.T) {
	testenv.Need(t, "go")
	f := runnertest.New(t, golang.Language, runnertest.Files{
		"go.mod": "module m\ngo 1.22\nrequire example.com/absent v1.0.0\n", "m_test.go": "package m\nimport _ \"example.com/absent\"\n",
	})
	_, err := f.Runner.Run(t.Context(), f.View, runnertest.Request())
	f.Contains(advice.Next(err), "go mod tidy")
}

func TestOtherGoCommandsAreLeftToTheShell(t *testing.T) {
	for _, line := range []string{"go vet", "go test -bench .", "go test -run", "go test . -args x"} {
		if (golang.Language).Recognize(lang.Project{Root: t.TempDir()}, strings.Fields(line)) != nil {
			t.Errorf("%q was recognised", line)
		}
	}
}
