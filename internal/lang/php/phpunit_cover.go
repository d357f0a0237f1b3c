package php

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/darn/darn/internal/lang"
	"github.com/darn/darn/internal/lang/kit/script"
	"github.com/darn/darn/internal/sandbox"
	"github.com/darn/darn/internal/source"
	"github.com/darn/darn/internal/syntax"
)

// A probe prints its file's number and its own the first time that it is reached
// since a method of a test class began. That needs neither Xdebug nor PCOV.
const (
	probeMark   = "\x16darn "
	probeCode   = `isset($GLOBALS['darn']['FILE %[1]d']) || $GLOBALS['darn']['FILE %[1]d'] = \fwrite(\STDOUT, "\x16darn FILE %[1]d\n");`
	forgetProbe = `$GLOBALS['darn'] = [];`
)

// Cover implements lang.Coverer.
func (r *phpunit) Cover(ctx context.Context, view *sandbox.View, req lang.Request, files []string) (map[string]lang.Coverage, error) {
	files = slices.Compact(slices.Sorted(slices.Values(slices.Concat(files, r.testFiles))))
	patch, lines, err := r.instrument(view, files)
	if err == nil {
		err = view.Apply(patch)
	}
	if err != nil {
		return nil, err
	}
	covered := map[string]lang.Coverage{}
	report, err := r.run(ctx, view, req, func(id, hit string) {
		var file, probe uint
		if _, err := fmt.Sscan(hit, &file, &probe); err != nil || file >= uint(len(lines)) || probe >= uint(len(lines[file])) {
			return
		}
		if covered[id] == nil {
			covered[id] = lang.Coverage{}
		}
		for _, line := range lines[file][probe] {
			if at, found := slices.BinarySearch(covered[id][files[file]], line); !found {
				covered[id][files[file]] = slices.Insert(covered[id][files[file]], at, line)
			}
		}
	})
	if err == nil && len(report.Results) == 0 {
		err = fmt.Errorf("the tests do not load with probes: %s", report.BuildError)
	}
	return covered, errors.Join(err, view.Apply(nil))
}

// instrument also returns the lines of each probe of each file.
func (r *phpunit) instrument(view *sandbox.View, files []string) (patch source.Patch, lines [][][]int, err error) {
	lines = make([][][]int, len(files))
	for i, name := range files {
		if !strings.HasSuffix(name, ".php") {
			continue
		}
		text, err := view.ReadFile(name)
		if err != nil {
			return nil, nil, err
		}
		tree, err := syntax.Parse(grammar, source.NewFile(name, string(text)))
		if err != nil || len(tree.Errors()) > 0 {
			continue
		}
		var edits []source.Edit
		if _, isTest := slices.BinarySearch(r.testFiles, name); !isTest {
			edits, lines[i] = script.Probes(tree, strings.ReplaceAll(probeCode, "FILE", fmt.Sprint(i)), probeSite)
		} else {
			for n := range tree.Root.Walk() {
				if n.Kind == "compound_statement" && n.Parent.Kind == "method_declaration" {
					edits = append(edits, source.Edit{Start: n.Start + 1, End: n.Start + 1, New: forgetProbe})
				}
			}
		}
		if edits != nil {
			patch = append(patch, tree.File.Edit(edits...)...)
		}
	}
	return patch, lines, nil
}
