package label

import (
	"slices"
	"strings"

	"github.com/darn/darn/internal/syntax"
)

var outputCalls = strings.Fields("print println printf puts putchar write log p echo fprintf fprintln")

func isOutput(tree *syntax.Tree, call *syntax.Node) bool {
	return call != nil && slices.Contains(outputCalls, strings.ToLower(tree.Callee(call)))
}

// isOperation tells the nodes that the vocabulary calls binary from the
// comparisons and logic that some grammars keep apart.
func isOperation(n *syntax.Node) bool {
	return n.Is(syntax.Binary) && strings.HasPrefix(n.Kind, "binary")
}

// ancestors returns the nodes around n up to its statement, each with the child that holds n.
func ancestors(n *syntax.Node) func(func(parent, child *syntax.Node) bool) {
	return func(yield func(parent, child *syntax.Node) bool) {
		for ; !n.Statement && n.Parent != nil && !n.Parent.Is(syntax.Block) && n.Field != "body" && n.Field != "consequence"; n = n.Parent {
			if !yield(n.Parent, n) {
				return
			}
		}
	}
}

func inBranchCondition(n *syntax.Node) bool {
	for parent, child := range ancestors(n) {
		if parent.Is(syntax.If) && parent.Condition() != nil && child.Contains(parent.Condition().Span) {
			return true
		}
	}
	return false
}

// loopPart returns "initializer", "condition" or "update" for a node in a loop's header.
func loopPart(n *syntax.Node) string {
	for parent, child := range ancestors(n) {
		if !parent.Is(syntax.Loop) && !parent.Parent.Is(syntax.Loop) {
			continue
		}
		switch child.Field {
		case "init", "initialize", "initializer":
			return "initializer"
		case "condition":
			return "condition"
		case "update", "increment":
			return "update"
		}
	}
	return ""
}

func assigned(n *syntax.Node) bool {
	for parent, child := range ancestors(n) {
		if left, _ := parent.Operands(); parent.Is(syntax.Assignment) && left == child {
			return true
		}
	}
	return false
}

// surroundings labels the constructs that hold a replaced token.
func (l labels) surroundings(t token) {
	inCondition := inBranchCondition(t.node)
	l.control(t.tree, t.node)
	for parent, child := range ancestors(t.node) {
		left, right := parent.Operands()
		switch {
		case parent.Is(syntax.Call) && child.Field == "arguments":
			l.add("call.arguments.change")
			l.addIf(isOutput(t.tree, parent), "io.output.change")
		case isOperation(parent):
			l.addIf(!inCondition, "expression.operation.binary.change")
			l.addIf(t.tree.Text(left) == "cout", "io.output.change")
		case parent.Is(syntax.Assignment) && t.tree.Text(parent.Operator()) == "=":
			l.addIf(right != nil && child.Contains(right.Span), "assignment.value.change")
			l.addIf(left != nil && child.Contains(left.Span), "assignment.variable.change")
		case parent.Is(syntax.Index, syntax.Slice):
			l.addIf(child != parent.Operand(), "variable_access.subscript.index.change")
		case parent.Is(syntax.Declarator):
			l.addIf(child == right, "variable_declaration.value.change")
		case parent.Is(syntax.Return):
			l.addIf(child.Named, "function.return_value.change")
		case parent.Kind == "array_declarator" || parent.Kind == "dimensions_expr":
			l.addIf(child.Field != "declarator", "variable_declaration.array_dimensions.change")
		case parent.Kind == "preproc_def":
			l.addIf(child.Field == "value", "preprocessor.define.value.change")
		case parent.Kind == "echo_statement":
			l.add("io.output.change")
		}
	}
}

// control labels the condition or loop header that holds a changed node.
func (l labels) control(tree *syntax.Tree, n *syntax.Node) {
	l.addIf(inBranchCondition(n), "control_flow.branch.if.condition.change")
	if part := loopPart(n); part != "" {
		if strings.HasPrefix(n.Inside(syntax.Loop).Kind, "while") {
			l.add("control_flow.loop.condition.change")
		} else {
			l.add("control_flow.loop.for." + part + ".change")
		}
	}
	for parent := range ancestors(n) {
		if !parent.Is(syntax.Call) || tree.Callee(parent) != "range" || !inLoopHeader(parent) {
			continue
		}
		bounds := []string{"lower", "upper", "step"}
		arguments := parent.Arguments()
		if len(arguments) == 1 {
			bounds = bounds[1:]
		}
		for i, argument := range arguments[:min(len(arguments), len(bounds))] {
			l.addIf(argument.Contains(n.Span), "control_flow.loop.range.bounds."+bounds[i]+".change")
		}
	}
}

func inLoopHeader(n *syntax.Node) bool {
	for parent := range ancestors(n) {
		if parent.Is(syntax.Loop) {
			return true
		}
	}
	return false
}
