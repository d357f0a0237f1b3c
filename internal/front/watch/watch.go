// Package watch repairs a subject whenever it is saved, and offers each patch
// to the person at the terminal.
package watch

import (
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/darn/darn/internal/base/advice"
	"github.com/darn/darn/internal/front/shelf"
	"github.com/darn/darn/internal/front/terminal"
	"github.com/darn/darn/internal/project"
	"github.com/darn/darn/internal/repair"
	"github.com/darn/darn/internal/session"
)

// Config is what a watch needs.
type Config struct {
	// Settings is asked before each run, since the configuration may be what was saved.
	Settings func() (project.Spec, repair.Options, error)
	// Keep stores a result for darn show and darn apply.
	Keep func(root string, result *repair.Result) error
	// Own lists the files that darn writes as it runs, whose changes are no saves.
	Own     []string
	Keys    *os.File
	Out     io.Writer
	Verbose bool
}

type watcher struct {
	Config
	out     terminal.Terminal
	keys    <-chan byte
	alarm   *alarm
	helpers *session.Keeper
	// spec says which files to look at, and seen how they were when the last run began.
	spec project.Spec
	seen snapshot
	// run is nil unless one is under way.
	run *run
	// offer is the patch that the key applies, or nil.
	offer []shelf.File
	root  string
	// applied counts the patches that the key for undo may take back.
	applied int
}

// Run watches until the user quits or ctx ends. Only a subject that cannot be
// opened at the start is an error.
func Run(ctx context.Context, config Config) (err error) {
	s := &watcher{Config: config, out: terminal.NewTerminal(config.Out), alarm: newAlarm(), helpers: session.NewKeeper()}
	defer s.helpers.Close()
	defer s.alarm.close()
	if s.spec, _, err = s.Settings(); err != nil {
		return err
	}
	if _, err := project.Open(ctx, s.spec); err != nil {
		return err
	}
	defer s.stopRun()
	// The terminal comes back first, in case a second signal cuts the rest short.
	var restore func()
	s.keys, restore = readKeys(s.Keys)
	defer restore()
	s.look(ctx)
	s.start(ctx, "watching "+s.spec.Path)
	for {
		var finished <-chan outcome
		if s.run != nil {
			finished = s.run.finished
		}
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-s.alarm.rings:
			s.rerunIfChanged(ctx)
		case o := <-finished:
			s.run.cancel()
			s.run = nil
			// A save in the last moments makes the result stale too.
			if ctx.Err() == nil && !s.rerunIfChanged(ctx) {
				s.show(o)
			}
		case key := <-s.keys:
			if key == keyQuit || key == keyEOF {
				return nil
			}
			s.press(ctx, key)
		}
	}
}

// look returns the files that have changed since the last look.
func (s *watcher) look(ctx context.Context) []string {
	started := time.Now()
	// A folder that cannot be listed has no files, and the run that follows says why.
	now, _ := scan(ctx, s.spec, s.seen, s.Own)
	changed := now.changedFrom(s.seen)
	s.seen = now
	s.alarm.cover(now, time.Since(started))
	return changed
}

func (s *watcher) rerunIfChanged(ctx context.Context) bool {
	changed := s.look(ctx)
	if len(changed) == 0 || ctx.Err() != nil {
		return false
	}
	for i, path := range changed {
		changed[i] = filepath.Base(path)
	}
	s.start(ctx, repair.List(changed)+" changed")
	return true
}

func (s *watcher) press(ctx context.Context, key byte) {
	switch {
	case key == keyRerun:
		// Something that darn cannot see may have changed, such as a library.
		s.stopRun()
		s.helpers.Clear()
		s.look(ctx)
		s.start(ctx, "running again")
	case key == keyApply && s.offer != nil:
		// The patch was confirmed on the files as they were, all of them.
		if s.rerunIfChanged(ctx) {
			return
		}
		s.write(ctx, "applied the patch", 1, func(store *shelf.Shelf) error { return store.Apply(s.offer) })
	case key == keyUndo && s.applied > 0:
		s.write(ctx, "took the patch back", -1, func(store *shelf.Shelf) error { _, err := store.Undo(); return err })
	}
}

// write changes the user's files, which adds step to the patches that can be taken back.
func (s *watcher) write(ctx context.Context, done string, step int, change func(*shelf.Shelf) error) {
	store, err := shelf.Open(s.root)
	if err == nil {
		err = change(store)
	}
	if err != nil {
		s.out.Error(err.Error(), advice.Next(err))
		s.prompt()
		return
	}
	s.applied += step
	s.look(ctx)
	s.start(ctx, done)
}

func (s *watcher) show(o outcome) {
	result := o.result
	if o.root != "" {
		s.root = o.root
		if err := s.Keep(o.root, result); err != nil {
			s.out.Error(err.Error(), advice.Next(err))
		}
	}
	if len(result.Patches) == 0 || terminal.Question(result) != nil {
		s.out.Summary(result)
	} else {
		best := result.Patches[0]
		_ = s.out.Diff(best.Diff)
		s.out.Patch(result.Status, best)
		// The rating decides, not the status, since a partial patch is never called doubtful.
		if !best.Confidence.Below(o.minimum) {
			s.offer = shelf.Store(best).Files
		}
	}
	s.prompt(fmt.Sprintf("%.1f s", result.Seconds))
}

// prompt ends what a run prints with what can be done next.
func (s *watcher) prompt(parts ...string) {
	add := func(holds bool, text string) {
		if holds {
			parts = append(parts, text)
		}
	}
	add(s.keys != nil && s.offer != nil, "[a] apply")
	add(s.keys != nil && s.applied > 0, "[u] undo")
	add(s.keys != nil, "[r] run again  [q] quit")
	add(s.keys == nil && s.offer != nil, "darn apply writes the patch")
	s.out.Prompt(strings.Join(append(parts, "waiting for a save"), "  "))
}
