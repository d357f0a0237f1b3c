package golang

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/darn/darn/internal/lang"
	"github.com/darn/darn/internal/source"
	"github.com/darn/darn/internal/syntax"
)

var (
	calls      = syntax.Kinds("call_expression")
	literals   = syntax.Kinds("interpreted_string_literal raw_string_literal")
	expression = syntax.Match(func(_ *syntax.Tree, n *syntax.Node) bool {
		return n.Named && n.Kind != "expression_list" && n.Kind != "literal_element"
	})
)

const (
	number = `(?:u?int\d*|float\d+|time\.Duration)`
	// misused starts the compiler's message about a value of the wrong type.
	misused = `cannot use (.+?) \((?:[\w ]+ )?type `
)

// The first remedies answer the compiler, and the next the checks of vet that go test makes.
var remedies = []lang.Remedy{
	{Does: "assign, since the variable exists", Symptom: lang.Says(`no new variables on left side`), Mend: lang.Rewriting(syntax.At("short_var_declaration"), `:=`, "=")},
	{Does: "assign to the outer variable, which this one hid", Symptom: lang.Says(`declared and not used`), Mend: unshadow},
	{Does: "declare the variable", Symptom: lang.Says(`undefined: (\w+)`), Mend: declare},
	{Does: "convert the number", Symptom: lang.Says(misused + number + `\) as (` + number + `) value`), Mend: lang.Rewriting(expression, `@1`, "@2($0)")},
	{Does: "convert between text and bytes", Symptom: lang.Says(misused + `(?:string|\[\]byte)\) as (string|\[\]byte) value`), Mend: lang.Rewriting(expression, `@1`, "@2($0)")},
	{Does: "pass a pointer", Symptom: lang.Says(misused + `[\w."/]+\) as (?:\*|.*has pointer receiver)`), Mend: lang.Rewriting(expression, `@1`, "&$0")},
	{Does: "pass the value, not its pointer", Symptom: lang.Says(misused + `\*[\w."/]+\) as [\w."/]+ value in [^:\n]*(?:\n|$)`), Mend: lang.Rewriting(expression, `@1`, "*$0")},
	{Does: "spread the slice", Symptom: lang.Says(misused + `\[\][\w.*]+\) as [\w.*]+ value in argument`), Mend: lang.Rewriting(lang.Argument, `@1`, "$0...")},
	{Does: "convert the whole number", Symptom: lang.Says(`mismatched types (u?int\d*|float\d+|time\.Duration) and (u?int\d*|float\d+|time\.Duration)`), Mend: widen},
	{Does: "keep what `append` gives", Symptom: lang.Says(`append\(.*is not used`), Mend: lang.Rewriting(calls, `append\(([^,]+),.*`, "$1 = $0")},
	lang.MissingReturn(`missing return`),

	{Does: "print the text as it is, not as a format", Symptom: lang.Says(`non-constant format string in call to \S*?(\w+)\s*(?:\n|$)`), Mend: constantFormat},
	{Does: "use the function that formats", Symptom: lang.Says(`(\w+?)(?:ln)? call has (?:possible )?(?:Printf )?formatting directive`), Mend: formatting},
	{Does: "use a verb that fits the argument", Symptom: lang.Says(`format %[^a-zA-Z\s]*[a-zA-Z] has arg (.+) of wrong type (\S+)`), Mend: fitVerb},
	{Does: "use `%v`, since only Errorf wraps", Symptom: lang.Says(`does not support error-wrapping directive`), Mend: lang.Rewriting(literals, `(.*)%w(.*)`, "$1%v$2")},
	{Does: "call the function", Symptom: lang.Says(`arg (\S+) is a func value, not called`), Mend: lang.Rewriting(lang.Argument, `@1`, "$0()")},
	{Does: "keep the blank line that vet takes for a slip", Symptom: lang.Says(`ln arg list ends with redundant newline`), Mend: lang.Rewriting(calls, `(.*rint)ln(\((?:[\w.&]+, )?".*\\n)"\)`, `$1$2\n")`)},
	{Does: "write the number's digits", Symptom: lang.Says(`yields a string of one rune`), Needs: "fmt", Mend: lang.Rewriting(calls, `string\((.*)\)`, "fmt.Sprint($1)")},
	{Does: "say that a rune is meant", Symptom: lang.Says(`yields a string of one rune`), Mend: lang.Rewriting(calls, `string\((.*)\)`, "string(rune($1))")},
	{Does: "pass a pointer", Symptom: lang.Says(`second argument to errors\.As must be`), Mend: lang.Rewriting(calls, `(errors\.As\(.*, )(\w+\))`, "$1&$2")},

	{Does: "make the map before it is written", Symptom: lang.Says(`assignment to entry in nil map`), Mend: makeMap},
	{Does: "assign to the outer variable, which this one hid", Mend: unshadow},
	{Does: "let the method change its receiver, not a copy", Mend: pointerReceiver},
	{Does: "change the element, not the loop's copy of it", Mend: changeElement},
	{Does: "look through wrapped errors", Needs: "errors", Mend: lang.Rewriting(syntax.Kinds("binary_expression"), `(\w*[eE]rr) == ((?:\w+\.)?(?:[eE]rr[A-Z]\w*|EOF))`, "errors.Is($1, $2)")},
	{Does: "wrap the error, so that callers can find it", Mend: lang.Rewriting(calls, `(fmt\.Errorf\(".*)%[vs]([^%]*",(?:.*,)? \w*[eE]rr\w*\))`, "$1%w$2")},
	{Does: "let the decoder fill the variable", Symptom: lang.Says(`Unmarshal\(non-pointer`), Roams: true, Mend: lang.Rewriting(calls, `(.*\.(?:Unmarshal\(.*, |Decode\())(\w+\))`, "$1&$2")},
}

