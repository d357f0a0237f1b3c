package ruby

import (
	"github.com/darn/darn/internal/lang"
	"github.com/darn/darn/internal/syntax"
)

var offers = &lang.Offers{
	Text:     `($X).join(" ")`,
	Members:  `($OF).then { |of| of.methods + (::Module === of ? of.constants : []) }`,
	Keys:     `($OF).keys`,
	Keywords: `($ON).then { |on| ::Class === on && :$CALLEE == :new ? on.instance_method(:initialize) : on.method(:$CALLEE) }.parameters.map(&:last)`,
	Globals:  `methods + private_methods + ::Object.constants`,
}

var (
	calls    = syntax.Kinds("call")
	computed = lang.OperandOf("+ += <<").And(lang.Computed)
)

// The pitfalls are those of RuboCop's Lint department that a failing test can show.
var remedies = []lang.Remedy{
	lang.DroppedResult("strip chomp downcase upcase gsub sub sort uniq compact merge reverse flatten"),
	{Does: "make a new default for each key", Mend: lang.Rewriting(calls, `Hash\.new\((\[\]|\{\})\)`, "Hash.new { |hash, key| hash[key] = $1 }")},
	{Does: "make each element anew", Mend: lang.Rewriting(calls, `Array\.new\(([^,]+), (\[.*|\{.*|Array\.new.*)\)`, "Array.new($1) { $2 }")},
	{Does: "use the method that gives its result even if nothing changed", Symptom: lang.Says(`\bnil\b|NilClass`), Roams: true,
		Mend: lang.Rewriting(syntax.At("call.method"), `(strip|chomp|downcase|upcase|gsub|sub|uniq|compact|flatten|reject|select)!`, "$1")},
	{Does: "make a string that can change", Symptom: lang.Says(`can't modify frozen String`), Roams: true,
		Mend: lang.Rewriting(syntax.At("assignment.right").And(syntax.Kinds("string")), `.*`, "+$0")},
	{Does: "turn the value into text", Symptom: lang.Says(`no implicit conversion of (?:Integer|Float|Symbol) into String`), Mend: lang.Wrapping(computed, "$0.to_s")},
	{Does: "pass the hash as keywords", Symptom: lang.Says(`wrong number of arguments \(given \d+, expected`), Mend: lang.Wrapping(isLastName, "**$0")},
	{Does: "go through a copy of what the loop changes", Symptom: lang.Says(`into hash during iteration`),
		Mend: lang.Rewriting(calls, `([@\w.]+)(\.each(?:_pair|_key|_value)?\b.*)`, "$1.dup$2")},
}

func isLastName(t *syntax.Tree, n *syntax.Node) bool {
	return lang.Argument(t, n) && n.Is(syntax.Identifier) && n == n.Parent.Items()[len(n.Parent.Items())-1]
}
