package java

import (
	"context"
	"fmt"
	"os"
	"path"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/darn/darn/internal/lang"
	"github.com/darn/darn/internal/sandbox"
)

// extraTestFolder holds the tests that darn adds in a throw-away view.
const extraTestFolder = "darn-tests"

// A Layout describes a project that is built with plain javac. Its paths are
// slash-separated and relative to the project's root.
type Layout struct {
	// Sources and Tests are Java files, or folders that are searched for them.
	Sources, Tests []string
	// Resources are folders that go on the class path.
	Resources []string
	// Classpath lists jars, which may have absolute paths. JUnit 4 is added if it is not among them.
	Classpath []string
	// Encoding is that of the sources. If empty, each is UTF-8 or else Latin-1.
	Encoding string
	// Release is the language level, such as "8". Empty means the JDK's own.
	Release string
	// Classes are the qualified names of the test classes. Nil means all under Tests.
	Classes []string
	// Exclude lists the ids, as "package.Class#method", of tests never to run.
	Exclude []string
	// Env holds NAME=VALUE pairs for the tests.
	Env []string
}

// A plainJUnit compiles a whole project with javac and runs its tests with JUnit 4.
type plainJUnit struct {
	layout Layout
	helper helperJar
}

// JUnit returns a runner for a project that needs nothing but javac and JUnit 4.
// Its error says how to get JUnit.
func JUnit(layout Layout) (lang.Runner, error) {
	libraries, err := withJUnit(layout.Classpath, os.Getenv("CLASSPATH"), sharedJars())
	if err != nil {
		return nil, err
	}
	return &plainJUnit{layout: layout, helper: helperJar{adapter: junit4, libraries: libraries}}, nil
}

// Command implements lang.Runner.
func (r *plainJUnit) Command() string {
	jars, classes := classPath(r.helper.libraries), "TEST_CLASSES"
	if len(r.layout.Classes) > 0 && len(r.layout.Classes) <= 3 {
		classes = strings.Join(r.layout.Classes, " ")
	}
	return fmt.Sprintf("javac -cp %s -d out $(find . -name '*.java') && java -ea -cp out:%s org.junit.runner.JUnitCore %s", jars, jars, classes)
}

// ExtraTests implements lang.TestWriter.
func (r *plainJUnit) ExtraTests(sourcePath, name string) lang.TestFile {
	return extraTest(extraTestFolder, sourcePath, name, junit4)
}

// contents lists the Java files and the test classes that the view holds now.
func (r *plainJUnit) contents(ctx context.Context, view *sandbox.View) (files, classes []string, err error) {
	sources, err := javaFiles(ctx, view, r.layout.Sources)
	if err != nil {
		return nil, nil, err
	}
	tests, err := javaFiles(ctx, view, r.layout.Tests)
	if err != nil {
		return nil, nil, err
	}
	extra, err := view.Glob(extraTestFolder + "/*.java")
	if err != nil {
		return nil, nil, err
	}
	files = slices.Concat(sources, tests, extra)
	slices.Sort(files)
	if r.layout.Classes != nil {
		tests = nil
	}
	classes, err = classNames(view, append(tests, extra...))
	return slices.Compact(files), unique(slices.Concat(r.layout.Classes, classes)), err
}

// javaFiles replaces the folders among paths with the Java files under them.
func javaFiles(ctx context.Context, view *sandbox.View, paths []string) ([]string, error) {
	var files, folders []string
	for _, p := range paths {
		switch {
		case isJava(p):
			files = append(files, p)
		case path.IsAbs(p):
			folders = append(folders, p)
		default:
			folders = append(folders, "./"+p)
		}
	}
	if len(folders) == 0 {
		return files, nil
	}
	// A folder that is missing makes find fail, but is only empty.
	found, err := view.Run(ctx, sandbox.Command{Argv: slices.Concat([]string{"find", "-H"}, folders, []string{"-name", "*.java", "-print0"})})
	for file := range strings.SplitSeq(found.Stdout, "\x00") {
		if isJava(file) {
			files = append(files, path.Clean(file))
		}
	}
	slices.Sort(files)
	return files, err
}

// classNames returns the class that each file is named after.
func classNames(view *sandbox.View, files []string) ([]string, error) {
	var names []string
	for _, file := range files {
		text, err := view.ReadFile(file)
		if err != nil {
			return nil, err
		}
		if name := strings.TrimSuffix(path.Base(file), ".java"); name != "package-info" {
			names = append(names, scan(asUTF8(string(text))).qualify(name))
		}
	}
	return names, nil
}

// unique drops repeats and keeps the order.
func unique(items []string) []string {
	seen := map[string]bool{}
	return slices.DeleteFunc(slices.Clone(items), func(item string) bool {
		repeat := seen[item]
		seen[item] = true
		return repeat
	})
}