// unshadow assigns with = where := hid a variable of an outer block, and declares nothing else.
func unshadow(t *syntax.Tree, n *syntax.Node, _ []string) []source.Edit {
	if n.Kind != "short_var_declaration" {
		return nil
	}
	outer := slices.DeleteFunc(t.Visible(n), func(v *syntax.Variable) bool { return n.Contains(v.Node.Span) })
	hides := false
	for _, name := range n.Child("left").Items() {
		own := t.Resolve(name)
		if own == nil || own.Node != name {
			continue
		}
		if hides = slices.ContainsFunc(outer, func(v *syntax.Variable) bool { return v.Name == own.Name }); !hides {
			return shadowThroughNewName(t, n, outer)
		}
	}
	if !hides {
		return nil
	}
	return []source.Edit{n.Operator().Replace("=")}
}

// shadowThroughNewName handles `value, err := f()`, where only err is new and so has to be declared first.
func shadowThroughNewName(t *syntax.Tree, n *syntax.Node, outer []*syntax.Variable) []source.Edit {
	names := n.Child("left").Items()
	if !n.Statement || len(names) != 2 || t.Text(names[1]) != "err" || !slices.ContainsFunc(outer, func(v *syntax.Variable) bool { return v.Name == t.Text(names[0]) }) {
		return nil
	}
	return []source.Edit{n.Prepend("var err error" + t.File.Newline() + t.File.Indent(n.Start)), n.Operator().Replace("=")}
}

func declare(t *syntax.Tree, n *syntax.Node, said []string) []source.Edit {
	if n.Kind != "assignment_statement" || t.Text(n.Operator()) != "=" {
		return nil
	}
	names := n.Child("left").Items()
	uses := regexp.MustCompile(`\b`+said[1]+`\b`).FindAllString(t.File.Text[n.Start:n.Parent.End], 2)
	// A name that nothing reads is more likely misspelt, and a later assignment needs no declaring.
	earlier := regexp.MustCompile(`\b` + said[1] + `\b`).MatchString(t.File.Text[n.Parent.Start:n.Start])
	if len(uses) < 2 || earlier || !slices.ContainsFunc(names, func(name *syntax.Node) bool { return t.Text(name) == said[1] }) {
		return nil
	}
	return []source.Edit{n.Operator().Replace(":=")}
}

// widen converts the operand that loses nothing by it.
func widen(t *syntax.Tree, n *syntax.Node, said []string) []source.Edit {
	if !n.Is(syntax.Binary, syntax.Assignment) {
		return nil
	}
	order := strings.Fields("int8 uint8 int16 uint16 int32 uint32 int uint int64 uint64 time.Duration float32 float64")
	left, right := n.Operands()
	narrow, wide := right, said[1]
	if slices.Index(order, said[1]) < slices.Index(order, said[2]) {
		if narrow, wide = left, said[2]; n.Is(syntax.Assignment) {
			return nil
		}
	}
	return []source.Edit{narrow.Replace(wide + "(" + t.Text(narrow.Bare()) + ")")}
}

func constantFormat(t *syntax.Tree, n *syntax.Node, said []string) []source.Edit {
	arguments := n.Arguments()
	if t.Callee(n) != said[1] || len(arguments) == 0 || arguments[len(arguments)-1].Is(syntax.String) {
		return nil
	}
	return []source.Edit{arguments[len(arguments)-1].Prepend(`"%s", `)}
}

func formatting(t *syntax.Tree, n *syntax.Node, said []string) []source.Edit {
	name, ends := strings.CutSuffix(t.Callee(n), "ln")
	at := slices.IndexFunc(n.Arguments(), func(a *syntax.Node) bool { return strings.HasPrefix(t.Text(a), `"`) })
	if name != said[1] || at < 0 {
		return nil
	}
	edits := []source.Edit{n.CalleeName().Replace(name + "f")}
	if end := n.Arguments()[at].End - 1; ends {
		edits = append(edits, source.Edit{Start: end, End: end, New: `\n`})
	}
	return edits
}

var verb = regexp.MustCompile(`%[-+# \d.]*[a-zA-Z%]`)

