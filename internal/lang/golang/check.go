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
	// files, names and texts hold the program, then the harness if it was included.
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
	defer func() {
		for _, file := range all {
			if known := c.files.File(file.FileStart); known != nil {
				c.files.RemoveFile(known)
			}
		}
	}()
	if result.problems != nil {
		return result
	}
	config := types.Config{Importer: c.importer, Sizes: sizes, Error: func(err error) {
		if e, ok := errors.AsType[types.Error](err); ok {
			result.problems = append(result.problems, problem{c.files.Position(e.Pos), e.Msg})
		}
	}}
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

// variables returns the name and type of each variable that the program declares.
func (c *checked) variables() map[string]map[string]bool {
	found := map[string]map[string]bool{}
	for name, object := range c.info.Defs {
		if _, ok := object.(*types.Var); ok {
			if found[name.Name] == nil {
				found[name.Name] = map[string]bool{}
			}
			found[name.Name][object.Type().String()] = true
		}
	}
	return found
}
