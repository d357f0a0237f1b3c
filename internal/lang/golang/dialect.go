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
// chosen by a function literal, whose result valueTypes gives by file and place.
func dialect(valueTypes map[string]map[source.Span]string) *schemata.Dialect {
	return &schemata.Dialect{
		Selector:  "darnVariant",
		Lists:     []string{"block", "expression_case", "type_case", "default_case", "communication_case"},
		Statement: schemata.Braces,
		Globals:   true,
		Pinned:    pinned,
		Declares:  declaration.MatchString,
		Expression: func(tree *syntax.Tree, n *syntax.Node) (schemata.Form, bool) {
			parent := n.Parent
			switch {
			case n.Field == "condition" && n.Kind != "for_clause" && n.Kind != "range_clause" && n.Role != syntax.Comment:
				return schemata.Form{Branch: "(($test) && $then || !($test) && $else)", Leaf: "($code)"}, true
			case parent.Kind == "for_clause" && n.Field != "" && n.Kind != "short_var_declaration":
				return schemata.Form{Whole: "func() { $choice }()", Branch: schemata.Braces.Branch, Leaf: "$code"}, true
			}
			result, ok := valueTypes[tree.File.Path][n.Span]
			// An error in "return (code)" would be at the bracket, which is on no variant's line.
			leaf := "var darnValue " + result + " = $code; return darnValue"
			return schemata.Form{Whole: "func() " + result + " { $choice }()", Branch: schemata.Braces.Branch, Leaf: leaf}, ok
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

// foreignPrivate matches a type that only another package can name.
var foreignPrivate = regexp.MustCompile(`\w\.[a-z_]`)

// valueTypes returns the types of the values that initialise variables or are
// ranged over, and of their elements, where the file can name them.
func valueTypes(file *ast.File, pkg *types.Package, info *types.Info) map[source.Span]string {
	imported := map[string]string{pkg.Path(): ""}
	for _, spec := range file.Imports {
		if name := info.PkgNameOf(spec); name != nil && name.Name() != "." && name.Name() != "_" {
			imported[name.Imported().Path()] = name.Name()
		}
	}
	found := map[source.Span]string{}
	var add func(values ...ast.Expr)
	add = func(values ...ast.Expr) {
		for _, value := range values {
			t := info.TypeOf(value)
			add(elements(value, t)...)
			if literal, ok := value.(*ast.CompositeLit); ok && literal.Type == nil {
				continue // it is no expression on its own
			}
			if call, ok := value.(*ast.CallExpr); ok && types.ExprString(call.Fun) == "recover" {
				continue // it works only in the deferred function itself
			}
			if _, several := t.(*types.Tuple); several || t == nil || t == types.Typ[types.UntypedNil] || t == types.Typ[types.Invalid] {
				continue
			}
			nameable := true
			text := types.TypeString(types.Default(t), func(p *types.Package) string {
				name, ok := imported[p.Path()]
				nameable = nameable && ok
				return name
			})
			if nameable && !foreignPrivate.MatchString(text) {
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

// elements returns the values inside a composite literal, so that an edit to a table does not copy all of it.
func elements(value ast.Expr, t types.Type) []ast.Expr {
	literal, ok := value.(*ast.CompositeLit)
	if !ok || t == nil {
		return nil
	}
	_, isMap := t.Underlying().(*types.Map)
	var inside []ast.Expr
	for _, element := range literal.Elts {
		if pair, ok := element.(*ast.KeyValueExpr); !ok {
			inside = append(inside, element)
		} else if inside = append(inside, pair.Value); isMap {
			inside = append(inside, pair.Key)
		}
	}
	return inside
}
