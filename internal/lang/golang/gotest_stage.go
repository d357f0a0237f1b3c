package golang

import (
	"context"
	"errors"
	"fmt"
	"path"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/darn/darn/internal/lang"
	"github.com/darn/darn/internal/lang/kit/watch"
	"github.com/darn/darn/internal/sandbox"
	"github.com/darn/darn/internal/source"
)

// A stage is a view's files, patched or woven, and the test binaries that have
// been built from them. A package's binary is built when a trial first reaches it.
type stage struct {
	runner *goTest
	view   *sandbox.View
	// variants gives the number of each patch that the files hold. It is nil while they are changing.
	variants map[source.Key]int
	// added lists the files that declare the selector.
	added    []string
	flags    []string
	binaries map[string]*stagedBinary
	// all lists the folders of all tests, once all are built.
	all []string
	// messages are those of the builds that failed.
	messages string
}

// A wovenBuild is a patch that holds the variants of many.
type wovenBuild struct {
	patch    source.Patch
	packages []*goPackage
	variants map[source.Key]int
	// optimise trades a slower build for faster runs.
	optimise bool
}

// heavyBudget marks a test that takes far longer than compiling a variant well does.
const heavyBudget = 100 * time.Millisecond

// selectorFile sorts first, so that its variable is set before any other. It
// reads a file, which also reaches the programs that a test builds or starts.
const (
	selectorFile = "0darn.go"
	selectorCode = `package %s

import darn_syscall "syscall"

var darnVariant = darnReadVariant()

func darnReadVariant() int {
	var digits [16]byte
	file, _ := darn_syscall.Open(%q, darn_syscall.O_RDONLY, 0)
	count, _ := darn_syscall.Read(file, digits[:])
	darn_syscall.Close(file)
	number := 0
	for i := 0; i < count; i++ {
		number = 10*number + int(digits[i]-'0')
	}
	return number
}
`
)

var unpatched = source.Patch(nil).Key()

func newStage(r *goTest, view *sandbox.View) *stage {
	return &stage{runner: r, view: view, variants: map[source.Key]int{unpatched: 0}, flags: []string{"-vet=off"}, binaries: map[string]*stagedBinary{}}
}

func (s *stage) selector() string { return path.Join(s.view.Scratch(), "variant") }

func (s *stage) woven() bool { return len(s.variants) > 1 }

func (s *stage) variantOf(patch source.Patch) (int, bool) {
	number, ok := s.variants[patch.Key()]
	return number, ok
}

// clear applies a patch, and forgets all that was built.
func (s *stage) clear(patch source.Patch) error {
	err := errors.Join(s.view.Apply(patch), s.view.RemoveAll(path.Join(s.view.Scratch(), "gotest")))
	for _, name := range s.added {
		err = errors.Join(err, s.view.RemoveAll(name))
	}
	*s = *newStage(s.runner, s.view)
	s.variants = nil
	return err
}

func (s *stage) unpatch() error {
	if _, ok := s.variants[unpatched]; ok && !s.woven() {
		return nil
	}
	return s.setPatch(nil, false)
}

func (s *stage) setPatch(patch source.Patch, vet bool) error {
	if err := s.clear(patch); err != nil {
		return err
	}
	if s.variants = map[source.Key]int{patch.Key(): 0}; vet {
		s.flags = nil
	}
	return nil
}

func (s *stage) setWoven(build wovenBuild) error {
	if err := s.clear(build.patch); err != nil {
		return err
	}
	// -e has the compiler name every bad variant at once.
	compiler := "-e -dwarf=false -l -N"
	if build.optimise {
		compiler = "-e -dwarf=false"
	}
	var packages []string
	for _, p := range build.packages {
		name := path.Join(p.dir, selectorFile)
		s.added, packages = append(s.added, name), append(packages, p.ImportPath)
		if err := s.view.WriteFile(name, fmt.Appendf(nil, selectorCode, p.Name, s.selector())); err != nil {
			return err
		}
	}
	s.flags = append(s.flags, s.runner.compilerFlags(compiler, packages...)...)
	s.variants = build.variants
	s.variants[unpatched] = 0
	return nil
}

func (s *stage) choose(variant int) error {
	return s.view.WriteFile(s.selector(), []byte(strconv.Itoa(variant)))
}

// build builds the tests of the given folders that are not yet built, or with none, all tests.
func (s *stage) build(ctx context.Context, dirs ...string) error {
	wanted := selection{tests: map[string][]string{}, order: slices.DeleteFunc(slices.Clone(dirs), func(dir string) bool {
		_, tried := s.binaries[dir]
		return tried
	})}
	if dirs == nil && s.all == nil {
		wanted = selection{}
	} else if len(wanted.order) == 0 {
		return nil
	}
	session := watch.NewSession(s.view, lang.Request{}, &watch.Pace{})
	built, err := s.runner.build(ctx, s.view, session, wanted, buildOptions{folder: strconv.Itoa(len(s.binaries)), flags: s.flags, hasty: true, disposable: s.woven()})
	if err != nil {
		return err
	}
	s.messages += session.BuildError
	for _, dir := range wanted.order {
		s.binaries[dir] = nil
	}
	found := []string{}
	for _, binary := range built {
		found, s.binaries[binary.dir] = append(found, binary.dir), &stagedBinary{testBinary: binary}
	}
	if dirs == nil {
		s.all = found
	}
	return nil
}

// compileUnpatched returns the compiler's messages for a folder, or with "", for all.
func (s *stage) compileUnpatched(ctx context.Context, dir string) (string, error) {
	if err := s.setPatch(nil, false); err != nil {
		return "", err
	}
	var dirs []string
	if dir != "" {
		dirs = []string{dir}
	}
	err := s.build(ctx, dirs...)
	return strings.TrimSpace(s.messages), err
}
