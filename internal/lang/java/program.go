package java

import (
	"cmp"
	"context"
	"fmt"
	"path"
	"regexp"
	"strconv"
	"strings"

	"github.com/darn/darn/internal/lang"
	"github.com/darn/darn/internal/lang/kit/cases"
	"github.com/darn/darn/internal/sandbox"
)

// launcher starts a harness, and says so when it has run to its end.
const (
	launcher     = "DarnHarness"
	launcherText = "\nclass " + launcher + " { public static void main(String[] args) throws Throwable {" +
		" %s.main(args); java.lang.System.out.println(%q); } }\n"
)

// A program runs one source file on its cases or under its harness.
type program struct {
	cases.Cold
	helper helperJar
}

func newProgram(p lang.Program) (lang.Runner, error) {
	set, err := cases.NewSet(p)
	if err != nil {
		return nil, err
	}
	r := &program{}
	r.Cold = cases.Cold{Set: set, Display: "java " + p.File.Path, Build: r.build}
	return r, nil
}

// A unit is a program as the compiler gets it: with its harness, in a file
// named after its public class.
type unit struct {
	fileName, text, mainClass string
	// ownLines is how many lines come before the harness.
	ownLines int
}

func (r *program) stage(text string) unit {
	text = asUTF8(text)
	own := scan(text)
	if r.Harness == nil {
		return unit{
			fileName: cmp.Or(own.public, "Main") + ".java", text: text,
			mainClass: own.qualify(own.mainClass()), ownLines: strings.Count(text, "\n") + 1,
		}
	}
	// A file may have only one public class, and that is the harness's.
	for _, at := range own.publicAt {
		text = text[:at] + strings.Repeat(" ", len("public")) + text[at+len("public"):]
	}
	harness := asUTF8(r.Harness.Text)
	tests := scan(harness)
	return unit{
		fileName:  cmp.Or(tests.public, "Main") + ".java",
		text:      text + "\n" + harness + fmt.Sprintf(launcherText, strings.ReplaceAll(tests.mainClass(), "$", "."), cases.HarnessMark),
		mainClass: own.qualify(launcher), ownLines: strings.Count(text, "\n") + 1,
	}
}

var (
	compilerPlace = regexp.MustCompile(`(?m)^\S.*\.java:(\d+):`)
	framePlace    = regexp.MustCompile(`\(([^():\n]+\.java):(\d+)\)`)
	launcherFrame = regexp.MustCompile(`(?m)^\tat (\S+\.)?` + launcher + `\.main.*\n?`)
)

// place returns where a line of the unit is in the user's files.
func (r *program) place(u unit, number string) string {
	line, _ := strconv.Atoi(number)
	if line > u.ownLines && r.Harness != nil {
		return fmt.Sprintf("%s:%d", r.Harness.Path, min(line-u.ownLines, r.Harness.LineCount()))
	}
	return fmt.Sprintf("%s:%d", r.File.Path, line)
}

func (r *program) unstageErrors(u unit, text string) string {
	return compilerPlace.ReplaceAllStringFunc(text, func(match string) string {
		return r.place(u, compilerPlace.FindStringSubmatch(match)[1]) + ":"
	})
}

func (r *program) unstageTraces(u unit, results []lang.Result) {
	for i, result := range results {
		message := framePlace.ReplaceAllStringFunc(result.Message, func(match string) string {
			if parts := framePlace.FindStringSubmatch(match); parts[1] == u.fileName {
				return "(" + r.place(u, parts[2]) + ")"
			}
			return match
		})
		results[i].Message = strings.TrimSpace(launcherFrame.ReplaceAllString(message, ""))
	}
}

func (r *program) current(view *sandbox.View) (unit, error) {
	text, err := view.ReadFile(r.File.Path)
	return r.stage(string(text)), err
}

func (r *program) build(ctx context.Context, view *sandbox.View) (cases.Built, error) {
	lang.CountBuild(ctx)
	u, err := r.current(view)
	if err != nil {
		return cases.Built{}, err
	}
	folder := path.Join(view.Scratch(), "java-program")
	file, classes := path.Join(folder, u.fileName), path.Join(folder, "classes")
	if err := view.RemoveAll(folder); err != nil {
		return cases.Built{}, err
	}
	if err := view.WriteFile(file, []byte(u.text)); err != nil {
		return cases.Built{}, err
	}
	exit, err := run(ctx, view, r.helper.jdk.javac("-encoding", "UTF-8", "-cp", classes, "-d", classes, file))
	if err != nil {
		return cases.Built{}, err
	}
	if !exit.OK() {
		return cases.Built{Error: r.unstageErrors(u, messages(exit))}, nil
	}
	flags := []string{"-Xmx" + strconv.Itoa(cases.Memory), "-cp", classes}
	if r.Harness != nil {
		flags = append(flags, "-ea")
	}
	return cases.Built{Command: r.helper.jdk.command("java", quietJVM, utf8Streams, flags, []string{u.mainClass})}, nil
}

// Run implements lang.Runner.
func (r *program) Run(ctx context.Context, view *sandbox.View, req lang.Request) (lang.Report, error) {
	report, err := r.Cold.Run(ctx, view, req)
	if err != nil {
		return report, err
	}
	u, err := r.current(view)
	r.unstageTraces(u, report.Results)
	return report, err
}
