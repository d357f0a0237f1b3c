package schemata_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/darn/darn/internal/dev/testenv"
	"github.com/darn/darn/internal/lang"
	"github.com/darn/darn/internal/sandbox"
	"github.com/darn/darn/internal/source"
)

const noBuild lang.Outcome = "build error"

type language = *lang.Language

// A change replaces text, given as old and new in turn, and must end as wanted.
type change struct {
	name  string
	want  lang.Outcome
	texts []string
}

func edit(name string, want lang.Outcome, texts ...string) change { return change{name, want, texts} }

type fixture struct {
	*testing.T
	file   *source.File
	runner lang.Runner
	box    *sandbox.Sandbox
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func file(l language, name, text string) *source.File {
	return source.NewFile("my dir/"+name+l.Extensions[0], text)
}

func newFixture(t *testing.T, l language, program lang.Program) fixture {
	testenv.Need(t, l.Tools[0].Command)
	files := map[string]string{program.File.Path: program.File.Text, "my dir/five.h": "#define FIVE 5\n"}
	box := must(sandbox.New(sandbox.Config{Root: testenv.Project(t, files)}))
	t.Cleanup(func() { _ = box.Close() })
	return fixture{t, program.File, must(l.Program(program)), box}
}

func withCase(t *testing.T, l language, text, input, output string) fixture {
	return newFixture(t, l, lang.Program{File: file(l, "program", text), Cases: []lang.Case{{ID: "case", Input: input, Output: output}}})
}

func (f fixture) view() *sandbox.View { return must(f.box.View(f.Context())) }

func (f fixture) warm() lang.Screen {
	screen := must(f.runner.(lang.Warmer).Warm(f.Context(), f.view()))
	f.Cleanup(func() { _ = screen.Close() })
	return screen
}

func (f fixture) cold(view *sandbox.View, trial lang.Trial) lang.Report {
	if err := view.Apply(trial.Patch); err != nil {
		f.Fatal(err)
	}
	return must(f.runner.Run(f.Context(), view, lang.Request{TestTimeout: trial.DefaultBudget}))
}

func patch(t *testing.T, file *source.File, texts []string) source.Patch {
	text := file.Text
	for i := 0; i < len(texts); i += 2 {
		if strings.Count(text, texts[i]) != 1 {
			t.Fatalf("%q must occur once", texts[i])
		}
		text = strings.Replace(text, texts[i], texts[i+1], 1)
	}
	return file.Rewrite(text)
}

func (f fixture) trial(c change) lang.Trial {
	trial := lang.Trial{Patch: patch(f.T, f.file, c.texts), DefaultBudget: 10 * time.Second}
	if c.want == lang.Timeout {
		trial.DefaultBudget = 50 * time.Millisecond
	}
	return trial
}

func outcome(report lang.Report) lang.Outcome {
	if report.BuildError != "" {
		return noBuild
	}
	return report.Results[0].Outcome
}

func (f fixture) expect(how string, c change, report lang.Report) {
	f.Helper()
	if got := outcome(report); got != c.want {
		f.Errorf("%s, %s: got %s, want %s\n%.700s", c.name, how, got, c.want, fmt.Sprint(report))
	}
}

// screenAll tries the changes in one batch.
func (f fixture) screenAll(screen lang.Screen, changes ...change) {
	f.Helper()
	var trials []lang.Trial
	for _, c := range changes {
		trials = append(trials, f.trial(c))
	}
	for i, report := range must(screen.Screen(f.Context(), trials)) {
		f.expect("warm", changes[i], report)
	}
}

// play tries the changes warm, and each of them cold.
func (f fixture) play(changes ...change) {
	f.Helper()
	f.screenAll(f.warm(), changes...)
	view := f.view()
	for _, c := range changes {
		f.expect("cold", c, f.cold(view, f.trial(c)))
	}
}
