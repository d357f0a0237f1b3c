package golang

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"go/importer"
	"go/token"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/darn/darn/internal/lang"
	"github.com/darn/darn/internal/lang/kit/cases"
	"github.com/darn/darn/internal/lang/kit/schemata"
	"github.com/darn/darn/internal/lang/kit/wire"
	"github.com/darn/darn/internal/sandbox"
	"github.com/darn/darn/internal/source"
	"github.com/darn/darn/internal/syntax"
)

// BatchSize implements lang.Warmer.
func (r *programRunner) BatchSize() int { return 1024 }

// A build holds at most this many copies of the program, whose variables take at most this many bytes.
const (
	maxCopies     = 128
	maxCopiesSize = 128 << 20
)

// A screen drops the patches that do not type-check and weaves the others into
// one binary. Those that cannot be woven become copies of the whole program.
type screen struct {
	*programRunner
	*linker
	checker *checker
	// importCtx is the context under which the checker may compile a new import.
	importCtx context.Context
	tree      *syntax.Tree
	// The rest is nil if the unpatched program does not compile.
	weaver    *schemata.Weaver
	variables variableTypes
	// standalone says that the program type-checks without its harness.
	standalone bool
}

// Warm implements lang.Warmer.
func (r *programRunner) Warm(ctx context.Context, view *sandbox.View) (lang.Screen, error) {
	s, err := r.newScreen(ctx, view)
	if err != nil {
		return nil, err
	}
	return s, nil
}

func (r *programRunner) newScreen(ctx context.Context, view *sandbox.View) (*screen, error) {
	if r.Harness != nil && strings.Contains(r.Harness.Text, "func TestMain(") {
		return nil, errors.New("the harness has a TestMain, which can run only once in a process")
	}
	tree, err := syntax.Parse(grammar, r.File)
	if err != nil {
		return nil, err
	}
	l, err := newLinker(ctx, r, view)
	if err != nil {
		return nil, err
	}
	s := &screen{programRunner: r, linker: l, tree: tree, importCtx: ctx}
	s.checker = &checker{files: token.NewFileSet(), program: r.File, harness: r.Harness}
	s.checker.importer = importer.ForCompiler(s.checker.files, "gc", func(name string) (io.ReadCloser, error) { return l.open(s.importCtx, name) })
	if _, err := s.checker.importer.Import("io"); err != nil {
		return nil, fmt.Errorf("darn cannot read the packages of this version of Go: %w", err)
	}
	info := fullInfo()
	if original := s.checker.check(r.File.Text, true, info); original.problems == nil {
		values := map[string]map[source.Span]string{r.File.Path: valueTypes(original.files[0], original.pkg, info)}
		s.weaver, s.variables = schemata.New(dialect(values), tree), variablesIn(info)
		s.standalone = s.checker.check(r.File.Text, false, nil).problems == nil
	}
	return s, nil
}

// Close implements lang.Screen. No server outlives a call of Screen.
func (s *screen) Close() error { return nil }

// A batch is one call of Screen. Its methods take indices of trials.
type batch struct {
	*screen
	cases.Batch
}

// Screen implements lang.Screen.
func (s *screen) Screen(ctx context.Context, trials []lang.Trial) ([]lang.Report, error) {
	reports, err := s.screenOnce(ctx, trials)
	if err != nil || s.optimise || len(trials) != 1 || len(trials[0].Patch) > 0 || !slices.ContainsFunc(reports[0].Results, heavy) {
		return reports, err
	}
	// The baseline runs again, because its durations set the budgets.
	s.optimise = true
	return s.screenOnce(ctx, trials)
}

// heavy reports a test that takes far longer than compiling a variant well does.
func heavy(r lang.Result) bool { return r.Outcome != lang.Timeout && r.Duration > 20*time.Millisecond }

func (s *screen) screenOnce(ctx context.Context, trials []lang.Trial) ([]lang.Report, error) {
	s.importCtx = ctx
	begun, err := s.NewBatch(trials)
	if err != nil {
		return nil, err
	}
	b := &batch{s, begun}
	var weavable, others []int
	for i, trial := range trials {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		c := s.checker.check(trial.Patch.Text(s.File), !s.standalone, definitionsInfo())
		switch {
		case c.problems != nil:
			b.Reports[i].BuildError = lang.Clip(c.messages())
		case s.weaver != nil && s.variables.keptBy(c.info):
			weavable = append(weavable, i)
		default:
			others = append(others, i)
		}
	}
	programs, left, err := b.weave(ctx, weavable)
	if err != nil {
		return nil, err
	}
	return b.Reports, b.serve(ctx, append(programs, b.copies(append(others, left...))...))
}

