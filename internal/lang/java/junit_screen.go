package java

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/darn/darn/internal/lang"
	"github.com/darn/darn/internal/lang/kit/cases"
	"github.com/darn/darn/internal/lang/kit/wire"
	"github.com/darn/darn/internal/sandbox"
	"github.com/darn/darn/internal/source"
)

// listBudget bounds the listing of one class's tests, which runs its parameters' providers.
const listBudget = 5 * time.Second

// A module is a group of test classes with one class path.
type module struct {
	workspace
	helper    *helperJar
	classes   []string
	exclude   []string
	testFiles []string
	// builds says that the real build compiled the sources, so the helper must too.
	builds bool
	// unpack, if set, puts the real build's outputs in the view.
	unpack func(context.Context) error

	// server is nil until a test of the module is wanted.
	server *server
}

// A testScreen runs JUnit tests warm, with a server for each module that they are in.
type testScreen struct {
	view *sandbox.View
	// nth returns a module, or nil after the last. It may wait for a build to get that far.
	nth     func(context.Context, int) (*module, error)
	modules []*module
	trials  []lang.Trial
	// earlier holds, by class path, the servers of an earlier screen whose JVMs may be taken over.
	earlier map[string]*server
}

// screen returns a screen of m alone.
func (m module) screen(view *sandbox.View) *testScreen {
	return &testScreen{view: view, modules: []*module{&m}, nth: func(context.Context, int) (*module, error) { return nil, nil }}
}

func (m module) warm(ctx context.Context, view *sandbox.View, earlier map[string]*server) (lang.Screen, error) {
	s := m.screen(view)
	s.earlier = earlier
	return s.orClose(s.start(ctx, s.modules[0]))
}

func (s *testScreen) orClose(err error) (lang.Screen, error) {
	if err != nil {
		return nil, errors.Join(err, s.Close())
	}
	return s, nil
}

// extend adds the next module, if there is one.
func (s *testScreen) extend(ctx context.Context) error {
	m, err := s.nth(ctx, len(s.modules))
	if m != nil {
		s.modules = append(s.modules, m)
	}
	return err
}

// find returns the modules that have a test, or with "", all.
func (s *testScreen) find(ctx context.Context, id string) (found []*module, err error) {
	for i := 0; ; i++ {
		if i == len(s.modules) && (id == "" || found == nil) {
			err = s.extend(ctx)
		}
		if err != nil || i == len(s.modules) {
			return found, err
		}
		if m := s.modules[i]; id == "" || classOf(id, m.classes) != "" {
			found, err = append(found, m), s.start(ctx, m)
		}
	}
}

// start gives m a server, unless it has one.
func (s *testScreen) start(ctx context.Context, m *module) error {
	if m.server != nil {
		return nil
	}
	if m.unpack != nil {
		if err := m.unpack(ctx); err != nil {
			return err
		}
	}
	m.earlier = s.earlier[classPath(m.classPath)]
	server, err := startServer(ctx, s.view, m.helper, m.workspace)
	if err != nil {
		return err
	}
	if problem, _, _ := strings.Cut(server.baselineErrors, "\n"); m.builds && problem != "" {
		server.Stop()
		return fmt.Errorf("plain javac cannot compile the project, which may need an annotation processor: %s", problem)
	}
	m.server = server
	m.begin(s.trials)
	return nil
}

// Close implements lang.Screen.
func (s *testScreen) Close() error {
	for _, server := range s.servers() {
		server.Stop()
	}
	return nil
}

// servers returns every server that may be running, by class path.
func (s *testScreen) servers() map[string]*server {
	servers := map[string]*server{}
	maps.Copy(servers, s.earlier)
	for _, m := range s.modules {
		if m.server != nil {
			servers[classPath(m.classPath)] = m.server
		}
	}
	return servers
}

func (s *testScreen) begin(trials []lang.Trial) {
	s.trials = trials
	for _, m := range s.modules {
		if m.server != nil {
			m.begin(trials)
		}
	}
}

func (m *module) begin(trials []lang.Trial) {
	batch := make([]candidate, len(trials))
	for i, trial := range trials {
		for _, change := range trial.Patch {
			if slices.Contains(m.sources, change.File.Path) || change.File.Absent && isJava(change.File.Path) {
				batch[i] = append(batch[i], change.File.Path, change.Text())
			}
		}
	}
	m.server.begin(batch)
}

// Screen implements lang.Screen.
func (s *testScreen) Screen(ctx context.Context, trials []lang.Trial) ([]lang.Report, error) {
	s.begin(trials)
	reports := make([]lang.Report, len(trials))
	for n, trial := range trials {
		var gathered results
		problems, err := s.each(ctx, n, trial.Checks, trial.DefaultBudget, func(m *module, check lang.Check) (bool, error) {
			result, _, err := m.test(ctx, check, cases.Mode(trial))
			if result.Outcome != "" {
				gathered.add(result)
			}
			return trial.Thorough || result.Outcome == "" || !result.Outcome.Failed(), err
		})
		if err != nil {
			return nil, err
		}
		reports[n] = gathered.report()
		reports[n].BuildError += problems
		if trial.Thorough {
			for _, m := range s.modules {
				nameFiles(reports[n].Results, m.testFiles)
			}
		}
	}
	return reports, nil
}

