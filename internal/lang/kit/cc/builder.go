package cc

import (
	"context"
	"crypto/rand"
	"crypto/sha256"
	_ "embed"
	"fmt"
	"path"
	"regexp"
	"runtime"
	"slices"
	"strconv"
	"strings"

	"github.com/darn/darn/internal/lang/kit/cases"
	"github.com/darn/darn/internal/lang/kit/wire"
	"github.com/darn/darn/internal/sandbox"
)

var (
	//go:embed helper/prelude.h
	prelude string
	//go:embed helper/server.c
	serverSource string
)

// A builder makes binaries that hold a fork server.
type builder struct {
	*runner
	view  *sandbox.View
	flags []string
	// compiler identifies the compiler in the keys of the cache.
	compiler string
}

func (r *runner) newBuilder(ctx context.Context, view *sandbox.View) (*builder, error) {
	version, err := r.call(ctx, view, "-v")
	if err != nil {
		return nil, err
	}
	b := &builder{runner: r, view: view, compiler: version.Stderr}
	for name, text := range map[string]string{"prelude.h": prelude, "server.c": serverSource} {
		if err := view.WriteFile(b.scratch(name), []byte(text)); err != nil {
			return nil, err
		}
	}
	server, err := b.cached(ctx, prelude+serverSource, ".o", "-O1", "-c", "-x", "c", b.scratch("server.c"))
	if err != nil {
		return nil, err
	}
	b.flags = []string{server, "-pipe", "-fno-caret-diagnostics", "-ferror-limit=0"}
	if !strings.Contains(b.compiler, "clang") {
		// Without the tracking, an error inside a macro is reported where the macro is used.
		b.flags = []string{server, "-pipe", "-fno-diagnostics-show-caret", "-ftrack-macro-expansion=0"}
	}
	if runtime.GOOS == "linux" {
		b.flags = append(b.flags, "-s")
		if gold, err := r.call(ctx, view, "-fuse-ld=gold", "-Wl,--version"); err == nil && gold.OK() {
			b.flags = append(b.flags, "-fuse-ld=gold")
		}
	}
	if r.Plus {
		err = b.precompile(ctx)
	}
	return b, err
}

func (b *builder) scratch(name string) string { return path.Join(b.view.Scratch(), name) }

// keepCached bounds the cache, as a precompiled header can take 100 MB.
const keepCached = 24

// cacheScript runs a compiler unless its output is in the cache, and drops the
// entries that were used least recently.
const cacheScript = `entry=$1 part=$2 keep=$3; shift 3
if [ -f "$entry" ]; then touch -c "$entry"; exit 0; fi
"$@" -o "$part" && mv "$part" "$entry" || { rm -f "$part"; exit 1; }
cd "${entry%/*}" && ls -t | grep -v '\.o$' | tail -n +"$keep" | while read -r old; do rm -f "$old"; done`

// cached returns the path of what the compiler makes of args, which content identifies.
func (b *builder) cached(ctx context.Context, content, ending string, args ...string) (string, error) {
	dir, err := b.view.Cache("cc")
	if err != nil {
		return "", err
	}
	key := sha256.Sum256([]byte(b.compiler + strings.Join(b.Flags, " ") + content))
	entry := path.Join(dir, fmt.Sprintf("%x%s", key[:12], ending))
	argv := []string{"sh", "-c", cacheScript, "sh", entry, entry + rand.Text(), strconv.Itoa(keepCached), b.Compiler.Command}
	exit, err := b.view.Run(ctx, sandbox.Command{Argv: append(argv, args...), Timeout: cases.BuildTimeout})
	if err == nil && !exit.OK() {
		err = fmt.Errorf("%s failed: %s", b.Compiler.Command, exit.Stderr)
	}
	return entry, err
}

var (
	comment       = regexp.MustCompile(`(?s)/\*.*?\*/|//[^\n]*`)
	systemInclude = regexp.MustCompile(`^#\s*include\s*(<[^>]+>)$`)
	harmlessLine  = regexp.MustCompile(`^(?:using\s+namespace\s+std\s*;|#\s*pragma\s+(?:GCC\s+(?:optimize|target)|comment|warning)\b.*)?$`)
)

// leadingHeaders returns the system headers that come before anything that could change their meaning.
func leadingHeaders(text string) []string {
	var headers []string
	for line := range strings.Lines(comment.ReplaceAllString(strings.TrimPrefix(text, "\ufeff"), " ")) {
		line = strings.TrimSpace(line)
		if match := systemInclude.FindStringSubmatch(line); match != nil {
			headers = append(headers, match[1])
		} else if !harmlessLine.MatchString(line) {
			break
		}
	}
	slices.Sort(headers)
	return slices.Compact(headers)
}

// precompile makes later builds load the program's headers ready parsed.
func (b *builder) precompile(ctx context.Context) error {
	var text string
	for _, header := range leadingHeaders(b.File.Text) {
		text += "#include " + header + "\n"
	}
	if text == "" {
		return nil
	}
	header := b.scratch("headers.h")
	if err := b.view.WriteFile(header, []byte(text)); err != nil {
		return err
	}
	compiled, err := b.cached(ctx, text, ".gch", slices.Concat(b.Flags, []string{"-x", "c++-header", header})...)
	if err != nil {
		// A header that does not compile is the program's fault, which its own build reports.
		return ctx.Err()
	}
	// If the entry is dropped from the cache, the compiler falls back on the header itself.
	_, err = b.view.Run(ctx, sandbox.Command{Argv: []string{"ln", "-sf", compiled, header + ".gch"}})
	b.flags = append(b.flags, "-include", header)
	return err
}

// link builds a translation unit with the fork server, and returns the messages if that fails.
func (b *builder) link(ctx context.Context, unit, name string) (string, error) {
	return b.compile(ctx, b.view, prelude+unit, b.scratch(name), b.flags...)
}

// linkFirst is link for the first build, which settles the flags of the others.
func (b *builder) linkFirst(ctx context.Context, unit, name string) (string, error) {
	added, messages, err := b.compileInAnyMode(ctx, b.view, prelude+unit, b.scratch(name), b.flags...)
	b.flags = append(b.flags, added...)
	return messages, err
}

// server returns the fork server of a binary that link made.
func (b *builder) server(name string, probes int, env ...string) *wire.Helper {
	return &wire.Helper{View: b.view, Command: sandbox.Command{
		Argv: []string{b.scratch(name)},
		// Binding symbols once spares every child from doing it.
		Env:    append(env, "LD_BIND_NOW=1", "DARN_INPUT="+b.scratch("input"), "DARN_PROBES="+strconv.Itoa(probes)),
		Memory: cases.Memory,
	}}
}
