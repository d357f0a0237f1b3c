package script

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/darn/darn/internal/lang"
	"github.com/darn/darn/internal/sandbox"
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

// Cover runs a copy of the program with a probe at each statement. That needs no
// extension of the interpreter, and what was reached is known however a run ends.
func (r runner) Cover(ctx context.Context, view *sandbox.View, req lang.Request, files []string) (map[string]lang.Coverage, error) {
	covered := map[string]lang.Coverage{}
	tree, err := syntax.Parse(r.Grammar, r.File)
	if err != nil || len(tree.Errors()) > 0 || !slices.Contains(files, r.File.Path) {
		return covered, err
	}
	probed := r.instrument(tree)
	text := r.whole(source.Apply(r.File.Text, probed.edits))
	s, err := r.start(ctx, view)
	if err != nil {
		return nil, err
	}
	defer s.helper.Stop()
	started, hung := time.Now(), false
	for _, c := range r.Select(req.Tests) {
		if req.Timeout > 0 && time.Since(started) > req.Timeout {
			break
		}
		execution, reached, err := s.run(ctx, text, c, req.Budget(c.ID, hung), "cover")
		if err != nil {
			return nil, err
		}
		hung = hung || execution.TimedOut
		if reached != "" && execution.Crash != needsCold {
			covered[c.ID] = lang.Coverage{r.File.Path: probed.linesOf(reached)}
		}
	}
	return covered, nil
}

type instrumented struct {
	edits []source.Edit
	// lines holds, by probe, the lines of its statement without those of the
	// statements inside. Probe 0 stands for the file, and is always reached.
	lines [][]int
}

func (r runner) instrument(tree *syntax.Tree) instrumented {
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
			site = r.Site(tree, n)
		}
		if site != Nowhere {
			probe = len(out.lines)
			out.lines = append(out.lines, nil)
			if site == Braced {
				out.insert(n.Start, "{")
			}
			out.insert(n.Start, fmt.Sprintf(r.Probe, probe))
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
