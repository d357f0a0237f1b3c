package testcode

import (
	"regexp"
	"slices"
	"strings"

	"github.com/darn/darn/internal/syntax"
)

// An Origin says where the value of an expression in a test comes from.
type Origin int

// The origins.
const (
	Written  Origin = iota // the test spells it out
	Listed                 // other code holds it, and takes no input from the test
	Computed               // other code makes it from the test's input
)

// A Repeat runs its body once for each item of a collection.
type Repeat struct {
	Over, Body *syntax.Node
	// Item is the variable that holds the item, or nil if there is not just one.
	Item *syntax.Node
}

// Repeats returns the loops over collections that enclose n, innermost first.
func Repeats(tree *syntax.Tree, n *syntax.Node) []Repeat {
	var found []Repeat
	for n = n.Parent; n != nil; n = n.Parent {
		if repeat := repeatOf(tree, n); repeat != nil {
			found = append(found, *repeat)
		}
	}
	return found
}

// RepeatsIn returns the loops over collections within n.
func RepeatsIn(tree *syntax.Tree, n *syntax.Node) []Repeat {
	var found []Repeat
	for inner := range n.Walk() {
		if repeat := repeatOf(tree, inner); repeat != nil {
			found = append(found, *repeat)
		}
	}
	return found
}

var (
	iterates     = regexp.MustCompile(`^(forEach|each(_\w+)?|map|every|all\?|times)$`)
	parametrises = regexp.MustCompile(`^(parametrize|each|expand|parameterized|ValuesIn)$`)
)

func repeatOf(tree *syntax.Tree, n *syntax.Node) *Repeat {
	var over, items *syntax.Node
	switch {
	case n.Is(syntax.Function):
		if call := n.Inside(syntax.Call, syntax.Block); call.Is(syntax.Call) && iterates.MatchString(tree.Callee(call)) {
			over, items = call.Receiver(), n.ParameterList()
		}
	case n.Is(syntax.Loop) && strings.HasPrefix(tree.Text(n), "for"):
		over, items = loopParts(n)
	}
	if over == nil || n.Body() == nil {
		return nil
	}
	repeat := &Repeat{Over: over, Body: n.Body()}
	var names []*syntax.Node
	holds(items, func(name *syntax.Node) bool {
		if name.Is(syntax.Identifier) && !name.Parent.Is(syntax.Identifier) && tree.Text(name) != "_" {
			names = append(names, name)
		}
		return false
	})
	if len(names) == 1 {
		repeat.Item = names[0]
	}
	return repeat
}

// loopParts returns what a for loop runs over, which for a counting loop is its limit, and its variables.
func loopParts(loop *syntax.Node) (over, items *syntax.Node) {
	head := loop
	if first := loop.Items()[0]; strings.HasSuffix(first.Kind, "_clause") {
		head = first
	}
	field := func(names ...string) *syntax.Node {
		for _, name := range names {
			if child := head.Child(name); child != nil {
				return child
			}
		}
		return nil
	}
	if over = field("right", "value"); over != nil {
		return over, field("left", "name", "pattern", "declarator")
	}
	if field("update", "increment") != nil {
		if condition := loop.Condition(); condition.Is(syntax.Binary) {
			_, over = condition.Operands()
		}
		return over, nil
	}
	if parts := loop.Items(); loop.Kind == "foreach_statement" && len(parts) > 2 {
		return parts[0], parts[1]
	}
	return nil, nil
}

// OriginOf says where the value of an expression comes from.
func OriginOf(tree *syntax.Tree, expression *syntax.Node) Origin {
	var literal, outside, input bool
	seen := map[*syntax.Variable]bool{}
	var visit func(*syntax.Node)
	visit = func(n *syntax.Node) {
		switch variable := tree.Resolve(n); {
		case n.Is(syntax.Call) && tree.Callee(n) == "require":
			outside = true
		case isTable(n):
			literal = true
			for _, item := range n.Items() {
				if strings.Contains(item.Kind, "splat") || strings.Contains(item.Kind, "spread") {
					outside = true
				}
			}
		case n.Is(syntax.Number, syntax.String, syntax.Character):
			literal = true
		case variable != nil && !seen[variable]:
			seen[variable] = true
			if variable.Value != nil {
				visit(variable.Value)
				input = input || uses(tree, variable) > 1 && variable.Scope != tree.Root && !isTable(variable.Value)
			} else if declaration := StatementOf(variable.Node); !variable.Parameter && strings.Contains(firstLine(tree, declaration), "require(") {
				outside = true
			} else {
				input = true
			}
		case variable != nil:
		case n.Is(syntax.Identifier):
			outside = outside || !builtin[tree.Text(n)]
		default:
			for _, child := range n.Children {
				visit(child)
			}
		}
	}
	visit(expression)
	switch {
	case input || outside && literal:
		return Computed
	case outside:
		return Listed
	}
	return Written
}

