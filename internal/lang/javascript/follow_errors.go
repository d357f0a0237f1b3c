package javascript

import (
	"slices"
	"strings"

	"github.com/darn/darn/internal/lang"
	"github.com/darn/darn/internal/source"
	"github.com/darn/darn/internal/syntax"
)

var offers = &lang.Offers{
	// One line, so that one comment hides it from TypeScript.
	Helper: "// @ts-ignore\n" +
		`function darnNames(of) { return of === null ? [] : Object.getOwnPropertyNames(Object(of)).concat(darnNames(Object.getPrototypeOf(Object(of)))); }`,
	Text:    `darnNames($X).join(" ")`,
	Members: `$OF`,
	Keys:    `$OF`,
	Exports: `require("$OF")`,
	Globals: `globalThis`,
}

var (
	calls    = syntax.Kinds("call_expression")
	binaries = syntax.Kinds("binary_expression")
)

const lostThis = `Cannot (?:read|set) (?:propert|private member)|this\.[\w$#.]+ is not a function|undefined|NaN`

// The pitfalls are those of ESLint's and typescript-eslint's rules for correctness that a failing test can show.
var remedies = []lang.Remedy{
	{Does: "await the promise, so that its `try` sees it fail", Mend: awaitInTry},
	lang.MissingAwait(`\bPromise\b`),
	lang.MissingReturn(`\bundefined\b|must return a value`),
	lang.DroppedResult("trim trimStart trimEnd toLowerCase toUpperCase replace replaceAll concat filter slice padStart padEnd toSorted"),
	{Does: "make the function async, since it awaits", Symptom: lang.Says(`await'? (?:is only valid in|expressions are only allowed within) async|Unexpected reserved word`), Roams: true, Mend: asyncForAwait},
	{Does: "wait for each item, which `forEach` does not", Mend: awaitEach},
	{Does: "wait for all the promises", Mend: lang.Rewriting(calls.And(isLooseInAsync), `[\w$.]+\.map\(\s*async\b.*`, "await Promise.all($0)")},
	{Does: "keep `this` for the method", Symptom: lang.Says(lostThis), Roams: true, Mend: lang.Rewriting(syntax.Match(lang.Argument).And(isOwnMethod), `this\.[\w$#]+`, "$0.bind(this)")},
	{Does: "keep `this` with an arrow function", Symptom: lang.Says(lostThis), Roams: true,
		Mend: lang.Rewriting(syntax.Match(lang.Argument).And(syntax.Kinds("function_expression")), `(async )?function\s*(\([^()]*\))\s*(\{.*\bthis\b.*)`, "$1$2 => $3")},
	{Does: "sort by value, not as text", Mend: lang.Rewriting(calls, `(.*\.(?:sort|toSorted))\(\)`, "$1((a, b) => a - b)")},
	{Does: "keep the index from being taken for the radix", Mend: lang.Rewriting(calls, `(.*\.map)\(((?:Number\.)?parseInt)\)`, "$1((text) => $2(text, 10))")},
	{Does: "test for NaN, which equals nothing", Mend: lang.Rewriting(binaries, `(.*?) ===? NaN`, "Number.isNaN($1)")},
	{Does: "test for NaN, which equals nothing", Mend: lang.Rewriting(binaries, `(.*?) !==? NaN`, "!Number.isNaN($1)")},
	{Does: "give each turn of the loop its own variable", Mend: lang.Rewriting(syntax.Kinds("for_statement for_in_statement"), `(for\s*\(\s*)var(\b.*(?:=>|function).*)`, "${1}let$2")},
	{Does: "make each row anew", Mend: lang.Rewriting(calls, `(?:new )?Array\(([^()]*)\)\.fill\((\[.*|(?:new )?Array\(.*)\)`, "Array.from({ length: $1 }, () => $2)")},
	{Does: "construct it with `new`", Symptom: lang.Says(`[Cc]onstructor (\w+) (?:cannot be invoked without|requires) 'new'`), Mend: lang.Rewriting(calls, `(?:[\w$]+\.)*@1\(.*`, "new $0")},
	{Does: "let the variable be assigned", Symptom: lang.Says(`Assignment to constant variable|because it is a constant|is read-only`), Mend: letAssign},
	{Does: "turn the number into a BigInt", Symptom: lang.Says(`Cannot mix BigInt and other types`), Mend: lang.Wrapping(lang.OperandOf("+ += - -= * *= / % **"), "BigInt($0)")},
}

func isLooseInAsync(t *syntax.Tree, n *syntax.Node) bool {
	return lang.IsAsync(n.Inside(syntax.Function)) && !lang.IsAwaited(t, n) && !lang.Argument(t, n)
}

func isOwnMethod(t *syntax.Tree, n *syntax.Node) bool {
	class := n.Inside(syntax.Class)
	return n.Is(syntax.Member) && slices.ContainsFunc(class.Child("body").Items(), func(member *syntax.Node) bool {
		return member.Kind == "method_definition" && t.Text(member.Child("name")) == t.Text(n.Name())
	})
}

func awaitInTry(t *syntax.Tree, n *syntax.Node, _ []string) []source.Edit {
	if !n.Parent.Is(syntax.Return) || !n.Is(syntax.Call, syntax.Identifier) || !lang.IsAsync(n.Inside(syntax.Function)) {
		return nil
	}
	for at := n; !at.Is(syntax.Function); at = at.Parent {
		if at.Parent.Kind == "try_statement" && (at.Field == "body" || at.Field == "handler" && at.Parent.Child("finalizer") != nil) {
			return lang.Await(n)
		}
	}
	return nil
}

func asyncForAwait(t *syntax.Tree, n *syntax.Node, _ []string) []source.Edit {
	if function := n.Inside(syntax.Function); n.Kind == "await_expression" && function != nil && !lang.IsAsync(function) {
		return makeAsync(t, function)
	}
	return nil
}

func awaitEach(t *syntax.Tree, n *syntax.Node, _ []string) []source.Edit {
	if t.Callee(n) != "forEach" || len(n.Arguments()) != 1 || !lang.IsAsync(n.Arguments()[0]) || !lang.IsAsync(n.Inside(syntax.Function)) {
		return nil
	}
	callback, statement := n.Arguments()[0], n.Parent
	if statement.Kind == "await_expression" {
		statement = statement.Parent
	}
	item, body := callback.ParameterList(), t.Text(callback.Body())
	if items := item.Items(); len(items) == 1 {
		item = items[0]
	}
	if item.Is(syntax.Parameters) || statement.Kind != "expression_statement" || syntax.Kinds("return_statement").Find(t, callback) != nil {
		return nil
	}
	if !callback.Body().Is(syntax.Block) {
		body = "await " + strings.TrimPrefix(body, "await ") + ";"
	}
	if pattern := item.Child("pattern"); pattern != nil {
		item = pattern
	}
	return []source.Edit{statement.Replace("for (const " + t.Text(item) + " of " + t.Text(n.Receiver()) + ") " + body)}
}

func letAssign(t *syntax.Tree, n *syntax.Node, _ []string) []source.Edit {
	if !n.Parent.Is(syntax.Update) && (n.Field != "left" || !n.Parent.Is(syntax.Assignment)) {
		return nil
	}
	if v := t.Resolve(n); v != nil {
		if declaration := v.Node.Inside(syntax.Declaration); declaration != nil && declaration.Children[0].Kind == "const" {
			return []source.Edit{declaration.Children[0].Replace("let")}
		}
	}
	return nil
}
