// Package sandbox runs commands on a private view of a project.
package sandbox

import (
	"context"
	"io"
	"time"

	"github.com/darn/darn/internal/source"
)

// Config describes the views of one project.
type Config struct {
	// Root is the project's folder: absolute, with symbolic links resolved.
	Root string
	// Env lets variables in: NAME takes the host's value, NAME=VALUE sets one.
	Env []string
	// Network shares the host's network instead of giving a private loopback.
	Network bool
	// Hide lists absolute paths that commands must not be able to read.
	Hide []string
	// Copy forces the fallback, a private copy without namespaces.
	Copy bool
}

// Isolation says how views are isolated on this machine.
type Isolation struct {
	// Mode is "namespaces" or "copy".
	Mode string `json:"mode"`
	// Reason says why namespaces are not used.
	Reason string `json:"reason,omitempty"`
	// NotEnforced lists, in plain words, the promises that do not hold.
	NotEnforced []string `json:"not_enforced,omitempty"`
}

// A Sandbox makes views of one project. It is safe for concurrent use.
type Sandbox struct{}

// New prepares a sandbox.
func New(Config) (*Sandbox, error) { panic("pending") }

// Isolation reports what the views enforce.
func (s *Sandbox) Isolation() Isolation { panic("pending") }

// Withheld lists the names of the host's variables that commands do not get.
func (s *Sandbox) Withheld() []string { panic("pending") }

// View returns a fresh, unpatched view.
func (s *Sandbox) View(context.Context) (*View, error) { panic("pending") }

// Close ends every view and removes all that they wrote.
func (s *Sandbox) Close() error { panic("pending") }

// A View is a private, writable picture of the project. Run and Start may be
// called concurrently.
type View struct{}

// Root is the project's path as commands see it: the original one, except in a copy.
func (v *View) Root() string { panic("pending") }

// Scratch is a private, writable, executable folder outside the project, as commands see it.
func (v *View) Scratch() string { panic("pending") }

// Cache returns a writable folder, as commands see it, that all views share
// and that outlives the run. Keep only content-addressed things there.
func (v *View) Cache(name string) (string, error) { panic("pending") }

// Getenv returns a variable's value as commands see it.
func (v *View) Getenv(name string) string { panic("pending") }

// Apply makes the project's files the originals plus patch, taking back the
// previous patch. Each file that it writes gets a modification time later, in
// whole seconds, than any it had before, so that no build or bytecode is stale.
func (v *View) Apply(patch source.Patch) error { panic("pending") }

// WriteFile writes a file and its folders. Here and in the other file methods,
// path is as commands see it: relative to Root, or absolute under Root or Scratch.
func (v *View) WriteFile(path string, data []byte) error { panic("pending") }

// ReadFile reads a file of the view.
func (v *View) ReadFile(path string) ([]byte, error) { panic("pending") }

// Glob lists the files of the view that match pattern.
func (v *View) Glob(pattern string) ([]string, error) { panic("pending") }

// RemoveAll removes a file or folder of the view.
func (v *View) RemoveAll(path string) error { panic("pending") }

// Close kills every process of the view and discards what they wrote.
func (v *View) Close() error { panic("pending") }

// A Command is a process to run in a view.
type Command struct {
	// Argv[0] is looked up in the view's PATH; a miss is exec.ErrNotFound.
	Argv []string
	// Dir is relative to Root, or absolute.
	Dir string
	// Env adds NAME=VALUE pairs.
	Env []string
	// Stdin is given to Run's process as a file, which /dev/stdin can open again.
	Stdin string
	// Timeout is wall-clock time, and zero means none.
	Timeout time.Duration
	// CPUTime, if set, also ends the process when it has used this much.
	CPUTime time.Duration
	// Memory is the limit in bytes; zero means the default.
	Memory int64
	// MaxOutput ends a process that prints more bytes; zero means the default.
	MaxOutput int
}

// An Exit is how a command ended.
type Exit struct {
	Code int
	// Signal names the signal that killed it, such as "SIGSEGV".
	Signal string
	// TimedOut says that Timeout or CPUTime ended it.
	TimedOut bool
	// Exceeded names the other limit that ended it: "memory", "output" or "processes".
	Exceeded       string
	Stdout, Stderr string
	Wall, CPU      time.Duration
}

// OK reports whether the command ended by itself with status 0.
func (e Exit) OK() bool { return e.Code == 0 && e.Signal == "" && !e.TimedOut && e.Exceeded == "" }

// Run runs a command to its end, then kills whatever it left behind. A command
// that fails is an Exit, not an error.
func (v *View) Run(context.Context, Command) (Exit, error) { panic("pending") }

// Start starts a long-lived command. It lives until Kill or the view's Close.
func (v *View) Start(Command) (*Process, error) { panic("pending") }

// A Process is a running command, joined to darn by plain pipes.
type Process struct {
	Stdin  io.WriteCloser
	Stdout io.Reader
}

// Kill ends the process and all its descendants, and waits. The Exit holds the
// end of its standard error. It may be called repeatedly and concurrently, also
// after the process has ended by itself.
func (p *Process) Kill() Exit { panic("pending") }
