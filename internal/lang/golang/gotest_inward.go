package golang

import (
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/darn/darn/internal/source"
)

// inward returns a change that behaves like the given one if that compiles, but
// has its edits to imports and signatures moved into function bodies, where they
// can be switched. It may compile where the given one does not.
func (c *unitChecker) inward(change source.Change) source.Change {
	file := c.syntaxOf(change.File.Path)
	change.Edits = c.withoutImports(file, change)
	for _, decl := range file.Decls {
		at := span(file, decl)
		if !slices.ContainsFunc(change.Edits, func(e source.Edit) bool { return at.Contains(e.Span()) }) {
			continue
		}
		switch decl := decl.(type) {
		case *ast.FuncDecl:
			change.Edits = withoutSignature(file, decl, change)
		case *ast.GenDecl:
			if decl.Tok == token.TYPE {
				change.Edits = withoutIdleNames(file, decl, change.Edits)
			}
		}
	}
	return change
}

// importAlias is the name under which woven code reaches the ith package that patches have imported.
func importAlias(i int) string { return "darn_import" + strconv.Itoa(i) }

// withoutImports drops the edits to imports. The others then name a new import by its alias.
func (c *unitChecker) withoutImports(file *ast.File, change source.Change) []source.Edit {
	first := slices.IndexFunc(file.Decls, isNoImport)
	if first < 0 {
		return change.Edits
	}
	header := source.Span{Start: span(file, file.Name).End, End: span(file, file.Decls[first]).Start}
	count := 0
	for count < len(change.Edits) && header.Contains(change.Edits[count].Span()) {
		count++
	}
	if count == 0 || count == len(change.Edits) {
		return change.Edits
	}
	patched, err := parser.ParseFile(token.NewFileSet(), "", source.Apply(change.File.Text[:header.End], change.Edits[:count]), parser.SkipObjectResolution)
	if err != nil || slices.ContainsFunc(patched.Decls, isNoImport) {
		return change.Edits
	}
	edits := slices.Clone(change.Edits[count:])
	for _, spec := range patched.Imports {
		if slices.ContainsFunc(file.Imports, func(old *ast.ImportSpec) bool {
			return old.Path.Value == spec.Path.Value && old.Name.String() == spec.Name.String()
		}) {
			continue
		}
		importPath, _ := strconv.Unquote(spec.Path.Value)
		imported, err := c.importer.Import(importPath)
		if err != nil || spec.Name != nil {
			return change.Edits
		}
		if !slices.Contains(c.aliased, importPath) {
			c.aliased = append(c.aliased, importPath)
		}
		alias := importAlias(slices.Index(c.aliased, importPath))
		c.declarations.Scope().Insert(types.NewPkgName(token.NoPos, c.declarations, alias, imported))
		qualifier := regexp.MustCompile(`\b` + regexp.QuoteMeta(imported.Name()) + `\.`)
		for i := range edits {
			edits[i].New = qualifier.ReplaceAllLiteralString(edits[i].New, alias+".")
		}
	}
	return edits
}

func isNoImport(decl ast.Decl) bool {
	group, ok := decl.(*ast.GenDecl)
	return !ok || group.Tok != token.IMPORT
}

// withAliases returns woven text with the imports that its variants need, on the line of its package clause.
func (p *goPackage) withAliases(name, text string) string {
	file := p.syntaxOf(name)
	at := span(file, file.Name).End
	for i, importPath := range p.aliased {
		if alias := importAlias(i); strings.Contains(text, alias+".") {
			text = text[:at] + "; import " + alias + " " + strconv.Quote(importPath) + text[at:]
		}
	}
	return text
}

// withoutSignature turns a function with new parameters or results into a literal that the old one calls.
func withoutSignature(file *ast.File, decl *ast.FuncDecl, change source.Change) []source.Edit {
	if decl.Body == nil {
		return change.Edits
	}
	body := span(file, decl.Body)
	literal := source.Span{Start: span(file, decl.Type.Params).Start + 1, End: body.End - 1}
	from := slices.IndexFunc(change.Edits, func(e source.Edit) bool { return literal.Contains(e.Span()) })
	if from < 0 || change.Edits[from].Start > body.Start {
		return change.Edits
	}
	to := from
	for to < len(change.Edits) && literal.Contains(change.Edits[to].Span()) {
		to++
	}
	var arguments []string
	for _, field := range decl.Type.Params.List {
		for _, name := range field.Names {
			if _, variadic := field.Type.(*ast.Ellipsis); variadic {
				arguments = append(arguments, name.Name+"...")
			} else {
				arguments = append(arguments, name.Name)
			}
		}
	}
	call := "func(" + source.Apply(change.File.Text[:literal.End], change.Edits[from:to])[literal.Start:] + "}(" + strings.Join(arguments, ", ") + ")"
	if decl.Type.Results != nil {
		call = "return " + call
	}
	if to < len(change.Edits) && change.Edits[to].Start < body.End {
		return change.Edits
	}
	return slices.Replace(slices.Clone(change.Edits), from, to, source.Edit{Start: body.Start + 1, End: body.End - 1, New: call})
}

// withoutIdleNames drops the edits that rename a parameter of a function type.
func withoutIdleNames(file *ast.File, decl *ast.GenDecl, edits []source.Edit) []source.Edit {
	idle := map[source.Span]bool{}
	for n := range ast.Preorder(decl) {
		if function, ok := n.(*ast.FuncType); ok {
			for _, field := range function.Params.List {
				for _, name := range field.Names {
					idle[span(file, name)] = true
				}
			}
		}
	}
	return slices.DeleteFunc(slices.Clone(edits), func(e source.Edit) bool { return idle[e.Span()] && token.IsIdentifier(e.New) })
}
