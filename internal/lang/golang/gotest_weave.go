package golang

import (
	"context"
	"errors"
	"maps"
	"path"
	"regexp"
	"slices"
	"strconv"

	"github.com/darn/darn/internal/lang/kit/schemata"
	"github.com/darn/darn/internal/source"
	"github.com/darn/darn/internal/syntax"
)

// runWoven runs the weavable trials, and lists as alone those that it cannot.
func (b *projectBatch) runWoven(ctx context.Context) error {
	patches := make([]source.Patch, len(b.weavable))
	for k, w := range b.weavable {
		patches[k] = w.narrow
		if err := b.teachWeaver(w.narrow); err != nil {
			return err
		}
	}
	var clean map[string]string
	typeCheck := func(_ context.Context, build *schemata.Build) ([]schemata.Diagnostic, error) {
		if maps.Equal(build.Files, clean) {
			return nil, nil
		}
		diagnostics := b.checkWoven(build.Files)
		if diagnostics == nil {
			clean = build.Files
		}
		return diagnostics, nil
	}
	// A first pass, which builds nothing, finds the patches that need their wide form.
	left, err := b.weaver.Run(ctx, patches, typeCheck)
	if err != nil {
		return err
	}
	for _, k := range left.All() {
		patches[k] = b.weavable[k].wide
	}
	left, err = b.weaver.Run(ctx, patches, func(ctx context.Context, build *schemata.Build) ([]schemata.Diagnostic, error) {
		if diagnostics, _ := typeCheck(ctx, build); diagnostics != nil {
			return diagnostics, nil
		}
		return b.runBuild(ctx, build)
	})
	for _, k := range left.All() {
		err = errors.Join(err, b.leaveAlone(ctx, b.weavable[k].trial))
	}
	return err
}

func (s *projectScreen) teachWeaver(patch source.Patch) error {
	for _, change := range patch {
		name := change.File.Path
		if s.valueTypes[name] != nil {
			continue
		}
		tree, err := syntax.Parse(grammar, change.File)
		if err != nil {
			return err
		}
		p := s.loaded[path.Dir(name)]
		s.valueTypes[name] = valueTypes(p.syntaxOf(name), p.original.pkg, p.original.info)
		s.weaver.Add(tree)
	}
	return nil
}

func (s *projectScreen) checkWoven(files map[string]string) []schemata.Diagnostic {
	var diagnostics []schemata.Diagnostic
	for _, p := range s.packagesOf(files) {
		texts := map[string]string{path.Join(p.dir, selectorFile): "package " + p.Name + switches}
		for name, text := range files {
			if p.sources[name] != nil {
				texts[name] = p.withAliases(name, text)
			}
		}
		diagnostics = append(diagnostics, p.check(texts, everything).diagnostics()...)
	}
	return diagnostics
}

var compilerMessage = regexp.MustCompile(`(?m)^([^\s:][^:\n]*\.go):(\d+)(?::\d+)?: (.*)$`)

// runBuild runs every variant of a build, unless it turns out not to compile.
func (b *projectBatch) runBuild(ctx context.Context, build *schemata.Build) ([]schemata.Diagnostic, error) {
	woven := wovenBuild{packages: b.packagesOf(build.Files), variants: map[source.Key]int{}}
	for _, name := range slices.Sorted(maps.Keys(build.Files)) {
		p := b.loaded[path.Dir(name)]
		whole := source.Edit{End: len(p.sources[name].Text), New: p.withAliases(name, build.Files[name])}
		woven.patch = append(woven.patch, p.sources[name].Edit(whole)...)
	}
	for _, v := range build.Variants {
		trial := b.trials[b.weavable[v.Patch].trial]
		woven.variants[trial.Patch.Key()] = v.Number
		woven.optimise = woven.optimise || len(trial.Checks) > 0 && trial.Checks[0].Budget > heavyBudget
	}
	if err := b.stage.setWoven(woven); err != nil {
		return nil, err
	}
	for _, v := range build.Variants {
		if err := b.run(ctx, b.weavable[v.Patch].trial, v.Number); err != nil {
			return nil, err
		}
		if messages := b.stage.messages; messages != "" {
			diagnostics := []schemata.Diagnostic{{Message: messages}}
			for _, match := range compilerMessage.FindAllStringSubmatch(messages, -1) {
				line, _ := strconv.Atoi(match[2])
				diagnostics = append(diagnostics, schemata.Diagnostic{Path: match[1], Lines: []int{line}, Message: match[3]})
			}
			return diagnostics, b.stage.unpatch()
		}
	}
	return nil, nil
}