func fitVerb(t *syntax.Tree, n *syntax.Node, said []string) []source.Edit {
	arguments := n.Arguments()
	at := slices.IndexFunc(arguments, func(a *syntax.Node) bool { return a.Is(syntax.String) && strings.Contains(t.Text(a), "%") })
	if !n.Is(syntax.Call) || at < 0 {
		return nil
	}
	format, values := arguments[at], arguments[at+1:]
	for _, m := range verb.FindAllStringIndex(t.Text(format), -1) {
		written := t.Text(format)[m[0]:m[1]]
		if written == "%%" || len(values) == 0 {
			continue
		}
		value := values[0]
		if values = values[1:]; t.Text(value) != said[1] {
			continue
		}
		letter := "v"
		switch whole := strings.Contains(said[2], "int") && numberType.MatchString(said[2]); {
		case whole && strings.HasSuffix(written, "f"):
			return []source.Edit{value.Replace("float64(" + said[1] + ")")}
		case whole:
			letter = "d"
		case said[2] == "string":
			letter = "s"
		}
		return []source.Edit{{Start: format.Start + m[1] - 1, End: format.Start + m[1], New: letter}}
	}
	return nil
}

// makeMap makes a local map where it is declared, and any other where it is first written.
func makeMap(t *syntax.Tree, n *syntax.Node, _ []string) []source.Edit {
	if !n.Statement || !n.Is(syntax.Assignment, syntax.Update) || !n.Operand().Is(syntax.Index) {
		return nil
	}
	table := n.Operand().Operand()
	named, depth := table, 0
	for ; named.Is(syntax.Index); depth++ {
		named = named.Operand()
	}
	var written *syntax.Node
	if v := t.Resolve(named); v != nil {
		written = v.Node.Parent.Child("type")
		if declaration := v.Node.Inside(syntax.Declaration); depth == 0 && written != nil && v.Value == nil && declaration != nil {
			if made := "make(" + t.Text(written) + ")"; declaration.Parent.Is(syntax.Block) && t.Text(declaration) == "var "+v.Name+" "+t.Text(written) {
				return []source.Edit{declaration.Replace(v.Name + " := " + made)}
			} else if len(v.Node.Parent.Items()) == 2 {
				return []source.Edit{written.Replace("= " + made)}
			}
		}
		if maps := syntax.Kinds("map_type").Find(t, v.Value); written == nil && maps != nil {
			written = maps[0]
		}
	} else if named.Is(syntax.Member) {
		for _, field := range syntax.At("field_declaration.name").Find(t, t.Root) {
			if t.Text(field) == t.Text(named.Name()) {
				written = field.Parent.Child("type")
			}
		}
	}
	for range depth {
		written = written.Child("value")
	}
	if written == nil || written.Kind != "map_type" {
		return nil
	}
	line := t.File.Newline() + t.File.Indent(n.Start)
	return []source.Edit{n.Prepend("if " + t.Text(table) + " == nil {" + line + "\t" + t.Text(table) + " = make(" + t.Text(written) + ")" + line + "}" + line)}
}

// fieldsWritten returns the uses of a variable under n through which one of its fields is written.
func fieldsWritten(t *syntax.Tree, n *syntax.Node, variable string) (uses []*syntax.Node) {
	for write := range n.Walk() {
		if write.Is(syntax.Assignment, syntax.Update) && write.Operand().Is(syntax.Member) && t.Text(write.Operand().Operand()) == variable {
			uses = append(uses, write.Operand().Operand())
		}
	}
	return uses
}

func pointerReceiver(t *syntax.Tree, n *syntax.Node, _ []string) []source.Edit {
	receivers := n.Child("receiver").Items()
	if len(receivers) != 1 || n.Body() == nil {
		return nil
	}
	name, written := t.Text(receivers[0].Child("name")), receivers[0].Child("type")
	if written.Kind == "pointer_type" || fieldsWritten(t, n.Body(), name) == nil || slices.Contains(resultTypes(t, n), t.Text(written)) {
		return nil
	}
	return []source.Edit{written.Prepend("*")}
}

func changeElement(t *syntax.Tree, n *syntax.Node, _ []string) (edits []source.Edit) {
	names := n.Child("left").Items()
	if n.Kind != "range_clause" || len(names) != 2 {
		return nil
	}
	body, position, item := n.Parent.Body(), t.Text(names[0]), t.Text(names[1])
	if fieldsWritten(t, body, item) == nil {
		return nil
	}
	for count := 0; position == "_" || t.Text(names[0]) == "_" && regexp.MustCompile(`\b`+position+`\b`).MatchString(t.Text(n.Parent)); count++ {
		position = strings.TrimSuffix("i"+strconv.Itoa(count), "0")
	}
	first := body.Statements()
	if len(first) == 0 {
		return nil
	}
	return []source.Edit{n.Child("left").Replace(position),
		first[0].Prepend(item + " := &" + t.Text(n.Child("right")) + "[" + position + "]" + t.File.Newline() + t.File.Indent(first[0].Start))}
}