// each visits the checks of the nth candidate, or all its tests if they are nil,
// with that candidate chosen, while visit returns true. It returns compile errors.
func (s *testScreen) each(ctx context.Context, n int, checks []lang.Check, budget time.Duration, visit func(*module, lang.Check) (bool, error)) (string, error) {
	if checks == nil {
		modules, err := s.find(ctx, "")
		if err != nil {
			return "", err
		}
		for _, m := range modules {
			ids, problems, err := m.list(ctx, n)
			if err != nil || problems != "" {
				return problems, err
			}
			for _, id := range ids {
				checks = append(checks, lang.Check{ID: id, Budget: budget})
			}
		}
	}
	for _, check := range checks {
		modules, err := s.find(ctx, check.ID)
		if err != nil {
			return "", err
		}
		for _, m := range modules {
			if problems, err := m.server.choose(ctx, n); err != nil || problems != "" {
				return problems, err
			}
			if more, err := visit(m, check); err != nil || !more {
				return "", err
			}
		}
	}
	return "", nil
}

// list returns the ids of the nth candidate's tests, or its compile errors.
func (m *module) list(ctx context.Context, n int) (ids []string, problems string, err error) {
	for _, class := range m.classes {
		if problems, err := m.server.choose(ctx, n); err != nil || problems != "" {
			return nil, problems, err
		}
		reply, err := m.server.ask(ctx, lang.WallLimit(listBudget), 3, "list", class, micros(listBudget))
		if _, died := errors.AsType[*wire.Died](err); died {
			ids = append(ids, class+setupSuffix)
			continue
		}
		if err != nil {
			return nil, "", err
		}
		m.server.settle(reply[2])
		ids = slices.AppendSeq(ids, strings.FieldsFuncSeq(reply[1], func(r rune) bool { return r == '\n' }))
	}
	return slices.DeleteFunc(unique(ids), func(id string) bool { return slices.Contains(m.exclude, id) }), "", nil
}

// test runs one test of the chosen candidate. The result has no outcome if there is no such test.
func (m *module) test(ctx context.Context, check lang.Check, mode string) (result lang.Result, lines string, err error) {
	limit := 2 * lang.WallLimit(check.Budget)
	if check.Budget == 0 {
		limit = cases.BuildTimeout
	}
	reply, err := m.server.ask(ctx, limit, doneFields+1, "test", classOf(check.ID, m.classes), check.ID, micros(check.Budget), mode)
	if died, ok := errors.AsType[*wire.Died](err); ok {
		result = lang.Result{ID: check.ID, Outcome: lang.Error, Message: died.Error()}
		if died.TimedOut {
			result.Outcome, result.Duration = lang.Timeout, check.Budget
		}
		return result, "", nil
	}
	if err != nil {
		return lang.Result{}, "", err
	}
	return decodeResult(reply), m.server.settle(reply[doneFields]), nil
}

// CoverWarm implements lang.WarmCoverer.
func (*build) CoverWarm(ctx context.Context, screen lang.Screen, req lang.Request, files []string) (map[string]lang.Coverage, error) {
	return screen.(*testScreen).coverage(ctx, req, files)
}

// CoverWarm implements lang.WarmCoverer.
func (*plainJUnit) CoverWarm(ctx context.Context, screen lang.Screen, req lang.Request, files []string) (map[string]lang.Coverage, error) {
	return screen.(*testScreen).coverage(ctx, req, files)
}

func (s *testScreen) coverage(ctx context.Context, req lang.Request, paths []string) (map[string]lang.Coverage, error) {
	files := map[string]*source.File{}
	for _, path := range paths {
		if isJava(path) {
			text, err := s.view.ReadFile(path)
			if err != nil {
				return nil, err
			}
			files[path] = source.NewFile(path, string(text))
		}
	}
	s.begin([]lang.Trial{{}})
	var checks []lang.Check
	for _, id := range req.Tests {
		checks = append(checks, lang.Check{ID: id})
	}
	lines, covered := newLineReader(files), map[string]lang.Coverage{}
	started, hung := time.Now(), false
	_, err := s.each(ctx, 0, checks, 0, func(m *module, check lang.Check) (bool, error) {
		check.Budget = req.Budget(check.ID, hung)
		result, rows, err := m.test(ctx, check, "cover")
		if hung = hung || result.Outcome == lang.Timeout; result.Outcome != "" && m.server.Running() {
			covered[check.ID] = lines.read(rows)
		}
		return req.Timeout == 0 || time.Since(started) < req.Timeout, err
	})
	return covered, err
}
