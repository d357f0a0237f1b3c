package golang

import (
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/darn/darn/internal/lang/kit/cases"
	"github.com/darn/darn/internal/source"
)

// maxReset is the size of variables past which a new process is cheaper than zeroing them.
const maxReset = 16 << 20

// A rerunnable is a version of the program, rewritten so that one process can
// run it many times and hold other versions beside it. Its package-level names
// have a prefix, and it is initialised by a function.
type rerunnable struct {
	prefix string
	files  map[string]string
	// size is that of its variables, in bytes.
	size int64
	// fresh says that it cannot be reset.
	fresh bool
	// runs are the trials that it holds.
	runs []run
}

// A run is a trial's index, and the variant that stands for it.
type run struct{ trial, variant int }

// rewriteInfo returns what rewrite needs a check to record.
func rewriteInfo() *types.Info {
	return &types.Info{Defs: map[*ast.Ident]types.Object{}, Uses: map[*ast.Ident]types.Object{}}
}

type rewriter struct {
	*checked
	prefix string
	// edits holds those of each file.
	edits [][]source.Edit
	// aliases names the imports that the rewritten program needs, by path.
	aliases map[string]string
	inits   []string
	// replaced are the functions for which package serve has stand-ins.
	replaced []string
}

// ownReading matches the ways to reach standard input other than fmt's.
var ownReading = regexp.MustCompile(`(?i)stdin|NewFile|syscall|/fd/|\.\s*"fmt"`)

func rewrite(c *checked, number int) rerunnable {
	w := &rewriter{checked: c, prefix: fmt.Sprintf("darn%d_", number), edits: make([][]source.Edit, len(c.files))}
	result := rerunnable{prefix: w.prefix, files: map[string]string{}}
	if w.replaced = []string{"os.Exit"}; !slices.ContainsFunc(c.texts, ownReading.MatchString) {
		w.replaced = append(w.replaced, "fmt.Scan", "fmt.Scanf", "fmt.Scanln")
	}
	for i := range c.files {
		w.rename(i)
	}
	// Each initialiser stays in its own file, where its imports are.
	tails := make([]string, len(c.files))
	var run string
	for k, initialiser := range c.info.InitOrder {
		i := slices.IndexFunc(c.files, func(f *ast.File) bool {
			return f.FileStart <= initialiser.Rhs.Pos() && initialiser.Rhs.Pos() <= f.FileEnd
		})
		var names []string
		for _, v := range initialiser.Lhs {
			names = append(names, w.name(v.Name()))
		}
		function := fmt.Sprintf("%sdarnSet%d()", w.prefix, k)
		tails[i] += fmt.Sprintf("\nfunc %s { %s = %s }", function, strings.Join(names, ", "), w.text(i, span(c.files[i], initialiser.Rhs)))
		run += function + "; "
	}
	for i, file := range c.files {
		w.aliases = map[string]string{servePackage: "darn_serve"}
		w.stripInitialisers(i)
		imports := ""
		for path, alias := range w.aliases {
			imports += fmt.Sprintf("; import %s %q", alias, path)
		}
		w.replace(i, span(file, file.Name), "main"+imports)
		text := w.text(i, source.Span{End: len(c.texts[i])}) + tails[i] + "\nvar _ = darn_serve.Zero\n"
		result.files[fmt.Sprintf("%s%d.go", w.prefix, i)] = lineDirective(c.names[i]) + strings.TrimPrefix(text, "\ufeff")
	}
	var pointers []string
	for _, name := range c.pkg.Scope().Names() {
		if v, ok := c.pkg.Scope().Lookup(name).(*types.Var); ok && w.isOwn(v) {
			pointers = append(pointers, "&"+w.name(name))
			result.size += sizes.Sizeof(v.Type())
		}
	}
	// Flags cannot be defined twice.
	result.fresh = result.size > maxReset || slices.ContainsFunc(c.pkg.Imports(), func(p *types.Package) bool { return p.Path() == "flag" })
	result.files[w.prefix+"0.go"] += fmt.Sprintf("func %sdarnReset() { darn_serve.Zero(%s) }\nfunc %[1]sdarnInit() { %[3]s }\n",
		w.prefix, strings.Join(pointers, ", "), run+strings.Join(w.inits, "; "))
	return result
}

func (w *rewriter) name(name string) string {
	if name == "_" {
		return name
	}
	return w.prefix + name
}

// isOwn reports whether the program or its harness declares object at package level.
func (w *rewriter) isOwn(object types.Object) bool {
	return object != nil && object.Parent() == w.pkg.Scope() && object.Name() != "darnVariant" && object.Name() != "darnHits"
}

