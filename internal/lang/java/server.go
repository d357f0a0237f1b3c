package java

import (
	"context"
	"errors"
	"fmt"
	"path"
	"slices"
	"strconv"
	"time"

	"github.com/darn/darn/internal/lang/kit/cases"
	"github.com/darn/darn/internal/lang/kit/wire"
	"github.com/darn/darn/internal/sandbox"
)

// batchSize weighs a build's fixed cost against the constants that each
// variant adds to a class, all of which every candidate has to load.
const batchSize = 200

// tainted is the extra of a run that left threads which cannot be stopped.
const tainted = "tainted"

// warmJVM bounds the helper's memory. Each candidate's classes are garbage, and
// are collected when they fill the metaspace.
var warmJVM = []string{
	quickJVM, "-Xms96m", "-Xmn24m", "-Xmx768m", "-XX:MetaspaceSize=64m", "-XX:MaxMetaspaceFreeRatio=50", "-XX:SoftRefLRUPolicyMSPerMB=20",
}

// A workspace is what a server compiles and runs. Its paths are absolute, or relative to the root.
type workspace struct {
	sources []string
	// classPath has folders, whose classes are loaded afresh for each candidate.
	// It also has the helper's libraries, which are loaded once.
	classPath []string
	// encoding is that of the sources. Empty means what asUTF8 does.
	encoding     string
	javacOptions []string
	jvmOptions   []string
	dir          string
	env          []string
	assertions   bool
	cover        bool
	// earlier, if set, is a server whose JVM may be taken over.
	earlier *server
}

// A candidate is the paths and texts, in turns, of the files that it changes.
type candidate []string

// A server is a warm JVM (helper/darn/Server.java). It answers these requests:
//
//	"open" workspace...      "opened" errors     compile the unpatched sources
//	"load" candidates...     "loaded"            compile a batch
//	"select" number          "selected" errors   choose one of the batch
//	"run" ...                as in cases.Remote, with the main class as the candidate
//	"list" class budget      "listed" ids extra
//	"test" class id budget mode
//	                         "done" id outcome cpu message expected actual extra
//
// Extra is tainted, or else the lines that ran, as for a test in the mode "cover".
type server struct {
	wire.Helper
	// baselineErrors is what the compiler said of the unpatched sources.
	baselineErrors string

	batch []candidate
	// The process holds batch[loadedFrom:] and has chosen batch[selected]. Either may be -1.
	loadedFrom, selected int
}

func startServer(ctx context.Context, view *sandbox.View, helper *helperJar, w workspace) (*server, error) {
	jar, err := helper.locate(ctx, view)
	if err != nil {
		return nil, err
	}
	libraries := slices.Clone(helper.libraries)
	for i, library := range libraries {
		if !path.IsAbs(library) {
			libraries[i] = path.Join(view.Root(), library)
		}
	}
	command := helper.jdk.command("java", quietJVM, warmJVM, utf8Streams, compilerExports(), w.jvmOptions,
		[]string{"-cp", classPath([]string{jar}, libraries), "darn.Server"})
	command.Dir, command.Env = w.dir, append(localeFor(view, w.sources), w.env...)
	s, earlier := &server{}, w.earlier
	w.earlier = nil
	s.Helper = wire.Helper{View: view, Command: command, Setup: func(ctx context.Context, h *wire.Helper) error {
		s.loadedFrom, s.selected = -1, -1
		reply, err := s.ask(ctx, cases.BuildTimeout, 2, w.openRequest(view.Root(), view.Scratch(), helper.adapter)...)
		if err == nil {
			s.baselineErrors = reply[1]
		}
		return err
	}}
	return s, s.takeOver(ctx, earlier)
}

func (w workspace) openRequest(root, scratch, adapter string) []string {
	request := []string{"open", root, scratch, adapter, w.encoding, strconv.FormatBool(w.assertions), strconv.FormatBool(w.cover)}
	return appendLists(request, w.javacOptions, w.classPath, w.sources)
}

// appendLists adds each list to a message, after its length.
func appendLists(message []string, lists ...[]string) []string {
	for _, list := range lists {
		message = append(append(message, strconv.Itoa(len(list))), list...)
	}
	return message
}

func micros(d time.Duration) string { return strconv.FormatInt(d.Microseconds(), 10) }

// ask sends a request whose reply must have the given number of fields.
func (s *server) ask(ctx context.Context, limit time.Duration, fields int, request ...string) ([]string, error) {
	reply, err := s.Call(ctx, limit, request...)
	if err == nil && len(reply) != fields {
		s.Stop()
		return nil, &wire.Died{Exit: sandbox.Exit{Stderr: fmt.Sprintf("a garbled reply %.40q", reply[0])}}
	}
	return reply, err
}

// begin sets the batch, which is compiled when the first of it is chosen.
func (s *server) begin(batch []candidate) {
	s.batch, s.loadedFrom, s.selected = batch, -1, -1
}

// choose makes the nth candidate the one that runs, and returns its compile
// errors. Candidates are chosen in order, so a new process needs only the rest.
func (s *server) choose(ctx context.Context, n int) (string, error) {
	if err := s.Start(ctx); err != nil || s.selected == n {
		return "", err
	}
	if s.loadedFrom < 0 {
		request := []string{"load"}
		for _, c := range s.batch[n:] {
			request = appendLists(request, c)
		}
		if _, err := s.ask(ctx, cases.BuildTimeout, 1, request...); err != nil {
			return "", err
		}
		s.loadedFrom = n
	}
	reply, err := s.ask(ctx, cases.BuildTimeout, 2, "select", strconv.Itoa(n-s.loadedFrom))
	if died, ok := errors.AsType[*wire.Died](err); ok {
		return "the compiler failed: " + died.Error(), nil
	}
	if err != nil {
		return "", err
	}
	if reply[1] == "" {
		s.selected = n
	}
	return reply[1], nil
}

// settle takes the extra of a run, and returns the coverage in it.
func (s *server) settle(extra string) string {
	if extra == tainted {
		s.Stop()
		return ""
	}
	return extra
}
