package rate

import (
	"cmp"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/darn/darn/internal/lang"
	"github.com/darn/darn/internal/rate/inputs"
	"github.com/darn/darn/internal/source"
	"github.com/darn/darn/internal/strategy"
	"github.com/darn/darn/internal/syntax"
)

// mostFiles bounds the files of tests, and of sources, that are read.
const mostFiles = 20

// failingFiles returns the files that hold the failing tests or, if nothing
// says which do, the first few files of tests.
func failingFiles(p *strategy.Problem) []*syntax.Tree {
	names := slices.DeleteFunc(slices.Clone(p.Subject.Tests), func(name string) bool {
		return !slices.ContainsFunc(p.Baseline.Failing, func(r lang.Result) bool { return r.File == name || strings.Contains(r.Message, path.Base(name)) })
	})
	if len(names) == 0 {
		names = p.Subject.Tests
	}
	var trees []*syntax.Tree
	for _, name := range names[:min(len(names), mostFiles)] {
		if tree, err := p.Subject.Tree(name); err == nil {
			trees = append(trees, tree)
		}
	}
	return trees
}

// nearness gives each function's name a number that grows as it gets nearer to a patch.
func nearness(p *strategy.Problem, patch source.Patch) map[string]int {
	near := map[string]int{}
	note := func(name string, level int, edits []source.Edit) {
		tree, err := p.Subject.Tree(name)
		if err != nil {
			return
		}
		for _, f := range tree.Functions() {
			short := f.Name[strings.LastIndex(f.Name, ".")+1:]
			near[short] = max(near[short], level)
			if slices.ContainsFunc(edits, func(e source.Edit) bool { return f.Node.Contains(e.Span()) }) {
				near[short] = level + 1
			}
		}
	}
	run := map[string]bool{}
	for _, failure := range p.Baseline.Failing {
		for name := range p.Baseline.Coverage[failure.ID] {
			run[name] = true
		}
	}
	for _, name := range slices.Sorted(maps.Keys(run))[:min(len(run), mostFiles)] {
		note(name, 1, nil)
	}
	for _, change := range patch {
		note(change.File.Path, 2, change.Edits)
	}
	return near
}

// findSite picks the call in the tests whose arguments are best varied to exercise a patch.
func findSite(p *strategy.Problem, patch source.Patch) (inputs.Site, *inputs.Maker) {
	near := nearness(p, patch)
	var sites []inputs.Site
	for _, tree := range failingFiles(p) {
		sites = append(sites, inputs.Sites(tree)...)
	}
	level := func(s inputs.Site) int {
		if s.Indirect() {
			return 2
		}
		return near[s.Tree.Callee(s.Call)]
	}
	sites = slices.DeleteFunc(sites, func(s inputs.Site) bool { return level(s) == 0 })
	calls := map[string]int{}
	for _, s := range sites {
		calls[s.Callee()]++
	}
	failing := func(s inputs.Site) int {
		if slices.ContainsFunc(p.Baseline.Failing, func(r lang.Result) bool { return holds(r, s) }) {
			return 1
		}
		return 0
	}
	// Among equals the first stays first, since the original may not get past it.
	slices.SortStableFunc(sites, func(a, b inputs.Site) int {
		return cmp.Or(cmp.Compare(failing(b), failing(a)), cmp.Compare(level(b), level(a)), cmp.Compare(calls[b.Callee()], calls[a.Callee()]))
	})
	for _, site := range sites[:min(len(sites), mostFiles)] {
		if trial := inputs.FromCalls(site, sites, p.Seed); trial != nil && len(trial.Vary(2)) > 0 {
			return site, inputs.FromCalls(site, sites, p.Seed)
		}
	}
	return inputs.Site{}, nil
}
