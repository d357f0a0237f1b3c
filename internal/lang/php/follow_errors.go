package php

import (
	"slices"

	"github.com/darn/darn/internal/lang"
	"github.com/darn/darn/internal/source"
	"github.com/darn/darn/internal/syntax"
)

var offers = &lang.Offers{
	Text: `\implode(" ", $X)`,
	Members: `(fn($class) => \array_merge(\array_column($class->getMethods(), "name"), \array_column($class->getProperties(), "name"), ` +
		`\array_keys($class->getConstants())))(new \ReflectionClass($OF::class))`,
	Keys:     `\array_keys($OF)`,
	Keywords: `\array_column((new \ReflectionFunction($OF(...)))->getParameters(), "name")`,
	Globals:  `\array_merge(\get_defined_functions()["internal"], \get_declared_classes(), \array_keys(\get_defined_constants()))`,
}

var binaries = syntax.Kinds("binary_expression")

// The pitfalls are those of PHPStan's rules that a failing test can show.
var remedies = []lang.Remedy{
	lang.MissingReturn(`\bnull\b|none returned`),
	{Does: "tell position 0 from no match", Mend: lang.Rewriting(binaries, `((?:(?:mb_)?stri?r?pos|array_search)\(.*\) [!=])= (false)`, "$1== $2")},
	{Does: "tell position 0 from no match", Mend: lang.Rewriting(isCondition, `(?:(?:mb_)?stri?r?pos|array_search)\(.*\)`, "$0 !== false")},
	{Does: "join the strings with `.`", Symptom: lang.Says(`Unsupported operand types: string \+|non-numeric value`),
		Mend: lang.Rewriting(syntax.At("binary_expression.operator augmented_assignment_expression.operator"), `\+(=?)`, ".$1")},
	{Does: "number the filtered list anew", Mend: lang.Rewriting(syntax.At("return_statement"), `array_(?:filter|unique|diff)\(.*\)`, "array_values($0)")},
	{Does: "let the closure use the variable", Symptom: lang.Says(`Undefined variable:? \$?(\w+)`), Mend: capture},
}

func isCondition(_ *syntax.Tree, n *syntax.Node) bool {
	return n.Is(syntax.Call) && n.Parent.Field == "condition"
}

func capture(t *syntax.Tree, n *syntax.Node, said []string) []source.Edit {
	name, closure := "$"+said[1], n.Inside(syntax.Function)
	if t.Text(n) != name || closure == nil || closure.Kind != "anonymous_function" ||
		!slices.ContainsFunc(t.Visible(closure), func(v *syntax.Variable) bool { return v.Name == name }) {
		return nil
	}
	for _, part := range closure.Items() {
		if used := part.Items(); part.Kind == "anonymous_function_use_clause" && len(used) > 0 {
			return []source.Edit{used[len(used)-1].Append(", " + name)}
		}
	}
	return []source.Edit{closure.ParameterList().Append(" use (" + name + ")")}
}
