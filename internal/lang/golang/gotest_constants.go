package golang

import (
	"fmt"
	"go/ast"
	"go/constant"
	"go/token"
	"go/types"
	"maps"
	"slices"
	"strings"

	"github.com/darn/darn/internal/lang/kit/survey"
	"github.com/darn/darn/internal/source"
)

// inConstants reports whether a span lies in a package-level const declaration.
func inConstants(file *ast.File, at source.Span) bool {
	return slices.ContainsFunc(file.Decls, func(decl ast.Decl) bool {
		group, ok := decl.(*ast.GenDecl)
		return ok && group.Tok == token.CONST && span(file, group).Contains(at)
	})
}

// inlineConstants returns a patch with the effect of one that changes only
// constants, which cannot be switched: it writes their new values where they are used.
func (p *goPackage) inlineConstants(patch source.Patch, patched *types.Package) (source.Patch, bool) {
	for _, change := range patch {
		if slices.ContainsFunc(change.Edits, func(e source.Edit) bool { return !inConstants(p.syntaxOf(change.File.Path), e.Span()) }) {
			return nil, false
		}
	}
	scope := p.original.pkg.Scope()
	if !slices.Equal(scope.Names(), patched.Scope().Names()) {
		return nil, false
	}
	values := map[types.Object]string{}
	for _, name := range scope.Names() {
		before, ok := scope.Lookup(name).(*types.Const)
		if !ok {
			continue
		}
		after, ok := patched.Scope().Lookup(name).(*types.Const)
		if !ok {
			return nil, false
		}
		sameType := before.Type().String() == after.Type().String()
		if sameType && before.Val().ExactString() == after.Val().ExactString() {
			continue
		}
		if values[before], ok = constantText(after, sameType); !ok || before.Exported() && p.mentionedElsewhere(name) {
			return nil, false
		}
	}
	edits := map[string][]source.Edit{}
	for use, object := range p.original.info.Uses {
		value, changed := values[object]
		if !changed {
			continue
		}
		name := p.fileSet.File(use.Pos()).Name()
		if at := span(p.syntaxOf(name), use); !inConstants(p.syntaxOf(name), at) {
			edits[name] = append(edits[name], source.Edit{Start: at.Start, End: at.End, New: value})
		}
	}
	var inlined source.Patch
	for _, name := range slices.Sorted(maps.Keys(edits)) {
		inlined = append(inlined, p.sources[name].Edit(edits[name]...)...)
	}
	return inlined, true
}

// constantText returns an expression with a constant's value and type.
func constantText(c *types.Const, sameType bool) (string, bool) {
	text := c.Val().ExactString()
	switch c.Type() {
	case types.Typ[types.UntypedRune]:
		return `('\x00' + ` + text + ")", true
	case types.Typ[types.UntypedInt], types.Typ[types.UntypedString], types.Typ[types.UntypedBool]:
		return "(" + text + ")", true
	}
	basic, ok := c.Type().Underlying().(*types.Basic)
	if !ok || basic.Info()&types.IsComplex != 0 || c.Val().Kind() == constant.Unknown {
		return "", false
	}
	if basic.Info()&types.IsFloat != 0 {
		numerator := constant.Num(c.Val())
		if numerator.Kind() == constant.Unknown {
			return "", false
		}
		text = fmt.Sprintf("%s.0 / %s", numerator.ExactString(), constant.Denom(c.Val()).ExactString())
	}
	if c.Type() == types.Typ[types.UntypedFloat] {
		return "(" + text + ")", true
	}
	local := true
	name := types.TypeString(c.Type(), func(p *types.Package) string {
		local = local && p == c.Pkg()
		return ""
	})
	if local {
		return name + "(" + text + ")", true
	}
	// The file may have no name for the type, such as time.Duration, but the old constant has that type.
	return fmt.Sprintf("(%s*0 + (%s))", c.Name(), text), sameType && c.Val().Kind() != constant.String && c.Val().Kind() != constant.Bool
}

// mentionedElsewhere reports whether another package may use one of this package's names.
func (p *goPackage) mentionedElsewhere(name string) bool {
	if p.importers == nil {
		p.importers = []string{}
		for _, file := range p.project.Files {
			if !strings.HasSuffix(file, ".go") {
				continue
			}
			if text := survey.Read(p.project, file); strings.Contains(text, `"`+p.ImportPath+`"`) {
				p.importers = append(p.importers, text)
			}
		}
	}
	return slices.ContainsFunc(p.importers, func(text string) bool { return strings.Contains(text, name) })
}