// isTable reports whether n is a literal collection, with or without its type.
func isTable(n *syntax.Node) bool {
	return n.Is(syntax.List) || n.Child("body").Is(syntax.List)
}

func uses(tree *syntax.Tree, variable *syntax.Variable) (count int) {
	for n := range variable.Scope.Walk() {
		if n != variable.Node && tree.Resolve(n) == variable {
			count++
		}
	}
	return count
}

// builtin holds what languages offer to look at a value, and so is no code under test.
var builtin = func() map[string]bool {
	names := map[string]bool{}
	for name := range strings.FieldsSeq(`len length size sizeof count range enumerate zip sorted sort reversed list set tuple dict
		str int float bool repr type isinstance items keys values entries get all any min max sum abs round approx
		Object Array Arrays asList List of String strcmp equals contains includes include? DeepEqual Errorf Sprintf subTest Run`) {
		names[name] = true
	}
	return names
}()

// Builtin reports whether a name is likelier the language's than the project's.
func Builtin(name string) bool { return builtin[name] }

// A Table is an expression from which a test draws its cases.
type Table struct {
	Source *syntax.Node
	// Test is the code that runs for each case.
	Test *syntax.Node
}

// Tables returns what a file's tests loop over or are parametrised by.
func Tables(tree *syntax.Tree) []Table {
	var found []Table
	for n := range tree.Root.Walk() {
		if repeat := repeatOf(tree, n); repeat != nil {
			found = append(found, Table{repeat.Over, repeat.Body})
		} else if n.Is(syntax.Call) && parametrises.MatchString(tree.Callee(n)) && StatementOf(n) != nil {
			for _, argument := range n.Arguments() {
				if !argument.Is(syntax.String) {
					found = append(found, Table{argument, StatementOf(n)})
				}
			}
		}
	}
	return found
}

// CaseLists returns the names, from outside the file, of the lists that its tests draw cases from.
func CaseLists(tree *syntax.Tree) []string {
	var names []string
	for _, table := range Tables(tree) {
		if OriginOf(tree, table.Source) == Listed {
			names = append(names, namesIn(tree, table.Source)...)
		}
	}
	return slices.DeleteFunc(names, Builtin)
}

// Definitions returns what a file defines outside its functions' bodies, by name:
// the values of variables and constants, functions and classes.
func Definitions(tree *syntax.Tree) map[string]*syntax.Node {
	found := map[string]*syntax.Node{}
	var visit func(*syntax.Node)
	visit = func(n *syntax.Node) {
		var name, value *syntax.Node
		switch {
		case n.Is(syntax.Function, syntax.Class):
			name, value = n.Name(), n
		case n.Is(syntax.Assignment, syntax.Declarator):
			name, value = n.Operands()
		case n.Child("name") != nil && n.Child("value") != nil:
			name, value = n.Child("name"), n
		case n.Kind == "const_element":
			name, value = n.Items()[0], n
		}
		if name.Is(syntax.Member) {
			name = name.Name()
		}
		for name.Child("declarator") != nil {
			name = name.Child("declarator")
		}
		if name != nil && value != nil {
			found[tree.Text(name)] = value
		}
		if !n.Is(syntax.Function) {
			for _, child := range n.Children {
				visit(child)
			}
		}
	}
	visit(tree.Root)
	return found
}

// Length returns the number of items in the first literal collection of a
// definition, or -1 if the definition is more than that collection.
func Length(definition *syntax.Node) int {
	for n := definition; n != nil; {
		items := n.Items()
		switch {
		case n.Is(syntax.List):
			return len(items)
		case n.Is(syntax.Call) && len(n.Arguments()) == 0 && n.Receiver() != nil:
			n = n.Receiver()
		case n.Is(syntax.Call) && len(n.Arguments()) != 1:
			return len(n.Arguments())
		case n.Is(syntax.Call):
			n = n.Arguments()[0]
		case n.Is(syntax.Function, syntax.Class, syntax.Comprehension, syntax.Binary, syntax.Ternary) || len(items) == 0:
			return -1
		default:
			n = items[len(items)-1]
		}
	}
	return -1
}
