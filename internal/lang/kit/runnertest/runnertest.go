// Package runnertest tests a language's project runners against the real tools.
package runnertest

import (
	"maps"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/darn/darn/internal/dev/testenv"
	"github.com/darn/darn/internal/lang"
	"github.com/darn/darn/internal/sandbox"
	"github.com/darn/darn/internal/source"
)

type (
	// Files maps paths to their text.
	Files = map[string]string
	// Outcomes maps test ids to how they end.
	Outcomes = map[string]lang.Outcome
)

// A Fixture is a project, a runner and one view, which is reused as in screening.
type Fixture struct {
	Project lang.Project
	Runner  lang.Runner
	View    *sandbox.View
	t       *testing.T
	files   Files
}

// New writes a project and takes the first runner that detector finds in it.
func New(t *testing.T, detector *lang.Language, files Files) *Fixture {
	t.Helper()
	f := &Fixture{t: t, files: files}
	f.Project = lang.Project{Root: testenv.Project(t, files), Files: slices.Sorted(maps.Keys(files))}
	found := detector.Detect(f.Project)
	if len(found) == 0 || found[0].Err != nil {
		t.Fatalf("Detect = %+v", found)
	}
	f.Runner = found[0].Runner
	box, err := sandbox.New(sandbox.Config{Root: f.Project.Root})
	f.check(err)
	t.Cleanup(func() { _ = box.Close() })
	f.View, err = box.View(t.Context())
	f.check(err)
	return f
}

func (f *Fixture) check(err error) {
	f.t.Helper()
	if err != nil {
		f.t.Fatal(err)
	}
}

// Replace makes the view the original project with one replacement.
func (f *Fixture) Replace(path, old, replacement string) {
	f.t.Helper()
	at := strings.Index(f.files[path], old)
	if at < 0 {
		f.t.Fatalf("%s has no %q", path, old)
	}
	f.check(f.View.Apply(source.NewFile(path, f.files[path]).Edit(source.Edit{Start: at, End: at + len(old), New: replacement})))
}

// Request is patient with every test but the ones that are known to hang.
func Request(hanging ...string) lang.Request {
	req := lang.Request{TestTimeout: 20 * time.Second, Budgets: map[string]time.Duration{}}
	for _, id := range hanging {
		req.Budgets[id] = 50 * time.Millisecond
	}
	return req
}

// Only requests the given tests.
func Only(tests ...string) lang.Request {
	req := Request()
	req.Tests = tests
	return req
}

// Run runs req.
func (f *Fixture) Run(req lang.Request) lang.Report {
	f.t.Helper()
	report, err := f.Runner.Run(f.t.Context(), f.View, req)
	f.check(err)
	return report
}

// Expect runs req, which must build and give exactly want, and returns the results by id.
func (f *Fixture) Expect(req lang.Request, want Outcomes) map[string]lang.Result {
	f.t.Helper()
	report := f.Run(req)
	got, results := Outcomes{}, map[string]lang.Result{}
	for _, result := range report.Results {
		got[result.ID], results[result.ID] = result.Outcome, result
	}
	if !maps.Equal(got, want) || report.Incomplete || report.BuildError != "" {
		f.t.Errorf("got %v\nwant %v\n%+v", got, want, report)
	}
	return results
}

// ExpectLines checks the lines of file that each test in want covers.
func (f *Fixture) ExpectLines(req lang.Request, file string, want map[string][]int) {
	f.t.Helper()
	covered, err := f.Runner.(lang.Coverer).Cover(f.t.Context(), f.View, req, []string{file})
	f.check(err)
	for id, lines := range want {
		if got := covered[id][file]; !slices.Equal(got, lines) {
			f.t.Errorf("%s covers %v, want %v", id, got, lines)
		}
	}
}

// ExpectValues checks what a result says about its failure.
func (f *Fixture) ExpectValues(result lang.Result, file, expected, actual string) {
	f.t.Helper()
	if result.File != file || result.Expected != expected || result.Actual != actual {
		f.t.Errorf("got %+v\nwant file %q, expected %q and actual %q", result, file, expected, actual)
	}
}

// Contains checks that text holds part.
func (f *Fixture) Contains(text, part string) {
	f.t.Helper()
	if !strings.Contains(text, part) {
		f.t.Errorf("%q is not in:\n%s", part, text)
	}
}

// Warm starts the fast path.
func (f *Fixture) Warm() lang.Screen {
	f.t.Helper()
	screen, err := f.Runner.(lang.Warmer).Warm(f.t.Context(), f.View)
	f.check(err)
	f.t.Cleanup(func() { _ = screen.Close() })
	return screen
}

// A Change is a candidate, or the unpatched code if Old is empty. Want lists its outcomes, and then "unbuilt" if it is.
type Change struct {
	Old, New, Want string
	Thorough       bool
}

// ExpectVerdicts screens changes to a file as one batch. One that should time out gets a short budget.
func (f *Fixture) ExpectVerdicts(screen lang.Screen, path string, ids []string, changes ...Change) {
	f.t.Helper()
	file := source.NewFile(path, f.files[path])
	var trials []lang.Trial
	for _, c := range changes {
		trial := lang.Trial{DefaultBudget: time.Minute, Thorough: c.Thorough}
		if at := strings.Index(file.Text, c.Old); at < 0 {
			f.t.Fatalf("%s has no %q", path, c.Old)
		} else if c.Old != "" {
			trial.Patch = file.Edit(source.Edit{Start: at, End: at + len(c.Old), New: c.New})
		}
		if strings.HasSuffix(c.Want, "timeout") {
			trial.DefaultBudget = 20 * time.Millisecond
		}
		for _, id := range ids {
			trial.Checks = append(trial.Checks, lang.Check{ID: id, Budget: trial.DefaultBudget})
		}
		trials = append(trials, trial)
	}
	reports, err := screen.Screen(f.t.Context(), trials)
	f.check(err)
	for i, report := range reports {
		var got []string
		for _, r := range report.Results {
			got = append(got, string(r.Outcome))
		}
		if report.BuildError != "" {
			got = append(got, "unbuilt")
		}
		if c := changes[i]; strings.Join(got, " ") != c.Want {
			f.t.Errorf("%q to %q: got %v, want %s\n%+v", c.Old, c.New, got, c.Want, report)
		}
	}
}
