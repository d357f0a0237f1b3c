package schemata

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/darn/darn/internal/source"
	"github.com/darn/darn/internal/syntax"
)

// A Weaver weaves patches to a set of files that compile as they are.
type Weaver struct {
	dialect *Dialect
	layouts map[string]*layout
}

// New returns a Weaver for the given files.
func New(dialect *Dialect, trees ...*syntax.Tree) *Weaver {
	w := &Weaver{dialect: dialect, layouts: map[string]*layout{}}
	for _, tree := range trees {
		w.Add(tree)
	}
	return w
}

// Add makes one more file known. A patch to an unknown file is not woven.
func (w *Weaver) Add(tree *syntax.Tree) { w.layouts[tree.File.Path] = newLayout(w.dialect, tree) }

// A Diagnostic is one error of a compiler.
type Diagnostic struct {
	// Path is a key of Build.Files. Anything else blames no variant.
	Path string
	// Lines count from 1 in the woven file. The first that holds a variant's code
	// is blamed: after the error's own line come those that instantiated it.
	Lines   []int
	Message string
}

// An Attempt compiles a build. If that works it runs the variants and returns
// no diagnostics; otherwise it returns at least one.
type Attempt func(context.Context, *Build) ([]Diagnostic, error)

// Leftovers are the patches that were in no build that compiled, by index.
type Leftovers struct {
	// Rejected holds the compiler's message for each patch that it blamed.
	Rejected map[int]string
	// Alone lists, in order, the patches that need a build of their own.
	Alone []int
}

// All lists them in order, whatever the reason.
func (l Leftovers) All() []int {
	return slices.Sorted(slices.Values(slices.AppendSeq(slices.Clone(l.Alone), maps.Keys(l.Rejected))))
}

// Run gets as many patches as it can into builds that compile, usually one.
// The empty patch is a variant like any other.
//
// Variants that the compiler blames are dropped. An error in shared code makes
// the function around it switch as a whole; if that does not help, the batch is
// halved until the cause stands alone.
func (w *Weaver) Run(ctx context.Context, patches []source.Patch, attempt Attempt) (Leftovers, error) {
	b := &batch{Weaver: w, patches: patches, attempt: attempt, whole: map[*syntax.Node]bool{}}
	b.Rejected = map[int]string{}
	all := make([]int, len(patches))
	for i := range all {
		all[i] = i
	}
	err := b.run(ctx, all)
	slices.Sort(b.Alone)
	return b.Leftovers, err
}

type batch struct {
	*Weaver
	Leftovers
	patches []source.Patch
	attempt Attempt
	// whole holds the function bodies inside which weaving broke the build.
	whole map[*syntax.Node]bool
}

func (b *batch) run(ctx context.Context, pending []int) error {
	for {
		if err := ctx.Err(); err != nil {
			return err
		}
		variants := b.place(pending)
		if len(variants) == 0 {
			return nil
		}
		build := b.weave(variants)
		diagnostics, err := b.attempt(ctx, build)
		if err != nil || len(diagnostics) == 0 {
			return err
		}
		progress := b.blame(build, diagnostics) || b.coarsen(build, diagnostics)
		pending = nil
		for _, v := range build.Variants {
			if _, rejected := b.Rejected[v.Patch]; !rejected {
				pending = append(pending, v.Patch)
			}
		}
		if progress {
			continue
		}
		if len(pending) <= 2 {
			b.Alone = append(b.Alone, pending...)
			return nil
		}
		half := len(pending) / 2
		if err := b.run(ctx, pending[:half]); err != nil {
			return err
		}
		pending = pending[half:]
	}
}

func (b *batch) place(pending []int) []Variant {
	var variants []Variant
	for _, index := range pending {
		if options, ok := b.options(b.patches[index]); ok {
			variants = append(variants, Variant{Patch: index, options: options})
		} else {
			b.Alone = append(b.Alone, index)
		}
	}
	return variants
}

func (b *batch) options(patch source.Patch) ([]option, bool) {
	var all []option
	for _, change := range patch {
		layout, known := b.layouts[change.File.Path]
		if !known {
			return nil, false
		}
		options, ok := layout.place(change, b.whole)
		if !ok {
			return nil, false
		}
		all = append(all, options...)
	}
	return all, true
}

func (build *Build) origin(path string, line int) (origin, bool) {
	origins := build.origins[path]
	if line < 1 || line > len(origins) {
		return origin{}, false
	}
	return origins[line-1], true
}

// blame rejects the variants that diagnostics point at, and reports whether there were any.
func (b *batch) blame(build *Build, diagnostics []Diagnostic) bool {
	before := len(b.Rejected)
	for _, d := range diagnostics {
		for _, line := range d.Lines {
			at, _ := build.origin(d.Path, line)
			if at.number == 0 {
				continue
			}
			patch := build.Variants[at.number-1].Patch
			if _, known := b.Rejected[patch]; !known {
				b.Rejected[patch] = fmt.Sprintf("%s:%d: %s", d.Path, b.layouts[d.Path].tree.File.Line(at.offset), d.Message)
			}
			break
		}
	}
	return len(b.Rejected) > before
}

// coarsen marks the functions that diagnostics point at to be switched as a
// whole, and reports whether any was not already.
func (b *batch) coarsen(build *Build, diagnostics []Diagnostic) bool {
	before := len(b.whole)
	for _, d := range diagnostics {
		for _, line := range d.Lines {
			at, ok := build.origin(d.Path, line)
			if !ok {
				continue
			}
			l := b.layouts[d.Path]
			if body := l.body(l.tree, l.innermost(source.Span{Start: at.offset, End: at.offset})); body != nil {
				b.whole[body] = true
			}
		}
	}
	return len(b.whole) > before
}
