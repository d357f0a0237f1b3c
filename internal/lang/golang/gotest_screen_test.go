package golang

import (
	"cmp"
	"strings"
	"testing"
	"time"

	"github.com/darn/darn/internal/dev/testenv"
	"github.com/darn/darn/internal/lang"
	"github.com/darn/darn/internal/lang/kit/runnertest"
	"github.com/darn/darn/internal/source"
)

// shop has no go.mod. Its one fault is the sign in Price.
var shop = runnertest.Files{
	"shop.go": "\ufeff" + strings.ReplaceAll(`package shop

import "strings"

const (
	free = iota
	unit
	dozen = 12 * unit
)

var prices = map[string]int{"egg": 2, "ham": 5}

var calls int

type Pair[T any] struct{ A, B T }

func (p Pair[T]) First() T { return p.A }

func Price(name string, count int) int {
	calls++
	total := prices[strings.ToLower(name)]
	for i := 1; i < count; i++ {
		total -= prices[name]
	}
	return total
}

func Half(n int) float64 {
	parts := 2
	return float64(n) / float64(parts)
}

func Dozen() int { return dozen }
`, "\n", "\r\n"),
	"on.go":  "//go:build extra\n\npackage shop\n\nfunc Tagged() int { return 1 }\n",
	"off.go": "//go:build !extra\n\npackage shop\n\nfunc Tagged() int { return 2 }\n",
	"shop_test.go": `package shop

import ("os"; "testing")

var label []byte

func TestMain(m *testing.M) {
	label, _ = os.ReadFile("testdata/label")
	os.Exit(m.Run())
}

func TestParts(t *testing.T) {
	if (Pair[int]{1, 2}).First() != 1 || Half(3) != 1.5 || Dozen() != 12 || Tagged() != 1 {
		t.Fail()
	}
}

func TestPrice(t *testing.T) {
	t.Run("one", func(t *testing.T) {
		if Price(string(label), 1) != 2 || calls != 1 {
			t.Fail()
		}
	})
	t.Run("three", func(t *testing.T) {
		if got := Price("egg", 3); got != 6 {
			t.Errorf("got %d, want 6", got)
		}
	})
}
`,
	"testdata/label": "egg",
	"till/till_test.go": `package till_test

import (
	"fmt"

	"example.com/shop/till"
)

func Example() {
	fmt.Println(till.Ham())
	// Output: 5
}
`,
	"till/till.go": "package till\n\nimport \"example.com/shop\"\n\nfunc Ham() int { return shop.Price(\"ham\", 1) }\n",
}

// replace returns the patch that makes replacements, each given as an old and a new text, in one file.
func replace(t *testing.T, files runnertest.Files, name string, pairs ...string) source.Patch {
	t.Helper()
	var edits []source.Edit
	for ; len(pairs) > 0; pairs = pairs[2:] {
		at := strings.Index(files[name], pairs[0])
		if at < 0 {
			t.Fatalf("%s has no %q", name, pairs[0])
		}
		edits = append(edits, source.Edit{Start: at, End: at + len(pairs[0]), New: pairs[1]})
	}
	return source.NewFile(name, files[name]).Edit(edits...)
}

func warmProject(t *testing.T, files runnertest.Files, command string) *projectScreen {
	t.Helper()
	testenv.Need(t, "go")
	f := runnertest.New(t, Language, files)
	screen, err := Language.Recognize(f.Project, strings.Fields(command)).(lang.Warmer).Warm(t.Context(), f.View)
	if err != nil {
		t.Fatal(err)
	}
	return screen.(*projectScreen)
}

// ending is a report's first failure, or "unbuildable", or "passes".
func ending(report lang.Report) string {
	for _, result := range report.Results {
		if result.Outcome.Failed() {
			return result.ID + " " + string(result.Outcome)
		}
	}
	if report.BuildError != "" {
		return "unbuildable"
	}
	return "passes"
}

func screenAll(t *testing.T, s *projectScreen, trials ...lang.Trial) []lang.Report {
	t.Helper()
	reports, err := s.Screen(t.Context(), trials)
	if err != nil {
		t.Fatal(err)
	}
	return reports
}

