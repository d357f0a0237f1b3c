// Package sandbox runs commands on a private view of a project.
//
// Each view has a supervisor: this same program, started again, which builds
// the view, spawns commands on request, watches their limits, and ends them all
// when its connection to darn closes, for whatever reason.
package sandbox

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"sync"

	"github.com/darn/darn/internal/base/advice"
)

// The values of Isolation.Mode and of DARN_SANDBOX.
const (
	ModeNamespaces = "namespaces"
	ModeCopy       = "copy"
)

// ErrClosed is returned by a sandbox or a view that has been closed.
var ErrClosed = errors.New("the sandbox is closed")

// Config describes the views of one project.
type Config struct {
	// Root is the project's folder, as an absolute path. New resolves its symbolic links.
	Root string
	// Env lets variables in: NAME takes the host's value, NAME=VALUE sets one.
	Env []string
	// Network shares the host's network instead of giving a private loopback.
	Network bool
	// Writable lists files and folders outside the project that commands may
	// change: for good in a copy, and until the view closes with namespaces.
	Writable []string
	// Unconfined allows altered code to run where a copy cannot be confined.
	Unconfined bool
	// Hide lists absolute paths that commands must not be able to read.
	Hide []string
	// Copy forces the fallback, a private copy without namespaces.
	Copy bool
	// Shallow says that only the small files directly in Root matter, as for a
	// single program that lies in the home folder. A copy leaves out the rest.
	Shallow bool
	// Replace lists files that every view has in place of the project's own.
	Replace []Replacement

	// diskLimit replaces the default in tests.
	diskLimit int64
}

// A Replacement is the content of a file, or its absence.
type Replacement struct {
	Path, Text string
	Absent     bool
}

// Isolation says how views are isolated on this machine.
type Isolation struct {
	// Mode is "namespaces" or "copy".
	Mode string `json:"mode"`
	// Reason says why namespaces are not used.
	Reason string `json:"reason,omitempty"`
	// NotEnforced lists, in plain words, the promises that do not hold.
	NotEnforced []string `json:"not_enforced,omitempty"`
	// Unconfined says why altered code runs only with Config.Unconfined.
	Unconfined string `json:"unconfined,omitempty"`
}

// A Sandbox makes views of one project. It is safe for concurrent use.
type Sandbox struct {
	config    Config
	isolation Isolation
	inherited environment
	granted   environment
	withheld  []string
	// cache is the host's folder behind View.Cache, or "" if there can be none.
	cache        string
	dependencies dependencyStore
	// proof is nil with namespaces.
	proof *proof
	seen  ledger

	mu     sync.Mutex
	closed bool
	views  map[*View]bool
	// spare is the view that showed that namespaces work, until someone takes it.
	spare   *View
	opening sync.WaitGroup
}

// New prepares a sandbox.
func New(config Config) (*Sandbox, error) {
	root, err := projectFolder(config.Root)
	if err != nil {
		return nil, advice.Wrap(err, "Name a folder that you can read.")
	}
	if root == "/" && !config.Shallow {
		return nil, advice.Wrap(errors.New("the whole file system cannot be a project"), "Name the project's own folder.")
	}
	config.Root = root
	if config.Writable, err = grantedPaths(config.Writable); err != nil {
		return nil, err
	}
	config.diskLimit = cmp.Or(config.diskLimit, defaultDisk())
	s := &Sandbox{config: config, cache: sharedCache(), views: map[*View]bool{}}
	if s.granted, err = grantedVariables(config.Env); err != nil {
		return nil, err
	}
	s.inherited, s.withheld = filterVariables(os.Environ(), s.granted)
	if err := s.chooseMode(os.Getenv("DARN_SANDBOX")); err != nil {
		return nil, err
	}
	return s, nil
}

func projectFolder(path string) (string, error) {
	if !filepath.IsAbs(path) {
		return "", fmt.Errorf("the project's path %q is not absolute", path)
	}
	folder, err := os.OpenRoot(path)
	if err != nil {
		return "", err
	}
	folder.Close()
	return filepath.EvalSymlinks(path)
}

