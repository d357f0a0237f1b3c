package javascript

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/darn/darn/internal/source"
	"github.com/darn/darn/internal/syntax"
)

// Transpiling a file costs far more than running a test, so the candidates for a
// file are woven into one text, and helper/project/serve.js chooses among them.
// As with the probes, the text is ES5 and works where there is no helper.
const (
	switchHeader = `var __coverDarn = typeof __darnSwitch == "object" ? __darnSwitch.enter() : {variant: 0, tick: function () {}};`
	isVariant    = "__coverDarn.variant === %d"
	loopGuard    = `{typeof __coverDarn == "object" && __coverDarn.tick();`
	// variantMark begins a variant's text, and with 0 ends it.
	variantMark = "/*darn variant %d*/"
)

// A slotKind says how other code can take the place of a node.
type slotKind int

const (
	noSlot slotKind = iota
	expressionSlot
	statementSlot
	bodySlot
)

// A variant is a candidate as the new text of one node.
type variant struct {
	slot *syntax.Node
	text string
}

func slotKindOf(tree *syntax.Tree, n *syntax.Node) slotKind {
	parent := n.Parent
	switch {
	case parent == nil || !n.Named || n.Is(syntax.Comment) || n.Kind == "spread_element":
		return noSlot
	case n.Kind == "statement_block" && parent.Is(syntax.Function):
		// TypeScript puts the initializers of fields after a constructor's own call of super.
		if tree.Text(parent.Child("name")) != "constructor" {
			return bodySlot
		}
	case n.Kind == "statement_block" && (parent.Is(syntax.If, syntax.Loop) || parent.Kind == "else_clause"):
		return statementSlot
	case n.Statement && parent.Kind != "class_body":
		if isPlainStatement(n) && !isDirective(n) && !strings.HasPrefix(tree.Text(n), "super(") {
			return statementSlot
		}
	case holdsWholeExpression(tree, parent, n):
		return expressionSlot
	}
	return noSlot
}

// isPlainStatement reports whether a statement means the same inside braces.
func isPlainStatement(n *syntax.Node) bool {
	return n.Kind == "variable_declaration" || n.Kind == "statement_block" ||
		strings.HasSuffix(n.Kind, "_statement") && n.Kind != "import_statement" && n.Kind != "export_statement"
}

// holdsWholeExpression reports whether no operator outside n can bind to a part of it.
func holdsWholeExpression(tree *syntax.Tree, parent, n *syntax.Node) bool {
	switch parent.Kind {
	case "variable_declarator", "pair", "export_statement", "field_definition", "public_field_definition":
		return n.Field == "value"
	case "arrow_function":
		return n.Field == "body"
	case "assignment_expression", "augmented_assignment_expression":
		return n.Field == "right"
	case "parenthesized_expression":
		return parent.Field == "condition"
	case "arguments":
		// Bundlers read the names of modules from the text.
		callee := tree.Text(parent.Parent.Child("function"))
		return callee != "require" && callee != "import"
	}
	return parent.Kind == "array" || parent.Kind == "return_statement"
}

// variantOf returns the edits as a variant of the smallest node that can hold them.
func variantOf(tree *syntax.Tree, edits []source.Edit) (variant, bool) {
	span := source.Span{Start: edits[0].Start, End: edits[len(edits)-1].End}
	for n := tree.Enclosing(span); n != nil; n = n.Parent {
		kind := slotKindOf(tree, n)
		if kind == noSlot {
			continue
		}
		var inner []source.Edit
		for _, e := range edits {
			inner = append(inner, source.Edit{Start: e.Start - n.Start, End: e.End - n.Start, New: e.New})
		}
		if text, ok := fit(tree, n, kind, source.Apply(tree.Text(n), inner)); ok {
			return variant{n, text}, true
		}
	}
	return variant{}, false
}

