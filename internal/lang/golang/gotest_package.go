package golang

import (
	"context"
	"encoding/json"
	"fmt"
	"go/ast"
	"go/importer"
	"go/token"
	"go/types"
	"go/version"
	"io"
	"maps"
	"path"
	"runtime"
	"slices"
	"strings"

	"github.com/darn/darn/internal/lang/kit/cases"
	"github.com/darn/darn/internal/sandbox"
	"github.com/darn/darn/internal/source"
)

// A loader type-checks a project's packages in darn's own process.
type loader struct {
	*goTest
	view *sandbox.View
	// unpatch is called before go reads the view.
	unpatch  func() error
	fileSet  *token.FileSet
	importer types.Importer
	// archives maps import paths to compiled packages; "" marks one that does not build.
	archives map[string]string
	loaded   map[string]*goPackage
	// importCtx and importDir are the context and the folder of the check under way.
	importCtx context.Context
	importDir string
}

// A goPackage is the unpatched files of one folder, with its internal tests.
type goPackage struct {
	*loader
	listing
	dir     string
	sources map[string]*source.File
	// original holds the files in the compiler's order.
	original *checked
	// importers holds the text of the project's files that import it, once that is asked for.
	importers []string
	// aliased lists the imports that patches have added.
	aliased []string
}

// A listing is what go list says of a package.
type listing struct {
	ImportPath, Name                               string
	GoFiles, CgoFiles, TestGoFiles, IgnoredGoFiles []string
	Imports, TestImports                           []string
	Module                                         struct{ GoVersion string }
}

func newLoader(r *goTest, view *sandbox.View, unpatch func() error) *loader {
	l := &loader{goTest: r, view: view, unpatch: unpatch, fileSet: token.NewFileSet(), archives: map[string]string{}, loaded: map[string]*goPackage{}}
	l.importer = importer.ForCompiler(l.fileSet, "gc", l.open)
	return l
}

// listFlags are the flags of go test that decide which files are built, and how.
var listFlags = strings.Fields("asan asmflags gcflags mod modfile msan race tags trimpath")

func flagName(flag string) string {
	name, _, _ := strings.Cut(strings.TrimLeft(flag, "-"), "=")
	return name
}

func (l *loader) list(args ...string) (string, error) {
	if err := l.unpatch(); err != nil {
		return "", err
	}
	env, err := l.environment(l.importCtx, l.view, false)
	if err != nil {
		return "", err
	}
	flags := slices.DeleteFunc(slices.Clone(l.flags), func(flag string) bool { return !slices.Contains(listFlags, flagName(flag)) })
	exit, err := l.view.Run(l.importCtx, sandbox.Command{
		Argv: slices.Concat([]string{"go", "list", "-e"}, flags, args), Dir: l.importDir, Env: env, Timeout: cases.BuildTimeout,
	})
	return exit.Stdout, err
}

// need compiles the imports that are not yet known.
func (l *loader) need(imports ...string) error {
	imports = slices.DeleteFunc(imports, func(name string) bool {
		_, known := l.archives[name]
		return known || name == "C"
	})
	if len(imports) == 0 {
		return nil
	}
	listed, err := l.list(append([]string{"-export", "-f", "{{.ImportPath}}={{.Export}}", "--"}, imports...)...)
	if err != nil {
		return err
	}
	for _, name := range imports {
		l.archives[name] = ""
	}
	readArchives(listed, l.archives)
	return nil
}

func (l *loader) open(name string) (io.ReadCloser, error) {
	if err := l.need(name); err != nil {
		return nil, err
	}
	if l.archives[name] == "" {
		return nil, fmt.Errorf("package %s is missing or does not build", name)
	}
	return openArchive(l.importCtx, l.view, l.archives[name])
}

// load returns the package in a folder. It has no files if go finds none there.
func (l *loader) load(ctx context.Context, dir string) (*goPackage, error) {
	l.importCtx, l.importDir = ctx, dir
	if p := l.loaded[dir]; p != nil {
		return p, nil
	}
	p := &goPackage{loader: l, dir: dir, sources: map[string]*source.File{}, original: &checked{info: fullInfo()}}
	listed, err := l.list("-json", ".")
	if err != nil {
		return nil, err
	}
	_ = json.Unmarshal([]byte(listed), &p.listing)
	for _, name := range slices.Sorted(slices.Values(slices.Concat(p.GoFiles, p.CgoFiles, p.TestGoFiles))) {
		name = path.Join(dir, name)
		text, err := l.view.ReadFile(name)
		if err != nil {
			return nil, err
		}
		p.sources[name] = source.NewFile(name, string(text))
		p.original.parse(l.fileSet, name, string(text))
	}
	if err := l.need(slices.Concat(p.Imports, p.TestImports)...); err != nil {
		return nil, err
	}
	p.typeCheck(p.original, p.original.files, everything)
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	l.loaded[dir] = p
	return p, nil
}

// syntaxOf returns the syntax of one of the package's files.
func (p *goPackage) syntaxOf(name string) *ast.File {
	return p.original.files[slices.Index(p.original.names, name)]
}

// ignores reports whether a change is to a file that build constraints leave out, and leaves those as they are.
func (p *goPackage) ignores(change source.Change) bool {
	clause := packageClause.FindStringIndex(change.File.Text)
	return slices.Contains(p.IgnoredGoFiles, path.Base(change.File.Path)) && clause != nil && change.Edits[0].Start >= clause[1]
}

// An extent is how far a type check goes.
type extent int

const (
	declarationsOnly extent = iota
	toFirstError
	everything
)

// check checks the package with new texts for some of its files, or further ones.
func (p *goPackage) check(texts map[string]string, extent extent) *checked {
	result := &checked{}
	var files []*ast.File
	for i, name := range p.original.names {
		if _, changed := texts[name]; !changed {
			files = append(files, p.original.files[i])
		}
	}
	for _, name := range slices.Sorted(maps.Keys(texts)) {
		result.parse(p.fileSet, name, texts[name])
	}
	defer forget(p.fileSet, result.files...)
	p.typeCheck(result, append(files, result.files...), extent)
	return result
}

func (p *goPackage) typeCheck(result *checked, files []*ast.File, extent extent) {
	if result.problems != nil {
		return
	}
	p.importDir = p.dir
	config := types.Config{Importer: p.importer, Sizes: sizes, FakeImportC: true, IgnoreFuncBodies: extent == declarationsOnly}
	if p.predates(runtime.Version()) {
		config.GoVersion = "go" + p.Module.GoVersion
	}
	if extent == everything {
		config.Error = result.note
	}
	var first error
	if result.pkg, first = config.Check(p.ImportPath, p.fileSet, files, result.info); extent != everything {
		result.note(first)
	}
}

// predates reports whether the module asks for a language older than the given Go's.
func (p *goPackage) predates(release string) bool {
	wanted := "go" + p.Module.GoVersion
	return version.IsValid(wanted) && version.Compare(version.Lang(wanted), version.Lang(release)) < 0
}

func patchedTexts(patch source.Patch) map[string]string {
	texts := map[string]string{}
	for _, change := range patch {
		texts[change.File.Path] = change.Text()
	}
	return texts
}