func (s *Sandbox) chooseMode(wanted string) error {
	var reason string
	switch {
	case !slices.Contains([]string{"", ModeNamespaces, ModeCopy}, wanted):
		return advice.Wrap(fmt.Errorf("DARN_SANDBOX is %q", wanted), "Set it to namespaces or copy, or unset it.")
	case s.config.Copy || wanted == ModeCopy:
		reason = "a copy was chosen"
	case s.config.Root == "/":
		reason = "no overlay can cover /"
	default:
		view, err := s.namespaceView(context.Background(), plain)
		if err == nil {
			s.spare, s.views[view] = view, true
			s.isolation = Isolation{Mode: ModeNamespaces, NotEnforced: namespaceGaps()}
			return nil
		}
		if wanted == ModeNamespaces {
			return advice.Wrap(err, "Unset DARN_SANDBOX to run tests in a private copy instead.")
		}
		reason = err.Error()
	}
	sweepStaleFolders()
	var err error
	if s.proof, err = prove(); err != nil {
		return err
	}
	s.isolation = Isolation{
		Mode: ModeCopy, Reason: reason, NotEnforced: slices.Concat(s.proof.gaps(s.config), copyGaps, processGaps), Unconfined: s.proof.shortfall(s.config),
	}
	return nil
}

// MayRunAltered returns an error if only the project's own code may be run.
// View.Apply asks; so must whoever gets code into a view in another way.
func (s *Sandbox) MayRunAltered() error {
	if s.isolation.Unconfined == "" || s.config.Unconfined {
		return nil
	}
	return advice.Wrap(fmt.Errorf("darn runs no altered code here, since it cannot confine it: %s", s.isolation.Unconfined),
		"Use a machine that allows namespaces or seccomp. On a throw-away one, such as a CI runner, pass --unconfined.")
}

// Isolation reports what the views enforce.
func (s *Sandbox) Isolation() Isolation { return s.isolation }

// Withheld lists the names of the host's variables that commands do not get.
func (s *Sandbox) Withheld() []string { return slices.Clone(s.withheld) }

// scrutiny is how much a view records of what its commands do.
type scrutiny int

const (
	plain scrutiny = iota
	watched
	traced
)

// View returns a fresh, unpatched view.
func (s *Sandbox) View(ctx context.Context) (*View, error) { return s.open(ctx, plain) }

// WatchedView is View, and records Denials with namespaces too, as a copy always does.
func (s *Sandbox) WatchedView(ctx context.Context) (*View, error) { return s.open(ctx, watched) }

// TracedView is WatchedView, and in a copy also records OriginalsRead, which slows each open.
func (s *Sandbox) TracedView(ctx context.Context) (*View, error) { return s.open(ctx, traced) }

func (s *Sandbox) open(ctx context.Context, how scrutiny) (*View, error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	s.mu.Lock()
	if s.closed {
		s.mu.Unlock()
		return nil, ErrClosed
	}
	var view *View
	if how == plain {
		view, s.spare = s.spare, nil
	}
	s.opening.Add(1)
	s.mu.Unlock()
	defer s.opening.Done()
	if view != nil {
		return view, nil
	}

	open := s.namespaceView
	if s.isolation.Mode == ModeCopy {
		open = s.copyView
	}
	view, err := open(ctx, how)
	if err != nil {
		return nil, err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.views[view] = true
	return view, nil
}

// Close ends every view and removes all that they wrote.
func (s *Sandbox) Close() error {
	s.mu.Lock()
	s.closed = true
	s.mu.Unlock()
	s.opening.Wait()

	s.mu.Lock()
	views := slices.Collect(maps.Keys(s.views))
	s.mu.Unlock()
	errs := make([]error, len(views))
	var closing sync.WaitGroup
	for i, view := range views {
		closing.Go(func() { errs[i] = view.Close() })
	}
	closing.Wait()
	return errors.Join(append(errs, s.dependencies.close())...)
}

func (s *Sandbox) forget(view *View) {
	s.mu.Lock()
	defer s.mu.Unlock()
	delete(s.views, view)
}
