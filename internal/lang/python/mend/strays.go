package mend

import (
	"slices"
	"strings"

	"github.com/darn/darn/internal/syntax"
)

// A statement is one at the top of a sample, with the module's names that it touches.
type statement struct {
	*syntax.Node
	reads, writes map[string]bool
	// tries says that it reads input, prints, or uses a name that nothing defines.
	tries, calls bool
}

func (st *statement) defines() bool {
	return st.Is(syntax.Function, syntax.Class) || st.Kind == "decorated_definition"
}

// Strays returns the asserts, main blocks, prompts and examples at the top level.
// What sets up a variable that a function reads is none of them.
func Strays(tree *syntax.Tree, entry string) []*syntax.Node {
	if !slices.ContainsFunc(tree.Root.Items(), func(n *syntax.Node) bool { return !n.Is(syntax.Function, syntax.Class) && !isStandard(tree, n) }) {
		return nil
	}
	statements, functions := statementsOf(tree)
	needed := map[string]bool{entry: true}
	kept := map[*statement]bool{}
	for grew := true; grew; {
		grew = false
		for _, st := range statements {
			if !kept[st] && !isTest(tree, st.Node) && (st.defines() || st.prepares(needed, functions)) {
				kept[st], grew = true, true
				for name := range st.reads {
					needed[name] = true
				}
			}
		}
	}
	var strays []*syntax.Node
	lost := map[string]bool{}
	for _, st := range statements {
		foreign := st.Role == syntax.Import && !isStandard(tree, st.Node)
		shadows := foreign && entry != "" && st.writes[entry] && functions[entry] != nil
		if shadows || !kept[st] && (isTest(tree, st.Node) || st.tries || st.calls || foreign || meets(st.reads, lost)) {
			strays = append(strays, st.Node)
			for name := range st.writes {
				lost[name] = !needed[name]
			}
		}
	}
	if len(functions) == 0 {
		return nil // a script's work is all at the top level
	}
	return strays
}

// prepares reports whether st gives a needed name its value, itself or through a function.
func (st *statement) prepares(needed map[string]bool, functions map[string]*statement) bool {
	if meets(st.writes, needed) || st.Role == syntax.Import && len(st.writes) == 0 {
		return true
	}
	for name := range st.reads {
		if f := functions[name]; f != nil && !st.tries && meets(f.writes, needed) {
			return true
		}
	}
	return false
}

func meets(a, b map[string]bool) bool {
	for name := range a {
		if b[name] {
			return true
		}
	}
	return false
}

func isTest(tree *syntax.Tree, n *syntax.Node) bool {
	return n.Kind == "assert_statement" || n.Role == syntax.If && strings.Contains(tree.Text(n.Child("condition")), "__name__")
}

func isStandard(tree *syntax.Tree, n *syntax.Node) bool {
	module := n.Child("module_name")
	if module == nil {
		module = n.Child("name")
	}
	name, _, _ := strings.Cut(strings.Fields(tree.Text(module) + " .")[0], ".")
	return n.Kind == "future_import_statement" || n.Role == syntax.Import && stdlib().Knows(name)
}

func statementsOf(tree *syntax.Tree) (statements []*statement, functions map[string]*statement) {
	s := analyse(tree)
	functions = map[string]*statement{}
	for _, n := range tree.Root.Statements() {
		st := &statement{Node: n, reads: map[string]bool{}, writes: map[string]bool{}}
		statements = append(statements, st)
		if definition := n.Child("definition"); definition != nil {
			functions[tree.Text(definition.Name())] = st
		} else if st.defines() {
			functions[tree.Text(n.Name())] = st
		}
	}
	reads := map[*syntax.Node]bool{}
	for _, n := range s.reads {
		reads[n] = true
	}
	for _, st := range statements {
		for n := range st.Walk() {
			if n.Role != syntax.Identifier || n.Field == "attribute" || n.Parent.Kind == "keyword_argument" && n.Field == "name" {
				continue
			}
			name := tree.Text(n)
			switch scope := s.scopeOf(n); {
			case n.Parent.Kind == "global_statement" || scope == s.Root && !reads[n] && !st.defines():
				st.writes[name] = true
			case scope == s.Root && reads[n]:
				st.reads[name] = true
				st.calls = st.calls || functions[name] != nil && n.Inside(syntax.Call) != nil
				if mutates(n) {
					st.writes[name] = true
				}
			case scope == nil && reads[n]:
				known := stdlib().Has("builtins", name) || stdlib().Knows(name) || stdlib().Home(name) != "" || s.starred != nil
				st.tries = st.tries || !known || slices.Contains([]string{"input", "print", "open", "exit", "quit"}, name)
			}
			st.tries = st.tries || slices.Contains([]string{"sys.stdin", "sys.argv", "sys.exit", "unittest.main", "doctest.testmod"}, tree.Text(n.Parent))
		}
	}
	return statements, functions
}

// mutates reports whether n's part is assigned, or its method is called for its effect.
func mutates(n *syntax.Node) bool {
	outer := n
	for outer.Parent.Is(syntax.Member, syntax.Index) && outer.Parent.Children[0] == outer {
		outer = outer.Parent
	}
	return outer != n && (outer.Field == "left" && outer.Parent.Is(syntax.Assignment) || outer.Field == "function" && outer.Parent.Parent.Statement)
}
