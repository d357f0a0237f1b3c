package java

import (
	"context"
	"errors"
	"path"
	"strings"
	"time"

	"github.com/darn/darn/internal/lang"
	"github.com/darn/darn/internal/lang/kit/cases"
	"github.com/darn/darn/internal/sandbox"
	"github.com/darn/darn/internal/source"
)

type programScreen struct {
	*program
	server *server
	// staged is the unit's path in the view.
	staged   string
	fileName string
}

// BatchSize implements lang.Warmer.
func (r *program) BatchSize() int { return batchSize }

// Warm implements lang.Warmer.
func (r *program) Warm(ctx context.Context, view *sandbox.View) (lang.Screen, error) {
	return r.open(ctx, view, workspace{})
}

func (r *program) open(ctx context.Context, view *sandbox.View, w workspace) (*programScreen, error) {
	if strings.Contains(r.File.Text, `"/dev/stdin"`) || strings.Contains(r.File.Text, `"/dev/stdout"`) {
		return nil, errors.New("the program opens a standard stream by name, which a shared JVM cannot give it")
	}
	u := r.stage(r.File.Text)
	staged := path.Join(view.Scratch(), "java-warm", u.fileName)
	if err := view.WriteFile(staged, []byte(u.text)); err != nil {
		return nil, err
	}
	w.sources, w.assertions = []string{staged}, r.Harness != nil
	server, err := startServer(ctx, view, &r.helper, w)
	return &programScreen{program: r, server: server, staged: staged, fileName: u.fileName}, err
}

// load starts a batch, and returns its units.
func (s *programScreen) load(patches []source.Patch) []unit {
	units := make([]unit, len(patches))
	batch := make([]candidate, len(patches))
	for i, patch := range patches {
		units[i] = s.stage(patch.Text(s.File))
		units[i].fileName = s.fileName
		if len(patch) > 0 {
			batch[i] = candidate{s.staged, units[i].text}
		}
	}
	s.server.begin(batch)
	return units
}

// execute runs the nth unit of the batch on one case.
func (s *programScreen) execute(ctx context.Context, n int, u unit, c lang.Case, budget time.Duration, mode string) (e cases.Execution, lines string, err error) {
	problems, err := s.server.choose(ctx, n)
	if err != nil || problems != "" {
		return cases.Execution{BuildError: s.unstageErrors(u, problems)}, "", err
	}
	e, extra, err := s.Remote(ctx, &s.server.Helper, u.mainClass, c, budget, mode)
	return e, s.server.settle(extra), err
}

// Screen implements lang.Screen.
func (s *programScreen) Screen(ctx context.Context, trials []lang.Trial) ([]lang.Report, error) {
	patches := make([]source.Patch, len(trials))
	for i, trial := range trials {
		patches[i] = trial.Patch
	}
	reports := make([]lang.Report, len(trials))
	for i, u := range s.load(patches) {
		report, err := s.Set.Screen(trials[i], func(c lang.Case, budget time.Duration) (cases.Execution, error) {
			e, _, err := s.execute(ctx, i, u, c, budget, cases.Mode(trials[i]))
			return e, err
		})
		if err != nil {
			return nil, err
		}
		s.unstageTraces(u, report.Results)
		reports[i] = report
	}
	return reports, nil
}

// Close implements lang.Screen.
func (s *programScreen) Close() error {
	s.server.Stop()
	return nil
}

// Cover implements lang.Coverer.
func (r *program) Cover(ctx context.Context, view *sandbox.View, req lang.Request, _ []string) (map[string]lang.Coverage, error) {
	s, err := r.open(ctx, view, workspace{cover: true})
	if err != nil {
		return nil, err
	}
	defer s.Close()
	u := s.load([]source.Patch{nil})[0]
	lines := newLineReader(map[string]*source.File{s.staged: r.File})
	covered := map[string]lang.Coverage{}
	hung := false
	for _, c := range r.Select(req.Tests) {
		e, rows, err := s.execute(ctx, 0, u, c, req.Budget(c.ID, hung), "cover")
		if err != nil || e.BuildError != "" {
			return covered, err
		}
		if hung = hung || e.TimedOut; s.server.Running() {
			covered[c.ID] = lines.read(rows)
		}
	}
	return covered, nil
}
