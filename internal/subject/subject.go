// Package subject opens what is to be repaired: a project with a test command,
// or one program with its cases or harness.
package subject

import (
	"context"

	"github.com/darn/darn/internal/lang"
	"github.com/darn/darn/internal/sandbox"
	"github.com/darn/darn/internal/source"
	"github.com/darn/darn/internal/syntax"
)

// A Spec says where a subject is and how it is tested.
type Spec struct {
	// Path is a project's folder or, with cases or a harness, one source file.
	Path string
	// TestCommand is a shell command. Runner is the name of a detected runner.
	// With neither, the likeliest detected runner is used.
	TestCommand string
	Runner      string
	// Driver runs the project's tests in place of any detected runner.
	Driver lang.Runner
	// CasesDir is read into Cases.
	CasesDir  string
	Cases     []lang.Case
	Tolerance string
	// Harness is the path of a test harness in the program's folder.
	Harness string
	// Protect lists patterns, as in .gitignore, of more files never to edit.
	Protect []string
	// Sandbox is completed with the subject's root.
	Sandbox sandbox.Config
}

// A Subject is an opened Spec. It is safe for concurrent use.
type Subject struct {
	lang.Project
	Runner lang.Runner
	// Program is nil for a project.
	Program *lang.Program
	// Sources lists the files that a patch may edit, sorted.
	Sources []string
	// Tests lists the files of code that are tests or support them, sorted.
	Tests   []string
	Sandbox sandbox.Config
}

// Open finds the subject's files and its test runner. It runs no test.
func Open(context.Context, Spec) (*Subject, error) { panic("pending") }

// File returns one of Files as it was when first read.
func (s *Subject) File(path string) (*source.File, error) { panic("pending") }

// Tree returns the syntax of one of Sources or Tests, parsed once.
func (s *Subject) Tree(path string) (*syntax.Tree, error) { panic("pending") }

// Language returns the language of the file at path, or nil.
func (s *Subject) Language(path string) lang.Language { panic("pending") }

// Permits returns why a patch may not be made: it edits a test, in a file of
// its own or inline, or a file that is not among Sources.
func (s *Subject) Permits(patch source.Patch) error { panic("pending") }
