package golang

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/darn/darn/internal/lang"
	"github.com/darn/darn/internal/lang/kit/schemata"
	"github.com/darn/darn/internal/sandbox"
	"github.com/darn/darn/internal/source"
)

// BatchSize implements lang.Warmer.
func (r *goTest) BatchSize() int { return 1024 }

// A projectScreen drops the patches that do not type-check and weaves the others
// into the view's files. The test binaries are then go test's own, and start
// afresh for each candidate, so that no state is left from another.
type projectScreen struct {
	*loader
	stage  *stage
	weaver *schemata.Weaver
	// valueTypes has an entry for each file that the weaver knows.
	valueTypes map[string]map[source.Span]string
	// broken says whether the unpatched tests of a folder, or of "" for all, fail to compile.
	broken map[string]bool
}

// Warm implements lang.Warmer.
func (r *goTest) Warm(_ context.Context, view *sandbox.View) (lang.Screen, error) {
	if r.namesFiles() {
		return nil, errors.New("the test command names files, not packages")
	}
	s := &projectScreen{stage: newStage(r, view), valueTypes: map[string]map[source.Span]string{}, broken: map[string]bool{}}
	s.loader, s.weaver = newLoader(r, view, s.stage.unpatch), schemata.New(dialect(s.valueTypes))
	return s, nil
}

// Close implements lang.Screen. No process outlives a call of Screen.
func (s *projectScreen) Close() error { return nil }

// A projectBatch is one call of Screen. Its methods take indices of trials.
type projectBatch struct {
	*projectScreen
	trials   []lang.Trial
	reports  []lang.Report
	checkers map[*goPackage]*unitChecker
	// weavable and alone are the trials that are yet to run.
	weavable []weavable
	alone    []int
}

// A weavable is a trial's patch in two forms that have its effect. The wide one
// copies whole functions, which works where switching an expression does not.
type weavable struct {
	trial        int
	narrow, wide source.Patch
}

// Screen implements lang.Screen.
func (s *projectScreen) Screen(ctx context.Context, trials []lang.Trial) ([]lang.Report, error) {
	b := &projectBatch{projectScreen: s, trials: trials, reports: make([]lang.Report, len(trials)), checkers: map[*goPackage]*unitChecker{}}
	var fresh []int
	for i, trial := range trials {
		// Second tries and runs of the unpatched code need no build of their own.
		variant, staged := s.stage.variantOf(trial.Patch)
		if !staged {
			fresh = append(fresh, i)
		} else if err := b.run(ctx, i, variant); err != nil {
			return nil, err
		}
	}
	for _, i := range fresh {
		if err := errors.Join(b.route(ctx, i), ctx.Err()); err != nil {
			return nil, err
		}
	}
	if len(b.weavable) == 1 {
		b.alone, b.weavable = append(b.alone, b.weavable[0].trial), nil
	}
	// Weaving leaves further trials to run alone.
	for _, step := range []func(context.Context) error{b.runAlone, b.runWoven, b.runAlone} {
		if err := step(ctx); err != nil {
			return nil, err
		}
	}
	return b.reports, nil
}

// route rejects a trial that does not type-check, and otherwise lists it as weavable or alone.
func (b *projectBatch) route(ctx context.Context, i int) error {
	patch, p, err := b.compiledPart(ctx, b.trials[i].Patch)
	switch {
	case err != nil:
		return err
	case patch != nil && p == nil, len(b.trials[i].Patch) == 0:
		b.alone = append(b.alone, i)
		return nil
	case p != nil && p.original.problems != nil:
		// Unless the compiler agrees, the fault lies with darn's type checker.
		broken, err := b.isBroken(ctx, p.dir)
		if broken {
			return b.leaveAlone(ctx, i)
		}
		b.alone = append(b.alone, i)
		return err
	}
	w, err := b.checkUnits(p, patch)
	if errors.Is(err, errOutsideUnits) {
		declared := p.check(patchedTexts(patch), declarationsOnly)
		if b.reject(i, declared) {
			return nil
		}
		if inlined, ok := p.inlineConstants(patch, declared.pkg); ok {
			w, err = b.checkUnits(p, inlined)
		}
		if err != nil {
			return b.leaveAlone(ctx, i)
		}
	}
	if err != nil {
		b.reports[i].BuildError = err.Error()
		return nil
	}
	if b.trials[i].Checks == nil {
		if broken, err := b.isBroken(ctx, ""); broken || err != nil {
			b.alone = append(b.alone, i)
			return err
		}
	}
	w.trial = i
	b.weavable = append(b.weavable, w)
	return nil
}

