package golang

import (
	"context"
	"regexp"
	"slices"
	"strings"

	"github.com/darn/darn/internal/lang/kit/watch"
	"github.com/darn/darn/internal/sandbox"
)

// A testBinary is one package's tests, as go test would have started them.
type testBinary struct {
	// dir is the package's folder, relative to the project.
	dir     string
	command sandbox.Command
	// afterProcess, if set, is called each time that a process has ended.
	afterProcess func() error
}

func (b testBinary) with(args ...string) testBinary {
	b.command.Argv = slices.Concat(b.command.Argv, args)
	return b
}

// flag returns the value that the user gave to a flag of the test binary.
func (b testBinary) flag(name string) string {
	for _, arg := range slices.Backward(b.command.Argv) {
		if value, ok := strings.CutPrefix(arg, name+"="); ok {
			return value
		}
	}
	return ""
}

func anyOf(names ...string) string {
	quoted := make([]string, len(names))
	for i, name := range names {
		quoted[i] = regexp.QuoteMeta(name)
	}
	return "^(" + strings.Join(quoted, "|") + ")$"
}

func (b testBinary) runSelected(ctx context.Context, session *watch.Session, wanted selection) error {
	switch {
	case wanted.whole(b.dir):
	case wanted.tests[b.dir] == nil:
		return nil
	default:
		b = b.only(wanted.tests[b.dir])
	}
	return b.run(ctx, session)
}

// only selects top-level tests, and keeps the user's own choice of subtests.
func (b testBinary) only(names []string) testBinary {
	pattern := b.flag("-test.run")
	switch _, subtests, nested := strings.Cut(pattern, "/"); {
	case !nested:
		return b.with("-test.run=" + anyOf(names...))
	case strings.ContainsAny(pattern, `|([\`):
		return b // Its levels cannot be told apart by their slashes.
	default:
		return b.with("-test.run=" + anyOf(names...) + "/" + subtests)
	}
}

// run starts the binary again after each crash or hang, without the tests that are done.
func (b testBinary) run(ctx context.Context, session *watch.Session) error {
	first := len(session.Results)
	next := b
	for !session.Over() {
		stream, known := newTestStream(session, b.dir), len(session.Results)
		ending, err := session.Watch(ctx, next.with("-test.v=test2json").command, stream.read)
		if err == nil && b.afterProcess != nil {
			err = b.afterProcess()
		}
		if err != nil {
			return err
		}
		if panicked := stream.close() && len(session.Results) > known; !panicked && !ending.InTest {
			session.Explain(ending, stream.began)
			session.Incomplete = session.Incomplete || stream.began && !stream.finished
			return nil
		}
		var done []string
		for _, result := range session.Results[first:] {
			if _, name := splitID(result.ID); name == topLevel(name) {
				done = append(done, name)
			}
		}
		next = b.with("-test.skip=" + strings.TrimPrefix(b.flag("-test.skip")+"|"+anyOf(done...), "|"))
	}
	return nil
}
