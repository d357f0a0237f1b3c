package python

import (
	_ "embed"
	"slices"
	"strings"

	"github.com/darn/darn/internal/lang"
	"github.com/darn/darn/internal/source"
	"github.com/darn/darn/internal/syntax"
)

//go:embed helper/offers.py
var offersHelper string

var offers = &lang.Offers{
	Helper:   offersHelper,
	Text:     `" ".join("%s" % (_darn_name,) for _darn_name in $X)`,
	Members:  `_darn_members($OF, "$NAME")`,
	Keys:     `($OF).keys()`,
	Keywords: `_darn_keywords($OF, "$NAME")`,
	Exports:  `_darn_members(__import__("importlib").import_module("$OF", __package__), "$NAME")`,
	Globals:  `__import__("builtins").__dict__`,
}

var (
	calls = syntax.Kinds("call")
	// operands matches the values that a failing operation or call may have been given.
	operands = lang.OperandOf("+ += - -= * *= / in < <= > >=").Or(lang.Argument)
	variable = operands.And(lang.Computed)
)

const (
	needsBytes = `bytes-like object is required|must be encoded before hashing|can't concat str to bytes|must be bytes.*not str|expected (?:a )?bytes.*str`
	needsText  = `must be str.*not bytes|concatenate str \(not "bytes"\)|string pattern on a bytes-like|expected str instance, bytes found|bytes is not JSON serializable|requires string as left operand, not bytes`
	mixedTimes = `offset-naive and offset-aware`
	mixedReals = `'(?:decimal\.)?Decimal' and 'float'|'float' and '(?:decimal\.)?Decimal'`
)

// The pitfalls are those of Pylint's and Ruff's rules for correctness that a failing test can show.
var remedies = []lang.Remedy{
	lang.MissingAwait(`coroutine|Future|awaitable`),
	lang.MissingReturn(`\bNone(?:Type)?\b`),
	lang.DroppedResult("strip lstrip rstrip lower upper title replace removeprefix removesuffix union astimezone"),
	{Does: "make a new default for each call", Mend: freshDefault},
	{Does: "give each object its own copy of a class attribute", Mend: ownAttribute},
	{Does: "compare values, not identities", Mend: lang.Rewriting(syntax.Kinds("comparison_operator"), `(.*) is ([\d"'\[({].*)`, "$1 == $2")},
	{Does: "compare values, not identities", Mend: lang.Rewriting(syntax.Kinds("comparison_operator"), `(.*) is not ([\d"'\[({].*)`, "$1 != $2")},
	{Does: "bind the loop's variable when the lambda is made", Mend: bindEarly},
	{Does: "make each row anew", Mend: lang.Rewriting(syntax.Kinds("binary_operator"), `\[([\[{].*)\] \* ([\w.]+|len\(\w+\)|\([^()]*\))`, "[$1 for _ in range($2)]")},
	{Does: "go through a copy of what the loop changes", Mend: lang.Wrapping(lang.ChangedInLoop("right", "remove pop insert discard add"), "list($0)")},
	{Does: "go through a copy of what the loop changes", Symptom: lang.Says(`changed size during iteration|mutated during iteration|keys changed during iteration`),
		Mend: lang.Wrapping(syntax.At("for_statement.right"), "list($0)")},
	{Does: "use `sorted`, since `sort` gives None", Symptom: lang.Says(`\bNone(?:Type)?\b`), Roams: true, Mend: sortedCopy},
	{Does: "make a list of the view", Symptom: lang.Says(`'(?:dict_\w+|map|filter|zip|generator)'(?: object is not subscriptable| has no len)`),
		Mend: lang.Wrapping(syntax.At("subscript.value").Or(lang.Argument).And(lang.Computed), "list($0)")},
	{Does: "call the method", Symptom: lang.Says(`'(?:builtin_function_or_)?method'`), Mend: lang.Wrapping(syntax.Kinds("attribute").And(isUncalled), "$0()")},
	{Does: "encode the text", Symptom: lang.Says(needsBytes), Mend: lang.Wrapping(variable, "$0.encode()")},
	{Does: "write the literal as bytes", Symptom: lang.Says(needsBytes + `|must be bytes or a tuple`), Mend: lang.Rewriting(operands, `["'][^"']*["']`, "b$0")},
	{Does: "decode the bytes", Symptom: lang.Says(needsText), Mend: lang.Wrapping(variable, "$0.decode()")},
	{Does: "turn the number into text", Symptom: lang.Says(`concatenate str \(not "(?:int|float)"\)`), Mend: lang.Wrapping(lang.OperandOf("+ +=").And(lang.Computed), "str($0)")},
	{Does: "turn the items into text", Symptom: lang.Says(`expected str instance, (?:int|float) found`), Mend: lang.Rewriting(calls, `(["'].*["']\.join)\(([\w.]+)\)`, "$1(map(str, $2))")},
	{Does: "divide to a whole number", Symptom: lang.Says(`'float' object cannot be interpreted as an integer|indices must be integers.*float|non-int of type 'float'`), Roams: true,
		Mend: lang.Rewriting(syntax.At("binary_operator.operator"), `/`, "//")},
	{Does: "take the time with its zone", Symptom: lang.Says(mixedTimes), Roams: true, Needs: "datetime", Takes: "timezone",
		Mend: lang.Rewriting(calls, `datetime\.(?:utc)?now\(\)`, "datetime.now(timezone.utc)")},
	{Does: "take the time with its zone", Symptom: lang.Says(mixedTimes), Roams: true,
		Mend: lang.Rewriting(calls, `(\w+)\.datetime\.(?:utc)?now\(\)`, "$1.datetime.now($1.timezone.utc)")},
	{Does: "compare dates, not a date with a time", Symptom: lang.Says(`datetime\.datetime'? (?:to|and) '?datetime\.date\b|datetime\.date'? (?:to|and) '?datetime\.datetime`),
		Mend: lang.Wrapping(lang.OperandOf("- < <= > >=").And(lang.Computed), "$0.date()")},
	{Does: "write the number as a Decimal", Symptom: lang.Says(mixedReals), Needs: "decimal", Takes: "Decimal", Mend: lang.Wrapping(operands.And(syntax.Kinds("float")), `Decimal("$0")`)},
	{Does: "turn the float into a Decimal", Symptom: lang.Says(mixedReals), Needs: "decimal", Takes: "Decimal",
		Mend: lang.Wrapping(lang.OperandOf("+ += - -= * *= /").And(lang.Computed), "Decimal(str($0))")},
	{Does: "give the method its `self`", Symptom: lang.Says(`(\w+)\(\) takes \d+ positional arguments? but \d+ (?:was|were) given`), Roams: true, Mend: addSelf},
	{Does: "assign to the outer variable", Symptom: lang.Says(`local variable '(\w+)' (?:referenced|where)`), Mend: assignOuter},
}

