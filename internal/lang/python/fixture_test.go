package python_test

import (
	"maps"
	"os/exec"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/darn/darn/internal/dev/testenv"
	"github.com/darn/darn/internal/lang"
	"github.com/darn/darn/internal/lang/python"
	"github.com/darn/darn/internal/sandbox"
	"github.com/darn/darn/internal/source"
)

// budget is far above what any passing test here needs, and short enough to wait for.
const budget = 300 * time.Millisecond

type (
	files    = map[string]string
	outcomes = map[string]lang.Outcome
)

// A fixture is a project on disk with a runner for it.
type fixture struct {
	*testing.T
	files   files
	project lang.Project
	config  sandbox.Config
	runner  lang.Runner
}

func newFixture(t *testing.T, content files) *fixture {
	t.Helper()
	testenv.Need(t, "python3", "pytest")
	root := testenv.Project(t, content)
	project := lang.Project{Root: root, Files: slices.Sorted(maps.Keys(content))}
	return &fixture{T: t, files: content, project: project, config: sandbox.Config{Root: root}}
}

func (f *fixture) detect() *fixture {
	f.Helper()
	found := python.Language.Detect(f.project)
	if len(found) == 0 || found[0].Err != nil {
		f.Fatalf("Detect = %+v", found)
	}
	f.runner = found[0].Runner
	return f
}

func (f *fixture) command(line string) *fixture {
	f.Helper()
	if f.runner = (python.Language).Recognize(f.project, strings.Fields(line)); f.runner == nil {
		f.Fatalf("%q was not recognised", line)
	}
	return f
}

// program makes main.py the subject, under harness.py if there are no cases.
func (f *fixture) program(cases ...lang.Case) *fixture {
	f.Helper()
	p := lang.Program{File: source.NewFile("main.py", f.files["main.py"]), Cases: cases}
	if cases == nil {
		p.Harness = source.NewFile("harness.py", f.files["harness.py"])
	}
	f.runner = must(python.Language.Program(p))(f)
	return f
}

// venv gives the project an empty virtual environment, and returns its site-packages.
func (f *fixture) venv() string {
	f.Helper()
	dir := f.project.Root + "/.venv"
	must(exec.Command("python3", "-m", "venv", "--without-pip", dir).Output())(f)
	out := must(exec.Command(dir+"/bin/python", "-c", "import site; print(site.getsitepackages()[0])").Output())(f)
	return strings.TrimSpace(string(out))
}

func must[T any](value T, err error) func(testing.TB) T {
	return func(t testing.TB) T {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
		return value
	}
}

func (f *fixture) view(patch source.Patch) *sandbox.View {
	f.Helper()
	box := must(sandbox.New(f.config))(f)
	f.Cleanup(func() { box.Close() })
	view := must(box.View(f.Context()))(f)
	must(0, view.Apply(patch))(f)
	return view
}

func (f *fixture) run(patch source.Patch, req lang.Request) lang.Report {
	f.Helper()
	req.TestTimeout = budget
	var announced []string
	req.OnResult = func(r lang.Result) { announced = append(announced, r.ID) }
	report := must(f.runner.Run(f.Context(), f.view(patch), req))(f)
	for _, r := range report.Results {
		if r.Outcome == lang.Fail && strings.Contains(r.ID, "::") && !slices.Contains(announced, r.ID) {
			f.Errorf("%s was not announced", r.ID)
		}
	}
	return report
}

func (f *fixture) cover(paths ...string) map[string]lang.Coverage {
	f.Helper()
	return must(f.runner.(lang.Coverer).Cover(f.Context(), f.view(nil), lang.Request{TestTimeout: budget}, paths))(f)
}

func (f *fixture) warm() lang.Screen {
	f.Helper()
	screen := must(f.runner.(lang.Warmer).Warm(f.Context(), f.view(nil)))(f)
	f.Cleanup(func() { screen.Close() })
	return screen
}

// replace returns the patch that replaces the first old in a file.
func (f *fixture) replace(path, old, repl string) source.Patch {
	f.Helper()
	at := strings.Index(f.files[path], old)
	if at < 0 {
		f.Fatalf("%s has no %q", path, old)
	}
	return source.NewFile(path, f.files[path]).Edit(source.Edit{Start: at, End: at + len(old), New: repl})
}

func (f *fixture) expect(report lang.Report, want outcomes) {
	f.Helper()
	got := outcomes{}
	for _, result := range report.Results {
		got[result.ID] = result.Outcome
	}
	if diff := cmp.Diff(want, got); diff != "" || report.Incomplete {
		f.Errorf("outcomes (-want +got):\n%s\n%+v", diff, report)
	}
}

func (f *fixture) contains(text string, parts ...string) {
	f.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			f.Errorf("%q is not in:\n%s", part, text)
		}
	}
}

func resultOf(report lang.Report, id string) lang.Result {
	for _, result := range report.Results {
		if result.ID == id {
			return result
		}
	}
	return lang.Result{}
}