// compiledPart returns a patch without the files that build constraints leave
// out, and the package that holds all the others, if there is one.
func (b *projectBatch) compiledPart(ctx context.Context, patch source.Patch) (compiled source.Patch, in *goPackage, err error) {
	for _, change := range patch {
		if !strings.HasSuffix(change.File.Path, ".go") {
			return patch, nil, nil
		}
		p, err := b.load(ctx, path.Dir(change.File.Path))
		switch {
		case err != nil:
			return nil, nil, err
		case p.ignores(change):
			continue
		case p.sources[change.File.Path] == nil, in != nil && in != p:
			return patch, nil, nil
		case p.sources[change.File.Path].Text != change.File.Text:
			return nil, nil, fmt.Errorf("%s has changed since the run began", change.File.Path)
		}
		compiled, in = append(compiled, change), p
	}
	return compiled, in, nil
}

func (b *projectBatch) checkUnits(p *goPackage, patch source.Patch) (w weavable, err error) {
	for _, change := range patch {
		if b.checkers[p] == nil {
			b.checkers[p] = newUnitChecker(p)
		}
		narrow, wide, err := b.checkers[p].checkChange(change)
		if err != nil {
			return w, err
		}
		w.narrow, w.wide = append(w.narrow, change.File.Edit(narrow...)...), append(w.wide, change.File.Edit(wide...)...)
	}
	return w, nil
}

// checkWhole rejects a trial that does not type-check with all of its package.
func (b *projectBatch) checkWhole(ctx context.Context, i int) (rejected bool, err error) {
	patch, p, err := b.compiledPart(ctx, b.trials[i].Patch)
	return p != nil && b.reject(i, p.check(patchedTexts(patch), toFirstError)), err
}

// leaveAlone gives a trial a build of its own, if it type-checks.
func (b *projectBatch) leaveAlone(ctx context.Context, i int) error {
	rejected, err := b.checkWhole(ctx, i)
	if !rejected {
		b.alone = append(b.alone, i)
	}
	return err
}

func (b *projectBatch) reject(i int, c *checked) bool {
	if c.problems != nil {
		b.reports[i] = lang.Report{BuildError: lang.Clip(c.messages())}
	}
	return c.problems != nil
}

func (s *projectScreen) isBroken(ctx context.Context, dir string) (bool, error) {
	if broken, known := s.broken[dir]; known {
		return broken, nil
	}
	messages, err := s.stage.compileUnpatched(ctx, dir)
	if err == nil {
		s.broken[dir] = messages != ""
	}
	return messages != "", err
}

func (b *projectBatch) runAlone(ctx context.Context) (err error) {
	for _, i := range b.alone {
		trial := b.trials[i]
		if _, staged := b.stage.variantOf(trial.Patch); !staged || b.stage.woven() {
			// Where no test ran at baseline, it may be vet that objects.
			if err := b.stage.setPatch(trial.Patch, trial.Checks == nil); err != nil {
				return err
			}
		}
		if b.reports[i], err = b.stage.run(ctx, trial, 0); err != nil {
			return err
		}
	}
	b.alone = nil
	return nil
}

// run runs a trial on the stage as it is.
func (b *projectBatch) run(ctx context.Context, i, variant int) (err error) {
	trial := b.trials[i]
	if b.reports[i], err = b.stage.run(ctx, trial, variant); err != nil || variant == 0 || b.reports[i].BuildError != "" || anyFailed(b.reports[i].Results) {
		return err
	}
	if trial.Checks == nil {
		return b.leaveAlone(ctx, i)
	}
	// Only the whole package shows, for one, an import that is no longer used.
	_, err = b.checkWhole(ctx, i)
	return err
}

func anyFailed(results []lang.Result) bool {
	return slices.ContainsFunc(results, func(r lang.Result) bool { return r.Outcome.Failed() })
}

func (s *projectScreen) packagesOf(files map[string]string) []*goPackage {
	var packages []*goPackage
	for _, name := range slices.Sorted(maps.Keys(files)) {
		if p := s.loaded[path.Dir(name)]; !slices.Contains(packages, p) {
			packages = append(packages, p)
		}
	}
	return packages
}
