package generation

import (
	"slices"
	"strconv"
	"strings"

	"github.com/darn/darn/internal/lang"
	"github.com/darn/darn/internal/lang/python"
	"github.com/darn/darn/internal/model/tidy"
	"github.com/darn/darn/internal/source"
	"github.com/darn/darn/internal/syntax"
)

// other stands for what the paper's tables lack.
const other = "other"

// A cause is one of the paper's 19, in the order of its Table III.
type cause struct {
	name, exception string
	// fixable is the paper's verdict.
	fixable bool
}

var causes = []cause{
	{"test case failure", "AssertionError", false},
	{"empty function", "AssertionError", false},
	{"misremembered name", "NameError", false},
	{"missing content", "NameError", false},
	{"missing import", "NameError", true},
	{"unbalanced delimiters", "SyntaxError", false},
	{"function overflow", "SyntaxError", true},
	{"empty sequence", "ValueError", false},
	{"inappropriate argument", "ValueError", false},
	{"out of bounds", "IndexError", false},
	{"incompatible operation", "TypeError", false},
	{"non-existent attribute", "AttributeError", false},
	{"execution timeout", "TimeoutError", false},
	{"inconsistent indentation", "IndentationError", true},
	{"missing module", "ModuleNotFoundError", false},
	{"non-existent key", "KeyError", false},
	{"unassigned variable", "UnboundLocalError", false},
	{"infinite recursion", "RecursionError", false},
	{"intentional raise", "NotImplementedError", false},
	{"prose around the code", other, false},
	{other, other, false},
}

// kind returns the exception's type if it is one of the paper's 14.
func (o outcome) kind() string {
	if o.exception == "TabError" {
		return "IndentationError"
	} else if slices.ContainsFunc(causes, func(c cause) bool { return c.exception == o.exception }) {
		return o.exception
	}
	return other
}

func (o outcome) unparsed() bool { return o.kind() == "SyntaxError" || o.kind() == "IndentationError" }

// causeOf names why text failed. It goes by Python's verdict and the text, and
// not by what tidy could do, except to tell prose from code.
func causeOf(p *Problem, text string, o outcome, isProse bool) string {
	switch kind := o.kind(); {
	case o.origin == "raise":
		return "intentional raise"
	case o.unparsed() && isProse:
		return "prose around the code"
	case o.unparsed():
		return syntaxCause(text, o)
	case kind == "AssertionError" && isEmpty(p.Entry, text):
		return "empty function"
	case kind == "NameError":
		return nameCause(text, o)
	case kind == "ValueError" && !strings.Contains(o.message, "empty"):
		return "inappropriate argument"
	case kind != other:
		return causes[slices.IndexFunc(causes, func(c cause) bool { return c.exception == kind })].name
	}
	return other
}

// syntaxCause takes an error for a cut if it is in the last line, or in a string or bracket that is open at the end.
func syntaxCause(text string, o outcome) string {
	file := source.NewFile("", strings.TrimRight(text, " \t\r\n"))
	says := func(words ...string) bool {
		return slices.ContainsFunc(words, func(word string) bool { return strings.Contains(o.message, word) })
	}
	line, _ := strconv.Atoi(strings.TrimSuffix(o.message[strings.LastIndex(o.message, " ")+1:], ")"))
	switch {
	case o.kind() == "IndentationError" && (line < file.LineCount() || !says("expected an indented block")):
		return "inconsistent indentation"
	case says("unmatched", "does not match"):
		return "unbalanced delimiters"
	case line >= file.LineCount() || says("triple-quoted") || says("never closed") && continuesToEnd(file, line):
		return "function overflow"
	case says("never closed", "unterminated"):
		return "unbalanced delimiters"
	}
	return other
}

// continuesToEnd reports whether every later line is indented further than the given one.
func continuesToEnd(file *source.File, line int) bool {
	margin := len(file.Indent(file.LineSpan(line).Start))
	for line++; line <= file.LineCount(); line++ {
		if strings.TrimSpace(file.LineText(line)) != "" && len(file.Indent(file.LineSpan(line).Start)) <= margin {
			return false
		}
	}
	return true
}

func nameCause(text string, o outcome) string {
	switch {
	case o.origin == "importable":
		return "missing import"
	case o.origin == "tests" && !strings.Contains(text, "def "):
		return "missing content"
	}
	return "misremembered name"
}

// sampleLanguage is that of every sample that is scored.
var sampleLanguage *lang.Language = python.Language

// isEmpty reports whether the last function named entry does nothing.
func isEmpty(entry, text string) bool {
	tree, err := syntax.Parse(sampleLanguage.Grammar(""), source.NewFile("", text))
	if err != nil {
		return false
	}
	empty := false
	for _, f := range tree.Functions() {
		if f.Name == entry {
			empty = !slices.ContainsFunc(f.Body.Statements(), func(n *syntax.Node) bool {
				return tree.Text(n) != "pass" && tree.Text(n) != "..." && (len(n.Children) != 1 || n.Children[0].Role != syntax.String)
			})
		}
	}
	return empty
}

func extracted(r tidy.Result) bool { return len(r.Steps) > 0 && r.Steps[0].Name == tidy.Extract }
