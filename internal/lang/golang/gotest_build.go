package golang

import (
	"context"
	_ "embed"
	"errors"
	"fmt"
	"os/exec"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/darn/darn/internal/base/advice"
	"github.com/darn/darn/internal/lang"
	"github.com/darn/darn/internal/lang/kit/watch"
	"github.com/darn/darn/internal/sandbox"
)

//go:embed helper/keep.sh
var keepScript []byte

var (
	builtPackage  = regexp.MustCompile(`(?m)^(ok  |\?   |FAIL)(\t.*)?\n`)
	messagePath   = regexp.MustCompile(`(?m)^[^\s/#:][^:\n]*\.go:\d`)
	missingModule = regexp.MustCompile(`(?m)^.*(GOPROXY=off|missing go\.sum entry|updates to go\.mod needed|inconsistent vendoring|toolchain not available|requires go >=).*$`)
)

// buildOptions add to the user's command.
type buildOptions struct {
	// folder is where the binaries go, under the view's scratch. It is emptied first.
	folder string
	flags  []string
	// hasty trades memory for the time that the tools spend on collecting garbage.
	hasty bool
	// disposable says that the files hold darn's own code, which no other view will build.
	disposable bool
}

// compilerFlags returns flags for the tested packages and those given, unless the user has chosen some.
func (r *goTest) compilerFlags(value string, packages ...string) []string {
	if slices.ContainsFunc(r.flags, func(flag string) bool { return flagName(flag) == "gcflags" }) {
		return nil
	}
	flags := []string{"-gcflags=" + value}
	for _, name := range packages {
		flags = append(flags, "-gcflags="+name+"="+value)
	}
	return flags
}

// build has go test build and vet the selected packages, but keep their
// binaries instead of running them: a crash or a hang then costs no second link.
func (r *goTest) build(ctx context.Context, view *sandbox.View, session *watch.Session, wanted selection, options buildOptions) ([]testBinary, error) {
	kept, script := path.Join(view.Scratch(), "gotest", options.folder), path.Join(view.Scratch(), "keep.sh")
	if err := errors.Join(view.RemoveAll(kept), view.WriteFile(kept+"/.keep", nil), view.WriteFile(script, keepScript)); err != nil {
		return nil, err
	}
	env, err := r.environment(ctx, view, options.disposable)
	if err != nil {
		return nil, err
	}
	if env = append(env, "DARN_KEEP="+kept); options.hasty {
		env = append(env, "GOGC=400")
	}
	for _, module := range r.modules {
		packages, needed := r.packagesFor(module, wanted)
		if !needed {
			continue
		}
		argv := slices.Concat([]string{"go", "test", "-count=1", "-exec", `/bin/sh "` + script + `"`}, r.flags, options.flags, packages)
		lang.CountBuild(ctx)
		exit, err := view.Run(ctx, sandbox.Command{Argv: argv, Dir: module, Env: env, Timeout: session.Remaining()})
		if errors.Is(err, exec.ErrNotFound) {
			err = advice.Wrap(err, "%s", tools[0].Install)
		}
		if err != nil {
			return nil, err
		}
		if exit.OK() {
			continue
		}
		messages := builtPackage.ReplaceAllString(exit.Stderr+exit.Stdout, "")
		if line := missingModule.FindString(messages); line != "" && !r.resolved.Load() {
			return nil, advice.Wrap(fmt.Errorf("go lacks something that the tests need, and they have no network: %s", strings.TrimSpace(line)),
				"Run `go mod tidy` in %s, and `go mod vendor` if it has a vendor folder.", filepath.Join(r.project.Root, module))
		}
		session.Incomplete = session.Incomplete || exit.Code < 0
		session.BuildError += messagePath.ReplaceAllStringFunc(messages, func(place string) string { return path.Join(module, place) })
		if session.BuildError == "" {
			session.BuildError = "go test failed or was stopped while building\n"
		}
	}
	r.resolved.Store(true)
	return keptBinaries(view, kept, wanted)
}

// environment also gives a tree without go.mod one, in the view only.
func (r *goTest) environment(ctx context.Context, view *sandbox.View, disposable bool) ([]string, error) {
	env, err := r.cacheVariables(ctx, view, disposable)
	if err != nil {
		return nil, err
	}
	env = append(env, "GOPROXY=off", "GONOPROXY=none")
	if r.modulePath != "" {
		if _, missing := view.ReadFile("go.mod"); missing != nil {
			_, err = goCommand(ctx, view, ".", nil, "mod", "init", r.modulePath)
		}
	}
	return env, err
}

func (r *goTest) namesFiles() bool {
	return slices.ContainsFunc(r.packages, func(word string) bool { return strings.HasSuffix(word, ".go") })
}

// packagesFor returns the arguments that build the wanted tests of a module, and whether it has any.
func (r *goTest) packagesFor(module string, wanted selection) ([]string, bool) {
	if wanted.tests == nil || wanted.folders != nil || r.namesFiles() {
		return r.packages, true
	}
	var packages []string
	for _, dir := range wanted.order {
		if len(r.modules) > 1 && moduleOf(r.project, dir) != module {
			continue
		}
		if inside, err := filepath.Rel(module, dir); err == nil && r.hasFolder(dir) {
			packages = append(packages, "./"+inside)
		}
	}
	return packages, packages != nil
}

func keptBinaries(view *sandbox.View, kept string, wanted selection) ([]testBinary, error) {
	records, err := view.Glob(kept + "/*/command")
	if err != nil {
		return nil, err
	}
	var binaries []testBinary
	for _, record := range records {
		data, err := view.ReadFile(record)
		if err != nil {
			return nil, err
		}
		fields := strings.Split(strings.TrimSuffix(string(data), "\x00"), "\x00")
		if len(fields) < 3 {
			continue // The build was stopped.
		}
		dir, err := filepath.Rel(view.Root(), fields[0])
		if err != nil {
			return nil, err
		}
		env := []string{"PATH=" + fields[1], "PWD=" + fields[0]}
		binaries = append(binaries, testBinary{dir: dir, command: sandbox.Command{Argv: fields[2:], Dir: fields[0], Env: env}})
	}
	slices.SortFunc(binaries, func(a, b testBinary) int { return strings.Compare(a.dir, b.dir) })
	slices.SortStableFunc(binaries, func(a, b testBinary) int {
		return slices.Index(wanted.order, a.dir) - slices.Index(wanted.order, b.dir)
	})
	return binaries, nil
}
