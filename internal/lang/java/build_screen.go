package java

import (
	"context"
	"errors"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/darn/darn/internal/lang"
	"github.com/darn/darn/internal/sandbox"
)

// describeTimeout bounds the build from which the fast path learns its class paths.
const describeTimeout = 20 * time.Minute

// A plan is what one real build of the unpatched project showed and made. It
// spares the other views that build.
type plan struct {
	// root is that of the view in which it was made.
	root    string
	modules []module
	// outputs is a tar archive of the class paths' parts inside the project.
	outputs []byte
}

// BatchSize implements lang.Warmer.
func (b *build) BatchSize() int { return batchSize }

// Warm implements lang.Warmer.
func (b *build) Warm(ctx context.Context, view *sandbox.View) (lang.Screen, error) {
	modules, err := b.modules(ctx, view)
	if err != nil {
		return nil, err
	}
	return openTests(ctx, view, modules, false)
}

// Cover implements lang.Coverer.
func (b *build) Cover(ctx context.Context, view *sandbox.View, req lang.Request, files []string) (map[string]lang.Coverage, error) {
	modules, err := b.modules(ctx, view)
	if err != nil {
		return nil, err
	}
	return coverTests(ctx, view, modules, req, files)
}

// modules makes the view hold a build's outputs, and returns how to run its tests.
func (b *build) modules(ctx context.Context, view *sandbox.View) ([]module, error) {
	archive := path.Join(view.Scratch(), "java-outputs.tar")
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.plan == nil {
		made, err := b.makePlan(ctx, view, archive)
		if err != nil {
			return nil, err
		}
		b.plan = made
	} else if err := errors.Join(view.WriteFile(archive, b.plan.outputs), tar(ctx, view, "-xf", archive)); err != nil {
		return nil, err
	}
	modules := slices.Clone(b.plan.modules)
	for i, m := range modules {
		modules[i].jvmOptions = nil
		for _, option := range m.jvmOptions {
			modules[i].jvmOptions = append(modules[i].jvmOptions, strings.ReplaceAll(option, b.plan.root, view.Root()))
		}
	}
	return modules, view.RemoveAll(archive)
}

func tar(ctx context.Context, view *sandbox.View, args ...string) error {
	exit, err := view.Run(ctx, sandbox.Command{Argv: append([]string{"tar"}, args...)})
	if err == nil && !exit.OK() {
		err = fmt.Errorf("copying the build's outputs: %s", messages(exit))
	}
	return err
}

func (b *build) makePlan(ctx context.Context, view *sandbox.View, archive string) (*plan, error) {
	_, events, err := b.invoke(ctx, view, lang.Request{Timeout: describeTimeout}, describe, time.Now())
	if err != nil {
		return nil, err
	}
	p := &plan{root: view.Root()}
	var outputs []string
	for _, event := range events {
		if event[0] != "jvm" || len(event) < 5 {
			continue
		}
		m, err := b.describeModule(view, event[1], jdk(event[2]), event[3], event[4], event[5:])
		if err != nil {
			return nil, err
		}
		// A module may start several JVMs.
		if !slices.ContainsFunc(p.modules, func(other module) bool { return slices.Equal(other.classPath, m.classPath) }) {
			p.modules = append(p.modules, m)
		}
		for _, entry := range m.classPath {
			if !path.IsAbs(entry) {
				outputs = append(outputs, "./"+entry)
			}
		}
	}
	if len(outputs) == 0 {
		return nil, errors.New("the build did not start a JVM of version 11 or later for its tests, so their class path is unknown")
	}
	if err := tar(ctx, view, append([]string{"-cf", archive}, unique(outputs)...)...); err != nil {
		return nil, err
	}
	p.outputs, err = view.ReadFile(archive)
	return p, err
}

var (
	// Options are kept if they are the project's choice and could change what its tests do.
	keptOption    = regexp.MustCompile(`^(-D|--add-opens|--add-exports|--enable-preview|-Xss|-javaagent:.*(mockito|byte-buddy))`)
	droppedOption = regexp.MustCompile(`^-D(java\.class\.path|java\.security\.manager|java\.io\.tmpdir|user\.dir|(sun|jdk\.module|surefire|org\.gradle)\.[^=]*)=`)
)

func (b *build) describeModule(view *sandbox.View, dir string, home jdk, adapter, entries string, options []string) (module, error) {
	if adapter == "" {
		return module{}, errors.New("the tests use neither JUnit 4 nor the JUnit Platform")
	}
	relative := func(file string) string {
		if file == view.Root() {
			return "."
		}
		return strings.TrimPrefix(file, view.Root()+"/")
	}
	m := module{helper: &helperJar{jdk: home, adapter: adapter}, builds: true}
	m.dir, m.assertions = relative(dir), true
	m.jvmOptions = slices.DeleteFunc(options, func(option string) bool { return !keptOption.MatchString(option) || droppedOption.MatchString(option) })
	var owners []string
	for _, entry := range unique(strings.Split(entries, ":")) {
		if entry == "" {
			continue
		}
		if own := relative(entry); !path.IsAbs(own) {
			// Gradle lists folders that it had no cause to make.
			if found, err := view.Glob(escapeGlob(own)); err != nil || len(found) == 0 {
				continue
			}
			owners, entry = append(owners, b.files.moduleOf(own)), own
		}
		m.classPath = append(m.classPath, entry)
		if strings.HasSuffix(entry, ".jar") {
			m.helper.libraries = append(m.helper.libraries, entry)
		}
	}
	for _, owner := range unique(owners) {
		m.sources = append(m.sources, b.files.mainSources(owner)...)
	}
	if len(owners) == 0 {
		return module{}, errors.New("the build keeps its classes outside the project")
	}
	// The first entry is where the tests' own classes are. Names that end in IT are Failsafe's.
	m.testFiles = slices.DeleteFunc(slices.Clone(b.files.tests), func(file string) bool {
		return b.files.moduleOf(file) != owners[0] || strings.HasSuffix(file, "IT.java") && !slices.Contains(b.argv, "verify")
	})
	var err error
	m.classes, err = classNames(view, m.testFiles)
	return m, err
}
