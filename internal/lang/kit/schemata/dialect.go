// Package schemata weaves many patches into one build of a compiled language,
// so that the patch to run is chosen by a number at run time.
//
// Each edit is switched at the smallest place that the language's Dialect
// allows: an expression, a statement, a block, at worst a function's body.
// Other edits are left to the caller.
package schemata

import (
	"regexp"
	"slices"
	"strings"

	"github.com/darn/darn/internal/syntax"
)

// A Dialect says where and how a language can choose between pieces of code.
type Dialect struct {
	// Selector is an integer expression that holds the number of the variant to
	// run, or 0 for the original. The caller declares it.
	Selector string
	// Lists are the kinds of node whose children run in sequence, such as blocks
	// and the arms of a switch. Statements follow a "{", or else a ":".
	Lists []string
	// Semicolons says that every statement ends with ";" or "}".
	Semicolons bool
	// Statement switches statements and blocks.
	Statement Form
	// Body switches a whole function body. It defaults to Statement.
	Body Form
	// Expression says how to switch a node that is not a statement, if it can be.
	// All leaves must have one type, or the compiler blames the wrong variant.
	Expression func(*syntax.Tree, *syntax.Node) (Form, bool)
	// Globals says that Expression is also asked about nodes outside functions.
	Globals bool
	// Pinned reports a statement or block that cannot be put in braces, such as
	// a declaration, a case label or the body of a switch.
	Pinned func(*syntax.Tree, *syntax.Node) bool
	// Frozen reports a function that must not read Selector. It may be nil.
	Frozen func(*syntax.Tree, *syntax.Node) bool
	// Declares reports whether statements may declare a name for those that
	// follow. It gets them without comments and with brackets emptied. The
	// default knows declarations that start with a type.
	Declares func(outline string) bool
}

// A Form is a set of templates that choose between pieces of code. A line break
// is written before each $code, so one must be legal there.
type Form struct {
	// Whole surrounds $choice once. Empty means "$choice".
	Whole string
	// Branch picks $then if $test holds, else $else. Each of the two is a Leaf
	// or another Branch.
	Branch string
	// Leaf surrounds one piece of $code.
	Leaf string
	// Chosen surrounds the $choice among the variants, which runs only if one of
	// them is selected. Empty means "$choice".
	Chosen string
}

// Braces is the Statement form of C, C++, Go and Java.
var Braces = Form{Whole: "{ $choice }", Branch: "if ($test) { $then } else { $else }", Leaf: "$code\n"}

func (d *Dialect) isList(n *syntax.Node) bool { return slices.Contains(d.Lists, n.Kind) }

func (d *Dialect) bodyForm() Form {
	if d.Body == (Form{}) {
		return d.Statement
	}
	return d.Body
}

// body returns the body of the outermost function around n, or nil if there is
// none in which code may be switched.
func (d *Dialect) body(tree *syntax.Tree, n *syntax.Node) *syntax.Node {
	var body *syntax.Node
	for ; n.Parent != nil; n = n.Parent {
		if !d.isBody(n) {
			continue
		}
		if d.Frozen != nil && d.Frozen(tree, n.Parent) {
			return nil
		}
		body = n
	}
	return body
}

// isBody also takes a block at the top of a file for a function's body, which
// is how an old-style C function with no return type may parse.
func (d *Dialect) isBody(n *syntax.Node) bool {
	return d.isList(n) && n.Parent != nil && (n.Parent.Role == syntax.Function || n.Parent.Parent == nil)
}

var (
	typedDeclaration = regexp.MustCompile(`(?:^|[;}])\s*([\w:.]+)(?:\s*<[^;]*>|\s*\[\])*[\s*&]+[A-Za-z_]`)
	statementWords   = []string{"return", "else", "goto", "break", "continue", "throw", "delete", "do", "case", "new", "assert", "yield"}
)

func (d *Dialect) declares(outline string) bool {
	if d.Declares != nil {
		return d.Declares(outline)
	}
	for _, match := range typedDeclaration.FindAllStringSubmatch(outline, -1) {
		if !slices.Contains(statementWords, match[1]) {
			return true
		}
	}
	return false
}

// complete reports whether an outline ends where a statement may end.
func (d *Dialect) complete(outline string) bool {
	outline = strings.TrimSpace(outline)
	return !d.Semicolons || outline == "" || strings.HasSuffix(outline, ";") || strings.HasSuffix(outline, "}")
}
