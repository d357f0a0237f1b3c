package java

import (
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/darn/darn/internal/dev/testenv"
	"github.com/darn/darn/internal/lang"
	"github.com/darn/darn/internal/sandbox"
	"github.com/darn/darn/internal/source"
)

// ample is a budget that no test reaches, and brief one for code that never ends.
const (
	ample = 20 * time.Second
	brief = 500 * time.Millisecond
)

func must[T any](value T, err error) func(testing.TB) T {
	return func(t testing.TB) T {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
		return value
	}
}

func viewOf(t *testing.T, root string) *sandbox.View {
	t.Helper()
	testenv.Need(t, "javac", "java", "jar")
	box := must(sandbox.New(sandbox.Config{Root: root}))(t)
	t.Cleanup(func() { box.Close() })
	return must(box.View(t.Context()))(t)
}

func warm(t *testing.T, runner lang.Runner, view *sandbox.View) lang.Screen {
	t.Helper()
	screen := must(runner.(lang.Warmer).Warm(t.Context(), view))(t)
	t.Cleanup(func() { screen.Close() })
	return screen
}

func replace(t *testing.T, file *source.File, old, with string) source.Patch {
	t.Helper()
	at := strings.Index(file.Text, old)
	if at < 0 {
		t.Fatalf("%s has no %q", file.Path, old)
	}
	return file.Edit(source.Edit{Start: at, End: at + len(old), New: with})
}

// summary returns "build", or the outcomes in order.
func summary(report lang.Report) string {
	if report.BuildError != "" {
		return "build"
	}
	var words []string
	for _, result := range report.Results {
		words = append(words, string(result.Outcome))
	}
	return strings.Join(words, " ")
}

func byID(report lang.Report) map[string]lang.Result {
	results := map[string]lang.Result{}
	for _, result := range report.Results {
		results[result.ID] = result
	}
	return results
}

func outcomes(report lang.Report) map[string]lang.Outcome {
	all := map[string]lang.Outcome{}
	for _, result := range report.Results {
		all[result.ID] = result.Outcome
	}
	return all
}

func same[T any](t *testing.T, what string, want, got T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("%s (-want +got):\n%s", what, diff)
	}
}

func mentions(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("no %q in:\n%s", part, text)
		}
	}
}