func isUncalled(_ *syntax.Tree, n *syntax.Node) bool {
	return n.Field != "function" && n.Field != "left" || n.Parent.Is(syntax.Binary)
}

func isMutable(t *syntax.Tree, n *syntax.Node) bool {
	return syntax.Kinds("list dictionary set").Holds(t, n) ||
		slices.Contains(strings.Fields("list dict set defaultdict deque OrderedDict Counter bytearray"), t.Callee(n))
}

// first returns the edit that puts lines at the start of a block, after its docstring. It is not ok for a block on its head's line.
func first(t *syntax.Tree, block *syntax.Node, lines ...string) (edit source.Edit, ok bool) {
	statements := block.Statements()
	if len(statements) > 1 && statements[0].Operand().Is(syntax.String) && !statements[0].Is(syntax.Return) {
		statements = statements[1:]
	}
	if len(statements) == 0 || t.File.Indent(statements[0].Start) == t.File.Indent(block.Parent.Start) {
		return source.Edit{}, false
	}
	gap := t.File.Newline() + t.File.Indent(statements[0].Start)
	return statements[0].Prepend(strings.Join(lines, gap) + gap), true
}

// indentStep returns by how much a block is indented under its head.
func indentStep(t *syntax.Tree, block *syntax.Node) string {
	return strings.TrimPrefix(t.File.Indent(block.Start), t.File.Indent(block.Parent.Start))
}

func freshDefault(t *syntax.Tree, n *syntax.Node, _ []string) []source.Edit {
	value := n.Child("value")
	if !n.Parent.Is(syntax.Parameters) || n.Parent.Parent.Kind != "function_definition" || n.Parent.Parent.Body() == nil || !isMutable(t, value) && !value.Is(syntax.Call) {
		return nil
	}
	name, body := t.Text(n.Child("name")), n.Parent.Parent.Body()
	check, ok := first(t, body, "if "+name+" is None:", indentStep(t, body)+name+" = "+t.Text(value))
	if !ok {
		return nil
	}
	edits := []source.Edit{value.Replace("None"), check}
	if written := n.Child("type"); written != nil && !strings.Contains(t.Text(written), "None") && !strings.Contains(t.Text(written), "Optional") {
		switch {
		case strings.Contains(t.File.Text, " | None") || strings.Contains(t.File.Text, "import annotations"):
			edits = append(edits, written.Append(" | None"))
		case strings.Contains(t.File.Text, "Optional["):
			edits = append(edits, written.Replace("Optional["+t.Text(written)+"]"))
		case !strings.ContainsAny(t.Text(written), `"'`):
			edits = append(edits, written.Replace(`"`+t.Text(written)+` | None"`)) // quoted, it is valid before 3.10 too
		}
	}
	return edits
}

