package follow

import (
	"slices"
	"strings"

	"github.com/aymanbagabas/go-udiff/lcs"

	"github.com/darn/darn/internal/project/index"
	"github.com/darn/darn/internal/syntax"
)

// A version is one file before and after the user's change. Either may be nil.
type version struct {
	old, new *index.File
	// differences holds the smallest parts that changed, and runs the statements that became more or fewer.
	differences, runs []difference
}

// A difference is sibling nodes, and those that took their place. Either may be none.
type difference struct {
	*version
	was, is []*syntax.Node
	// around holds the pairs of nodes that contain it, outermost first.
	around [][2]*syntax.Node
	// previous and following are the unchanged statements beside it, before and after the change.
	previous, following [2]*syntax.Node
}

// swap returns the two sides of a difference that puts one name or string for another.
func (d difference) swap() (was, is *syntax.Node, ok bool) {
	if len(d.was) != 1 || len(d.is) != 1 {
		return nil, nil, false
	}
	was, is = d.was[0], d.is[0]
	return was, is, d.old.IsName(was) && d.new.IsName(is) || was.Is(syntax.String) && is.Is(syntax.String)
}

func partsOf(n *syntax.Node) []*syntax.Node {
	if n.Is(syntax.String) && !slices.ContainsFunc(n.Children, func(c *syntax.Node) bool { return len(c.Children) > 0 }) {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(n.Children), func(c *syntax.Node) bool {
		return c.Is(syntax.Comment) || c.Kind == "\n" || c.Start == c.End
	})
}

// tokensOf returns the leaves of nodes, without comments.
func tokensOf(f *index.File, nodes ...*syntax.Node) (tokens []string) {
	for _, n := range nodes {
		if parts := partsOf(n); len(parts) > 0 {
			tokens = append(tokens, tokensOf(f, parts...)...)
		} else {
			tokens = append(tokens, f.Text(n))
		}
	}
	return tokens
}

// squeezed returns text without its white space.
func squeezed(text string) string { return strings.Join(strings.Fields(text), "") }

// likeness is the share of tokens that two lists have in common, from 0 to 1.
func likeness(a, b []string) float64 {
	counts, shared := map[string]int{}, 0
	for _, token := range a {
		counts[token]++
	}
	for _, token := range b {
		if counts[token]--; counts[token] >= 0 {
			shared++
		}
	}
	return 2 * float64(shared) / float64(max(1, len(a)+len(b)))
}

func (v *version) compare(was, is *syntax.Node, around [][2]*syntax.Node) {
	if squeezed(v.old.Text(was)) == squeezed(v.new.Text(is)) {
		return
	}
	a, b := partsOf(was), partsOf(is)
	if was.Kind != is.Kind || len(a) == 0 || len(b) == 0 || around != nil && v.wraps(was, is) {
		v.differences = append(v.differences, difference{version: v, was: []*syntax.Node{was}, is: []*syntax.Node{is}, around: around})
		return
	}
	around = append(slices.Clip(around), [2]*syntax.Node{was, is})
	for _, run := range lcs.DiffLines(textsOf(v.old, a), textsOf(v.new, b)) {
		whole := difference{version: v, was: a[run.Start:run.End], is: b[run.ReplStart:run.ReplEnd], around: around}
		if run.Start > 0 && run.ReplStart > 0 {
			whole.previous = [2]*syntax.Node{a[run.Start-1], b[run.ReplStart-1]}
		}
		if run.End < len(a) && run.ReplEnd < len(b) {
			whole.following = [2]*syntax.Node{a[run.End], b[run.ReplEnd]}
		}
		if len(whole.was) != len(whole.is) && slices.Concat(whole.was, whole.is)[0].Statement {
			v.runs = append(v.runs, whole)
		}
		v.align(whole)
	}
}

func textsOf(f *index.File, nodes []*syntax.Node) (texts []string) {
	for _, n := range nodes {
		texts = append(texts, squeezed(f.Text(n)))
	}
	return texts
}

// wraps reports whether one expression is the other with more around it.
func (v *version) wraps(was, is *syntax.Node) bool {
	holds := func(f *index.File, outer *syntax.Node, text string) bool {
		for n := range outer.Walk() {
			if n.Kind == was.Kind && f.Text(n) == text {
				return true
			}
		}
		return false
	}
	return was.Is(syntax.Call, syntax.Member, syntax.Index, syntax.Binary) && (holds(v.new, is, v.old.Text(was)) || holds(v.old, was, v.new.Text(is)))
}

// maxAligned bounds the pairs of siblings that are compared token by token.
const maxAligned = 900

// align pairs the siblings of a changed run that resemble each other, and compares each pair.
func (v *version) align(run difference) {
	was, is := run.was, run.is
	if len(was) == len(is) && len(was) > 0 && (len(was) == 1 || !was[0].Statement) {
		for i := range was {
			v.compare(was[i], is[i], run.around)
		}
		return
	}
	bestWas, bestIs, best := -1, -1, 0.5
	if len(was)*len(is) <= maxAligned {
		var later [][]string
		for _, n := range is {
			later = append(later, tokensOf(v.new, n))
		}
		for i, a := range was {
			tokens := tokensOf(v.old, a)
			for j, b := range is {
				if score := likeness(tokens, later[j]); a.Kind == b.Kind && score > best {
					bestWas, bestIs, best = i, j, score
				}
			}
		}
	}
	if bestWas < 0 {
		if len(was)+len(is) > 0 {
			v.differences = append(v.differences, run)
		}
		return
	}
	v.align(difference{version: v, was: was[:bestWas], is: is[:bestIs], around: run.around})
	v.compare(was[bestWas], is[bestIs], run.around)
	v.align(difference{version: v, was: was[bestWas+1:], is: is[bestIs+1:], around: run.around})
}
