package ruby

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/darn/darn/internal/lang"
	"github.com/darn/darn/internal/lang/kit/watch"
	"github.com/darn/darn/internal/lang/kit/wire"
	"github.com/darn/darn/internal/sandbox"
	"github.com/darn/darn/internal/source"
	"github.com/darn/darn/internal/syntax"
)

// A server is the user's command, stopped by helper/darn_screen.rb, which forks for each trial:
//
//	darn:   "hello"
//	helper: "ready" seconds file...
//	darn:   "run" plan
//	helper: status events output
//
// The files are those of the project that it has loaded, in that much CPU time. A
// status is a number, the name of a signal, or "timeout".
type server struct {
	wire.Helper
	// stop lists the files before which it stops. With none, it loads all the tests.
	stop     []string
	planPath string
	// loaded holds the text of each file that it has read.
	loaded  map[string]string
	startup time.Duration
	// refused says that the command ends before it gets that far.
	refused bool
}

// A screen gives each trial to the server that has loaded most: the main one, which
// swaps methods, or else one that stopped before the patched files.
type screen struct {
	*suite
	view *sandbox.View
	main *server
	// early has the one that was used last at its end.
	early []*server
	// trees holds nil for a file whose methods cannot be swapped.
	trees map[*source.File]*syntax.Tree
	// slowest is the longest that a test took unpatched.
	slowest time.Duration
	started int
}

const (
	maxEarlyServers = 4
	startLimit      = 5 * time.Minute
	// grace is for what any fork may have to do within a test, such as collecting garbage.
	grace = 100 * time.Millisecond
	// The wire goes to descriptors of its own, since the project prints what it likes.
	redirected = `exec "$@" 8<&0 9>&1 </dev/null >&2`
)

// BatchSize implements lang.Warmer. Trials share nothing.
func (*suite) BatchSize() int { return 16 }

// Warm implements lang.Warmer.
func (s *suite) Warm(ctx context.Context, view *sandbox.View) (_ lang.Screen, err error) {
	sc := &screen{suite: s, view: view, trees: map[*source.File]*syntax.Tree{}}
	if sc.main, err = sc.newServer(nil); err != nil {
		return nil, err
	}
	return sc, sc.main.start(ctx)
}

func (s *screen) newServer(stop []string) (*server, error) {
	s.started++
	sv := &server{stop: stop, planPath: fmt.Sprintf("%s/plan-%d", helperDir(s.view), s.started)}
	command, err := s.command(s.view, sv.planPath)
	command.Argv = append([]string{"/bin/sh", "-c", redirected, "sh"}, command.Argv...)
	// Bootsnap would take the hook through which the helper sees files load.
	command.Env = append(command.Env, "DISABLE_BOOTSNAP_COMPILE_CACHE=1")
	sv.Helper = wire.Helper{View: s.view, Command: command}
	return sv, err
}

// start needs an unpatched view.
func (sv *server) start(ctx context.Context) error {
	if sv.refused || sv.Running() {
		return nil
	}
	plan := planLines("screen", true, "") + planLines("serve", true, "") + planLines("stop", true, sv.stop...)
	if err := sv.View.WriteFile(sv.planPath, []byte(plan)); err != nil {
		return err
	}
	reply, err := sv.Call(ctx, startLimit, "hello")
	if _, sv.refused = errors.AsType[*wire.Died](err); sv.refused {
		return nil
	}
	if err != nil {
		return err
	}
	sv.startup, _ = time.ParseDuration(reply[1] + "s")
	sv.loaded = map[string]string{}
	for _, file := range reply[2:] {
		sv.loaded[file] = sv.text(file)
	}
	return nil
}

// text returns "" for a file that is gone.
func (sv *server) text(file string) string {
	data, _ := sv.View.ReadFile(file)
	return string(data)
}

// Renew implements lang.Renewer. It keeps the main server if that has read no file which has
// changed, as where an application loads its classes when they are first used.
func (s *suite) Renew(ctx context.Context, view *sandbox.View, earlier lang.Screen) (lang.Screen, error) {
	old := earlier.(*screen)
	main, current := old.main, old.main.Running()
	for file, text := range main.loaded {
		current = current && main.text(file) == text
	}
	if current {
		old.main = &server{}
	}
	if old.stop(); !current {
		return s.Warm(ctx, view)
	}
	return &screen{suite: s, view: view, main: main, trees: map[*source.File]*syntax.Tree{}, started: old.started}, nil
}

// Close implements lang.Screen.
func (s *screen) Close() error {
	s.stop()
	return nil
}

func (s *screen) stop() {
	for _, sv := range append(s.early, s.main) {
		sv.Stop()
	}
}

// Screen implements lang.Screen.
func (s *screen) Screen(ctx context.Context, trials []lang.Trial) ([]lang.Report, error) {
	reports := make([]lang.Report, len(trials))
	for i, trial := range trials {
		var err error
		if reports[i], err = s.judge(ctx, trial); err != nil {
			return nil, err
		}
		for _, result := range reports[i].Results {
			if len(trial.Patch) == 0 && result.Outcome != lang.Timeout {
				s.slowest = max(s.slowest, result.Duration)
			}
		}
	}
	return reports, nil
}

