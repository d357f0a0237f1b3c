package inputs

import (
	"regexp"
	"slices"
	"strings"

	"github.com/darn/darn/internal/syntax"
)

// unusual matches interpolation, and the escapes that are longer than two characters.
var unusual = regexp.MustCompile(`\\[xuUN0-9]|[$#]\{|\$[a-zA-Z_]|\n`)

// unquote returns what a plain string literal holds, with its escapes as written.
func unquote(literal string) (content, quote string, ok bool) {
	if len(literal) < 2 || literal[0] != '"' && literal[0] != '\'' || literal[len(literal)-1] != literal[0] {
		return "", "", false
	}
	content, quote = literal[1:len(literal)-1], literal[:1]
	return content, quote, !strings.HasPrefix(content, quote) && !unusual.MatchString(content)
}

// collectors are the functions that make a list of any number of arguments.
var collectors = []string{"asList", "of", "listOf", "newArrayList"}

// read turns an expression into a value. What it does not know stays as it is written.
func read(tree *syntax.Tree, n *syntax.Node) *value {
	written := tree.Text(n)
	if v := parseNumber(written); v != nil {
		return v
	}
	if n.Is(syntax.String, syntax.Character) {
		content, quote, ok := unquote(written)
		if !ok {
			return verbatim(written)
		}
		v := newText(content, quote)
		v.rigid = n.Role == syntax.Character
		return v
	}
	items := n.Items()
	switch {
	case n.Is(syntax.Function, syntax.Type, syntax.Comprehension, syntax.Member, syntax.Binary, syntax.Unary):
		return verbatim(written)
	case len(items) == 1 && items[0].Span == n.Span && !n.Is(syntax.List):
		return read(tree, items[0])
	case n.Is(syntax.List) && !isRecord(tree, n), n.Field == "arguments" && slices.Contains(collectors, tree.Callee(n.Parent)):
		return readList(tree, n)
	}
	v, at := &value{kind: record}, n.Start
	for _, item := range items {
		// Names stay put: they are keys, types and functions.
		isKey := item.Field == "key" || strings.HasPrefix(strings.TrimSpace(tree.File.Text[item.End:n.End]), ":")
		if part := read(tree, item); !isKey && (part.kind != opaque || item.Is(syntax.Boolean)) {
			v.items, v.glue, at = append(v.items, part), append(v.glue, tree.File.Text[at:item.Start]), item.End
		}
	}
	if len(v.items) == 0 {
		return verbatim(written)
	}
	v.glue = append(v.glue, tree.File.Text[at:n.End])
	return v
}

// isRecord reports whether the items of a List each have their own meaning: it
// is a tuple, has keys, or builds a struct.
func isRecord(tree *syntax.Tree, n *syntax.Node) bool {
	written, items := tree.Text(n), n.Items()
	if strings.HasPrefix(written, "(") || len(items) > 0 && items[0].Start == n.Start {
		return true
	}
	if declared := n.Parent.Child("type"); declared != nil && !strings.ContainsAny(tree.Text(declared), "[<") && !strings.Contains(tree.File.Text[n.Parent.Start:n.Start], "[") {
		return true
	}
	return slices.ContainsFunc(items, func(item *syntax.Node) bool {
		return hasKey(item) || isQuoted(tree, item) != isQuoted(tree, items[0]) && strings.HasPrefix(written, "{")
	})
}

func hasKey(item *syntax.Node) bool {
	return slices.ContainsFunc(item.Children, func(c *syntax.Node) bool { return c.Kind == ":" || c.Kind == "=>" })
}

func isQuoted(tree *syntax.Tree, n *syntax.Node) bool { return strings.HasPrefix(tree.Text(n), `"`) }

func readList(tree *syntax.Tree, n *syntax.Node) *value {
	written := tree.Text(n)
	open := strings.IndexAny(written, "([{")
	if open < 0 {
		return verbatim(written)
	}
	v := &value{kind: list, glue: []string{written[:open+1], ", ", written[len(written)-1:]}}
	for _, item := range n.Items() {
		v.items = append(v.items, read(tree, item))
	}
	return v
}

// variables returns the variables that an expression takes from around it.
func variables(tree *syntax.Tree, n *syntax.Node) []*syntax.Variable {
	var found []*syntax.Variable
	for name := range n.Walk() {
		if v := tree.Resolve(name); v != nil && !n.Contains(v.Node.Span) {
			found = append(found, v)
		}
	}
	return found
}

// IsLiteral reports whether an expression uses no variable.
func IsLiteral(tree *syntax.Tree, n *syntax.Node) bool {
	return len(variables(tree, n)) == 0 && (n.Bare().Is(syntax.Boolean, syntax.Null, syntax.String) || read(tree, n).kind != opaque)
}
