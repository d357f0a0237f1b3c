package golang

import (
	"errors"
	"go/ast"
	"go/parser"
	"go/scanner"
	"go/token"
	"go/types"
	"runtime"
	"strings"

	"github.com/darn/darn/internal/lang/kit/schemata"
	"github.com/darn/darn/internal/source"
)

// A checker type-checks versions of one program in darn's own process, which
// finds what the compiler would refuse at a thousandth of the cost.
type checker struct {
	files    *token.FileSet
	importer types.Importer
	program  *source.File
	harness  *source.File
}

// A checked is a version of the program that has been type-checked.
type checked struct {
	// files, names and texts hold what was parsed for it: a program, then its harness if that was included.
	files    []*ast.File
	names    []string
	texts    []string
	pkg      *types.Package
	info     *types.Info
	problems []problem
}

type problem struct {
	token.Position
	message string
}

func (c *checked) messages() string {
	var out strings.Builder
	for _, p := range c.problems {
		out.WriteString(p.String() + ": " + p.message + "\n")
	}
	return out.String()
}

func (c *checked) diagnostics() []schemata.Diagnostic {
	var found []schemata.Diagnostic
	for _, p := range c.problems {
		found = append(found, schemata.Diagnostic{Path: p.Filename, Lines: []int{p.Line}, Message: p.message})
	}
	return found
}

// note is a types.Config's Error.
func (c *checked) note(err error) {
	if e, ok := errors.AsType[types.Error](err); ok {
		c.problems = append(c.problems, problem{e.Fset.PositionFor(e.Pos, false), e.Msg})
	}
}

// forget keeps a file set from growing with each candidate.
func forget(files *token.FileSet, parsed ...*ast.File) {
	for _, file := range parsed {
		if known := files.File(file.FileStart); known != nil {
			files.RemoveFile(known)
		}
	}
}

var sizes = types.SizesFor("gc", runtime.GOARCH)

// switches declares what woven code refers to, without the server's help.
const switches = "; var darnVariant int; var darnHits []byte"

// check checks text in the place of the program, recording what info asks for.
func (c *checker) check(text string, withHarness bool, info *types.Info) *checked {
	result := &checked{info: info}
	result.parse(c.files, c.program.Path, text)
	if withHarness && c.harness != nil {
		result.parse(c.files, c.harness.Path, c.harness.Text)
	}
	extra, _ := parser.ParseFile(c.files, "", "package "+result.files[0].Name.Name+switches, parser.SkipObjectResolution)
	all := append([]*ast.File{extra}, result.files...)
	defer forget(c.files, all...)
	if result.problems != nil {
		return result
	}
	config := types.Config{Importer: c.importer, Sizes: sizes, Error: result.note}
	result.pkg, _ = config.Check("main", c.files, all, info)
	if _, ok := result.pkg.Scope().Lookup("main").(*types.Func); c.harness == nil && (!ok || result.pkg.Name() != "main") {
		result.problems = append(result.problems, problem{token.Position{Filename: c.program.Path, Line: 1}, "a program needs func main in package main"})
	}
	return result
}

func (c *checked) parse(files *token.FileSet, name, text string) {
	file, err := parser.ParseFile(files, name, text, parser.SkipObjectResolution)
	c.files, c.names, c.texts = append(c.files, file), append(c.names, name), append(c.texts, text)
	if list, ok := errors.AsType[scanner.ErrorList](err); ok {
		for _, e := range list {
			c.problems = append(c.problems, problem{e.Pos, e.Msg})
		}
	}
}

// span returns the bytes of a node of file.
func span(file *ast.File, n ast.Node) source.Span {
	return source.Span{Start: int(n.Pos() - file.FileStart), End: int(n.End() - file.FileStart)}
}

// definitionsInfo returns what variablesIn needs a check to record.
func definitionsInfo() *types.Info { return &types.Info{Defs: map[*ast.Ident]types.Object{}} }

// fullInfo returns what valueTypes needs a check to record.
func fullInfo() *types.Info {
	info := rewriteInfo()
	info.Types, info.Implicits = map[ast.Expr]types.TypeAndValue{}, map[ast.Node]types.Object{}
	return info
}

// variableTypes holds, for each name, the types of the variables that have it.
type variableTypes map[string]map[string]bool

func variablesIn(info *types.Info) variableTypes {
	found := variableTypes{}
	for name, object := range info.Defs {
		if _, ok := object.(*types.Var); ok {
			if found[name.Name] == nil {
				found[name.Name] = map[string]bool{}
			}
			found[name.Name][object.Type().String()] = true
		}
	}
	return found
}

// keptBy reports whether no variable has a new type, which weaving would undo.
func (before variableTypes) keptBy(info *types.Info) bool {
	for name, object := range info.Defs {
		if _, ok := object.(*types.Var); ok && before[name.Name] != nil && !before[name.Name][object.Type().String()] {
			return false
		}
	}
	return true
}
