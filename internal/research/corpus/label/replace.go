package label

import (
	"slices"
	"strconv"
	"strings"

	"github.com/darn/darn/internal/syntax"
)

var (
	comparisons = strings.Fields("< <= > >= == != === !== <>")
	arithmetic  = strings.Fields("+ - * / // % **")
	opposites   = [][2]string{
		{"<", ">"}, {"<=", ">="}, {"==", "!="}, {"===", "!=="}, {"+", "-"}, {"++", "--"}, {"+=", "-="},
		{"&&", "||"}, {"and", "or"}, {"min", "max"}, {"true", "false"}, {"floor", "ceil"},
	}
	// typeWidths orders the numeric types of the compiled languages.
	typeWidths = strings.Fields("bool char byte short int8 int16 int32 int unsigned long int64 uint64 float float32 double float64")
)

// replacement labels one token that became another, and the constructs around it.
func (l labels) replacement(old, repl token) {
	was, is := old.whole(), repl.whole()
	if was == is {
		return
	}
	literal := func(n *syntax.Node) bool {
		return n.Is(syntax.Number, syntax.String, syntax.Character, syntax.Boolean)
	}
	l.addIf(areOpposites(was, is), "misc.opposites")
	switch a, b := old.node, repl.node; {
	case isType(a) && isType(b):
		l.typeChange(a, was, is)
	case a.Is(syntax.Identifier) && b.Is(syntax.Identifier):
		l.add("identifier.change")
		l.addIf(a.Parent.Is(syntax.Call) && a.Parent.CalleeName() == a, "call.function.change")
		l.addIf(strings.EqualFold(was, is) && len(was) == 1 && !assigned(a), "misc.typo")
	case a.Is(syntax.Number) && b.Is(syntax.Number):
		l.numberChange(a, was, is)
	case a.Is(syntax.String) && b.Is(syntax.String):
		l.stringChange(old, was, is)
	case a.Is(syntax.Identifier) && b.Is(syntax.Number):
		l.add("identifier.replace.remove", "literal.replace.add")
	case literal(a) && b.Is(syntax.Identifier):
		l.add("identifier.replace.add", "literal.replace.remove")
	case !a.Named && !b.Named:
		l.operatorChange(a, was, is)
	}
	l.surroundings(old)
}

func areOpposites(a, b string) bool {
	a, b = strings.ToLower(a), strings.ToLower(b)
	return slices.Contains(opposites, [2]string{a, b}) || slices.Contains(opposites, [2]string{b, a})
}

func isType(n *syntax.Node) bool { return n.Is(syntax.Type) || n.Parent.Is(syntax.Type) }

func (l labels) typeChange(node *syntax.Node, was, is string) {
	if node.Inside(syntax.Declaration, syntax.Function).Is(syntax.Function) {
		l.addIf(node.Inside(syntax.Parameters, syntax.Block) == nil, "function.return_type.change")
		return
	}
	from, to := slices.Index(typeWidths, was), slices.Index(typeWidths, is)
	if from < 0 || to < 0 {
		return
	}
	l.add("variable_declaration.type.primitive.change")
	l.addIf(to > from, "variable_declaration.type.widen.change")
	l.addIf(to < from, "variable_declaration.type.narrow.change")
}

func (l labels) numberChange(node *syntax.Node, was, is string) {
	// The label is as specific as the language's grammar is.
	switch {
	case strings.Contains(node.Kind, "int") && !strings.Contains(node.Kind, "float"):
		l.add("literal.number.integer.change")
	case strings.Contains(node.Kind, "float"):
		l.add("literal.number.float.change")
	default:
		l.add("literal.number.change")
	}
	from, errFrom := strconv.Atoi(was)
	to, errTo := strconv.Atoi(is)
	l.addIf(errFrom == nil && errTo == nil && (from-to == 1 || to-from == 1) && loopPart(node) == "initializer", "expression.off_by_one")
}

func (l labels) stringChange(old token, was, is string) {
	l.add("literal.string.change")
	l.addIf(strings.EqualFold(was, is), "literal.string.case.change")
	endsLine := func(s string) bool { return strings.HasSuffix(s[:len(s)-1], `\n`) }
	if isOutput(old.tree, old.node.Inside(syntax.Call)) && strings.ReplaceAll(was, `\n`, "") == strings.ReplaceAll(is, `\n`, "") {
		l.addIf(endsLine(is) && !endsLine(was), "io.output.newline.add")
		l.addIf(endsLine(was) && !endsLine(is), "io.output.newline.remove")
	}
}

func (l labels) operatorChange(node *syntax.Node, was, is string) {
	switch {
	case slices.Contains(comparisons, was) && slices.Contains(comparisons, is):
		l.add("expression.operator.compare.change")
		l.addIf(loopPart(node) == "condition" && was[0] == is[0] && node.Inside(syntax.Loop).Child("update") != nil, "expression.off_by_one")
	case slices.Contains(arithmetic, was) && slices.Contains(arithmetic, is):
		l.add("expression.operator.arithmetic.change")
	case was == "=" && is == "==":
		l.add("expression.operation.compare.replace.add", "assignment.replace.remove", "misc.typo")
	case was == "==" && is == "=":
		l.add("expression.operation.compare.replace.remove", "assignment.replace.add", "misc.typo")
	case branches[was] != "" && branches[is] != "":
		l.add("control_flow.branch."+branches[was]+".replace.remove", "control_flow.branch."+branches[is]+".replace.add")
	}
}

var branches = map[string]string{"if": "if", "elif": "else_if", "elsif": "else_if", "elseif": "else_if", "while": "while"}