func (s *screen) judge(ctx context.Context, trial lang.Trial) (report lang.Report, err error) {
	if err := s.main.start(ctx); err != nil {
		return report, err
	}
	if swaps, unread, ok := s.split(trial.Patch); ok && !s.main.refused {
		events, err := s.fork(ctx, s.main, trial, unread, swaps)
		if err != nil || !events.deferred {
			return events.report(), err
		}
	}
	sv, err := s.earlyServer(ctx, trial.Patch)
	if err != nil {
		return report, err
	}
	if !sv.refused {
		events, err := s.fork(ctx, sv, trial, trial.Patch, nil)
		return events.report(), err
	}
	defer func() { err = errors.Join(err, s.view.Apply(nil)) }()
	if err := s.view.Apply(trial.Patch); err != nil {
		return report, err
	}
	return s.Run(ctx, s.view, wire.ColdRequest(trial, startLimit))
}

// split divides a patch into methods to swap, and changes to files that the main server has yet to read.
func (s *screen) split(patch source.Patch) (swaps []string, unread source.Patch, ok bool) {
	for _, change := range patch {
		if _, loaded := s.main.loaded[change.File.Path]; !loaded {
			if !strings.HasSuffix(change.File.Path, ".rb") {
				return nil, nil, false
			}
			unread = append(unread, change)
			continue
		}
		var more []string
		if tree := s.treeOf(change.File); tree != nil {
			more = swapsOf(tree, change.Edits)
		}
		if swaps = append(swaps, more...); more == nil {
			return nil, nil, false
		}
	}
	return swaps, unread, true
}

func (s *screen) treeOf(file *source.File) *syntax.Tree {
	if _, known := s.trees[file]; !known {
		s.trees[file] = nil
		if tree, err := syntax.Parse(grammar, file); err == nil && len(tree.Errors()) == 0 && !refines.MatchString(file.Text) {
			s.trees[file] = tree
		}
	}
	return s.trees[file]
}

// earlyServer returns a server that has read none of the patched files.
func (s *screen) earlyServer(ctx context.Context, patch source.Patch) (sv *server, err error) {
	var files []string
	for _, change := range patch {
		files = append(files, change.File.Path)
	}
	if files == nil || slices.ContainsFunc(files, func(file string) bool { return !strings.HasSuffix(file, ".rb") }) {
		return &server{refused: true}, nil
	}
	if i := slices.IndexFunc(s.early, func(sv *server) bool { return slices.Equal(sv.stop, files) }); i >= 0 {
		sv = s.early[i]
		s.early = slices.Delete(s.early, i, i+1)
	} else if sv, err = s.newServer(files); err != nil {
		return nil, err
	}
	if s.early = append(s.early, sv); len(s.early) > maxEarlyServers {
		s.early[0].Stop()
		s.early = s.early[1:]
	}
	return sv, sv.start(ctx)
}

// fork runs a trial with onDisk applied. A thorough one goes on in a new fork after a test that ends one.
func (s *screen) fork(ctx context.Context, sv *server, trial lang.Trial, onDisk source.Patch, swaps []string) (events *eventReader, err error) {
	session := watch.NewSession(s.view, lang.Request{}, new(watch.Pace))
	events = newEventReader(session)
	if len(onDisk) > 0 {
		defer func() { err = errors.Join(err, s.view.Apply(nil)) }()
		if err := s.view.Apply(onDisk); err != nil {
			return events, err
		}
	}
	for {
		plan, limit := s.plan(trial, session)
		reply, err := sv.Call(ctx, limit, "run", plan+planLines("swap", true, swaps...))
		if died, ok := errors.AsType[*wire.Died](err); ok {
			session.End(died.Result(trial))
			return events, nil
		} else if err != nil {
			return events, err
		}
		for line := range strings.Lines(reply[1]) {
			events.read(line)
		}
		session.Print(reply[2])
		outcome, why := lang.Error, "the test process ended with status "+reply[0]
		if reply[0] == "timeout" {
			outcome, why = lang.Timeout, "timed out"
		}
		switch inTest := session.Blame(outcome, why); {
		case inTest && trial.Thorough:
			continue
		case inTest || session.BuildError != "" || events.deferred:
		case len(session.Results) == 0 && reply[0] != "0":
			session.BuildError = reply[2] + why + " before any test ran\n"
		case reply[0] != "0":
			session.Incomplete = true
		}
		return events, nil
	}
}

// plan asks for the checks that have no result yet. The limit is for a server that no longer watches its fork.
func (s *screen) plan(trial lang.Trial, session *watch.Session) (plan string, limit time.Duration) {
	// Any test may be the one that fills a cache which the others then find filled.
	extra, load := grace+min(s.slowest, time.Second), time.Second+2*s.main.startup
	if s.main.refused {
		load = 30 * time.Second
	}
	seconds := func(d time.Duration) string { return strconv.FormatFloat(d.Seconds(), 'f', 3, 64) }
	var ids, budgets, done []string
	limit = time.Minute + lang.WallLimit(load)
	for _, check := range trial.Checks {
		ids, budgets = append(ids, check.ID), append(budgets, seconds(check.Budget+extra))
		limit += lang.WallLimit(check.Budget + extra)
	}
	if trial.Checks == nil {
		limit = time.Hour
	}
	for _, result := range session.Results {
		done = append(done, result.ID)
	}
	return planLines("screen", true, "") + planLines("fail-fast", !trial.Thorough, "") + planLines("load", true, seconds(load)) +
		planLines("all", trial.Checks == nil, seconds(trial.DefaultBudget+extra)) +
		planLines("check", true, ids...) + planLines("budget", true, budgets...) + planLines("done", true, done...), limit
}
