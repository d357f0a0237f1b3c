package golang

import (
	"context"
	"errors"
	"fmt"
	"go/ast"
	"go/importer"
	"go/token"
	"go/types"
	"io"
	"maps"
	"slices"
	"strconv"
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
func (r *programRunner) BatchSize() int { return 512 }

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
	// opening is the context under which the checker may compile a new import.
	opening context.Context
	tree    *syntax.Tree
	// The rest is nil if the unpatched program does not compile.
	weaver    *schemata.Weaver
	variables map[string]map[string]bool
	// standalone says that the program type-checks without its harness.
	standalone bool
}

// Warm implements lang.Warmer.
func (r *programRunner) Warm(ctx context.Context, view *sandbox.View) (lang.Screen, error) {
	return r.newScreen(ctx, view)
}

func (r *programRunner) newScreen(ctx context.Context, view *sandbox.View) (*screen, error) {
	if r.Harness != nil && strings.Contains(r.Harness.Text, "func TestMain(") {
		return nil, errors.New("the harness has a TestMain, which can run only once in a process")
	}
	tree, err := syntax.Parse(Language{}.Grammar(r.File.Path), r.File)
	if err != nil {
		return nil, err
	}
	l, err := newLinker(ctx, r, view)
	if err != nil {
		return nil, err
	}
	s := &screen{programRunner: r, linker: l, tree: tree, opening: ctx}
	s.checker = &checker{files: token.NewFileSet(), program: r.File, harness: r.Harness}
	s.checker.importer = importer.ForCompiler(s.checker.files, "gc", func(name string) (io.ReadCloser, error) { return l.open(s.opening, name) })
	if _, err := s.checker.importer.Import("io"); err != nil {
		return nil, fmt.Errorf("darn cannot read the packages of this version of Go: %w", err)
	}
	info := rewriteInfo()
	info.Types, info.Implicits = map[ast.Expr]types.TypeAndValue{}, map[ast.Node]types.Object{}
	if original := s.checker.check(r.File.Text, true, info); original.problems == nil {
		s.weaver, s.variables = schemata.New(dialect(valueTypes(original)), tree), original.variables()
		s.standalone = s.checker.check(r.File.Text, false, nil).problems == nil
	}
	return s, nil
}

// Close implements lang.Screen. No server outlives a call of Screen.
func (s *screen) Close() error { return nil }

// A batch is one call of Screen. Its methods take indices of trials.
type batch struct {
	*screen
	trials  []lang.Trial
	reports []lang.Report
}

// Screen implements lang.Screen.
func (s *screen) Screen(ctx context.Context, trials []lang.Trial) ([]lang.Report, error) {
	s.opening = ctx
	b := &batch{screen: s, trials: trials, reports: make([]lang.Report, len(trials))}
	var weavable, others []int
	for i, trial := range trials {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		if slices.ContainsFunc(trial.Patch, func(c source.Change) bool { return c.File.Path != s.File.Path }) {
			return nil, errors.New("a patch to a single program changes another file")
		}
		c := s.checker.check(trial.Patch.Text(s.File), !s.standalone, &types.Info{Defs: map[*ast.Ident]types.Object{}})
		switch {
		case c.problems != nil:
			b.reports[i].BuildError = lang.Clip(c.messages())
		case s.weaver != nil && s.keepsTypes(c):
			weavable = append(weavable, i)
		default:
			others = append(others, i)
		}
	}
	left, err := b.woven(ctx, weavable)
	if err != nil {
		return nil, err
	}
	return b.reports, b.copied(ctx, append(others, left...))
}

// keepsTypes reports whether no variable has a new type, which weaving would undo.
func (s *screen) keepsTypes(c *checked) bool {
	for name, now := range c.variables() {
		for t := range now {
			if before := s.variables[name]; before != nil && !before[t] {
				return false
			}
		}
	}
	return true
}

// woven runs the trials that can share one copy of the program, and returns the others.
func (b *batch) woven(ctx context.Context, indices []int) ([]int, error) {
	if len(indices) == 0 {
		return nil, nil
	}
	patches := make([]source.Patch, len(indices))
	for k, i := range indices {
		patches[k] = b.trials[i].Patch
	}
	left, err := b.weaver.Run(ctx, patches, func(ctx context.Context, build *schemata.Build) ([]schemata.Diagnostic, error) {
		text, switched := build.Files[b.File.Path]
		if !switched {
			text = b.File.Text
		}
		c := b.checker.check(text, true, rewriteInfo())
		var diagnostics []schemata.Diagnostic
		for _, p := range c.problems {
			diagnostics = append(diagnostics, schemata.Diagnostic{Path: p.Filename, Lines: []int{p.Line}, Message: p.message})
		}
		if diagnostics != nil {
			return diagnostics, nil
		}
		numbers := map[int]int{}
		for _, v := range build.Variants {
			numbers[v.Number] = indices[v.Patch]
		}
		return nil, b.serve(ctx, []rerunnable{rewrite(c, 0)}, numbers)
	})
	// Every patch type-checks, so it is weaving that a rejected one does not survive.
	var rest []int
	for k, i := range indices {
		if _, rejected := left.Rejected[k]; rejected || slices.Contains(left.Alone, k) {
			rest = append(rest, i)
		}
	}
	return rest, err
}

func (b *batch) copied(ctx context.Context, indices []int) error {
	var programs []rerunnable
	var size int64
	numbers := map[int]int{}
	for k, i := range indices {
		if c := b.checker.check(b.trials[i].Patch.Text(b.File), true, rewriteInfo()); c.problems != nil {
			b.reports[i].BuildError = lang.Clip(c.messages())
		} else {
			program := rewrite(c, i)
			programs, size, numbers[i] = append(programs, program), size+program.size, i
		}
		if len(programs) == maxCopies || size > maxCopiesSize || k == len(indices)-1 && len(programs) > 0 {
			if err := b.serve(ctx, programs, numbers); err != nil {
				return err
			}
			programs, size, numbers = nil, 0, map[int]int{}
		}
	}
	return nil
}

// serve builds programs and runs trials, which numbers gives by their variants' numbers.
func (b *batch) serve(ctx context.Context, programs []rerunnable, numbers map[int]int) error {
	server, err := b.start(ctx, programs, 0)
	if err != nil {
		return err
	}
	if server == nil {
		return b.cold(ctx, numbers)
	}
	defer server.Stop()
	for _, number := range slices.Sorted(maps.Keys(numbers)) {
		i := numbers[number]
		b.reports[i], err = b.Set.Screen(b.trials[i], func(c lang.Case, budget time.Duration) (cases.Execution, error) {
			execution, _, err := b.Remote(ctx, server, strconv.Itoa(number), c, budget, cases.Mode(b.trials[i]))
			return execution, err
		})
		if err != nil {
			return err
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
func (b *batch) cold(ctx context.Context, numbers map[int]int) (err error) {
	defer func() { err = errors.Join(err, b.view.Apply(nil)) }()
	for _, i := range numbers {
		if err := b.view.Apply(b.trials[i].Patch); err != nil {
			return err
		}
		built, err := b.Build(ctx, b.view)
		if err != nil {
			return err
		}
		b.reports[i], err = b.Set.Screen(b.trials[i], func(c lang.Case, budget time.Duration) (cases.Execution, error) {
			if built.Error != "" {
				return cases.Execution{BuildError: built.Error}, nil
			}
			return b.Execute(ctx, b.view, built.Command, c, budget)
		})
		if err != nil {
			return err
		}
	}
	return nil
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
