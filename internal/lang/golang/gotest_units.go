package golang

import (
	"errors"
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"slices"

	"github.com/darn/darn/internal/source"
)

// A unit is a function's body or a variable's initial value. An edit inside one
// changes nothing that other code is compiled against, so it is type-checked
// alone, whatever the size of its package.
type unit struct {
	source.Span
	// before and after make a function literal of it, which sees the names at scope.
	before, after string
	scope         token.Pos
	variables     variableTypes
	function      bool
}

// A unitChecker checks the units of one package. It grows with each check, so it serves one batch.
type unitChecker struct {
	*goPackage
	declarations *types.Package
	// units is nil for code that cannot be checked alone.
	units map[ast.Node]*unit
}

func newUnitChecker(p *goPackage) *unitChecker {
	return &unitChecker{goPackage: p, declarations: p.check(nil, declarationsOnly).pkg, units: map[ast.Node]*unit{}}
}

// errOutsideUnits says that only a check of the whole package can judge a change.
var errOutsideUnits = errors.New("the change reaches beyond the code that it is in")

// checkChange returns the edits to weave, and wider ones that copy whole units,
// or else the type error.
func (c *unitChecker) checkChange(change source.Change) (narrow, wide []source.Edit, err error) {
	c.importDir = c.dir
	given := change.Edits
	change = c.inward(change)
	var units []*unit
	inside := map[*unit][]source.Edit{}
	for _, edit := range change.Edits {
		u := c.unitAround(change.File, edit.Span())
		if u == nil {
			return nil, nil, errOutsideUnits
		}
		if inside[u] == nil {
			units = append(units, u)
		}
		inside[u] = append(inside[u], edit)
	}
	for _, u := range units {
		text := source.Apply(change.File.Text[:u.End], inside[u])[u.Start:]
		info, err := c.checkUnit(u, text)
		if err != nil && u.function && inside[u][0].Start == u.Start+1 && !slices.Contains(given, inside[u][0]) {
			return nil, nil, errOutsideUnits // It may be the old signature that does not fit.
		}
		if err != nil {
			return nil, nil, fmt.Errorf("%s:%d: %w", change.File.Path, change.File.Line(inside[u][0].Start), err)
		}
		whole := source.Edit{Start: u.Start, End: u.End, New: text}
		switch wide = append(wide, whole); {
		case u.variables.keptBy(info):
			narrow = append(narrow, inside[u]...)
		case u.function:
			narrow = append(narrow, whole)
		default:
			return nil, nil, errOutsideUnits
		}
	}
	return narrow, wide, nil
}

func (c *unitChecker) checkUnit(u *unit, text string) (*types.Info, error) {
	base := c.fileSet.Base()
	literal, err := parser.ParseExprFrom(c.fileSet, "", u.before+text+u.after, parser.SkipObjectResolution)
	defer c.fileSet.RemoveFile(c.fileSet.File(token.Pos(base)))
	if err != nil {
		return nil, errors.New("syntax error")
	}
	info := rewriteInfo()
	if problem, failed := errors.AsType[types.Error](types.CheckExpr(c.fileSet, c.declarations, u.scope, literal, info)); failed {
		return nil, errors.New(problem.Msg)
	}
	// CheckExpr knows no language version, and these are what patches bring into old code.
	if c.predates("go1.21") {
		for name, object := range info.Uses {
			if _, builtin := object.(*types.Builtin); builtin && (name.Name == "min" || name.Name == "max") {
				return nil, errors.New(name.Name + " requires go1.21 or later")
			}
		}
	}
	return info, nil
}

func (c *unitChecker) unitAround(file *source.File, edit source.Span) *unit {
	parsed := c.syntaxOf(file.Path)
	text := func(from, to token.Pos) string { return file.Text[from-parsed.FileStart : to-parsed.FileStart] }
	for _, decl := range parsed.Decls {
		if !span(parsed, decl).Contains(edit) {
			continue
		}
		switch decl := decl.(type) {
		case *ast.FuncDecl:
			if decl.Body == nil {
				continue
			}
			if body := span(parsed, decl.Body); body.Start < edit.Start && edit.End < body.End {
				u := unit{Span: body, function: true, before: "func" + text(decl.Type.Params.Pos(), decl.Body.Pos())}
				if decl.Recv != nil {
					u.before, u.after = "func"+text(decl.Recv.Pos(), decl.Recv.End())+" { _ = "+u.before, " }"
				}
				// Type parameters are known only inside the function, where parameters may hide types.
				return c.known(decl, file, u, parsed.Package, decl.Body.Lbrace)
			}
		case *ast.GenDecl:
			for _, spec := range decl.Specs {
				spec, ok := spec.(*ast.ValueSpec)
				if !ok || decl.Tok != token.VAR {
					continue
				}
				for _, value := range spec.Values {
					if at := span(parsed, value); at.Contains(edit) {
						u := unit{Span: at, before: "func() { var darnValue = ", after: "; _ = darnValue }"}
						if spec.Type != nil {
							u.before = "func() { var darnValue " + text(spec.Type.Pos(), spec.Type.End()) + " = "
						}
						return c.known(value, file, u, parsed.Package)
					}
				}
			}
		}
	}
	return nil
}

// known returns u with the first of the scopes in which its unpatched text is right.
func (c *unitChecker) known(node ast.Node, file *source.File, u unit, scopes ...token.Pos) *unit {
	if found, ok := c.units[node]; ok {
		return found
	}
	c.units[node] = nil
	for _, u.scope = range scopes {
		if info, err := c.checkUnit(&u, file.Slice(u.Span)); err == nil {
			u.variables, c.units[node] = variablesIn(info), &u
			break
		}
	}
	return c.units[node]
}
