package golang

import (
	"go/ast"
	"go/parser"
	"go/token"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/tools/imports"

	"github.com/darn/darn/internal/lang"
	"github.com/darn/darn/internal/source"
	"github.com/darn/darn/internal/syntax"
)

var tidying = &lang.Tidying{
	Lexis:      lang.Lexis{Comment: "//", LongQuotes: []string{"`"}, RawQuote: "`"},
	ImportItem: "import_spec",
	Imports:    mendImports,
}

// standardNames are the packages that goimports is asked about. For any other
// name it would search the whole module cache.
var standardNames = strings.Fields(`atomic base64 big binary bits bufio bytes cmp cmplx context csv errors exec filepath flag
	fmt fnv fs heap hex http io iter json list log maps math md5 net os path rand reflect regexp ring runtime sha1 sha256
	sha512 slices slog sort strconv strings sync testing time unicode url utf16 utf8`)

func mendImports(tree *syntax.Tree, around lang.Surroundings) (missing []string, unused []source.Span) {
	files := token.NewFileSet()
	file, err := parser.ParseFile(files, "", tree.File.Text, 0)
	if err != nil {
		return nil, nil
	}
	selected := map[string][]string{}
	ast.Inspect(file, func(n ast.Node) bool {
		if selector, ok := n.(*ast.SelectorExpr); ok {
			if name, ok := selector.X.(*ast.Ident); ok && name.Obj == nil {
				selected[name.Name] = append(selected[name.Name], name.Name+"."+selector.Sel.Name)
			}
		}
		return true
	})
	wanted := maps.Clone(selected)
	for _, spec := range file.Imports {
		name := strings.Trim(spec.Path.Value, "\"`")
		switch first, _, _ := strings.Cut(name, "/"); {
		case spec.Name != nil:
			delete(wanted, spec.Name.Name)
		case !strings.Contains(first, ".") && slices.Contains(standardNames, path.Base(name)) && selected[path.Base(name)] == nil:
			unused = append(unused, source.Span{Start: files.Position(spec.Pos()).Offset, End: files.Position(spec.End()).Offset})
		default:
			// The name may be any part of the path, as in math/rand/v2 and go-json.
			for part := range strings.FieldsFuncSeq(name, func(r rune) bool { return strings.ContainsRune("/-.", r) }) {
				if part == path.Base(name) || strings.Contains(first, ".") || strings.HasSuffix(name, "/v2") && part != first {
					delete(wanted, part)
				}
			}
		}
	}
	maps.DeleteFunc(wanted, func(name string, _ []string) bool { return !slices.Contains(standardNames, name) })
	if len(wanted) > 0 && around.Folder != "" {
		dropDeclared(wanted, around.Folder, file.Name.Name)
	}
	return standardImports(slices.Concat(slices.Collect(maps.Values(wanted))...)), unused
}

// dropDeclared removes the names that a file of the package declares.
func dropDeclared(names map[string][]string, folder, pkg string) {
	entries, _ := os.ReadDir(folder)
	for _, entry := range entries {
		if !strings.HasSuffix(entry.Name(), ".go") || !entry.Type().IsRegular() {
			continue
		}
		if file, _ := parser.ParseFile(token.NewFileSet(), filepath.Join(folder, entry.Name()), nil, 0); file != nil && file.Name.Name == pkg {
			maps.DeleteFunc(names, func(name string, _ []string) bool { return file.Scope.Lookup(name) != nil })
		}
	}
}

// standardImports asks goimports about a file of its own, so that the real one keeps its formatting.
func standardImports(selectors []string) (paths []string) {
	if len(selectors) == 0 {
		return nil
	}
	text, err := imports.Process(filepath.Join(os.DevNull, "p.go"), []byte("package p\nvar _ = "+strings.Join(selectors, "+")), nil)
	if err != nil {
		return nil
	}
	file, _ := parser.ParseFile(token.NewFileSet(), "", text, parser.ImportsOnly)
	for _, spec := range file.Imports {
		if !strings.Contains(spec.Path.Value, ".") {
			paths = append(paths, spec.Path.Value)
		}
	}
	return paths
}
