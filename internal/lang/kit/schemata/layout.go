package schemata

import (
	"regexp"
	"slices"
	"strings"

	"github.com/darn/darn/internal/source"
	"github.com/darn/darn/internal/syntax"
)

// A layout is what weaving needs to know about one file.
type layout struct {
	*Dialect
	tree   *syntax.Tree
	labels []label
	lists  map[*syntax.Node]list
}

// A list holds statements that run in sequence.
type list struct {
	inside  source.Span
	members []member
}

// A member is one statement. It may be several nodes, because a macro such as
// rep(i, n) parses as a statement of its own that lacks its semicolon.
type member struct {
	source.Span
	first  *syntax.Node
	pinned bool
}

// A label belongs to its whole function, so each copy needs another name.
type label struct {
	name       string
	definition source.Span
	mentions   source.Span
	pattern    *regexp.Regexp
}

func newLayout(d *Dialect, tree *syntax.Tree) *layout {
	l := &layout{Dialect: d, tree: tree, lists: map[*syntax.Node]list{}}
	for n := range tree.Root.Walk() {
		switch {
		case d.isList(n):
			l.lists[n] = l.readList(n)
		case n.Kind == "labeled_statement" && len(n.Children) > 0:
			l.addLabel(n.Children[0])
		}
	}
	return l
}

func (l *layout) readList(n *syntax.Node) list {
	opener := slices.IndexFunc(n.Children, func(c *syntax.Node) bool {
		return c.Kind == "{" || c.Kind == ":"
	})
	if opener < 0 {
		return list{inside: source.Span{Start: -1, End: -1}}
	}
	result := list{inside: source.Span{Start: n.Children[opener].End, End: n.End}}
	open := false
	for _, c := range n.Children[opener+1:] {
		if c.Kind == "}" {
			result.inside.End = c.Start
		}
		if !c.Named || c.Role == syntax.Comment || c.Start == c.End {
			continue
		}
		if !open {
			result.members = append(result.members, member{Span: c.Span, first: c})
		}
		last := &result.members[len(result.members)-1]
		last.End = c.End
		last.pinned = last.pinned || c.Kind == "ERROR" || l.Pinned(l.tree, c)
		text := l.tree.Text(c)
		open = !l.complete(text) && text[0] != '#'
	}
	if open {
		result.members[len(result.members)-1].pinned = true
	}
	return result
}

func (l *layout) addLabel(name *syntax.Node) {
	body := l.body(l.tree, name)
	if body == nil {
		return
	}
	found := label{name: l.tree.Text(name), definition: name.Span, mentions: name.Span}
	for n := range body.Walk() {
		if n.Kind == name.Kind && l.tree.Text(n) == found.name {
			found.mentions = hull(found.mentions, n.Span)
		}
	}
	quoted := regexp.QuoteMeta(found.name)
	found.pattern = regexp.MustCompile(`\b(?:goto|break|continue)\s+` + quoted + `\b|\b` + quoted + `\s*:(?:[^:=]|$)`)
	l.labels = append(l.labels, found)
}

// entered reports whether code outside span may jump to a label inside it.
func (l *layout) entered(span source.Span) bool {
	return slices.ContainsFunc(l.labels, func(lb label) bool {
		return span.Contains(lb.definition) && !span.Contains(lb.mentions)
	})
}

// relabel adds suffix to the labels of code, which is a copy of span.
func (l *layout) relabel(span source.Span, code, suffix string) string {
	for _, lb := range l.labels {
		if !span.Contains(lb.definition) {
			continue
		}
		code = lb.pattern.ReplaceAllStringFunc(code, func(match string) string {
			end := len(match)
			if strings.Contains(match, ":") {
				end = len(lb.name)
			}
			return match[:end] + suffix + match[end:]
		})
	}
	return code
}

// innermost returns the smallest named node around span. An insertion at the
// edge of a node belongs to that node.
func (l *layout) innermost(span source.Span) *syntax.Node {
	n := l.tree.Root
	for {
		i := slices.IndexFunc(n.Children, func(c *syntax.Node) bool { return c.Named && c.Contains(span) })
		if i < 0 {
			return n
		}
		n = n.Children[i]
	}
}

// standsAlone reports whether n is one statement that is not a member of a
// list: a block, or a body without braces.
func (l *layout) standsAlone(n *syntax.Node) bool {
	if n.Parent == nil || l.isList(n.Parent) || l.Pinned(l.tree, n) {
		return false
	}
	text := l.tree.Text(n)
	if l.isList(n) {
		return strings.HasPrefix(text, "{")
	}
	governed := n.Field == "body" || n.Field == "consequence" || n.Field == "alternative" ||
		n.Parent.Kind == "else_clause" || n.Parent.Kind == "labeled_statement"
	return governed && strings.HasSuffix(n.Kind, "_statement") && l.complete(text)
}

func hull(a, b source.Span) source.Span {
	return source.Span{Start: min(a.Start, b.Start), End: max(a.End, b.End)}
}