// fit returns text with its loops guarded, if it can take the place of n.
func fit(tree *syntax.Tree, n *syntax.Node, kind slotKind, text string) (string, bool) {
	if kind == expressionSlot {
		// An array tells one expression from several.
		text = "[" + text + "\n]"
	}
	piece, err := tree.Reparse(source.NewFile(tree.File.Path, text))
	if err != nil || len(piece.Errors()) > 0 || !slices.Equal(hoisted(tree, n), hoisted(piece, piece.Root)) {
		return "", false
	}
	items := piece.Root.Items()
	switch {
	case kind == expressionSlot:
		if len(items) != 1 || items[0].Children[0].Kind != "array" {
			return "", false
		}
		list := items[0].Children[0]
		if len(list.Items()) != 1 || list.Items()[0].Kind == "spread_element" || slices.ContainsFunc(list.Children, isComma) {
			return "", false
		}
		guarded := weave(piece, nil)
		return guarded[1 : len(guarded)-len("\n]")], true
	case n.Kind == "statement_block":
		// The parser takes some blocks for objects when they stand alone.
		return weave(piece, nil), len(items) == 1 && strings.HasPrefix(text, "{") && strings.HasSuffix(text, "}")
	}
	return weave(piece, nil), !slices.ContainsFunc(items, func(item *syntax.Node) bool { return !isPlainStatement(item) })
}

func isComma(n *syntax.Node) bool { return n.Kind == "," }

// hoisted lists what the var declarations under n declare for its whole function, and so for all variants.
func hoisted(tree *syntax.Tree, n *syntax.Node) []string {
	var names []string
	for _, child := range n.Children {
		if n.Kind == "variable_declaration" && child.Is(syntax.Declarator) {
			names = append(names, tree.Text(child.Child("name")))
		} else if !n.Is(syntax.Function) {
			names = append(names, hoisted(tree, child)...)
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// weave returns the tree's text with a guard in each loop, and with the variants, numbered from 1.
func weave(tree *syntax.Tree, variants []variant) string {
	return source.Apply(tree.File.Text, insertions(tree, variants))
}

func insertions(tree *syntax.Tree, variants []variant) []source.Edit {
	numbers := map[*syntax.Node][]int{}
	for i, v := range variants {
		numbers[v.slot] = append(numbers[v.slot], i+1)
	}
	var edits []source.Edit
	insert := func(at int, text string) {
		if text != "" {
			edits = append(edits, source.Edit{Start: at, End: at, New: text})
		}
	}
	lastToken := 0
	var visit func(*syntax.Node)
	visit = func(n *syntax.Node) {
		var before, after string
		start := n.Start
		if n.Field == "body" && n.Parent.Is(syntax.Loop) {
			before, after = loopGuard, "}"
		}
		if own := numbers[n]; own != nil {
			kind := slotKindOf(tree, n)
			opening, closing := choice(kind, own, variants)
			before, after = before+opening, closing+after
			if kind == bodySlot {
				start = afterDirectives(n)
			}
		}
		insert(start, before)
		if len(n.Children) == 0 && !n.Is(syntax.Comment) {
			lastToken = n.End
		}
		for _, child := range n.Children {
			visit(child)
		}
		insert(lastToken, after)
	}
	visit(tree.Root)
	return edits
}

func afterDirectives(body *syntax.Node) int {
	at := body.Start + 1
	for _, n := range body.Items() {
		if !isDirective(n) {
			break
		}
		at = n.End
	}
	return at
}

// choice returns what goes around a slot, so that it can be any of the numbered variants.
func choice(kind slotKind, numbers []int, variants []variant) (opening, closing string) {
	form, opening, closing := "if (%s) {%s} else ", "{", "}"
	switch kind {
	case expressionSlot:
		form, opening, closing = "%s ? (%s) : ", "(", ")"
	case bodySlot:
		form, opening, closing = "if (%s) {%s return;}", ";", ""
	}
	for _, number := range numbers {
		text := fmt.Sprintf("\n"+variantMark+"%s\n"+variantMark, number, variants[number-1].text, 0)
		opening += fmt.Sprintf(form, fmt.Sprintf(isVariant, number), text)
	}
	return opening, closing
}

// switchable returns the whole file with its variants.
func switchable(tree *syntax.Tree, variants []variant) string {
	opening := slices.IndexFunc(tree.Root.Children, endsPrologue)
	if opening < 0 {
		return tree.File.Text
	}
	top, first := topOf(tree.File.Text), tree.Root.Children[opening].Start
	header := []source.Edit{{Start: top, End: top, New: noTypeCheck}, {Start: first, End: first, New: switchHeader}}
	return source.Apply(tree.File.Text, append(header, insertions(tree, variants)...))
}

var marks = regexp.MustCompile(`/\*darn variant (\d+)\*/`)

// variantAt returns the number of the variant that holds a line of a woven text, or 0.
func variantAt(woven *source.File, line int) int {
	found := marks.FindAllStringSubmatch(woven.Text[:woven.LineSpan(line).End], -1)
	if len(found) == 0 {
		return 0
	}
	number, _ := strconv.Atoi(found[len(found)-1][1])
	return number
}
