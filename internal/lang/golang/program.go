package golang

import (
	"context"
	"fmt"
	"path"
	"regexp"
	"strings"

	"github.com/darn/darn/internal/base/advice"
	"github.com/darn/darn/internal/lang"
	"github.com/darn/darn/internal/lang/kit/cases"
	"github.com/darn/darn/internal/sandbox"
)

// A programRunner is the lang.Runner, lang.Warmer and lang.Coverer of a single program.
type programRunner struct {
	cases.Cold
	tools  *toolchain
	shared linkerSetup
}

var (
	testFunction  = regexp.MustCompile(`(?m)^\s*func\s+(Test(?:[^a-z(]\w*)?)\s*\(\s*\w*\s*\*\s*testing\.T\s*\)`)
	packageClause = regexp.MustCompile(`(?m)^\x{feff}?[ \t]*package\s+(\w+)`)
)

func newProgram(p lang.Program) (lang.Runner, error) {
	set, err := cases.NewSet(p)
	if err != nil {
		return nil, err
	}
	r := &programRunner{tools: newToolchain(p.File, p.Harness)}
	r.Cold = cases.Cold{Set: set, Display: "go run " + p.File.Path, Build: r.build}
	if p.Harness != nil {
		r.Display = "go test -vet=off " + p.File.Path
		if !testFunction.MatchString(p.Harness.Text) || !packageClause.MatchString(p.Harness.Text) {
			return nil, advice.Wrap(fmt.Errorf("the harness %s is not a Go test file", p.Harness.Path),
				"Give it the program's package clause and a func TestName(t *testing.T).")
		}
	}
	return r, nil
}

// lastTest runs after the harness's own tests, because its file sorts last.
const lastTest = `package %s

import (
	darn_os "os"
	darn_testing "testing"
)

func TestDarnReachedTheEnd(*darn_testing.T) { darn_os.Stdout.WriteString(%q) }
`

func (r *programRunner) build(ctx context.Context, view *sandbox.View) (cases.Built, error) {
	lang.CountBuild(ctx)
	text, err := view.ReadFile(r.File.Path)
	if err != nil {
		return cases.Built{}, err
	}
	dir := path.Join(view.Scratch(), "program")
	binary := dir + ".bin"
	files := map[string]string{"program.go": named(view, r.File.Path, string(text))}
	args := []string{"build", "-gcflags=-e", "-o", binary, "program.go"}
	run := []string{binary}
	if r.Harness != nil {
		files["harness_test.go"] = named(view, r.Harness.Path, r.Harness.Text)
		files["last_test.go"] = fmt.Sprintf(lastTest, packageClause.FindStringSubmatch(r.Harness.Text)[1], cases.HarnessMark+"\n")
		args = []string{"test", "-c", "-vet=off", "-gcflags=-e", "-o", binary, "program.go", "harness_test.go", "last_test.go"}
		run = append(run, "-test.paniconexit0")
	} else if match := packageClause.FindSubmatch(text); match != nil && string(match[1]) != "main" {
		return cases.Built{Error: r.File.Path + ":1: a program must be in package main"}, nil
	}
	for name, text := range files {
		if err := view.WriteFile(path.Join(dir, name), []byte(text)); err != nil {
			return cases.Built{}, err
		}
	}
	exit, err := r.tools.run(ctx, view, dir, args...)
	if err != nil || exit.OK() {
		return cases.Built{Command: sandbox.Command{Argv: run}}, err
	}
	return cases.Built{Error: lang.Clip(buildMessages(view, dir, exit))}, nil
}

// named makes the compiler and stack traces give the lines of text under the project's own path.
func named(view *sandbox.View, name, text string) string {
	return lineDirective(path.Join(view.Root(), name)) + strings.TrimPrefix(text, "\ufeff")
}

func lineDirective(name string) string {
	return "//line " + strings.ReplaceAll(name, "\n", " ") + ":1:1\n"
}

// buildMessages returns the messages of a failed build in dir, with paths relative to the project.
func buildMessages(view *sandbox.View, dir string, exit sandbox.Exit) string {
	var out strings.Builder
	for line := range strings.Lines(exit.Stderr + exit.Stdout) {
		if strings.HasPrefix(line, "# ") {
			continue
		}
		if name, rest, ok := strings.Cut(line, ":"); ok && strings.HasPrefix(name, "../") {
			line = path.Join(dir, name) + ":" + rest
		}
		out.WriteString(strings.ReplaceAll(line, view.Root()+"/", ""))
	}
	if out.Len() == 0 {
		return "go ran out of time or was killed"
	}
	return out.String()
}
