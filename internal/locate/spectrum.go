package locate

import (
	"fmt"
	"math"

	"github.com/darn/darn/internal/syntax"
	"github.com/darn/darn/internal/verify"
)

// A spectrum holds, by file and line, Ochiai's verdict on each line of the
// files that failing tests ran. It is nil without coverage.
type spectrum map[string]map[int]clue

// coverageWeight leaves room above Ochiai's best for the other clues.
const coverageWeight = 0.8

func newSpectrum(b *verify.Baseline) spectrum {
	type count struct{ failing, passing int }
	counts := map[string]map[int]count{}
	for _, r := range b.Failing {
		for path, lines := range b.Coverage[r.ID] {
			for _, line := range lines {
				if counts[path] == nil {
					counts[path] = map[int]count{}
				}
				counts[path][line] = count{failing: counts[path][line].failing + 1}
			}
		}
	}
	if len(counts) == 0 {
		return nil
	}
	for _, id := range b.Passing {
		for path, lines := range b.Coverage[id] {
			if file := counts[path]; file != nil {
				for _, line := range lines {
					file[line] = count{file[line].failing, file[line].passing + 1}
				}
			}
		}
	}
	s := spectrum{}
	for path, file := range counts {
		s[path] = map[int]clue{}
		for line, n := range file {
			s[path][line] = clue{}
			if n.failing > 0 {
				ochiai := float64(n.failing) / math.Sqrt(float64(len(b.Failing)*(n.failing+n.passing)))
				s[path][line] = clue{coverageWeight * ochiai, fmt.Sprintf("run by %d of %d failing and %d of %d passing tests",
					n.failing, len(b.Failing), n.passing, len(b.Passing))}
			}
		}
	}
	return s
}

// A fileSpectrum extends a file's coverage to the lines that it does not count.
type fileSpectrum struct {
	tree  *syntax.Tree
	lines map[int]clue
	// used holds, for each name, the best weight of a line that mentions it.
	used map[string]float64
	best map[*syntax.Node]clue
}

func (s spectrum) of(tree *syntax.Tree) fileSpectrum {
	f := fileSpectrum{tree: tree, lines: s[tree.File.Path], used: map[string]float64{}, best: map[*syntax.Node]clue{}}
	for _, token := range tree.Tokens() {
		if weight := f.lines[tree.File.Line(token.Start)].weight; weight > 0 && token.Is(syntax.Identifier) {
			f.used[tree.Text(token)] = max(f.used[tree.Text(token)], weight)
		}
	}
	return f
}

// startUpWeight is that of code outside functions, which may run before any test.
const startUpWeight = 0.03

// clue returns what coverage says of the line that starts with token.
func (f fileSpectrum) clue(token *syntax.Node, line int) clue {
	if counted, ok := f.lines[line]; ok {
		return counted
	}
	statement := token
	for statement.Parent != nil && !statement.Statement && !statement.Is(syntax.Function) {
		statement = statement.Parent
	}
	// A later line of a statement, or the header of a function or a loop.
	if inherited := f.within(statement); inherited.weight > 0 && !statement.Is(syntax.Class) && statement.Parent != nil {
		if statement.Is(syntax.Function, syntax.If, syntax.Loop) {
			inherited.weight *= 0.7
		}
		return inherited
	}
	function := statement.Inside(syntax.Function)
	switch {
	case function != nil && statement.Is(syntax.Declaration):
		return clue{weight: 0.7 * f.within(statement.Parent).weight}
	case function != nil || statement.Is(syntax.Function) || statement.Inside(syntax.If, syntax.Loop) != nil:
		return clue{}
	}
	for node := range statement.Walk() {
		if node.Is(syntax.Identifier) && f.tree.IsReference(node) && f.used[f.tree.Text(node)] > 0 && !statement.Is(syntax.Import, syntax.Class) {
			return clue{0.7 * f.used[f.tree.Text(node)], "defines a name that failing tests use"}
		}
		if node.Is(syntax.Block, syntax.List, syntax.Call) {
			break
		}
	}
	return clue{weight: startUpWeight}
}

func (f fileSpectrum) within(node *syntax.Node) clue {
	best, known := f.best[node]
	if !known {
		first, last := f.tree.File.Lines(node.Span)
		for line := first; line <= last; line++ {
			if f.lines[line].weight > best.weight {
				best = f.lines[line]
			}
		}
		f.best[node] = best
	}
	return best
}
