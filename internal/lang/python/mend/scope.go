package mend

import (
	"strings"

	"github.com/darn/darn/internal/syntax"
)

// scopes holds the names that each function, class and comprehension binds, and the module.
type scopes struct {
	*syntax.Tree
	bound map[*syntax.Node]map[string]bool
	reads []*syntax.Node
	// starred lists the modules of "from m import *".
	starred []string
	// dynamic says that the code makes names at run time, or expects some to be missing.
	dynamic bool
	// lazy says that annotations are never evaluated.
	lazy bool
}

func analyse(tree *syntax.Tree) *scopes {
	s := &scopes{Tree: tree, bound: map[*syntax.Node]map[string]bool{}}
	for n := range tree.Root.Walk() {
		switch n.Kind {
		case "wildcard_import":
			s.starred = append(s.starred, tree.Text(n.Parent.Child("module_name")))
		case "future_import_statement":
			s.lazy = s.lazy || strings.Contains(tree.Text(n), "annotations")
		case "identifier":
			s.visit(n)
		}
	}
	return s
}

func (s *scopes) visit(n *syntax.Node) {
	name, parent := s.Text(n), n.Parent
	switch {
	case parent.Kind == "attribute" && n.Field == "attribute", parent.Kind == "keyword_argument" && n.Field == "name":
		s.dynamic = s.dynamic || name == "_convert_" || name == "global_enum"
	case parent.Kind == "global_statement":
		s.bind(s.Root, name)
	case parent.Kind == "dotted_name" && n.Inside(syntax.Import) != nil:
		if parent.Field == "name" && parent.Parent.Kind != "aliased_import" && parent.Children[0] == n {
			s.bind(s.owner(n), name)
		}
	case parent.Is(syntax.Function, syntax.Class) && n.Field == "name":
		s.bind(s.owner(parent), name)
	case parent.Kind == "named_expression" && n.Field == "name":
		owner := s.owner(n)
		for owner.Role == syntax.Comprehension {
			owner = s.owner(owner)
		}
		s.bind(owner, name)
	case isTarget(n):
		s.bind(s.owner(n), name)
	default:
		s.reads = append(s.reads, n)
		s.dynamic = s.dynamic || name == "globals" || name == "exec" || name == "NameError" || name == "global_enum"
	}
}

func isTarget(n *syntax.Node) bool {
	for ; ; n = n.Parent {
		switch parent := n.Parent; parent.Kind {
		case "pattern_list", "tuple_pattern", "list_pattern", "list_splat_pattern", "dictionary_splat_pattern",
			"tuple", "list", "parenthesized_expression", "list_splat":
		case "parameters", "lambda_parameters", "as_pattern_target", "nonlocal_statement", "aliased_import",
			"dotted_name", "keyword_pattern", "splat_pattern":
			return true
		case "as_pattern":
			return parent.Parent.Kind == "case_pattern"
		case "typed_parameter":
			return n.Field != "type"
		case "default_parameter", "typed_default_parameter":
			return n.Field == "name"
		case "assignment", "augmented_assignment", "for_statement", "for_in_clause":
			return n.Field == "left"
		case "type":
			declares := parent.Field == "left" || parent.Parent.Field == "type_parameters"
			return declares || parent.Parent.Kind == "type_alias_statement" && parent.Parent.Children[1] == parent
		default:
			return false
		}
	}
}

func (s *scopes) owner(n *syntax.Node) *syntax.Node {
	if owner := n.Inside(syntax.Function, syntax.Class, syntax.Comprehension); owner != nil {
		return owner
	}
	return s.Root
}

func (s *scopes) bind(owner *syntax.Node, name string) {
	if s.bound[owner] == nil {
		s.bound[owner] = map[string]bool{}
	}
	s.bound[owner][name] = true
}

// chain returns the scopes whose names code at n can read, innermost first.
func (s *scopes) chain(n *syntax.Node) []*syntax.Node {
	var chain []*syntax.Node
	inMethod := false
	for at := n; at != s.Root; {
		at = s.owner(at)
		if at.Role != syntax.Class || !inMethod {
			chain = append(chain, at)
		}
		inMethod = inMethod || at.Role == syntax.Function && at.Body() != nil && at.Body().Contains(n.Span)
	}
	return chain
}

// scopeOf returns the scope that binds the name n reads, or nil.
func (s *scopes) scopeOf(n *syntax.Node) *syntax.Node {
	name := s.Text(n)
	for _, scope := range s.chain(n) {
		if s.bound[scope][name] {
			return scope
		}
	}
	return nil
}

// undefined returns the reads that are sure to raise NameError.
func (s *scopes) undefined() []*syntax.Node {
	for _, module := range s.starred {
		s.dynamic = s.dynamic || !stdlib().Lists(module)
	}
	var found []*syntax.Node
reads:
	for _, n := range s.reads {
		name := s.Text(n)
		if s.dynamic || stdlib().Has("builtins", name) || strings.HasPrefix(name, "__") || s.scopeOf(n) != nil {
			continue
		}
		for _, module := range s.starred {
			if stdlib().Has(module, name) {
				continue reads
			}
		}
		if !s.lazy || n.Inside(syntax.Type) == nil {
			found = append(found, n)
		}
	}
	return found
}
