// Package syntax puts tree-sitter behind one language-neutral view.
package syntax

import (
	"iter"

	"github.com/darn/darn/internal/source"
)

// A Grammar is a language's parser with the table that gives its nodes roles.
type Grammar struct{}

// A Role is what a node is, in terms that hold for every language.
type Role uint8

// The roles.
const (
	Other Role = iota
	Function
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
	Identifier
	Number
	String
	Comment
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

// Walk yields n and its descendants in source order.
func (n *Node) Walk() iter.Seq[*Node] { panic("pending") }

// Child returns the first child in the given field, or nil.
func (n *Node) Child(field string) *Node { panic("pending") }

// A Tree is a parsed file.
type Tree struct {
	File *source.File
	Root *Node
}

// Parse parses a file. Syntax errors are in the tree; an error means that the
// file is past a limit of size or nesting.
func Parse(g *Grammar, file *source.File) (*Tree, error) { panic("pending") }

// Text returns a node's source.
func (t *Tree) Text(n *Node) string { panic("pending") }

// Errors returns the places where the file does not parse.
func (t *Tree) Errors() []*Node { panic("pending") }

// Tokens returns the leaves without comments. A string literal is one token.
func (t *Tree) Tokens() []*Node { panic("pending") }

// Enclosing returns the smallest node that contains span.
func (t *Tree) Enclosing(span source.Span) *Node { panic("pending") }

// A Func is a named function or method with a body.
type Func struct {
	// Name is qualified by enclosing classes and functions, with dots.
	Name       string
	Node, Body *Node
}

// Functions returns the named functions, nested ones included, in source order.
func (t *Tree) Functions() []Func { panic("pending") }

// Callee returns the last part of the name that a Call node calls, or "".
func (t *Tree) Callee(call *Node) string { panic("pending") }