func ownAttribute(t *syntax.Tree, n *syntax.Node, _ []string) []source.Edit {
	if n.Kind != "assignment" || !isMutable(t, n.Child("right")) || !n.Parent.Parent.Parent.Is(syntax.Class) {
		return nil
	}
	statement, body, name := n.Parent, n.Parent.Parent, t.Text(n.Child("left"))
	if !strings.Contains(t.Text(body), "self."+name) || strings.Contains(t.Text(body), "cls."+name) {
		return nil
	}
	var methods []*syntax.Node
	for _, member := range body.Statements() {
		if member.Is(syntax.Function) && t.Text(member.Name()) == "__init__" {
			if edit, ok := first(t, member.Body(), "self."+t.Text(n)); ok {
				return []source.Edit{withoutMember(t, statement), edit}
			}
			return nil
		} else if member.Is(syntax.Function) || member.Kind == "decorated_definition" {
			methods = append(methods, member)
		}
	}
	// A new constructor would hide one that is inherited or generated.
	if len(methods) == 0 || body.Parent.Child("superclasses") != nil || body.Parent.Parent.Kind == "decorated_definition" {
		return nil
	}
	gap := t.File.Newline() + t.File.Indent(statement.Start)
	return []source.Edit{withoutMember(t, statement), methods[0].Prepend("def __init__(self):" + gap + indentStep(t, body) + "self." + t.Text(n) + t.File.Newline() + gap)}
}

// withoutMember leaves no blank line at the top of a class.
func withoutMember(t *syntax.Tree, statement *syntax.Node) source.Edit {
	edit := lang.Without(t, statement)
	if statement == statement.Parent.Statements()[0] && strings.HasPrefix(t.File.Text[edit.End:], t.File.Newline()) {
		edit.End += len(t.File.Newline())
	}
	return edit
}

func bindEarly(t *syntax.Tree, n *syntax.Node, _ []string) []source.Edit {
	loop := n.Inside(syntax.Loop, syntax.Comprehension, syntax.Function)
	if n.Kind != "lambda" || !n.Named || !loop.Is(syntax.Loop, syntax.Comprehension) {
		return nil
	}
	var bound []string
	for _, name := range syntax.Kinds("identifier").Find(t, n.Body()) {
		v := t.Resolve(name)
		if v != nil && loop.Contains(v.Node.Span) && !n.Contains(v.Node.Span) && !slices.Contains(bound, v.Name+"="+v.Name) {
			bound = append(bound, v.Name+"="+v.Name)
		}
	}
	if bound == nil {
		return nil
	}
	if own := n.ParameterList(); own != nil {
		return []source.Edit{own.Append(", " + strings.Join(bound, ", "))}
	}
	return []source.Edit{n.Children[0].Append(" " + strings.Join(bound, ", "))}
}

func sortedCopy(t *syntax.Tree, n *syntax.Node, _ []string) []source.Edit {
	if t.Callee(n) != "sort" || n.Receiver() == nil || n.Parent.Kind == "expression_statement" {
		return nil
	}
	arguments := []string{t.Text(n.Receiver())}
	for _, argument := range n.Arguments() {
		arguments = append(arguments, t.Text(argument))
	}
	return []source.Edit{n.Replace("sorted(" + strings.Join(arguments, ", ") + ")")}
}

func addSelf(t *syntax.Tree, n *syntax.Node, said []string) []source.Edit {
	if n.Kind != "function_definition" || t.Text(n.Name()) != said[1] || !n.Parent.Parent.Is(syntax.Class) {
		return nil
	}
	switch list := n.ParameterList(); {
	case len(list.Items()) == 0:
		return []source.Edit{list.Replace("(self)")}
	case t.Text(list.Items()[0]) != "self":
		return []source.Edit{list.Items()[0].Prepend("self, ")}
	}
	return nil
}

func assignOuter(t *syntax.Tree, n *syntax.Node, said []string) []source.Edit {
	function := n.Inside(syntax.Function)
	if t.Text(n) != said[1] || function == nil {
		return nil
	}
	for _, v := range t.Visible(function.Parent.Children[len(function.Parent.Children)-1]) {
		word := "global "
		if v.Scope.Is(syntax.Function) {
			word = "nonlocal "
		}
		if edit, ok := first(t, function.Body(), word+v.Name); ok && v.Name == said[1] {
			return []source.Edit{edit}
		}
	}
	return nil
}
