// Package script tests single programs of the languages that run from source:
// cold, in a warm helper, and with coverage. A language supplies an Interpreter.
package script

import (
	"cmp"
	"context"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/darn/darn/internal/lang"
	"github.com/darn/darn/internal/lang/kit/cases"
	"github.com/darn/darn/internal/lang/kit/wire"
	"github.com/darn/darn/internal/sandbox"
	"github.com/darn/darn/internal/syntax"
)

// An Interpreter says how one program is run.
type Interpreter struct {
	// Helper holds a folder "helper", which is installed in every view.
	Helper fs.FS
	// Cold and Serve return the commands that run a file cold, and that start the
	// warm helper. Both get the installed folder, and the file's path is appended.
	Cold, Serve func(helper string) []string
	// AnswersOnce says that the helper never sends "partial" in the modes "hasty" and "thorough".
	AnswersOnce bool
	// Env holds NAME=VALUE pairs for all these commands.
	Env []string
	// Check is the command that checks the syntax of the file appended to it.
	Check []string
	// Join returns one file that runs program and harness, then prints
	// cases.HarnessMark. Harness starts on the line after program, which ends in a newline.
	Join func(program, harness string) string

	Grammar *syntax.Grammar
	// Probe is the statement that reports a number to the helper, as a format.
	Probe string
	// Site says whether and how a probe can go at a node.
	Site func(*syntax.Tree, *syntax.Node) Site
}

type runner struct {
	*cases.Set
	Interpreter
}

// New returns a runner that is also a lang.Warmer and a lang.Coverer.
func New(program lang.Program, interpreter Interpreter) (lang.Runner, error) {
	set, err := cases.NewSet(program)
	if err != nil {
		return nil, err
	}
	return runner{set, interpreter}, nil
}

func (r runner) Command() string {
	return cases.Cold{Set: r.Set, Display: r.Check[0] + " " + r.File.Path}.Command()
}

func (r runner) Run(ctx context.Context, view *sandbox.View, req lang.Request) (lang.Report, error) {
	file, command, err := r.prepare(view)
	if err != nil {
		return lang.Report{}, err
	}
	// A syntax check costs a process, as a case does. It goes first only where
	// it can save many.
	checkFirst := !req.FailFast && len(r.Select(req.Tests)) > 3
	cold := cases.Cold{Set: r.Set, Build: func(ctx context.Context, view *sandbox.View) (built cases.Built, err error) {
		built.Command = command
		if checkFirst {
			built.Error, err = r.syntaxError(ctx, view, file)
		}
		return built, err
	}}
	report, err := cold.Run(ctx, view, req)
	if err == nil && !checkFirst && mayNotParse(report) {
		if report.BuildError, err = r.syntaxError(ctx, view, file); report.BuildError != "" {
			report.Results = nil
		}
	}
	r.tidy(view, &report, func() string {
		text, _ := view.ReadFile(r.File.Path)
		return string(text)
	})
	return report, err
}

func mayNotParse(report lang.Report) bool {
	return len(report.Results) > 0 && !slices.ContainsFunc(report.Results, func(r lang.Result) bool {
		return !strings.HasPrefix(r.Message, "exit status") || r.Actual != ""
	})
}

// prepare returns the file that holds the view's program, and the command that runs it.
func (r runner) prepare(view *sandbox.View) (file string, command sandbox.Command, err error) {
	file = r.File.Path
	if r.Harness != nil {
		text, err := view.ReadFile(file)
		if err != nil {
			return "", command, err
		}
		file = r.standIn()
		if err := view.WriteFile(file, []byte(r.whole(string(text)))); err != nil {
			return "", command, err
		}
		if err := r.install(view); err != nil {
			return "", command, err
		}
	}
	file = path.Join(view.Root(), file)
	return file, sandbox.Command{Argv: append(r.Cold(helperDir(view)), file), Env: r.Env}, nil
}

func (r runner) syntaxError(ctx context.Context, view *sandbox.View, file string) (string, error) {
	exit, err := view.Run(ctx, sandbox.Command{Argv: append(slices.Clone(r.Check), file), Env: r.Env, Timeout: cases.BuildTimeout})
	if err != nil || exit.OK() {
		return "", err
	}
	return lang.Clip(cmp.Or(exit.Stderr, exit.Stdout, "the syntax check failed")), nil
}

// standIn is the file that runs in place of the program. It lies beside it, so
// that relative imports work.
func (r runner) standIn() string {
	dir, name := path.Split(r.File.Path)
	return dir + ".darn-" + name
}

// whole returns the text that runs for a version of the program.
func (r runner) whole(text string) string {
	if r.Harness == nil {
		return text
	}
	harness := strings.TrimPrefix(r.Harness.Text, "\ufeff")
	if strings.HasPrefix(harness, "#!") {
		_, rest, _ := strings.Cut(harness, "\n")
		harness = "\n" + rest
	}
	return r.Join(terminated(text), harness)
}

func terminated(text string) string { return strings.TrimSuffix(text, "\n") + "\n" }

func helperDir(view *sandbox.View) string { return path.Join(view.Scratch(), "darn-helper/helper") }

func (r runner) install(view *sandbox.View) error {
	return wire.Install(view, path.Dir(helperDir(view)), r.Helper)
}