func (r *plainJUnit) javacOptions() []string {
	if r.layout.Release == "" {
		return nil
	}
	return []string{"-source", r.layout.Release}
}

// compile builds files into classes, and returns the compiler's errors.
func (r *plainJUnit) compile(ctx context.Context, view *sandbox.View, files []string, folder, classes string) (string, error) {
	// javac takes no byte order mark and one encoding, so odd files are compiled from a copy.
	copies, encoding := path.Join(folder, "utf8")+"/", r.layout.Encoding
	var list strings.Builder
	for _, file := range files {
		if r.layout.Encoding == "" {
			encoding = "UTF-8"
			text, err := view.ReadFile(file)
			if err != nil {
				return "", err
			}
			if clean := asUTF8(string(text)); clean != string(text) {
				file = copies + file
				if err := view.WriteFile(file, []byte(clean)); err != nil {
					return "", err
				}
			}
		}
		if strings.HasPrefix(file, "-") {
			file = "./" + file
		}
		list.WriteString(`"` + argumentEscapes.Replace(file) + "\"\n")
	}
	listFile := path.Join(folder, "files")
	if err := view.WriteFile(listFile, []byte(list.String())); err != nil {
		return "", err
	}
	javac := r.helper.jdk.javac(append(r.javacOptions(), "-encoding", encoding, "-cp", classPath(r.helper.libraries), "-d", classes, "@"+listFile)...)
	javac.Env = localeFor(view, files)
	lang.CountBuild(ctx)
	exit, err := run(ctx, view, javac)
	if err != nil || exit.OK() {
		return "", err
	}
	return strings.ReplaceAll(messages(exit), copies, ""), nil
}

var argumentEscapes = strings.NewReplacer(`\`, `\\`, `"`, `\"`, "\n", `\n`)

// localeFor returns the variables with which a JVM can open files whose names are not ASCII.
func localeFor(view *sandbox.View, files []string) []string {
	if strings.ContainsFunc(view.Root()+strings.Join(files, ""), func(r rune) bool { return r >= utf8.RuneSelf }) {
		return []string{"LC_ALL=C.UTF-8"}
	}
	return nil
}

// Run implements lang.Runner.
func (r *plainJUnit) Run(ctx context.Context, view *sandbox.View, req lang.Request) (lang.Report, error) {
	jar, err := r.helper.locate(ctx, view)
	if err != nil {
		return lang.Report{}, err
	}
	started := time.Now()
	folder := path.Join(view.Scratch(), "java-junit")
	classes := path.Join(folder, "classes")
	if err := view.RemoveAll(folder); err != nil {
		return lang.Report{}, err
	}
	files, testClasses, err := r.contents(ctx, view)
	if err != nil || len(testClasses) == 0 || req.Tests != nil && len(req.Tests) == 0 {
		return lang.Report{}, err
	}
	if problems, err := r.compile(ctx, view, files, folder, classes); err != nil || problems != "" {
		return lang.Report{BuildError: problems}, err
	}
	command := r.helper.jdk.command("java", quietJVM, utf8Streams, []string{
		"-ea", "-Xmx1g", "-cp", classPath([]string{classes}, r.layout.Resources, r.helper.libraries, []string{jar}), "darn.ColdTests", folder,
	})
	command.Env = append(localeFor(view, files), r.layout.Env...)
	tests := coldTests{view: view, command: command, folder: folder, req: req, started: started, classes: testClasses, exclude: r.layout.Exclude}
	report, err := tests.run(ctx)
	nameFiles(report.Results, files)
	return report, err
}

// module describes the project to the fast path.
func (r *plainJUnit) module(ctx context.Context, view *sandbox.View) (module, error) {
	files, classes, err := r.contents(ctx, view)
	return module{
		helper: &r.helper, classes: classes, exclude: r.layout.Exclude, testFiles: files,
		workspace: workspace{
			sources: files, classPath: slices.Concat(r.layout.Resources, r.helper.libraries), encoding: r.layout.Encoding,
			javacOptions: r.javacOptions(), env: r.layout.Env, assertions: true,
		},
	}, err
}

// BatchSize implements lang.Warmer.
func (r *plainJUnit) BatchSize() int { return batchSize }

// Warm implements lang.Warmer.
func (r *plainJUnit) Warm(ctx context.Context, view *sandbox.View) (lang.Screen, error) {
	m, err := r.module(ctx, view)
	if err != nil {
		return nil, err
	}
	return m.warm(ctx, view, nil)
}

// Cover implements lang.Coverer.
func (r *plainJUnit) Cover(ctx context.Context, view *sandbox.View, req lang.Request, files []string) (map[string]lang.Coverage, error) {
	m, err := r.module(ctx, view)
	if err != nil {
		return nil, err
	}
	s := m.screen(view)
	defer s.Close()
	return s.coverage(ctx, req, files)
}
