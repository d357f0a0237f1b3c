// Package syntax puts tree-sitter behind one language-neutral view.
package syntax

import (
	"iter"
	"slices"
	"strings"
	"sync"

	"github.com/darn/darn/internal/source"
)

// A Role is what a node is, in terms that hold for every language.
type Role uint8

// The roles.
const (
	Other    Role = iota
	Function      // named or not
	Class
	Block
	If
	Loop
	Return
	Declaration
	Assignment
	Import
	Call
	Binary
	Unary
	Identifier // any name: of a variable, a function or a field
	Number
	String
	Comment
	Character
	Boolean
	Null
	Declarator // one name of a Declaration, with its value
	Update     // ++ and --
	Ternary
	Index
	Slice
	Member
	Group // an expression in parentheses
	List  // a literal list, tuple, set or array
	Comprehension
	Cast
	Type
	Parameters
	Break
	Continue
	Throw
	Error // text that does not parse, or an empty node where a token is missing
)

// A Node is immutable and holds no C memory.
type Node struct {
	source.Span
	Role Role
	// Kind and Field are tree-sitter's names for the node and its place in Parent.
	Kind, Field string
	Named       bool
	// Statement says that the node is a direct member of a block or of the file.
	Statement bool
	Parent    *Node
	Children  []*Node
}

// Is reports whether n is not nil and has one of the roles.
func (n *Node) Is(roles ...Role) bool { return n != nil && slices.Contains(roles, n.Role) }

// Walk yields n and its descendants in source order.
func (n *Node) Walk() iter.Seq[*Node] {
	return func(yield func(*Node) bool) {
		n.walk(yield)
	}
}

func (n *Node) walk(yield func(*Node) bool) bool {
	if !yield(n) {
		return false
	}
	for _, child := range n.Children {
		if !child.walk(yield) {
			return false
		}
	}
	return true
}

// Child returns the first child in the given field, or nil.
func (n *Node) Child(field string) *Node {
	if n == nil {
		return nil
	}
	for _, child := range n.Children {
		if child.Field == field {
			return child
		}
	}
	return nil
}

func (n *Node) firstOf(fields ...string) *Node {
	for _, field := range fields {
		if child := n.Child(field); child != nil {
			return child
		}
	}
	return nil
}

// Items returns the named children without comments.
func (n *Node) Items() []*Node {
	if n == nil {
		return nil
	}
	var items []*Node
	for _, child := range n.Children {
		if child.Named && child.Role != Comment {
			items = append(items, child)
		}
	}
	return items
}

// Inside returns the nearest proper ancestor with one of the roles, or nil.
func (n *Node) Inside(roles ...Role) *Node {
	for p := n.Parent; p != nil; p = p.Parent {
		if p.Is(roles...) {
			return p
		}
	}
	return nil
}

// A Tree is a parsed file. It is safe for concurrent use.
type Tree struct {
	File *source.File
	Root *Node

	tables     *tables
	scopesOnce sync.Once
	scopes     map[*Node]*scope
}

// Text returns a node's source, or "" for nil.
func (t *Tree) Text(n *Node) string {
	if n == nil {
		return ""
	}
	return t.File.Slice(n.Span)
}

// Errors returns the places where the file does not parse.
func (t *Tree) Errors() []*Node {
	var found []*Node
	for n := range t.Root.Walk() {
		if n.Role == Error {
			found = append(found, n)
		}
	}
	return found
}

// Tokens returns the leaves without comments. A string literal is one token.
func (t *Tree) Tokens() []*Node {
	var tokens []*Node
	var collect func(*Node)
	collect = func(n *Node) {
		switch {
		case n.Role == Comment:
		case len(n.Children) > 0 && n.Role != String:
			for _, child := range n.Children {
				collect(child)
			}
		case strings.TrimSpace(t.Text(n)) != "":
			tokens = append(tokens, n)
		}
	}
	collect(t.Root)
	return tokens
}

// Enclosing returns the smallest node that contains span, or else the root.
func (t *Tree) Enclosing(span source.Span) *Node {
	n := t.Root
	for {
		i := slices.IndexFunc(n.Children, func(child *Node) bool { return child.Contains(span) })
		if i < 0 {
			return n
		}
		n = n.Children[i]
	}
}

// A Func is a named function or method with a body.
type Func struct {
	// Name is qualified by enclosing classes and functions, with dots.
	Name       string
	Node, Body *Node
}

// Functions returns the named functions, nested ones included, in source order.
// An anonymous function takes the name that it is assigned to.
func (t *Tree) Functions() []Func {
	var found []Func
	for n := range t.Root.Walk() {
		if n.Role != Function || n.Child("body") == nil {
			continue
		}
		name := t.Text(n.Name())
		if name == "" {
			continue
		}
		for item := range n.Child("receiver").types() {
			name = t.Text(item) + "." + name
			break
		}
		for outer := n.Inside(Function, Class); outer != nil; outer = outer.Inside(Function, Class) {
			if prefix := t.Text(outer.Name()); prefix != "" {
				name = prefix + "." + name
			}
		}
		found = append(found, Func{Name: strings.ReplaceAll(name, "::", "."), Node: n, Body: n.Child("body")})
	}
	return found
}

// types yields the plain type names under n, which may be nil.
func (n *Node) types() iter.Seq[*Node] {
	return func(yield func(*Node) bool) {
		if n != nil {
			n.walk(func(item *Node) bool { return item.Role != Type || len(item.Children) > 0 || yield(item) })
		}
	}
}

// Callee returns the last part of the name that a Call node calls, or "".
func (t *Tree) Callee(call *Node) string { return t.Text(call.CalleeName()) }
