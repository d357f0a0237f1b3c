package golang

import (
	"bytes"
	"context"
	_ "embed"
	"errors"
	"fmt"
	"io"
	"maps"
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/darn/darn/internal/lang"
	"github.com/darn/darn/internal/lang/kit/cases"
	"github.com/darn/darn/internal/lang/kit/wire"
	"github.com/darn/darn/internal/sandbox"
)

var (
	//go:embed helper/serve/serve.go
	serveSource string
	//go:embed helper/harness/harness.go
	harnessSource string
)

const (
	servePackage   = "github.com/darn/darn/internal/lang/golang/helper/serve"
	harnessPackage = "github.com/darn/darn/internal/lang/golang/helper/harness"
)

// A linker calls Go's compiler and linker directly. That spares the go
// command's own work, and keeps throw-away archives out of the build cache.
type linker struct {
	tools   *toolchain
	view    *sandbox.View
	dir     string
	toolDir string
	// archives maps import paths to compiled packages; "" marks one that does not exist.
	archives map[string]string
	// optimise trades a slower build for faster runs.
	optimise bool
}

func newLinker(ctx context.Context, r *programRunner, view *sandbox.View) (*linker, error) {
	settings, err := r.tools.load(ctx, view)
	if err != nil {
		return nil, err
	}
	l := &linker{tools: r.tools, view: view, dir: path.Join(view.Scratch(), "warm"), toolDir: settings.toolDir, archives: map[string]string{}}
	r.shared.Lock()
	defer r.shared.Unlock()
	if r.shared.archives != nil {
		l.archives = maps.Clone(r.shared.archives)
		for name, data := range r.shared.helpers {
			l.archives[name] = l.output(name)
			if err := view.WriteFile(l.archives[name], data); err != nil {
				return nil, err
			}
		}
		return l, nil
	}
	if err := l.need(ctx, slices.Concat(r.tools.standard, r.tools.foreign)...); err != nil {
		return nil, err
	}
	helpers := [][2]string{{servePackage, serveSource}}
	if r.Harness != nil {
		helpers = append(helpers, [2]string{harnessPackage, harnessSource})
	}
	r.shared.helpers = map[string][]byte{}
	for _, helper := range helpers {
		messages, err := l.compile(ctx, helper[0], map[string]string{"helper.go": helper[1]})
		if err != nil {
			return nil, err
		}
		if messages != "" {
			return nil, fmt.Errorf("this Go cannot compile darn's helper: %s", messages)
		}
		if r.shared.helpers[helper[0]], err = view.ReadFile(l.output(helper[0])); err != nil {
			return nil, err
		}
	}
	// What a view compiles into the user's cache exists in no other view.
	if !settings.userCache || r.tools.foreign == nil {
		r.shared.archives = maps.Clone(l.archives)
	}
	return l, nil
}

// linkerSetup is what the first linker of a program finds out for the others.
type linkerSetup struct {
	sync.Mutex
	archives map[string]string
	helpers  map[string][]byte
}

// helperImports are the packages that the helpers need, besides a harness's "testing".
var helperImports = strings.Fields("bufio bytes fmt io os path/filepath reflect runtime runtime/debug strconv strings syscall time")

func (l *linker) output(name string) string { return path.Join(l.dir, path.Base(name)+".a") }

// need compiles packages and those that they import.
func (l *linker) need(ctx context.Context, imports ...string) error {
	exit, err := l.tools.run(ctx, l.view, l.dir, append([]string{"list", "-e", "-export", "-deps", "-f", "{{.ImportPath}}={{.Export}}", "--"}, imports...)...)
	readArchives(exit.Stdout, l.archives)
	return err
}

// readArchives reads lines of the form "import path=archive".
func readArchives(listed string, into map[string]string) {
	for line := range strings.Lines(listed) {
		name, archive, _ := strings.Cut(strings.TrimSuffix(line, "\n"), "=")
		into[name] = archive
	}
}

// open returns the compiled form of a package, for the type checker.
func (l *linker) open(ctx context.Context, name string) (io.ReadCloser, error) {
	if _, known := l.archives[name]; !known {
		l.archives[name] = ""
		if err := l.need(ctx, name); err != nil {
			delete(l.archives, name)
			return nil, err
		}
	}
	if l.archives[name] == "" {
		return nil, fmt.Errorf("package %s is not in std", name)
	}
	return openArchive(ctx, l.view, l.archives[name])
}

// openArchive reads a file of the build cache, which is outside what darn itself may read of a view.
func openArchive(ctx context.Context, view *sandbox.View, archive string) (io.ReadCloser, error) {
	local := path.Join(view.Scratch(), "import.a")
	exit, err := view.Run(ctx, sandbox.Command{Argv: []string{"cp", "-f", archive, local}})
	if err != nil {
		return nil, err
	}
	if !exit.OK() {
		return nil, errors.New(exit.Stderr)
	}
	data, err := view.ReadFile(local)
	return io.NopCloser(bytes.NewReader(data)), err
}

// tool returns the messages of a tool that fails.
func (l *linker) tool(ctx context.Context, name string, args ...string) (string, error) {
	var config strings.Builder
	for name, archive := range l.archives {
		if archive != "" {
			fmt.Fprintf(&config, "packagefile %s=%s\n", name, archive)
		}
	}
	if err := l.view.WriteFile(path.Join(l.dir, "importcfg"), []byte(config.String())); err != nil {
		return "", err
	}
	exit, err := l.view.Run(ctx, sandbox.Command{
		Argv: append([]string{path.Join(l.toolDir, name), "-importcfg", "importcfg"}, args...),
		Dir:  l.dir, Timeout: cases.BuildTimeout,
		// A third of their time would go into collecting garbage.
		Env: []string{"GOGC=off", "GOMEMLIMIT=400MiB"},
	})
	if err != nil || exit.OK() {
		return "", err
	}
	return buildMessages(l.view, l.dir, exit), nil
}

func (l *linker) compile(ctx context.Context, name string, files map[string]string) (string, error) {
	for file, text := range files {
		if err := l.view.WriteFile(path.Join(l.dir, file), []byte(text)); err != nil {
			return "", err
		}
	}
	l.archives[name] = l.output(name)
	// Woven functions are too big to inline, and the baseline must not be faster than they are.
	flags := []string{"-l", "-p", name, "-o", l.archives[name], "-pack", "-dwarf=false"}
	if !l.optimise {
		flags = append(flags, "-N")
	}
	return l.tool(ctx, "compile", append(flags, slices.Sorted(maps.Keys(files))...)...)
}

// link builds a server from the files of package main, and returns the messages if that fails.
func (l *linker) link(ctx context.Context, files map[string]string) (string, error) {
	lang.CountBuild(ctx)
	if messages, err := l.compile(ctx, "main", files); err != nil || messages != "" {
		return messages, err
	}
	return l.tool(ctx, "link", "-s", "-w", "-o", "server", "main.a")
}

// server returns the process of the binary that link made last.
func (l *linker) server(args ...string) *wire.Helper {
	return &wire.Helper{View: l.view, Command: sandbox.Command{
		Argv: append([]string{path.Join(l.dir, "server")}, args...),
		// Handing a short run to another thread would cost more than the run.
		Env:    []string{"DARN_FILES=" + l.dir, "GOMAXPROCS=1"},
		Memory: cases.Memory,
	}}
}
