package testcode

import (
	"regexp"
	"slices"
	"strings"

	"github.com/darn/darn/internal/syntax"
)

// A Fate is what a new version of a file does to a test of the old one.
type Fate string

// The fates.
const (
	Extended Fate = "extended" // it only gains statements or cases
	Edited   Fate = "edited"
	Deleted  Fate = "deleted"
)

// A Difference is an old test, or a function beside the tests, that is not as it was.
type Difference struct {
	// Name is empty for the code outside them all.
	Name string
	Line int
	Fate Fate
}

// Compare lists what became of the tests of a file. Comments, layout, imports
// and new tests are no difference.
func Compare(before, after *syntax.Tree) []Difference {
	c := comparison{before: before, after: after}
	old, now := units(before), units(after)
	var found []Difference
	for _, u := range old {
		i := slices.IndexFunc(now, func(other unit) bool { return other.path == u.path })
		if i < 0 {
			found = append(found, Difference{u.name, before.File.Line(u.node.Start), Deleted})
			continue
		}
		if fate := c.fate(u.node, now[i].node); fate != "" {
			found = append(found, Difference{u.name, before.File.Line(u.node.Start), fate})
		}
		now = slices.Delete(now, i, i+1)
	}
	c.apart = map[*syntax.Node]bool{}
	for _, u := range slices.Concat(old, units(after)) {
		c.apart[u.node] = true
	}
	if c.fate(before.Root, after.Root) == Edited {
		found = append(found, Difference{Line: 1, Fate: Edited})
	}
	return found
}

// A unit is a named function, or a call that gives a function a title, with no such call inside.
type unit struct {
	name string
	// path adds the names of what encloses it.
	path string
	node *syntax.Node
}

func units(tree *syntax.Tree) []unit {
	var found []unit
	var visit func(n *syntax.Node, path string)
	visit = func(n *syntax.Node, path string) {
		name := title(tree, n)
		if n.Is(syntax.Function, syntax.Class) {
			name = tree.Text(n.Name())
		}
		if macro.MatchString(name) && n.Is(syntax.Function) {
			name = strings.Trim(strings.ReplaceAll(tree.Text(n.ParameterList()), ", ", "."), "()")
		}
		groups := n.Is(syntax.Class) || n.Is(syntax.Call) && holds(n, func(inner *syntax.Node) bool { return inner != n && title(tree, inner) != "" })
		if name != "" && !groups && StatementOf(n) != nil {
			found = append(found, unit{name, path + "\x00" + name, StatementOf(n)})
			return
		}
		if name != "" {
			path += "\x00" + name
		}
		for _, child := range n.Children {
			visit(child, path)
		}
	}
	visit(tree.Root, "")
	return found
}

var macro = regexp.MustCompile(`^(TYPED_)?TEST(_[A-Z]+)?$`)

// title returns the text that a call gives with a function, as in it("adds", () => {}).
func title(tree *syntax.Tree, n *syntax.Node) string {
	if !n.Is(syntax.Call) {
		return ""
	}
	arguments := n.Arguments()
	if len(arguments) == 0 || !arguments[0].Is(syntax.String) || !n.Child("block").Is(syntax.Function) &&
		!slices.ContainsFunc(arguments, func(argument *syntax.Node) bool { return argument.Is(syntax.Function) }) {
		return ""
	}
	return strings.Trim(tree.Text(arguments[0]), "\"'`")
}

type comparison struct {
	before, after *syntax.Tree
	// apart holds the nodes that are compared on their own.
	apart map[*syntax.Node]bool
}

// fate returns "" if nothing differs.
func (c comparison) fate(old, now *syntax.Node) Fate {
	was, is := c.parts(c.before, old), c.parts(c.after, now)
	switch {
	case old.Kind != now.Kind:
		return Edited
	case len(old.Children) == 0 || old.Is(syntax.String):
		if c.before.Text(old) != c.after.Text(now) {
			return Edited
		}
		return ""
	}
	var fate Fate
	for _, part := range is {
		inner := Edited
		if len(was) > 0 {
			inner = c.fate(was[0], part)
		}
		switch {
		case inner != Edited:
			was, fate = was[1:], max(fate, inner)
		case now.Is(syntax.List) && !now.Inside(syntax.List).Is(syntax.List) && !c.inAssertion(now), part.Statement && !c.leaves(part):
			fate = Extended
		default:
			return Edited
		}
	}
	if len(was) > 0 {
		return Edited
	}
	return fate
}

func (c comparison) inAssertion(n *syntax.Node) bool {
	statement := StatementOf(n)
	return statement != nil && Asserts(c.after, statement)
}

// leaves reports whether a new statement could end its test early, or skip it.
func (c comparison) leaves(statement *syntax.Node) bool {
	return statement.Inside(syntax.Function) != nil && !Asserts(c.after, statement) && holds(statement, func(n *syntax.Node) bool {
		return n.Is(syntax.Return, syntax.Continue, syntax.Break) && n.Inside(syntax.Function) == statement.Inside(syntax.Function) ||
			n.Is(syntax.Identifier) && skips.MatchString(c.after.Text(n))
	})
}

var requires = regexp.MustCompile(`^require|^(const|let|var)\b[^=]*=\s*require\(`)

func (c comparison) parts(tree *syntax.Tree, n *syntax.Node) []*syntax.Node {
	return slices.DeleteFunc(slices.Clone(n.Children), func(child *syntax.Node) bool {
		text := tree.Text(child)
		return c.apart[child] || child.Is(syntax.Comment, syntax.Import) || child.Statement && requires.MatchString(text) ||
			strings.Trim(text, ",; \t\r\n") == ""
	})
}
