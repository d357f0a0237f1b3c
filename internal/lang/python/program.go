package python

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"github.com/darn/darn/internal/lang"
	"github.com/darn/darn/internal/lang/kit/cases"
	"github.com/darn/darn/internal/lang/kit/judge"
	"github.com/darn/darn/internal/sandbox"
)

// A programRunner runs one program on its cases, or under its harness.
type programRunner struct {
	cases.Cold
	launch launch
}

var _ interface {
	lang.Runner
	lang.Coverer
	lang.Warmer
} = (*programRunner)(nil)

type programConfig struct {
	Path        string     `json:"path"`
	Harness     []byte     `json:"harness"`
	HarnessPath string     `json:"harness_path"`
	Cases       []wireCase `json:"cases"`
	Tolerance   string     `json:"tolerance"`
}

type wireCase struct {
	ID        string `json:"id"`
	Input     []byte `json:"input"`
	Output    []byte `json:"output"`
	MaxOutput int    `json:"max_output"`
}

func newProgram(p lang.Program) (lang.Runner, error) {
	set, err := cases.NewSet(p)
	if err != nil {
		return nil, err
	}
	python, err := findPython("/", "python3")
	if err != nil {
		return nil, err
	}
	program := &programConfig{Path: p.File.Path, Tolerance: cmp.Or(p.Tolerance, judge.DefaultTolerance)}
	if p.Harness != nil {
		program.Harness, program.HarnessPath = []byte(p.Harness.Text), p.Harness.Path
	} else {
		program.Cases = make([]wireCase, len(p.Cases))
		for i, c := range p.Cases {
			program.Cases[i] = wireCase{c.ID, []byte(c.Input), []byte(c.Output), set.MaxOutput(c)}
		}
	}
	r := &programRunner{launch: launch{interpreter: python, config: config{Driver: "program", Program: program}}}
	r.Cold = cases.Cold{Set: set, Display: "python3 " + quote(p.File.Path), Build: r.checkSyntax}
	return r, nil
}

const syntaxCheck = `import sys
sys.tracebacklimit = 0
compile(open(sys.argv[1], "rb").read(), sys.argv[1], "exec")`

func (r *programRunner) checkSyntax(ctx context.Context, view *sandbox.View) (cases.Built, error) {
	python := r.launch.interpreter
	exit, err := view.Run(ctx, sandbox.Command{
		Argv:    []string{python.path, "-I", "-S", "-c", syntaxCheck, r.File.Path},
		Timeout: cases.BuildTimeout,
	})
	if err != nil || !exit.OK() {
		return cases.Built{Error: cmp.Or(strings.TrimSpace(exit.Stderr), "Python could not read the program")}, err
	}
	return cases.Built{Command: sandbox.Command{Argv: []string{python.path, "--", r.File.Path}, Env: python.env(view)}}, nil
}

// Run implements lang.Runner.
func (r *programRunner) Run(ctx context.Context, view *sandbox.View, req lang.Request) (lang.Report, error) {
	if r.Harness == nil {
		return r.Cold.Run(ctx, view, req)
	}
	// The harness is the only test, so nothing is left to run after it fails.
	req.FailFast = true
	t, err := r.launch.run(ctx, view, req, nil)
	if err != nil {
		return lang.Report{}, err
	}
	return t.report(), nil
}

// Cover implements lang.Coverer.
func (r *programRunner) Cover(ctx context.Context, view *sandbox.View, req lang.Request, _ []string) (map[string]lang.Coverage, error) {
	s := newServer(r.launch, view, "program", []string{r.File.Path})
	defer s.helper.Stop()
	coverage := map[string]lang.Coverage{}
	hung := false
	for _, c := range r.Select(req.Tests) {
		reports, err := s.screen(ctx, []lang.Trial{{Checks: []lang.Check{{ID: c.ID, Budget: req.Budget(c.ID, hung)}}}})
		if err != nil {
			return nil, fmt.Errorf("measuring coverage: %w", err)
		}
		for _, result := range reports[0].Results {
			hung = hung || result.Outcome == lang.Timeout
			if result.Coverage != nil {
				coverage[c.ID] = result.Coverage
			}
		}
	}
	return coverage, nil
}

// BatchSize implements lang.Warmer.
func (r *programRunner) BatchSize() int { return batchSize }

// Warm implements lang.Warmer.
func (r *programRunner) Warm(ctx context.Context, view *sandbox.View) (lang.Screen, error) {
	s := &programScreen{r.Set, newServer(r.launch, view, "program", nil)}
	return s, s.server.start(ctx)
}

type programScreen struct {
	set    *cases.Set
	server *server
}

// Screen implements lang.Screen.
func (s *programScreen) Screen(ctx context.Context, trials []lang.Trial) ([]lang.Report, error) {
	answers, err := s.server.screen(ctx, trials)
	if err != nil {
		return nil, err
	}
	reports := make([]lang.Report, len(trials))
	for i, answer := range answers {
		reports[i].BuildError = answer.BuildError
		for _, raw := range answer.Results {
			result := s.judge(raw)
			reports[i].Results = append(reports[i].Results, result)
			if result.Outcome.Failed() && !trials[i].Thorough {
				break
			}
		}
	}
	return reports, nil
}

func (s *programScreen) judge(raw wireResult) lang.Result {
	e := raw.Execution
	if e == nil {
		return raw.Result
	}
	return s.set.Judge(s.set.Select([]string{raw.ID})[0],
		cases.Execution{Stdout: string(e.Stdout), Stderr: e.Stderr, Code: e.Status, Duration: raw.Duration})
}

// Close implements lang.Screen.
func (s *programScreen) Close() error {
	s.server.helper.Stop()
	return nil
}
