// Package includes finds the standard headers that a C or C++ file lacks.
package includes

import (
	"regexp"
	"slices"
	"strings"

	"github.com/darn/darn/internal/lang"
	"github.com/darn/darn/internal/lang/kit/stdindex"
	"github.com/darn/darn/internal/source"
	"github.com/darn/darn/internal/syntax"
)

// Finder returns lang.Tidying's Imports for the headers in a table.
func Finder(table string) func(*syntax.Tree, lang.Surroundings) ([]string, []source.Span) {
	index := stdindex.Lazy(table)
	return func(tree *syntax.Tree, around lang.Surroundings) ([]string, []source.Span) {
		return missing(index(), tree, around.Complaints), nil
	}
}

var complaint = regexp.MustCompile(`(?:error|implicit declaration).*`)

func missing(index *stdindex.Index, tree *syntax.Tree, complaints string) []string {
	var headers, used, lines []string
	declared, usesStd := map[string]bool{}, false
	for n := range tree.Root.Walk() {
		switch text := tree.Text(n); {
		case n.Kind == "preproc_include":
			headers = append(headers, strings.Trim(tree.Text(n.Child("path")), "<>"))
		case n.Kind == "using_declaration" && strings.Contains(text, "namespace std"):
			usesStd = true
		case len(n.Children) > 0 || !n.Named || index.Home(text) == "" || n.Kind == "field_identifier" && n.Field == "field":
		case declares(n):
			declared[text] = true
		default:
			scope := qualifier(tree, n)
			inC := strings.HasSuffix(index.Home(text), ".h") || index.Knows(index.Home(text)[1:]+".h")
			if scope == "std" || scope == "" && (inC || usesStd) {
				used = append(used, text)
			}
		}
	}
	// A header may be meant to follow others, and an unknown one may bring anything.
	opaque := strings.Contains(tree.File.Path, ".h") || slices.ContainsFunc(headers, func(h string) bool { return !index.Knows(h) })
	complaints = strings.Join(complaint.FindAllString(complaints, -1), "\n")
	for _, name := range used {
		named := strings.Contains(complaints, "'"+name+"'") || strings.Contains(complaints, "‘"+name+"’")
		brought := slices.ContainsFunc(headers, func(h string) bool { return index.Has(h, name) })
		if home := index.Home(name); !declared[name] && !slices.Contains(headers, home) && (named || !opaque && !brought) {
			headers, lines = append(headers, home), append(lines, "#include <"+home+">")
		}
	}
	slices.Sort(lines)
	return lines
}

func declares(n *syntax.Node) bool {
	switch n.Parent.Kind {
	case "template_function", "template_type", "template_method", "qualified_identifier":
		return false
	case "structured_binding_declarator", "type_parameter_declaration", "preproc_params":
		return true
	}
	return n.Field == "declarator" || n.Field == "name"
}

// qualifier returns what stands before the "::" before n, or "".
func qualifier(tree *syntax.Tree, n *syntax.Node) string {
	for n.Field == "name" || n.Field == "scope" && n.Parent.Field == "name" {
		if n.Field == "name" && n.Parent.Kind == "qualified_identifier" {
			return tree.Text(n.Parent.Child("scope"))
		}
		n = n.Parent
	}
	return ""
}
