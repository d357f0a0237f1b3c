package label

import (
	"strings"

	"github.com/darn/darn/internal/syntax"
)

// surplus labels the constructs whose own tokens only one program has. The verb
// is "add" for the fix's tree and "remove" for the bug's.
func (l labels) surplus(tree *syntax.Tree, leaves map[*syntax.Node]bool, verb string) {
	for leaf := range leaves {
		parent, text := leaf.Parent, tree.Text(leaf)
		l.control(tree, leaf)
		switch {
		case parent == nil:
		case parent.Is(syntax.Binary) && !leaf.Named:
			l.operation(parent, verb)
		case parent.Is(syntax.Unary) && !leaf.Named:
			l.addIf(!inBranchCondition(leaf), "expression.operation.unary."+unaryKinds[text+verb]+verb)
		case parent.Is(syntax.Assignment) && text == "=":
			l.add("assignment." + verb)
		case text == "break", text == "continue", text == "pass":
			l.add("control_flow." + text + "." + verb)
		case text == "return":
			l.add("control_flow.return." + verb)
			l.addIf(verb == "add" && tree.Text(parent.Operand()) == "0", "control_flow.return.0.add")
		case text == "if" && parent.Is(syntax.If):
			l.addIf(verb == "add", "control_flow.branch.if.add")
		case text == "," && parent.Field == "arguments":
			l.add("call.arguments." + map[string]string{"add": "add", "remove": "change"}[verb])
		case leaf.Is(syntax.Identifier) && leaf.Inside(syntax.Call) != nil && leaf.Inside(syntax.Call).CalleeName() == leaf:
			l.call(leaf.Inside(syntax.Call), verb)
		case isType(leaf) && text == "long":
			l.addIf(verb == "add", "variable_declaration.type.widen.change")
		case text == "(" || text == ")":
			l.addIf(isArgument(leaf.Parent) && !leaf.Parent.Is(syntax.Call) && leaf.Parent.Field != "arguments", "call.arguments.change")
		}
	}
}

var unaryKinds = map[string]string{"&add": "reference.", "-remove": "arithmetic.", "!remove": "logical.", "notremove": "logical."}

func (l labels) operation(node *syntax.Node, verb string) {
	switch {
	case !isOperation(node):
	case verb == "remove":
		l.add("expression.operation.binary.remove")
	case node.Parent.Is(syntax.Assignment):
		l.add("assignment.change")
	case !inBranchCondition(node):
		l.add("expression.operation.binary.add")
	}
}

func (l labels) call(node *syntax.Node, verb string) {
	direct := node.Parent.Field == "arguments" || strings.HasPrefix(node.Parent.Kind, "argument")
	switch {
	case verb == "add" && direct:
		l.add("call.arguments.add", "call.arguments.change")
	case verb == "remove" && isArgument(node):
		l.add("call.remove", "call.arguments.change")
	default:
		l.add("call." + verb)
	}
}

func isArgument(n *syntax.Node) bool {
	for parent, child := range ancestors(n) {
		if parent.Is(syntax.Call) && child.Field == "arguments" {
			return true
		}
	}
	return false
}
