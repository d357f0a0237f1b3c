package golang

import (
	"go/ast"
	"go/token"
	"go/types"
	"regexp"

	"github.com/darn/darn/internal/lang/kit/schemata"
	"github.com/darn/darn/internal/source"
	"github.com/darn/darn/internal/syntax"
)

var declaration = regexp.MustCompile(`(?m)(?:^|})\s*(?:\w+(?:\s*,\s*\w+)*\s*:=|(?:var|const|type)\b)|;\s*(?:var|const|type)\b|;\s*\w+(?:\s*,\s*\w+)*\s*:=`)

// dialect returns Go's dialect. Go has no conditional expression, so a value is
// chosen by a function literal, whose result valueTypes gives by its place.
func dialect(valueTypes map[source.Span]string) *schemata.Dialect {
	return &schemata.Dialect{
		Selector:  "darnVariant",
		Lists:     []string{"block", "expression_case", "type_case", "default_case", "communication_case"},
		Statement: schemata.Braces,
		Pinned:    pinned,
		Declares:  declaration.MatchString,
		Expression: func(_ *syntax.Tree, n *syntax.Node) (schemata.Form, bool) {
			parent := n.Parent
			switch {
			case n.Field == "condition" && n.Kind != "for_clause" && n.Kind != "range_clause" && n.Role != syntax.Comment:
				return schemata.Form{Branch: "(($test) && $then || !($test) && $else)", Leaf: "($code)"}, true
			case parent.Kind == "for_clause" && n.Field != "" && n.Kind != "short_var_declaration":
				return schemata.Form{Whole: "func() { $choice }()", Branch: schemata.Braces.Branch, Leaf: "$code"}, true
			}
			result, ok := valueTypes[n.Span]
			return schemata.Form{Whole: "func() " + result + " { $choice }()", Branch: schemata.Braces.Branch, Leaf: "return ($code)"}, ok
		},
	}
}

func pinned(_ *syntax.Tree, n *syntax.Node) bool {
	if n.Kind == "labeled_statement" {
		return n.Children[len(n.Children)-1].Kind == "short_var_declaration" || n.Children[len(n.Children)-1].Role == syntax.Declaration
	}
	return n.Role == syntax.Declaration || n.Kind == "short_var_declaration" || n.Kind == "fallthrough_statement" ||
		n.Parent.Kind == "labeled_statement"
}

// valueTypes returns the types of the values that initialise variables or are
// ranged over, where the program can name them.
func valueTypes(c *checked) map[source.Span]string {
	file := c.files[0]
	imported := map[string]string{"main": ""}
	for _, spec := range file.Imports {
		if name := c.info.PkgNameOf(spec); name != nil && name.Name() != "." && name.Name() != "_" {
			imported[name.Imported().Path()] = name.Name()
		}
	}
	found := map[source.Span]string{}
	add := func(values ...ast.Expr) {
		for _, value := range values {
			t := c.info.TypeOf(value)
			if call, ok := value.(*ast.CallExpr); ok && types.ExprString(call.Fun) == "recover" {
				continue // it works only in the deferred function itself
			}
			if _, several := t.(*types.Tuple); several || t == nil || t == types.Typ[types.UntypedNil] {
				continue
			}
			nameable := true
			text := types.TypeString(types.Default(t), func(p *types.Package) string {
				name, ok := imported[p.Path()]
				nameable = nameable && ok
				return name
			})
			if nameable {
				found[span(file, value)] = text
			}
		}
	}
	ast.Inspect(file, func(n ast.Node) bool {
		switch n := n.(type) {
		case *ast.GenDecl:
			return n.Tok == token.VAR
		case *ast.ValueSpec:
			add(n.Values...)
		case *ast.AssignStmt:
			if n.Tok == token.DEFINE {
				add(n.Rhs...)
			}
		case *ast.RangeStmt:
			add(n.X)
		}
		return true
	})
	return found
}