// replace adds an edit, and drops those inside it.
func (w *rewriter) replace(i int, at source.Span, text string) {
	w.edits[i] = slices.DeleteFunc(w.edits[i], func(e source.Edit) bool { return at.Overlaps(e.Span()) })
	w.edits[i] = append(w.edits[i], source.Edit{Start: at.Start, End: at.End, New: text})
}

// text returns part of a file after the edits so far.
func (w *rewriter) text(i int, at source.Span) string {
	var inside []source.Edit
	for _, e := range w.edits[i] {
		if at.Contains(e.Span()) {
			inside = append(inside, source.Edit{Start: e.Start - at.Start, End: e.End - at.Start, New: e.New})
		}
	}
	part := source.NewFile("", w.texts[i][at.Start:at.End])
	return part.Edit(inside...).Text(part)
}

func (w *rewriter) rename(i int) {
	file := w.files[i]
	edit := func(n ast.Node, text string) {
		at := span(file, n)
		w.edits[i] = append(w.edits[i], source.Edit{Start: at.Start, End: at.End, New: text})
	}
	ast.Inspect(file, func(n ast.Node) bool {
		switch n := n.(type) {
		case *ast.FuncDecl:
			if n.Recv == nil && n.Name.Name == "init" {
				name := w.name("darnInit" + strconv.Itoa(len(w.inits)))
				edit(n.Name, name)
				w.inits = append(w.inits, name+"()")
			}
		case *ast.SelectorExpr:
			if f, ok := w.info.Uses[n.Sel].(*types.Func); ok && slices.Contains(w.replaced, f.FullName()) {
				edit(n, "darn_serve."+f.Name()+"("+types.ExprString(n)+")")
			}
		case *ast.Ident:
			object := w.info.ObjectOf(n)
			if field, ok := object.(*types.Var); ok && field.Embedded() {
				object = w.pkg.Scope().Lookup(n.Name) // the field is named after its type
			}
			if w.isOwn(object) && n.Name != "init" {
				edit(n, w.name(n.Name))
			}
		}
		return true
	})
}

// stripInitialisers leaves each package-level variable with only its type.
func (w *rewriter) stripInitialisers(i int) {
	file := w.files[i]
	for _, decl := range file.Decls {
		group, ok := decl.(*ast.GenDecl)
		if !ok || group.Tok != token.VAR {
			continue
		}
		var declarations []string
		for _, spec := range group.Specs {
			spec := spec.(*ast.ValueSpec)
			for _, name := range spec.Names {
				declarations = append(declarations, "var "+w.name(name.Name)+" "+w.typeOf(i, spec, name))
			}
		}
		at := span(file, group)
		w.replace(i, at, strings.Join(declarations, "; ")+strings.Repeat("\n", strings.Count(w.texts[i][at.Start:at.End], "\n")))
	}
}

func (w *rewriter) typeOf(i int, spec *ast.ValueSpec, name *ast.Ident) string {
	if spec.Type != nil {
		return w.text(i, span(w.files[i], spec.Type))
	}
	text := types.TypeString(w.info.Defs[name].Type(), func(p *types.Package) string {
		if p == w.pkg {
			return w.prefix
		}
		if w.aliases[p.Path()] == "" {
			w.aliases[p.Path()] = "darn_import" + strconv.Itoa(len(w.aliases))
		}
		return w.aliases[p.Path()]
	})
	return strings.ReplaceAll(text, w.prefix+".", w.prefix)
}

// serverFiles returns package main for a server of the given programs.
func serverFiles(programs []rerunnable, harness *source.File, probes int) map[string]string {
	files := map[string]string{}
	var table strings.Builder
	for _, p := range programs {
		maps.Copy(files, p.files)
		prefix := p.prefix
		run := prefix + "main(); return 0"
		if harness != nil {
			run = "return darn_harness.Run(" + strconv.Quote(cases.HarnessMark)
			for _, match := range testFunction.FindAllStringSubmatch(harness.Text, -1) {
				run += ", " + prefix + match[1]
			}
			run += ")"
		}
		fmt.Fprintf(&table, "{Fresh: %t, Reset: %sdarnReset, Run: func() int { %[2]sdarnInit(); %s }},\n", p.fresh, prefix, run)
	}
	server, imports := "darn_serve", fmt.Sprintf("import darn_serve %q", servePackage)
	if harness != nil {
		server, imports = "darn_harness", fmt.Sprintf("%s; import darn_harness %q", imports, harnessPackage)
	}
	files["server.go"] = fmt.Sprintf(serverMain, imports, probes, server, table.String())
	return files
}

const serverMain = `package main

%s

var darnVariant int
var darnHits [%d]byte

func main() {
	%s.Serve(darn_serve.Config{Variant: &darnVariant, Hits: darnHits[:], Programs: []darn_serve.Program{
%s}})
}
`
