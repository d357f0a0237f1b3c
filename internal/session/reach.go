package session

import (
	"math/big"

	"github.com/darn/darn/internal/lang"
	"github.com/darn/darn/internal/project"
	"github.com/darn/darn/internal/source"
	"github.com/darn/darn/internal/syntax"
)

// A reach says which tests an edit can affect. A set of tests is a bit for each
// index, and the nil set is every test.
type reach struct {
	subject *project.Subject
	byLine  map[string]map[int]*big.Int
	// measured holds the tests whose coverage is known.
	measured big.Int
	bySpan   map[place]*big.Int
}

type place struct {
	path string
	span source.Span
}

func newReach(s *project.Subject, tests []*test, coverage map[string]lang.Coverage) *reach {
	r := &reach{subject: s, byLine: map[string]map[int]*big.Int{}, bySpan: map[place]*big.Int{}}
	for _, t := range tests {
		for path, lines := range coverage[t.id] {
			if r.byLine[path] == nil {
				r.byLine[path] = map[int]*big.Int{}
			}
			for _, line := range lines {
				if r.byLine[path][line] == nil {
					r.byLine[path][line] = new(big.Int)
				}
				set := r.byLine[path][line]
				set.SetBit(set, t.index, 1)
				// A test that ran no line may still read a constant, or start a process.
				r.measured.SetBit(&r.measured, t.index, 1)
			}
		}
	}
	return r
}

func (r *reach) includes(set *big.Int, t *test) bool {
	return set.Bit(t.index) == 1 || !r.measures(t)
}

func (r *reach) measures(t *test) bool { return r.measured.Bit(t.index) == 1 }

func (r *reach) of(patch source.Patch) *big.Int {
	if len(r.byLine) == 0 || len(patch) == 0 {
		return nil
	}
	union := new(big.Int)
	for _, change := range patch {
		for _, edit := range change.Edits {
			at := place{change.File.Path, edit.Span()}
			set, known := r.bySpan[at]
			if !known {
				set = r.ofSpan(at)
				r.bySpan[at] = set
			}
			if set == nil {
				return nil
			}
			union.Or(union, set)
		}
	}
	return union
}

// ofSpan widens the span to the nearest statement that some test ran, since a
// line that none ran may be one that coverage does not count. Code outside any
// function, or in one that no test calls, may run at start-up for all of them.
func (r *reach) ofSpan(at place) *big.Int {
	tree, err := r.subject.Tree(at.path)
	if err != nil {
		return nil
	}
	// A neighbour on each side makes an insertion count for the block around it.
	span := at.span
	if span.Start == span.End {
		span = source.Span{Start: max(span.Start-1, 0), End: min(span.End+1, len(tree.File.Text))}
	}
	for node := tree.Enclosing(span); node != nil; node = node.Parent {
		if !node.Statement && !node.Is(syntax.Function) {
			continue
		}
		// What a declaration or a definition says holds beyond its own lines.
		topLevel := node.Inside(syntax.Function, syntax.If, syntax.Loop) == nil
		if topLevel && !node.Is(syntax.Function, syntax.If, syntax.Loop) {
			return nil
		}
		if node.Is(syntax.Declaration) || node.Is(syntax.Function) && (node.Body() == nil || !node.Body().Contains(span)) {
			continue
		}
		set := new(big.Int)
		first, last := tree.File.Lines(node.Span)
		for line := first; line <= last; line++ {
			if tests := r.byLine[at.path][line]; tests != nil {
				set.Or(set, tests)
			}
		}
		if set.Sign() != 0 {
			return set
		}
	}
	return nil
}
