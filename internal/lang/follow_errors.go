package lang

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/darn/darn/internal/source"
	"github.com/darn/darn/internal/syntax"
)

// Offers holds expressions that ask a running program what could be meant by
// the name $NAME, which does not exist. Each gives a list of names, and may be empty.
// "module:name" is a name in another module, and "!name" one whose documentation mentions $NAME.
type Offers struct {
	// Helper defines what they call, and Text turns the list $X into one string with spaces between the names.
	Helper, Text string
	// Members and Keys ask the object $OF, Exports the module named $OF, and Globals no one in particular.
	Members, Keys, Exports, Globals string
	// Keywords asks the function $OF, which is the method $CALLEE of $ON.
	Keywords string
}

// A FixIt is an edit that a compiler prints.
type FixIt struct {
	// Message is the line of the compiler's that names the place.
	Message string
	// Line and Text are the line to mend, as printed. Ways holds what it may become, the likeliest first.
	Line int
	Text string
	Ways []string
}

// A Remedy mends a well-known pitfall, or does what a tool's message says.
type Remedy struct {
	// Does says what it changes, for the user.
	Does string
	// Symptom matches the failure that it answers, and keeps it to the lines named there.
	// Without one, or if it Roams, it is offered wherever a failing test runs.
	Symptom *regexp.Regexp
	Roams   bool
	Mend    Mend
	// Needs is a module that the mended code uses, and Takes the name to import from it, if any.
	Needs, Takes string
}

// A Mend returns its edits at n, if any. said holds the groups of a Symptom.
type Mend func(t *syntax.Tree, n *syntax.Node, said []string) []source.Edit

// Says compiles a Symptom.
var Says = regexp.MustCompile

var saidGroup = regexp.MustCompile(`@\d`)

// Rewriting returns the Mend that turns a node whose whole text matches pattern
// into template. In both, @1 stands for the first group of the Symptom.
func Rewriting(nodes syntax.Match, pattern, template string) Mend {
	var compiled sync.Map // by pattern, since it is asked of every node
	return func(t *syntax.Tree, n *syntax.Node, said []string) []source.Edit {
		if !nodes(t, n) {
			return nil
		}
		fill := func(text string, quote func(string) string) string {
			return saidGroup.ReplaceAllStringFunc(text, func(group string) string {
				number, _ := strconv.Atoi(group[1:])
				return quote(said[number])
			})
		}
		filled := strings.ToValidUTF8(fill(pattern, regexp.QuoteMeta), ".")
		known, ok := compiled.Load(filled)
		if !ok {
			known, _ = compiled.LoadOrStore(filled, regexp.MustCompile(`(?s)^(?:`+filled+`)$`))
		}
		whole := known.(*regexp.Regexp)
		if !whole.MatchString(t.Text(n)) {
			return nil
		}
		literal := func(text string) string { return strings.ReplaceAll(text, "$", "$$") }
		return []source.Edit{n.Replace(whole.ReplaceAllString(t.Text(n), fill(template, literal)))}
	}
}

// Wrapping returns the Mend that puts a node in the place of $0 in template, in
// parentheses if it is an operation and the template has none for it.
func Wrapping(nodes syntax.Match, template string) Mend {
	enclosed := strings.Contains(template, "($0") && !strings.Contains(template, "$0.")
	plain, grouped := Rewriting(nodes, ".*", template), Rewriting(nodes, ".*", strings.ReplaceAll(template, "$0", "($0)"))
	return func(t *syntax.Tree, n *syntax.Node, said []string) []source.Edit {
		if !enclosed && n.Is(syntax.Binary, syntax.Ternary, syntax.Unary, syntax.Assignment) {
			return grouped(t, n, said)
		}
		return plain(t, n, said)
	}
}

// OperandOf matches the operands of the listed operators.
func OperandOf(operators string) syntax.Match {
	return func(t *syntax.Tree, n *syntax.Node) bool {
		if !n.Parent.Is(syntax.Binary, syntax.Assignment) || !slices.Contains(strings.Fields(operators), t.Text(n.Parent.Operator())) {
			return false
		}
		left, right := n.Parent.Operands()
		return n == right || n == left && n.Parent.Is(syntax.Binary)
	}
}

