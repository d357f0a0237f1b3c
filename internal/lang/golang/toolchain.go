package golang

import (
	"context"
	"errors"
	"fmt"
	"go/parser"
	"go/token"
	"net/url"
	"os/exec"
	"path"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/darn/darn/internal/base/advice"
	"github.com/darn/darn/internal/lang/kit/cases"
	"github.com/darn/darn/internal/sandbox"
	"github.com/darn/darn/internal/source"
)

// A toolchain runs the go command for a single program, with no network.
// A project's runner uses only its settings.
type toolchain struct {
	// standard and foreign are the imports of the unpatched program and its harness.
	standard, foreign []string

	mu       sync.Mutex
	settings *settings
}

// settings is what holds for the toolchain in every view.
type settings struct {
	toolDir string
	env     []string
	// userCache says that the user's build cache already holds the imports. Otherwise
	// darn's own is used, as what a view adds to the user's is thrown away.
	userCache bool
}

func newToolchain(files ...*source.File) *toolchain {
	t := &toolchain{standard: slices.Clone(helperImports)}
	for _, file := range files {
		if file == nil {
			continue
		}
		parsed, _ := parser.ParseFile(token.NewFileSet(), "", file.Text, parser.ImportsOnly)
		for _, spec := range parsed.Imports {
			name, err := strconv.Unquote(spec.Path.Value)
			switch first, _, nested := strings.Cut(name, "/"); {
			case err != nil || first == "" || first[0] == '-' || first[0] == '.':
			case nested && strings.Contains(first, "."):
				t.foreign = append(t.foreign, name)
			default:
				t.standard = append(t.standard, name)
			}
		}
	}
	return t
}

var offline = []string{"GOTOOLCHAIN=local", "GOWORK=off", "GO111MODULE=on", "GOFLAGS=-buildvcs=false", "GOPROXY=off", "GOSUMDB=off"}

func goCommand(ctx context.Context, view *sandbox.View, dir string, env []string, args ...string) (sandbox.Exit, error) {
	exit, err := view.Run(ctx, sandbox.Command{
		Argv: append([]string{"go"}, args...), Dir: dir, Env: slices.Concat(offline, env), Timeout: cases.BuildTimeout,
	})
	if errors.Is(err, exec.ErrNotFound) {
		err = advice.Wrap(err, "%s", tools[0].Install)
	}
	return exit, err
}

func (t *toolchain) load(ctx context.Context, view *sandbox.View) (*settings, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.settings != nil {
		return t.settings, nil
	}
	exit, err := goCommand(ctx, view, view.Scratch(), nil, "env", "GOTOOLDIR", "GOMODCACHE")
	if err != nil {
		return nil, err
	}
	if !exit.OK() {
		return nil, advice.Wrap(fmt.Errorf("go env failed: %s", exit.Stderr), "Check that go works in a terminal.")
	}
	toolDir, moduleCache, _ := strings.Cut(strings.TrimSpace(exit.Stdout), "\n")
	s := &settings{toolDir: toolDir}
	if t.foreign != nil {
		// The user's module cache, read as a proxy, tells which versions are at hand.
		proxy := url.URL{Scheme: "file", Path: path.Join(moduleCache, "cache/download")}
		s.env = []string{"GOPROXY=" + proxy.String(), "GOPRIVATE=", "GONOPROXY=none", "GOFLAGS=-buildvcs=false -mod=mod"}
	}
	dir := path.Join(view.Scratch(), "program")
	if err := t.prepare(ctx, view, dir, s.env); err != nil {
		return nil, err
	}
	list := []string{"list", "-e", "-deps", "-f", "{{and .Standard .Stale}}"}
	if exit, err = goCommand(ctx, view, dir, s.env, slices.Concat(list, t.standard, t.foreign)...); err != nil {
		return nil, err
	}
	s.userCache = exit.OK() && !strings.Contains(exit.Stdout, "true")
	t.settings = s
	return s, nil
}

// run runs the go command in dir, a folder under the view's scratch.
func (t *toolchain) run(ctx context.Context, view *sandbox.View, dir string, args ...string) (sandbox.Exit, error) {
	s, err := t.load(ctx, view)
	if err != nil {
		return sandbox.Exit{}, err
	}
	env := slices.Clone(s.env)
	if !s.userCache {
		cache, err := view.Cache("go-build")
		if err != nil {
			return sandbox.Exit{}, err
		}
		env = append(env, "GOCACHE="+cache)
	}
	if err := t.prepare(ctx, view, dir, env); err != nil {
		return sandbox.Exit{}, err
	}
	return goCommand(ctx, view, dir, env, args...)
}

// prepare makes dir, as a module that requires the foreign imports if there are any.
func (t *toolchain) prepare(ctx context.Context, view *sandbox.View, dir string, env []string) error {
	if err := view.WriteFile(path.Join(dir, ".keep"), nil); err != nil || t.foreign == nil {
		return err
	}
	if _, err := view.ReadFile(path.Join(dir, "go.sum")); err == nil {
		return nil
	}
	if _, err := goCommand(ctx, view, dir, env, "mod", "init", "program"); err != nil {
		return err
	}
	exit, err := goCommand(ctx, view, dir, env, append([]string{"list", "-deps"}, t.foreign...)...)
	if err != nil || exit.OK() {
		return err
	}
	imports := strings.Join(t.foreign, " ")
	return advice.Wrap(fmt.Errorf("the module cache lacks %s or something that it needs, and tests have no network", imports),
		"Run `go get %s` once, in any Go module.", imports)
}
