package java

import (
	"context"
	"crypto/sha256"
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"os/exec"
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/darn/darn/internal/base/advice"
	"github.com/darn/darn/internal/lang"
	"github.com/darn/darn/internal/lang/kit/cases"
	"github.com/darn/darn/internal/sandbox"
)

//go:embed helper/darn/*.java
var helperSources embed.FS

// The helper's classes that drive a test framework. Each compiles only with that framework.
const (
	junit4 = "JUnit4"
	junit5 = "JUnit5"
)

// jvmMemory is a JVM's limit in the sandbox. It is far above any heap that
// darn asks for, so that the JVM's own OutOfMemoryError comes first.
const jvmMemory = 4 << 30

// quietJVM keeps a JVM's own messages off standard output, and its files out of /tmp.
var quietJVM = []string{"-XX:+UseSerialGC", "-XX:-UsePerfData", "-Xlog:disable", "-XX:+DisplayVMOutputToStderr"}

// quickJVM does without the optimising compiler, which a short life never repays.
const quickJVM = "-XX:TieredStopAtLevel=1"

// deepStack is for a JVM that compiles under quickJVM, whose frames are larger: javac
// recurses once for each operand of a long expression.
const deepStack = "-Xss16m"

// utf8Streams makes output the same in any locale, on JDKs old and new.
var utf8Streams = []string{"-Dfile.encoding=UTF-8", "-Dstdout.encoding=UTF-8", "-Dstderr.encoding=UTF-8"}

// A jdk is the folder of a JDK. Empty means the one on PATH.
type jdk string

func (j jdk) command(tool string, args ...[]string) sandbox.Command {
	if j != "" {
		tool = path.Join(string(j), "bin", tool)
	}
	return sandbox.Command{Argv: append([]string{tool}, slices.Concat(args...)...), Memory: jvmMemory}
}

func (j jdk) javac(args ...string) sandbox.Command {
	var flags []string
	for _, flag := range append([]string{quickJVM, deepStack, "-Duser.language=en", "-Dfile.encoding=UTF-8"}, quietJVM...) {
		flags = append(flags, "-J"+flag)
	}
	command := j.command("javac", flags, []string{"-nowarn", "-proc:none", "-XDstringConcat=inline"}, args)
	command.Timeout = cases.BuildTimeout
	return command
}

// run runs a command, and says how to get a JDK if that is what is missing.
func run(ctx context.Context, view *sandbox.View, command sandbox.Command) (sandbox.Exit, error) {
	exit, err := view.Run(ctx, command)
	if errors.Is(err, exec.ErrNotFound) && slices.Contains([]string{"java", "javac", "jar"}, path.Base(command.Argv[0])) {
		err = advice.Wrap(err, "%s", tools[0].Install)
	}
	return exit, err
}

// messages returns what a failed tool said, which is never empty.
func messages(exit sandbox.Exit) string {
	if text := strings.TrimSpace(exit.Stderr + exit.Stdout); text != "" {
		return lang.Clip(text)
	}
	if exit.TimedOut {
		return "the build timed out"
	}
	return fmt.Sprintf("the build ended with status %d %s%s", exit.Code, exit.Signal, exit.Exceeded)
}

// compilerExports opens the parts of javac with which the helper drives it phase by phase.
func compilerExports() []string {
	var flags []string
	for _, pkg := range []string{"api", "comp", "main", "tree", "util"} {
		flags = append(flags, "--add-exports=jdk.compiler/com.sun.tools.javac."+pkg+"=ALL-UNNAMED")
	}
	return flags
}

func classPath(entries ...[]string) string { return strings.Join(slices.Concat(entries...), ":") }

// A helperJar is the embedded helper, compiled on first use and kept in the cache.
type helperJar struct {
	jdk jdk
	// adapter is junit4 or junit5, with the libraries that it needs, or empty.
	adapter   string
	libraries []string

	mu   sync.Mutex
	path string
}

func (h *helperJar) locate(ctx context.Context, view *sandbox.View) (string, error) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.path != "" {
		return h.path, nil
	}
	version, err := run(ctx, view, h.jdk.command("java", quietJVM, []string{"-version"}))
	if err != nil {
		return "", err
	}
	cache, err := view.Cache("java")
	if err != nil {
		return "", err
	}
	sources, err := h.sources()
	if err != nil {
		return "", err
	}
	jar := path.Join(cache, fmt.Sprintf("helper-%.12x.jar", sha256.Sum256(fmt.Append(nil, version.Stderr, sources))))
	found, err := view.Run(ctx, sandbox.Command{Argv: []string{"test", "-f", jar}})
	if err == nil && !found.OK() {
		err = h.compile(ctx, view, sources, jar)
	}
	if err == nil {
		h.path = jar
	}
	return h.path, err
}

// sources returns the text of the helper's files by name.
func (h *helperJar) sources() (map[string]string, error) {
	entries, err := fs.ReadDir(helperSources, "helper/darn")
	sources := map[string]string{}
	for _, entry := range entries {
		if name := strings.TrimSuffix(entry.Name(), ".java"); (name == junit4 || name == junit5) && name != h.adapter {
			continue
		}
		text, err := helperSources.ReadFile("helper/darn/" + entry.Name())
		if err != nil {
			return nil, err
		}
		sources[entry.Name()] = string(text)
	}
	return sources, err
}

// publish moves a file into the shared cache whole, and leaves alone one that another darn is using.
const publish = `part=$(mktemp "$2.XXXXXX") && cp "$1" "$part" && { mv -n "$part" "$2"; rm -f "$part"; test -f "$2"; }`

func (h *helperJar) compile(ctx context.Context, view *sandbox.View, sources map[string]string, jar string) error {
	folder := path.Join(view.Scratch(), "java-helper")
	classes, built := path.Join(folder, "classes"), path.Join(folder, "helper.jar")
	args := append(compilerExports(), "-source", "11", "-target", "11", "-d", classes, "-cp", classPath([]string{classes}, h.libraries))
	for name, text := range sources {
		args = append(args, path.Join(folder, name))
		if err := view.WriteFile(path.Join(folder, name), []byte(text)); err != nil {
			return err
		}
	}
	manifest := path.Join(folder, "MANIFEST.MF")
	if err := view.WriteFile(manifest, []byte("Premain-Class: darn.Agent\n")); err != nil {
		return err
	}
	for _, step := range []sandbox.Command{
		h.jdk.javac(args...),
		h.jdk.command("jar", []string{"-J" + quickJVM, "c0fm", built, manifest, "-C", classes, "."}),
		{Argv: []string{"sh", "-c", publish, "sh", built, jar}},
	} {
		exit, err := run(ctx, view, step)
		if err != nil {
			return err
		}
		if !exit.OK() {
			return advice.Wrap(fmt.Errorf("building darn's Java helper: %s", messages(exit)),
				"darn needs a full JDK of version 11 or later, and for tests JUnit 4.8 or later.")
		}
	}
	return view.RemoveAll(folder)
}