// Computed matches a value that is no literal.
func Computed(_ *syntax.Tree, n *syntax.Node) bool {
	return n.Is(syntax.Identifier, syntax.Member, syntax.Call, syntax.Index, syntax.Group, syntax.Binary)
}

// Argument matches what a call passes.
func Argument(_ *syntax.Tree, n *syntax.Node) bool { return n.Named && n.Parent.Field == "arguments" }

// IsAsync reports whether a function, which may be nil, can await.
func IsAsync(function *syntax.Node) bool {
	return function != nil && slices.ContainsFunc(function.Children, func(n *syntax.Node) bool { return n.Kind == "async" })
}

// IsAwaited reports whether a call's promise is waited for, or given what to do next.
func IsAwaited(t *syntax.Tree, call *syntax.Node) bool {
	return call.Parent.Children[0].Kind == "await" ||
		call.Parent.Is(syntax.Member) && slices.Contains([]string{"then", "catch", "finally"}, t.Text(call.Parent.Name()))
}

// Await returns the edits that wait for a call.
func Await(call *syntax.Node) []source.Edit {
	if call.Parent.Is(syntax.Member, syntax.Index, syntax.Call) && call.Parent.Start == call.Start {
		return []source.Edit{call.Prepend("(await "), call.Append(")")}
	}
	return []source.Edit{call.Prepend("await ")}
}

// MissingAwait is the remedy for a symptom which shows that a promise stood in for its value.
func MissingAwait(symptom string) Remedy {
	return Remedy{Does: "add the missing `await`", Symptom: Says(symptom), Roams: true, Mend: func(t *syntax.Tree, n *syntax.Node, _ []string) []source.Edit {
		if !n.Is(syntax.Call) || !IsAsync(n.Inside(syntax.Function)) || IsAwaited(t, n) {
			return nil
		}
		return Await(n)
	}}
}

// MissingReturn is the remedy for a function that works a value out last, and drops it.
func MissingReturn(symptom string) Remedy {
	return Remedy{Does: "add the missing `return`", Symptom: Says(symptom), Roams: true, Mend: func(_ *syntax.Tree, n *syntax.Node, _ []string) []source.Edit {
		if n.Kind != "expression_statement" || !n.Operand().Is(syntax.Call, syntax.Binary, syntax.Identifier, syntax.Member, syntax.Index,
			syntax.Ternary, syntax.List, syntax.Comprehension, syntax.Unary) || n.Inside(syntax.Function) == nil {
			return nil
		}
		for at := n; !at.Is(syntax.Function); at = at.Parent {
			if others := at.Parent.Statements(); at.Is(syntax.Loop) || at.Statement && others[len(others)-1] != at {
				return nil
			}
		}
		return []source.Edit{n.Prepend("return ")}
	}}
}

// DroppedResult is the remedy for calling one of the listed methods, which give a new value, as if it changed its object.
func DroppedResult(methods string) Remedy {
	return Remedy{Does: "keep the result, since the call does not change its object", Mend: func(t *syntax.Tree, n *syntax.Node, _ []string) []source.Edit {
		alone := n.Parent.Kind == "expression_statement" || n.Statement && n != n.Parent.Items()[len(n.Parent.Items())-1]
		if !n.Is(syntax.Call) || !alone || !slices.Contains(strings.Fields(methods), t.Callee(n)) || !n.Receiver().Is(syntax.Identifier, syntax.Member) {
			return nil
		}
		return []source.Edit{n.Prepend(t.Text(n.Receiver()) + " = ")}
	}}
}

// ChangedInLoop matches what a loop goes through, in the given field, while its body calls one of the listed methods on it.
func ChangedInLoop(field, methods string) syntax.Match {
	return func(t *syntax.Tree, n *syntax.Node) bool {
		if n.Field != field || !n.Parent.Is(syntax.Loop) {
			return false
		}
		return syntax.Match(func(t *syntax.Tree, call *syntax.Node) bool {
			return call.Is(syntax.Call) && t.Text(call.Receiver()) == t.Text(n) && slices.Contains(strings.Fields(methods), t.Callee(call))
		}).Find(t, n.Parent.Body()) != nil
	}
}
