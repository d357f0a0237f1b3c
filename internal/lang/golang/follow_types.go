package golang

import (
	"errors"
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"path"
	"strings"

	"github.com/darn/darn/internal/lang"
	"github.com/darn/darn/internal/source"
)

// ownTypes type-checks a project's own packages from their text, as they are
// asked for. It needs no build, and goes on past errors; what comes from other
// modules stays unknown.
type ownTypes struct {
	sources lang.Sources
	files   *token.FileSet
	// folders maps import paths to the files there.
	folders  map[string][]string
	packages map[string]*types.Package
	typed    map[string]map[source.Span]types.Type
}

func projectChecker(sources lang.Sources) lang.Checker {
	o := &ownTypes{
		sources: sources, files: token.NewFileSet(), folders: map[string][]string{},
		packages: map[string]*types.Package{}, typed: map[string]map[source.Span]types.Type{},
	}
	for _, name := range sources.Paths {
		if path.Ext(name) == ".go" {
			module := folderPath(path.Dir(name), sources)
			o.folders[module] = append(o.folders[module], name)
		}
	}
	return o.typeOf
}

func (o *ownTypes) typeOf(file string, expression source.Span) (name, declaredIn string) {
	_, _ = o.Import(folderPath(path.Dir(file), o.sources))
	found := types.Unalias(o.typed[file][expression])
	if pointer, ok := found.(*types.Pointer); ok {
		found = types.Unalias(pointer.Elem())
	}
	switch found := found.(type) {
	case *types.Named:
		return found.Obj().Name(), o.files.PositionFor(found.Obj().Pos(), false).Filename
	case *types.Map, *types.Slice, *types.Array:
		return found.String(), ""
	}
	return "", ""
}

// Import makes ownTypes a types.Importer.
func (o *ownTypes) Import(module string) (*types.Package, error) {
	if _, begun := o.packages[module]; !begun && o.folders[module] != nil {
		o.packages[module] = nil // a cycle ends here
		o.packages[module] = o.check(module)
	}
	if o.packages[module] == nil {
		return nil, errors.New("not a package of the project")
	}
	return o.packages[module], nil
}

// check leaves out external tests, whose types the index works out by itself.
func (o *ownTypes) check(module string) *types.Package {
	var parsed []*ast.File
	for _, name := range o.folders[module] {
		if text := o.sources.Read(name); text != nil {
			file, _ := parser.ParseFile(o.files, name, text.Text, parser.SkipObjectResolution)
			if file != nil && !strings.HasSuffix(file.Name.Name, "_test") && !strings.Contains(text.Text, "//go:build ignore") {
				parsed = append(parsed, file)
			}
		}
	}
	info := &types.Info{Types: map[ast.Expr]types.TypeAndValue{}}
	checked, _ := (&types.Config{Importer: o, Error: func(error) {}}).Check(module, o.files, parsed, info)
	for expression, found := range info.Types {
		file := o.files.File(expression.Pos())
		if file == nil {
			continue
		}
		if o.typed[file.Name()] == nil {
			o.typed[file.Name()] = map[source.Span]types.Type{}
		}
		start := expression.Pos()
		if literal, ok := expression.(*ast.CompositeLit); ok {
			// Its keys ask about the braces alone.
			o.typed[file.Name()][source.Span{Start: file.Offset(literal.Lbrace), End: file.Offset(literal.End())}] = found.Type
		}
		o.typed[file.Name()][source.Span{Start: file.Offset(start), End: file.Offset(expression.End())}] = found.Type
	}
	return checked
}