func TestOneBuildScreensAProject(t *testing.T) {
	t.Parallel()
	s := warmProject(t, shop, "go test -tags extra ./...")
	fixAnd := func(pairs ...string) source.Patch { return replace(t, shop, "shop.go", append(pairs, "-=", "+=")...) }
	candidates := []struct {
		patch source.Patch
		want  string
		woven bool
	}{
		{fixAnd(), "passes", true},
		{replace(t, shop, "shop.go", "i < count", "i <= count"), "TestPrice/one fail", true},
		{fixAnd("i++", "i += 0"), "TestPrice timeout", true},
		{fixAnd("calls++", "calls /= calls"), "TestPrice/one error", true},
		{fixAnd("calls++", "select {}"), "TestPrice error", true},
		{fixAnd("return p.A", "return p.B"), "TestParts fail", true},
		{fixAnd(`"ham": 5`, `"ham": 6`), "till::Example fail", true},
		{fixAnd("parts := 2", "parts := 2.5"), "TestParts fail", true},
		{fixAnd("parts := 2", "parts := 2.0"), "passes", true},
		{replace(t, shop, "shop.go", "= iota", "= iota + 1"), "TestPrice/three fail", true},
		{replace(t, shop, "off.go", "2", "3"), "TestPrice/three fail", true},
		{fixAnd(`"strings"`, `("strings"; "math")`, "float64(n)", "math.Abs(float64(n))"), "passes", true},
		{fixAnd("name string, count int", "count string, name int", "ToLower(name)", "ToLower(count)", "< count", "< name", "s[name]", "s[count]"), "passes", true},
		{fixAnd("Half(n int) float64", "Half(n int) float32"), "unbuildable", false},
		{fixAnd("strings.ToLower(name)", "name"), "unbuildable", true},
		{fixAnd("float64(parts)", "2"), "unbuildable", false},
		{fixAnd("return total", "return name"), "unbuildable", false},
		{fixAnd("A, B T", "A T"), "unbuildable", false},
		{fixAnd("A, B T", "B, A T"), "TestParts fail", false},
	}
	var trials []lang.Trial
	for _, c := range candidates {
		trial := lang.Trial{Patch: c.patch}
		for _, id := range strings.Fields("TestPrice/three TestPrice TestPrice/one till::Example TestParts") {
			trial.Checks = append(trial.Checks, lang.Check{ID: id, Budget: 100 * time.Millisecond})
		}
		trials = append(trials, trial)
	}
	for i, report := range screenAll(t, s, trials...) {
		_, woven := s.stage.variantOf(candidates[i].patch)
		if got := ending(report); got != candidates[i].want || woven != candidates[i].woven || got == "passes" && len(report.Results) != 5 {
			t.Errorf("candidate %d: got %s, woven %t\n%+v", i, got, woven, report)
		}
	}

	// A thorough trial goes on after a crash, and only the checks run.
	crash, unpatched, constant := trials[3], trials[0], trials[9]
	crash.Thorough, unpatched.Thorough, unpatched.Patch = true, true, nil
	constant.Checks = constant.Checks[4:]
	focused := lang.Trial{Patch: crash.Patch, Checks: trials[0].Checks[4:]}
	reports := screenAll(t, s, crash, unpatched, constant, focused)
	if got := reports[0].Results; len(got) != 4 || !strings.Contains(got[1].Message, "divide by zero") {
		t.Errorf("a crash: %+v", reports[0])
	}
	if got := reports[1].Results; len(got) != 5 || got[2].Actual != "-2" || got[2].File != "shop_test.go" {
		t.Errorf("the unpatched code: %+v", reports[1])
	}
	if got := ending(reports[2]) + ", " + ending(reports[3]); got != "TestParts fail, passes" {
		t.Errorf("got %s\n%+v", got, reports[2:])
	}
}

func TestScreenMendsAProjectThatRunsNoTest(t *testing.T) {
	for name, value := range map[string]string{"does not compile": "table[missing]", "panics while starting": "table[next]"} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			files := runnertest.Files{
				"go.mod":    "module m\n\ngo 1.21\n",
				"m.go":      "package m\n\nvar table, next = []int{7}, 1\n\nvar first = " + value + "\n",
				"m_test.go": "package m\n\nimport \"testing\"\n\nfunc TestFirst(t *testing.T) {\n\tif first != 7 {\n\t\tt.Fail()\n\t}\n}\n",
			}
			candidates := [][2]string{{"table[0]", "passes"}, {"table[0] + 1", "TestFirst fail"}, {"table[absent]", ""}, {"table[next+1]", ""}}
			var trials []lang.Trial
			for _, c := range candidates {
				trials = append(trials, lang.Trial{Patch: replace(t, files, "m.go", value, c[0]), DefaultBudget: time.Second})
			}
			for i, report := range screenAll(t, warmProject(t, files, "go test ./..."), trials...) {
				if got := ending(report); got != cmp.Or(candidates[i][1], "unbuildable") {
					t.Errorf("%s: got %s\n%+v", candidates[i][0], got, report)
				}
			}
		})
	}
}

func TestAProgramThatATestBuildsIsNotStale(t *testing.T) {
	t.Parallel()
	files := runnertest.Files{
		"go.mod":       "module m\n\ngo 1.21\n",
		"tool/main.go": "package main\n\nfunc main() { print(1) }\n",
		"m_test.go": `package m

import ("os/exec"; "testing")

func TestTool(t *testing.T) {
	if out, _ := exec.Command("go", "run", "./tool").CombinedOutput(); string(out) != "2" {
		t.Fatalf("%s", out)
	}
}
`}
	checks := []lang.Check{{ID: "TestTool", Budget: time.Minute}}
	reports := screenAll(t, warmProject(t, files, "go test ./..."),
		lang.Trial{Patch: replace(t, files, "tool/main.go", "1", "3"), Checks: checks},
		lang.Trial{Patch: replace(t, files, "tool/main.go", "1", "2"), Checks: checks})
	if got := ending(reports[0]) + ", " + ending(reports[1]); got != "TestTool fail, passes" {
		t.Errorf("got %s\n%+v", got, reports)
	}
}
