package golang

import (
	"context"
	"path"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"golang.org/x/sync/errgroup"

	"github.com/darn/darn/internal/lang"
	"github.com/darn/darn/internal/lang/kit/survey"
	"github.com/darn/darn/internal/lang/kit/watch"
	"github.com/darn/darn/internal/sandbox"
)

// A goTest is the lang.Runner, lang.Warmer, lang.Coverer and lang.TestWriter of a Go project.
type goTest struct {
	project lang.Project
	typed   string
	// modules are the folders in which go test runs, with flags and packages.
	modules, flags, packages []string
	// modulePath is set for a tree without go.mod.
	modulePath string
	tools      *toolchain
	cache      buildCache
	pace       watch.Pace
	// files gives the file of each top-level test, by id.
	files func() map[string]string
	// resolved says that the dependencies were found once, so a missing one is a patch's fault.
	resolved atomic.Bool
}

func newGoTest(project lang.Project, typed string, modules, flags, packages []string) *goTest {
	r := &goTest{
		project: project, typed: typed, modules: modules, flags: flags, packages: packages,
		tools: &toolchain{standard: []string{"testing"}},
	}
	if slices.Contains(modules, ".") && !inModule(project.Root) {
		// Such a tree is often older than vet's checks.
		r.modulePath, r.flags = guessModulePath(project), append([]string{"-vet=off"}, flags...)
	}
	r.files = sync.OnceValue(func() map[string]string {
		files := map[string]string{}
		for _, file := range goTestFiles(project) {
			for _, match := range topLevelTest.FindAllStringSubmatch(survey.Read(project, file), -1) {
				files[testID(path.Dir(file), match[1])] = file
			}
		}
		return files
	})
	return r
}

// testID is "folder::Test/subtest", without the folder for the project's own.
func testID(dir, name string) string {
	if dir == "." {
		return name
	}
	return dir + "::" + name
}

// splitID returns the folder and the name in an id. The name is "" if id is only a folder.
func splitID(id string) (dir, name string) {
	dir, name, _ = strings.Cut(id, "::")
	// A folder may be named like a test, and a subtest's name may hold "::".
	if top := topLevel(id); namesTest(top) && !strings.Contains(top, ":") && !namesTest(name) {
		return ".", id
	}
	return path.Clean(dir), name
}

func namesTest(name string) bool {
	return strings.HasPrefix(name, "Test") || strings.HasPrefix(name, "Example") || strings.HasPrefix(name, "Fuzz")
}

func topLevel(name string) string {
	top, _, _ := strings.Cut(name, "/")
	return top
}

// topID returns the id of the top-level test that holds a test.
func topID(id string) string {
	dir, name := splitID(id)
	return testID(dir, topLevel(name))
}

// A selection is a request's tests by package. Its zero value selects all.
type selection struct {
	// tests holds top-level names: subtests may depend on their siblings.
	tests map[string][]string
	order []string
	// folders are wanted whole, with the packages below them.
	folders []string
}

func newSelection(ids []string) selection {
	if ids == nil {
		return selection{}
	}
	s := selection{tests: map[string][]string{}}
	for _, id := range ids {
		dir, name := splitID(id)
		if name == "" {
			s.folders = append(s.folders, dir)
			continue
		}
		if s.tests[dir] == nil {
			s.order = append(s.order, dir)
		}
		if !slices.Contains(s.tests[dir], topLevel(name)) {
			s.tests[dir] = append(s.tests[dir], topLevel(name))
		}
	}
	return s
}

func (s selection) whole(dir string) bool {
	return s.tests == nil || slices.ContainsFunc(s.folders, func(folder string) bool {
		return folder == "." || strings.HasPrefix(dir+"/", folder+"/")
	})
}

func (r *goTest) hasFolder(dir string) bool {
	_, found := slices.BinarySearchFunc(r.project.Files, dir+"/", func(file, prefix string) int {
		return strings.Compare(file[:min(len(file), len(prefix))], prefix)
	})
	return found || dir == "."
}

// Command implements lang.Runner.
func (r *goTest) Command() string { return r.typed }

// Run implements lang.Runner.
func (r *goTest) Run(ctx context.Context, view *sandbox.View, req lang.Request) (lang.Report, error) {
	var announcing sync.Mutex
	req.OnStart, req.OnResult = r.announcer(&announcing, req.OnStart), r.announcer(&announcing, req.OnResult)
	session, wanted := watch.NewSession(view, req, &r.pace), newSelection(req.Tests)
	var options buildOptions
	if req.Tests != nil && r.resolved.Load() {
		// The first run and every whole one are vetted, which can cost more than building.
		options.flags = []string{"-vet=off"}
	}
	binaries, err := r.build(ctx, view, session, wanted, options)
	if err != nil {
		return lang.Report{}, err
	}
	if !req.FailFast {
		err = r.runAll(ctx, view, session, req, binaries)
		return session.Finish(r.fileOf), err
	}
	for _, i := range startOrder(binaries, req.First) {
		if err := binaries[i].with("-test.failfast").runSelected(ctx, session, wanted); err != nil {
			return lang.Report{}, err
		}
	}
	return session.Finish(r.fileOf), nil
}

// runAll runs packages side by side, as go test does, and reports them in their own order.
func (r *goTest) runAll(ctx context.Context, view *sandbox.View, session *watch.Session, req lang.Request, binaries []testBinary) error {
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(max(req.Jobs, 1))
	// Whoever sets -p has packages that get in each other's way.
	if slices.ContainsFunc(slices.Concat(r.flags, strings.Fields(view.Getenv("GOFLAGS"))), func(flag string) bool { return flagName(flag) == "p" }) {
		group.SetLimit(1)
		req.First = nil
	}
	wanted, branches := newSelection(req.Tests), make([]*watch.Session, len(binaries))
	for _, i := range startOrder(binaries, req.First) {
		branches[i] = session.Branch()
		group.Go(func() error { return binaries[i].runSelected(ctx, branches[i], wanted) })
	}
	err := group.Wait()
	for _, branch := range branches {
		session.Merge(branch)
	}
	return err
}

// startOrder returns the indices of binaries, with those ahead that hold a file or test of first.
func startOrder(binaries []testBinary, first []string) []int {
	likely := map[string]bool{}
	for _, name := range first {
		dir, _ := splitID(name)
		if strings.HasSuffix(name, ".go") {
			dir = path.Dir(name)
		}
		likely[dir] = true
	}
	var ahead, rest []int
	for i, binary := range binaries {
		if likely[binary.dir] {
			ahead = append(ahead, i)
		} else {
			rest = append(rest, i)
		}
	}
	return append(ahead, rest...)
}

// announcer returns a listener that adds each test's file, and takes one call at a time.
func (r *goTest) announcer(turn *sync.Mutex, listener func(lang.Result)) func(lang.Result) {
	if listener == nil {
		return nil
	}
	return func(result lang.Result) {
		turn.Lock()
		defer turn.Unlock()
		result.File = r.fileOf(result.ID)
		listener(result)
	}
}

func (r *goTest) fileOf(id string) string { return r.files()[topID(id)] }
