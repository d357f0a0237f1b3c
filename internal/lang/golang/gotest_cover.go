package golang

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"maps"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/darn/darn/internal/lang"
	"github.com/darn/darn/internal/lang/kit/watch"
	"github.com/darn/darn/internal/sandbox"
	"github.com/darn/darn/internal/source"
)

// Cover implements lang.Coverer, with one build and one process for each package.
// It does not use go test -cover, which knows no single tests and writes nothing after a panic.
func (r *goTest) Cover(ctx context.Context, view *sandbox.View, req lang.Request, files []string) (map[string]lang.Coverage, error) {
	probes := &probeSet{hits: path.Join(view.Scratch(), "hits"), marks: path.Join(view.Scratch(), "marks")}
	session, wanted := watch.NewSession(view, req, &r.pace), newSelection(req.Tests)
	tests := slices.DeleteFunc(goTestFiles(r.project), func(file string) bool {
		return !wanted.whole(path.Dir(file)) && wanted.tests[path.Dir(file)] == nil
	})
	if err := probes.install(view, files, tests); err != nil {
		return nil, err
	}
	flags := append(r.compilerFlags("-dwarf=false -l -N", "./..."), "-vet=off")
	binaries, err := r.build(ctx, view, session, wanted, buildOptions{flags: flags, hasty: true, disposable: true})
	if err = errors.Join(err, view.Apply(nil), probes.reset(view)); err != nil {
		return nil, err
	}
	if len(binaries) == 0 && session.BuildError != "" {
		return nil, fmt.Errorf("the tests do not build with probes: %s", lang.Clip(session.BuildError))
	}
	covered := map[string]lang.Coverage{}
	for _, binary := range binaries {
		own, known := hitsByTest{}, len(session.Results)
		binary.afterProcess = func() error { return probes.collect(view, own) }
		// Tests that run at once cannot be told apart.
		if err := binary.with("-test.parallel=1").runSelected(ctx, session, wanted); err != nil {
			return nil, err
		}
		below := own.withSubtests()
		for _, result := range session.Results[known:] {
			if _, name := splitID(result.ID); result.Outcome != lang.Skip {
				hits := maps.Clone(below.of(name))
				for outer := range outerTests(name) {
					maps.Copy(hits, own[outer])
				}
				covered[result.ID] = probes.lines(hits)
			}
		}
	}
	return covered, nil
}

// install puts probes in the view's sources, and marks in its tests.
func (c *probeSet) install(view *sandbox.View, sources, tests []string) error {
	var patch source.Patch
	for i, name := range slices.Concat(slices.Sorted(slices.Values(sources)), tests) {
		isSource := i < len(sources)
		if !strings.HasSuffix(name, ".go") || isSource && goTestFile.MatchString(name) {
			continue
		}
		text, err := view.ReadFile(name)
		if err != nil {
			return err
		}
		if file := source.NewFile(name, string(text)); isSource {
			patch = append(patch, c.instrument(file)...)
		} else {
			patch = append(patch, c.mark(file)...)
		}
	}
	return view.Apply(patch)
}

func (c *probeSet) reset(view *sandbox.View) error {
	return errors.Join(view.WriteFile(c.hits, make([]byte, len(c.probes))), view.WriteFile(c.marks, nil))
}

// hitsByTest holds sets of probes by a test's name. "" stands for what ran outside any test.
type hitsByTest map[string]map[int]bool

func (h hitsByTest) of(name string) map[int]bool {
	if h[name] == nil {
		h[name] = map[int]bool{}
	}
	return h[name]
}

// withSubtests gives each test the hits of those inside it too.
func (h hitsByTest) withSubtests() hitsByTest {
	all := hitsByTest{}
	for name, hits := range h {
		maps.Copy(all.of(name), hits)
		for outer := range outerTests(name) {
			if outer != "" {
				maps.Copy(all.of(outer), hits)
			}
		}
	}
	return all
}

// outerTests yields "", and the name of each test around the named one.
func outerTests(name string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for i := range name {
			if (i == 0 || name[i] == '/') && !yield(name[:i]) {
				return
			}
		}
	}
}

// collect takes what a process has left, and gives each hit to the innermost tests that were running.
func (c *probeSet) collect(view *sandbox.View, own hitsByTest) error {
	marks, err := view.ReadFile(c.marks)
	left, leftErr := view.ReadFile(c.hits)
	running := []string{""}
	credit := func(hits []int) {
		for _, name := range running {
			if !slices.ContainsFunc(running, func(inner string) bool { return strings.HasPrefix(inner, name+"/") || name == "" && inner != "" }) {
				for _, hit := range hits {
					own.of(name)[hit] = true
				}
			}
		}
	}
	for line := range strings.Lines(string(marks)) {
		mark, numbers, _ := strings.Cut(strings.TrimSpace(line), " ")
		var hits []int
		for word := range strings.FieldsSeq(numbers) {
			if hit, err := strconv.Atoi(word); err == nil {
				hits = append(hits, hit)
			}
		}
		credit(hits)
		if name, begins := strings.CutPrefix(mark, "+"); begins {
			running = append(running, name)
		} else if i := slices.Index(running, strings.TrimPrefix(mark, "-")); i > 0 {
			running = slices.Delete(running, i, i+1)
		}
	}
	var last []int
	for hit, set := range left {
		if set != 0 {
			last = append(last, hit)
		}
	}
	credit(last)
	return errors.Join(err, leftErr, c.reset(view))
}

func (c *probeSet) lines(hits map[int]bool) lang.Coverage {
	coverage := lang.Coverage{}
	for hit := range hits {
		if hit < 0 || hit >= len(c.probes) {
			continue
		}
		for p, line := c.probes[hit], c.probes[hit].first; line <= p.last; line++ {
			coverage[p.file] = append(coverage[p.file], line)
		}
	}
	for file, lines := range coverage {
		slices.Sort(lines)
		coverage[file] = slices.Compact(lines)
	}
	return coverage
}
