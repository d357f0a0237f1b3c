// Package mend holds tidy's rules for Python.
package mend

import (
	"slices"
	"strings"

	"github.com/darn/darn/internal/lang"
	"github.com/darn/darn/internal/lang/kit/lex"
	"github.com/darn/darn/internal/syntax"
)

// Lexis describes Python's comments and strings.
var Lexis = lang.Lexis{Comment: "#", LongQuotes: []string{`"""`, "'''"}}

var (
	keywords = strings.Fields(`and as assert async await break class continue def del elif else except finally for from
		global if import in is lambda nonlocal not or pass raise return try while with yield`)
	standAlone = strings.Fields("break continue pass raise return yield")
	openers    = strings.Fields("class def elif else except finally for if try while with")
)

// A line is a logical line: its tokens, and the indentation of the first.
type line struct {
	tokens []lex.Token
	indent string
}

func (l line) start() int { return l.tokens[0].Start }

func (l line) last() lex.Token { return l.tokens[len(l.tokens)-1] }

func (l line) opens() bool { return l.last().Text == ":" }

func (l line) keyword() string {
	if l.tokens[0].Text == "async" && len(l.tokens) > 1 {
		return l.tokens[1].Text
	}
	return l.tokens[0].Text
}

func logicalLines(text string, tokens []lex.Token) []line {
	var lines []line
	depth, from := 0, 0
	for i, t := range tokens {
		if t.First && depth <= 0 {
			depth, from = 0, i
			lines = append(lines, line{indent: text[len(strings.TrimRight(text[:t.Start], " \t")):t.Start]})
		}
		if len(lines) == 0 {
			lines = append(lines, line{})
		}
		lines[len(lines)-1].tokens = tokens[from : i+1]
		switch t.Kind {
		case lex.Open:
			depth++
		case lex.Close:
			depth--
		}
	}
	return lines
}

func width(indent string, tab int) int {
	columns := 0
	for i := range len(indent) {
		if columns++; indent[i] == '\t' {
			columns += (tab - columns%tab) % tab
		}
	}
	return columns
}

// Scan finds what Python's tokenizer refuses, and lines that stop in mid-air.
func Scan(text string) *lang.Flaw {
	tokens := lex.Scan(text, Lexis)
	open, bad := lex.Unmatched(tokens)
	switch {
	case bad < len(tokens) && tokens[bad].Kind == lex.Unclosed:
		return &lang.Flaw{Offset: tokens[bad].Start, Reason: "unterminated string"}
	case bad < len(tokens):
		return &lang.Flaw{Offset: tokens[bad].Start, Reason: "unmatched " + tokens[bad].Text}
	case len(open) > 0:
		return &lang.Flaw{Offset: tokens[open[0]].Start, Reason: "unclosed " + tokens[open[0]].Text}
	}
	lines := logicalLines(text, tokens)
	for _, l := range lines {
		if l.unfinished() {
			return &lang.Flaw{Offset: l.last().Start, Reason: "invalid syntax"}
		}
	}
	if len(lines) > 0 && (lines[len(lines)-1].opens() || lines[len(lines)-1].keyword() == "@") {
		return &lang.Flaw{Offset: lines[len(lines)-1].start(), Reason: "expected an indented block"}
	}
	return misindented(lines)
}

func (l line) unfinished() bool {
	last := l.last()
	before := l.tokens[max(0, len(l.tokens)-2)].Text
	switch {
	case l.lacksColon():
		return true
	case last.Kind == lex.Word:
		return slices.Contains(keywords, last.Text) && !slices.Contains(standAlone, last.Text)
	case last.Text == ".":
		return len(l.tokens) == 1 || before != "." && (before[0] < '0' || before[0] > '9')
	case last.Text == "*":
		return before != "import"
	}
	return last.Kind == lex.Mark && !strings.Contains(":;,", last.Text)
}

func (l line) lacksColon() bool {
	if !slices.Contains(openers, l.keyword()) {
		return false
	}
	depth := 0
	for _, t := range l.tokens {
		switch {
		case t.Kind == lex.Open:
			depth++
		case t.Kind == lex.Close:
			depth--
		case t.Text == ":" && depth == 0:
			return false
		}
	}
	return depth == 0
}

// misindented follows Python, for which indentation must compare alike whether a tab is 1 column or 8.
func misindented(lines []line) *lang.Flaw {
	levels := []string{""}
	for i, l := range lines {
		flaw := func(reason string) *lang.Flaw { return &lang.Flaw{Offset: l.start(), Reason: reason} }
		top, wide := levels[len(levels)-1], width(l.indent, 8)
		switch expected, deeper := i > 0 && lines[i-1].opens(), wide > width(top, 8); {
		case expected && !deeper:
			return flaw("expected an indented block")
		case deeper && !expected:
			return flaw("unexpected indent")
		case deeper && len(l.indent) <= len(top):
			return flaw("inconsistent use of tabs and spaces")
		case deeper:
			levels = append(levels, l.indent)
			continue
		}
		for ; wide < width(top, 8); top = levels[len(levels)-1] {
			levels = levels[:len(levels)-1]
		}
		if wide != width(top, 8) || len(l.indent) != len(top) {
			return flaw("inconsistent indentation")
		}
	}
	return nil
}

// Check finds what the grammar accepts and Python does not.
func Check(tree *syntax.Tree) *lang.Flaw {
	for n := range tree.Root.Walk() {
		reason := ""
		switch {
		case n.Statement && runsOn(tree.File.Text[:n.Start]):
			reason = "invalid syntax"
		case n.Role == syntax.Identifier && slices.Contains(keywords, tree.Text(n)):
			reason = "invalid syntax"
		case n.Kind == "print_statement" && n.Children[1].Kind != "chevron" || n.Kind == "exec_statement":
			reason = "missing parentheses in a call"
		case (n.Role == syntax.Return || n.Kind == "yield" && n.Named) && !n.Inside(syntax.Function, syntax.Class).Is(syntax.Function):
			reason = "return or yield outside a function"
		case n.Is(syntax.Break, syntax.Continue) && !n.Inside(syntax.Loop, syntax.Function, syntax.Class).Is(syntax.Loop):
			reason = "break or continue outside a loop"
		case n.Kind == "try_statement" && !slices.ContainsFunc(n.Children, func(c *syntax.Node) bool { return strings.HasSuffix(c.Kind, "_clause") }):
			reason = "expected except or finally"
		case n.Kind == "argument_list" && positionalAfterKeyword(n):
			reason = "a positional argument follows a keyword argument"
		default:
			continue
		}
		return &lang.Flaw{Offset: n.Start, Reason: reason}
	}
	return nil
}

// runsOn reports whether a statement cannot start after text, for want of a line's end.
func runsOn(text string) bool {
	text = strings.TrimRight(text, " \t\f")
	return text != "" && text != "\xef\xbb\xbf" && !strings.Contains("\r\n;:", text[len(text)-1:])
}

func positionalAfterKeyword(arguments *syntax.Node) bool {
	seen := false
	for _, n := range arguments.Children {
		if n.Kind == "keyword_argument" {
			seen = true
		} else if seen && n.Named && n.Role != syntax.Comment && !strings.HasSuffix(n.Kind, "_splat") {
			return true
		}
	}
	return false
}
