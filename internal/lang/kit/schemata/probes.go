package schemata

import (
	"context"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/darn/darn/internal/lang"
	"github.com/darn/darn/internal/lang/kit/cases"
	"github.com/darn/darn/internal/lang/kit/wire"
	"github.com/darn/darn/internal/source"
	"github.com/darn/darn/internal/syntax"
)

// Probes is a set of files in which every statement records that it was reached.
type Probes struct {
	// Files holds the text of each file, with its line numbers unchanged.
	Files map[string]string
	// Count is how many probes there are. They are numbered from 0.
	Count int

	// owners gives, for each file and line, the probes that vouch for it.
	owners map[string]map[int][]int
}

// A probe vouches for the tokens of its span that no inner probe claims.
type probe struct {
	source.Span
	number int
}

// Probe puts a statement, such as "hits[$probe] = 1;", before each statement of
// the given files.
func Probe(dialect *Dialect, statement string, trees ...*syntax.Tree) *Probes {
	p := &Probes{Files: map[string]string{}, owners: map[string]map[int][]int{}}
	for _, tree := range trees {
		p.add(newLayout(dialect, tree), statement)
	}
	return p
}

func (p *Probes) add(l *layout, statement string) {
	var edits []source.Edit
	var probes []probe
	insert := func(at int, text string) { edits = append(edits, source.Edit{Start: at, End: at, New: text}) }
	mark := func(at int, span source.Span) {
		insert(at, strings.ReplaceAll(statement, "$probe", strconv.Itoa(p.Count)))
		probes = append(probes, probe{span, p.Count})
		p.Count++
	}
	var closers []source.Edit
	for n := range l.tree.Root.Walk() {
		statements, isList := l.lists[n]
		if !isList && !l.standsAlone(n) || l.body(l.tree, n) == nil {
			continue
		}
		if !isList {
			insert(n.Start, "{")
			mark(n.Start, n.Span)
			closers = append(closers, source.Edit{Start: n.End, End: n.End, New: "}"})
			continue
		}
		if l.isBody(n) && l.standsAlone(n) {
			function := n.Span
			if n.Parent.Role == syntax.Function {
				function = n.Parent.Span
			}
			mark(statements.inside.Start, function)
		}
		for _, m := range statements.members {
			if l.takesProbe(m) {
				mark(m.Start, m.Span)
			}
		}
	}
	file := l.tree.File
	// At one offset a brace must close before the next statement's probe.
	p.Files[file.Path] = file.Edit(append(closers, edits...)...).Text(file)
	p.owners[file.Path] = lineOwners(l.tree, probes)
}

// takesProbe reports whether a statement may stand before m. None may before a
// case label, a preprocessor line or the call that must open a constructor.
func (l *layout) takesProbe(m member) bool {
	text := l.tree.Text(m.first)
	if l.isList(m.first) {
		return strings.HasPrefix(text, "{")
	}
	return text[0] != '#' && m.first.Kind != "ERROR" && m.first.Kind != "explicit_constructor_invocation"
}

func lineOwners(tree *syntax.Tree, probes []probe) map[int][]int {
	slices.SortStableFunc(probes, func(a, b probe) int { return a.Start - b.Start })
	// A brace or "else" speaks for its line only if nothing else does.
	owners, weak := map[int][]int{}, map[int][]int{}
	var open []probe
	for _, token := range tree.Tokens() {
		for len(probes) > 0 && probes[0].Start <= token.Start {
			open, probes = append(open, probes[0]), probes[1:]
		}
		for len(open) > 0 && open[len(open)-1].End <= token.Start {
			open = open[:len(open)-1]
		}
		if len(open) == 0 || strings.TrimSpace(tree.Text(token)) == "" {
			continue
		}
		number := open[len(open)-1].number
		first, last := tree.File.Lines(token.Span)
		if token.Kind == "}" || token.Kind == "else" {
			weak[first] = append(weak[first], number)
			continue
		}
		for line := first; line <= last; line++ {
			if !slices.Contains(owners[line], number) {
				owners[line] = append(owners[line], number)
			}
		}
	}
	maps.Copy(weak, owners)
	return weak
}

// Coverage returns the lines that ran, given a non-zero byte for each probe that did.
func (p *Probes) Coverage(hits []byte) lang.Coverage {
	coverage := lang.Coverage{}
	for path, owners := range p.owners {
		for line, numbers := range owners {
			if slices.ContainsFunc(numbers, func(n int) bool { return n < len(hits) && hits[n] != 0 }) {
				coverage[path] = append(coverage[path], line)
			}
		}
		slices.Sort(coverage[path])
	}
	return coverage
}

// Collect runs the requested cases in a helper that speaks cases.Set.Remote's
// protocol, and whose extra field holds a byte for each probe.
func (p *Probes) Collect(ctx context.Context, set *cases.Set, helper *wire.Helper, req lang.Request) (map[string]lang.Coverage, error) {
	coverage := map[string]lang.Coverage{}
	hung := false
	for _, c := range set.Select(req.Tests) {
		execution, hits, err := set.Remote(ctx, helper, "0", c, req.Budget(c.ID, hung), "cover")
		if err != nil {
			return nil, err
		}
		hung = hung || execution.TimedOut
		if hits != "" {
			coverage[c.ID] = p.Coverage([]byte(hits))
		}
	}
	return coverage, nil
}
