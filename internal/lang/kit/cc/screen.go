package cc

import (
	"context"

	"github.com/darn/darn/internal/lang"
	"github.com/darn/darn/internal/lang/kit/cases"
	"github.com/darn/darn/internal/lang/kit/schemata"
	"github.com/darn/darn/internal/sandbox"
	"github.com/darn/darn/internal/syntax"
)

// BatchSize implements lang.Warmer.
func (r *runner) BatchSize() int { return 1024 }

// A screen tries each patch in the cheapest build that can hold it: woven with
// the others, as one of several copies of the file, or alone.
type screen struct {
	*builder
	tree   *syntax.Tree
	weaver *schemata.Weaver
	purity purity
	// broken holds the messages of an unpatched program that does not compile,
	// and brokenUpTo the end of the line of its first error.
	broken     string
	brokenUpTo int
	copying    copying
	// harmlessIncludes holds the verdicts of harmless.
	harmlessIncludes map[string]bool
	// witnesses are the unpatched results against which a woven build is checked.
	witnesses map[lang.Outcome]lang.Result
}

// Warm implements lang.Warmer.
func (r *runner) Warm(ctx context.Context, view *sandbox.View) (lang.Screen, error) {
	tree, err := syntax.Parse(r.Grammar, r.File)
	if err != nil {
		return nil, err
	}
	b, err := r.newBuilder(ctx, view)
	if err != nil {
		return nil, err
	}
	s := &screen{builder: b, tree: tree, weaver: schemata.New(r.dialect(), tree), purity: newPurity(tree, r.Plus)}
	s.witnesses, s.harmlessIncludes = map[lang.Outcome]lang.Result{}, map[string]bool{"": true}
	if s.broken, err = b.linkFirst(ctx, r.unit(r.File.Path, r.File.Text), "original"); err != nil {
		return nil, err
	}
	s.brokenUpTo = firstError(r.File, s.broken)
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
	begun, err := s.NewBatch(trials)
	if err != nil {
		return nil, err
	}
	b := &batch{s, begun}
	var unpatched, patched []int
	for i, trial := range trials {
		switch {
		case s.broken != "" && (len(trial.Patch) == 0 || trial.Patch[0].Edits[0].Start > s.brokenUpTo):
			b.Reports[i].BuildError = lang.Clip(s.broken)
		case len(trial.Patch) == 0:
			unpatched = append(unpatched, i)
		default:
			patched = append(patched, i)
		}
	}
	err = b.runAll(ctx, "original", unpatched...)
	for _, i := range unpatched {
		s.noteWitnesses(b.Reports[i])
	}
	if err == nil && s.broken == "" {
		patched, err = b.woven(ctx, patched)
	}
	if err == nil && s.broken == "" {
		patched, err = b.copied(ctx, patched)
	}
	for _, i := range patched {
		if err == nil {
			err = b.alone(ctx, i)
		}
	}
	return b.Reports, err
}

func (b *batch) alone(ctx context.Context, i int) error {
	messages, err := b.link(ctx, b.unit(b.File.Path, b.Trials[i].Patch.Text(b.File)), "alone")
	if err != nil || messages != "" {
		b.Reports[i].BuildError = lang.Clip(messages)
		return err
	}
	return b.runAll(ctx, "alone", i)
}

// runAll runs trials on a binary that holds one version of the program.
func (b *batch) runAll(ctx context.Context, binary string, indices ...int) (err error) {
	server := b.server(binary, 0)
	defer server.Stop()
	for _, i := range indices {
		if b.Reports[i], err = b.ScreenRemote(ctx, server, "0", b.Trials[i]); err != nil {
			return err
		}
	}
	return nil
}