// weave returns programs that hold the given trials, and the trials that cannot be woven.
func (b *batch) weave(ctx context.Context, indices []int) (programs []rerunnable, rest []int, err error) {
	if len(indices) == 0 {
		return nil, nil, nil
	}
	patches := make([]source.Patch, len(indices))
	for k, i := range indices {
		patches[k] = b.Trials[i].Patch
	}
	left, err := b.weaver.Run(ctx, patches, func(_ context.Context, build *schemata.Build) ([]schemata.Diagnostic, error) {
		c := b.checker.check(cmp.Or(build.Files[b.File.Path], b.File.Text), true, rewriteInfo())
		if c.problems == nil {
			program := rewrite(c, len(b.Trials)+len(programs))
			for _, v := range build.Variants {
				program.runs = append(program.runs, run{indices[v.Patch], v.Number})
			}
			programs = append(programs, program)
		}
		return c.diagnostics(), nil
	})
	// Every patch type-checks, so it is weaving that a rejected one does not survive.
	for _, k := range left.All() {
		rest = append(rest, indices[k])
	}
	return programs, rest, err
}

// copies returns a program for each of the trials that type-checks with the harness.
func (b *batch) copies(indices []int) []rerunnable {
	var programs []rerunnable
	for _, i := range indices {
		c := b.checker.check(b.Trials[i].Patch.Text(b.File), true, rewriteInfo())
		if c.problems != nil {
			b.Reports[i].BuildError = lang.Clip(c.messages())
			continue
		}
		program := rewrite(c, i)
		program.runs = []run{{trial: i}}
		programs = append(programs, program)
	}
	return programs
}

// serve runs the trials of programs, in as few builds as it can.
func (b *batch) serve(ctx context.Context, programs []rerunnable) error {
	if len(programs) == 0 {
		return nil
	}
	var size int64
	for _, p := range programs {
		size += p.size
	}
	if len(programs) == 1 || len(programs) <= maxCopies && size <= maxCopiesSize {
		server, err := b.start(ctx, programs, 0)
		if err != nil {
			return err
		}
		if server != nil {
			defer server.Stop()
			return b.runAll(ctx, server, programs)
		}
	}
	if half := len(programs) / 2; half > 0 {
		if err := b.serve(ctx, programs[:half]); err != nil {
			return err
		}
		return b.serve(ctx, programs[half:])
	}
	var indices []int
	for _, r := range programs[0].runs {
		indices = append(indices, r.trial)
	}
	if len(indices) > 1 {
		return b.serve(ctx, b.copies(indices))
	}
	return b.cold(ctx, indices[0])
}

func (b *batch) runAll(ctx context.Context, server *wire.Helper, programs []rerunnable) (err error) {
	for index, program := range programs {
		for _, r := range program.runs {
			b.Reports[r.trial], err = b.ScreenRemote(ctx, server, fmt.Sprint(index, r.variant), b.Trials[r.trial])
			if err != nil {
				return err
			}
		}
	}
	return nil
}

// start returns the server of programs, or nil if they do not build.
func (s *screen) start(ctx context.Context, programs []rerunnable, probes int) (*wire.Helper, error) {
	if messages, err := s.link(ctx, serverFiles(programs, s.Harness, probes)); err != nil || messages != "" {
		return nil, err
	}
	if s.Harness != nil {
		return s.server("-test.v"), nil // or a failure's message would wait for the server to end
	}
	return s.server(), nil
}

// cold is the last resort, for code that type-checks but does not build once it is rewritten.
func (b *batch) cold(ctx context.Context, i int) (err error) {
	if len(b.Trials[i].Patch) == 0 {
		return errors.New("the program cannot be rewritten to run many times in one process")
	}
	if err := b.view.Apply(b.Trials[i].Patch); err != nil {
		return err
	}
	built, err := b.Build(ctx, b.view)
	if err != nil || built.Error != "" {
		b.Reports[i].BuildError = built.Error
		return err
	}
	b.Reports[i], err = b.Set.Screen(b.Trials[i], func(c lang.Case, budget time.Duration) (cases.Execution, error) {
		return b.Execute(ctx, b.view, built.Command, c, budget)
	})
	return err
}

// Cover implements lang.Coverer.
func (r *programRunner) Cover(ctx context.Context, view *sandbox.View, req lang.Request, _ []string) (map[string]lang.Coverage, error) {
	s, err := r.newScreen(ctx, view)
	if err != nil {
		return nil, err
	}
	probes := schemata.Probe(dialect(nil), "darnHits[$probe] = 1;", s.tree)
	c := s.checker.check(probes.Files[r.File.Path], true, rewriteInfo())
	if c.problems != nil {
		return nil, nil
	}
	server, err := s.start(ctx, []rerunnable{rewrite(c, 0)}, probes.Count)
	if server == nil {
		return nil, err
	}
	defer server.Stop()
	return probes.Collect(ctx, r.Set, server, req)
}
