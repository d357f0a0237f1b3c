package cc

import (
	"slices"
	"strings"

	"github.com/darn/darn/internal/lang/kit/schemata"
	"github.com/darn/darn/internal/syntax"
)

const ternary = "($test ? $then : $else)"

// condition evaluates the rivals of the chosen variant too, while any is watched.
var condition = schemata.Form{
	Branch: ternary,
	Leaf:   "!!($code)",
	Chosen: "({ darn_int darn_value; do darn_value = $choice; while (darn_watching && darn_again(&darn_value)); darn_value; })",
}

func (t Toolchain) dialect() *schemata.Dialect {
	return &schemata.Dialect{
		Selector:   "darn_variant",
		Lists:      []string{"compound_statement", "case_statement"},
		Semicolons: true,
		Statement:  schemata.Braces,
		Expression: t.expression,
		Pinned:     pinned,
		Frozen:     constant,
	}
}

func pinned(_ *syntax.Tree, n *syntax.Node) bool {
	switch n.Kind {
	case "case_statement":
		return true
	case "labeled_statement":
		return n.Children[len(n.Children)-1].Role == syntax.Declaration
	case "for_range_loop", "function_definition": // the second is a loop that a macro heads
		return false
	}
	return !strings.HasSuffix(n.Kind, "_statement") || n.Field == "body" && n.Parent.Kind == "switch_statement"
}

// constant reports whether a function is evaluated by the compiler.
func constant(tree *syntax.Tree, function *syntax.Node) bool {
	return has(tree, function, "constexpr", "consteval")
}

// has reports whether a direct child of n is one of the given words.
func has(tree *syntax.Tree, n *syntax.Node, words ...string) bool {
	return slices.ContainsFunc(n.Children, func(c *syntax.Node) bool { return slices.Contains(words, tree.Text(c)) })
}

func (t Toolchain) expression(tree *syntax.Tree, n *syntax.Node) (schemata.Form, bool) {
	parent := n.Parent
	switch {
	case n.Is(syntax.Declaration, syntax.List, syntax.Comment) || n.Kind == "argument_list" || hasErrors(parent):
	case isCondition(tree, n):
		return condition, true
	case parent.Kind == "for_statement" && (n.Field == "initializer" || n.Field == "update"):
		return schemata.Form{Branch: ternary, Leaf: "(void)($code)"}, true
	case parent.Kind == "init_declarator" && n.Field == "value":
		return t.initialiser(tree, parent)
	case parent.Role == syntax.Return && deducesResult(tree, parent) && !containsFunction(n):
		// Every return of such a function must have one type.
		whole := "({ typedef __typeof__(" + tree.Text(n) + ") darn_type; $choice; })"
		return schemata.Form{Whole: whole, Branch: ternary, Leaf: "(darn_type)($code)"}, true
	}
	return schemata.Form{}, false
}

func hasErrors(n *syntax.Node) bool {
	return n.Role == syntax.Error || slices.ContainsFunc(n.Children, func(c *syntax.Node) bool { return c.Role == syntax.Error })
}

func isCondition(tree *syntax.Tree, n *syntax.Node) bool {
	statement := n.Parent
	for statement.Role == syntax.Group {
		statement = statement.Parent
	}
	return statement.Is(syntax.If, syntax.Loop) && statement.Condition() == n && !has(tree, statement, "constexpr")
}

// initialiser casts each value to the variable's type, as the declaration would.
func (t Toolchain) initialiser(tree *syntax.Tree, declarator *syntax.Node) (schemata.Form, bool) {
	name := declarator.Child("declarator")
	if !name.Is(syntax.Identifier) || has(tree, declarator.Parent, "static", "const", "constexpr", "thread_local", "auto", "__auto_type") {
		return schemata.Form{}, false
	}
	cast := "(__typeof__(" + tree.Text(name) + "))"
	if t.Plus {
		cast = "static_cast<__typeof__(" + tree.Text(name) + ")>"
	}
	return schemata.Form{Branch: ternary, Leaf: cast + "($code)"}, true
}

func deducesResult(tree *syntax.Tree, n *syntax.Node) bool {
	for n != nil && n.Role != syntax.Function {
		n = n.Parent
	}
	if n == nil || n.Kind != "lambda_expression" && !has(tree, n, "auto") {
		return false
	}
	declarator := n.Child("declarator")
	return declarator == nil || !strings.Contains(tree.Text(declarator), "->")
}

func containsFunction(n *syntax.Node) bool {
	for inner := range n.Walk() {
		if inner.Role == syntax.Function {
			return true
		}
	}
	return false
}
