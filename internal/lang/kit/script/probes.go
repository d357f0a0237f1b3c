package script

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/darn/darn/internal/source"
	"github.com/darn/darn/internal/syntax"
)

// A Site says how a probe can be put at a node.
type Site int

// The sites.
const (
	Nowhere Site = iota
	Before       // a statement in a list of statements
	Braced       // the lone body of a branch or loop, which needs braces to take a second
)

// Probes returns the edits that put probe, a format for its number, at each
// site of one of a project's files, and the lines that each number stands for.
func Probes(tree *syntax.Tree, probe string, site func(*syntax.Tree, *syntax.Node) Site) ([]source.Edit, [][]int) {
	probed := instrument(tree, probe, site)
	return probed.edits, probed.lines
}

type instrumented struct {
	edits []source.Edit
	// lines holds, by probe, the lines of its statement without those of the
	// statements inside. Probe 0 stands for the file, and is always reached.
	lines [][]int
}

func instrument(tree *syntax.Tree, format string, siteOf func(*syntax.Tree, *syntax.Node) Site) instrumented {
	out := instrumented{lines: [][]int{nil}}
	// A brace must close at the last token: a statement's node may end in a comment.
	lastToken := 0
	var visit func(n *syntax.Node, probe int)
	visit = func(n *syntax.Node, probe int) {
		if n.Kind == "comment" || n.Start == n.End {
			return
		}
		site := Nowhere
		if n.Parent != nil && n.Named {
			site = siteOf(tree, n)
		}
		if site != Nowhere {
			probe = len(out.lines)
			out.lines = append(out.lines, nil)
			if site == Braced {
				out.insert(n.Start, "{")
			}
			out.insert(n.Start, fmt.Sprintf(format, probe))
		}
		if len(n.Children) == 0 {
			first, last := tree.File.Lines(n.Span)
			for line := first; line <= last; line++ {
				out.lines[probe] = append(out.lines[probe], line)
			}
			out.lines[probe], lastToken = slices.Compact(out.lines[probe]), n.End
		}
		for _, child := range n.Children {
			visit(child, probe)
		}
		if site == Braced {
			out.insert(lastToken, ";}")
		}
	}
	visit(tree.Root, 0)
	return out
}

func (p *instrumented) insert(at int, text string) {
	p.edits = append(p.edits, source.Edit{Start: at, End: at, New: text})
}

func (p *instrumented) linesOf(probes string) []int {
	lines := slices.Clone(p.lines[0])
	for word := range strings.FieldsSeq(probes) {
		if probe, err := strconv.Atoi(word); err == nil && 0 < probe && probe < len(p.lines) {
			lines = append(lines, p.lines[probe]...)
		}
	}
	slices.Sort(lines)
	return slices.Compact(lines)
}
