// Package lang defines what darn needs from a language. Each language's folder
// implements Language, and as many of the optional interfaces as it can. What
// languages share is under kit, and package all lists them.
package lang

import (
	"github.com/darn/darn/internal/source"
	"github.com/darn/darn/internal/syntax"
)

// A Language is a stateless value that describes one programming language.
type Language interface {
	// Name is the lower-case name that --lang takes.
	Name() string
	// Extensions lists its file name endings with their dots, the usual one first.
	Extensions() []string
	// Grammar parses the file at path; dialects such as TypeScript differ by ending.
	Grammar(path string) *syntax.Grammar
	// Tools lists the programs that build and run a single program.
	Tools() []Tool
}

// A Tool is an outside program that darn calls.
type Tool struct {
	Command     string
	VersionArgs []string
	// Install is a sentence that tells the user how to get it.
	Install string
}

// A ProgramRunner builds and runs single programs.
type ProgramRunner interface {
	Program(Program) (Runner, error)
}

// A Program is one source file, tested either by Cases or by a Harness.
type Program struct {
	File  *source.File
	Cases []Case
	// Harness is test code that is never edited. It is built as if it followed
	// File in one file (in Go, as a _test.go file of the same package), and
	// passes only if it runs to its end with no failed assertion.
	Harness *source.File
	// Tolerance is the absolute difference within which numbers in the output
	// of a case match, as a decimal. Empty means the judge's default.
	Tolerance string
}

// A Case is one input with the output that it must produce.
type Case struct {
	ID string
	// Input is given to the program byte for byte.
	Input  string
	Output string
}

// A Project is the read-only view of a folder in which to look for tests.
type Project struct {
	// Root is absolute, with symbolic links resolved.
	Root string
	// Files lists what is neither ignored nor vendored: sorted, slash-separated
	// and relative to Root.
	Files []string
}

// A Detector finds the test runners that a project is set up for.
type Detector interface {
	Detect(Project) []Detection
}

// A Detection is one way to run a project's tests.
type Detection struct {
	// Name is the runner's lower-case name, which --runner takes.
	Name string
	// Why names the evidence, such as "go.mod and 12 test files".
	Why string
	// TestFiles counts the files that it would run. The detection with most wins;
	// among equals, the first.
	TestFiles int
	// Runner is nil when Err says why the runner cannot be used and how to get it.
	Runner Runner
	Err    error
}

// A Recognizer drives a test command that the user gave, if it knows its runner.
type Recognizer interface {
	// Recognize returns nil for a command that is not this language's.
	Recognize(project Project, argv []string) Runner
}

// A TestClassifier knows its language's tests, fixtures and runner
// configuration beyond the folder names that all languages share.
type TestClassifier interface {
	IsTest(file *source.File) bool
}

// An InlineTester has tests inside source files, such as doctests.
type InlineTester interface {
	InlineTests(*syntax.Tree) []source.Span
}

// An Exiter names the calls that end a process or skip a test, by the last
// part of their name ("exit" for sys.exit).
type Exiter interface {
	Exits() []string
}
