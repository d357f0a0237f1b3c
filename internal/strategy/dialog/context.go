package dialog

import (
	"cmp"
	"slices"
	"strings"

	"github.com/darn/darn/internal/source"
	"github.com/darn/darn/internal/syntax"
)

// ContextBytes is a fair limit for Context: about 1,500 tokens.
const ContextBytes = 5000

// Context returns what else in the file bears on the suspect, in at most limit
// bytes: all of a small file, or else the suspect's comment, the headers of its
// classes, the imports, and the definitions that it uses. It is empty where the
// file holds nothing more.
func (s Suspect) Context(limit int) string {
	file := s.File()
	first, last := file.Lines(s.Span)
	before, after := file.Text[:file.LineSpan(first).Start], file.Text[file.LineSpan(last).End:]
	if strings.TrimSpace(plain(file, before+after)) == "" {
		return ""
	}
	shown := make([]bool, file.LineCount()+1)
	parts := s.relevantParts()
	if len(before)+len(after) <= limit {
		parts = []source.Span{{End: len(file.Text)}}
	}
	for _, part := range parts {
		var lines []int
		cost := 0
		for line, end := file.Lines(part); line <= end; line++ {
			if !shown[line] && (line < first || line > last) {
				lines, cost = append(lines, line), cost+size(file.LineSpan(line))
			}
		}
		if cost <= limit {
			limit -= cost
			for _, line := range lines {
				shown[line] = true
			}
		}
	}
	if !slices.Contains(shown, true) {
		return ""
	}
	var out []string
	for line := 1; line < len(shown); line++ {
		switch text := file.LineText(line); {
		case line == first:
			out = append(out, file.Indent(s.Span.Start)+"<the code to fix>")
			line = last
		case shown[line]:
			out = append(out, text)
		case strings.TrimSpace(text) != "" && (len(out) == 0 || out[len(out)-1] != "..."):
			out = append(out, "...")
		}
	}
	return plain(file, strings.Join(out, "\n"))
}

// relevantParts lists stretches of the file, the most telling first.
func (s Suspect) relevantParts() []source.Span {
	own := s.Tree.Enclosing(s.Span)
	used := map[string]bool{}
	for n := range own.Walk() {
		if n.Is(syntax.Identifier, syntax.Type) && s.Span.Contains(n.Span) {
			used[s.Tree.Text(n)] = true
		}
	}
	parts := commentsAbove(own)
	for class := own.Inside(syntax.Class); class != nil; class = class.Inside(syntax.Class) {
		parts = append(parts, header(class))
	}
	var imports, signatures, bodies []source.Span
	for n := range s.Tree.Root.Walk() {
		switch {
		case n.Is(syntax.Import):
			imports = append(imports, n.Span)
		case n.Is(syntax.Function, syntax.Class) && used[s.Tree.Text(n.Name())] && !n.Contains(s.Span):
			signatures, bodies = append(signatures, header(n)), append(bodies, n.Span)
		case n.Is(syntax.Declarator, syntax.Assignment) && n.Inside(syntax.Function) == nil:
			if len(n.Items()) > 0 && used[s.Tree.Text(n.Items()[0])] {
				parts = append(parts, n.Span)
			}
		}
	}
	slices.SortStableFunc(bodies, func(a, b source.Span) int { return cmp.Compare(size(a), size(b)) })
	return slices.Concat(parts, signatures, imports, bodies)
}

// header reaches from a definition's start to its name, which annotations may precede.
func header(definition *syntax.Node) source.Span {
	end := definition.Start + 1
	if part := cmp.Or(definition.ParameterList(), definition.Name()); part != nil {
		end = part.End
	}
	return source.Span{Start: definition.Start, End: end}
}

// commentsAbove returns the comments that lead up to n or to the statement that it begins.
func commentsAbove(n *syntax.Node) []source.Span {
	for !n.Statement && n.Parent != nil && len(n.Parent.Items()) == 1 && n.Parent.Parent != nil && !n.Parent.Is(syntax.Block) {
		n = n.Parent
	}
	if n.Parent == nil {
		return nil
	}
	var comments []source.Span
	siblings := n.Parent.Children
	for i := slices.Index(siblings, n) - 1; i >= 0 && siblings[i].Is(syntax.Comment); i-- {
		comments = append(comments, siblings[i].Span)
	}
	return comments
}
