package sandbox

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os/exec"
	"strings"
	"sync"
	"testing"

	"github.com/darn/darn/internal/dev/testenv"
)

func TestRunReportsHowACommandEnded(t *testing.T) {
	inEachMode(t, func(t *testing.T, mode string) {
		v := openView(t, mode, Config{Root: testenv.Project(t, map[string]string{"a b/note": "here "})})
		command := shell(`cat note /dev/stdin >/dev/stdout; printf "$WORD$1" >/dev/stderr; exit 3`, "caf\xe9")
		command.Dir, command.Env, command.Stdin = "a b", []string{"WORD=x"}, "input"
		if exit := run(t, v, command); exit.Code != 3 || exit.Stdout != "here input" || exit.Stderr != "xcaf\xe9" || exit.Wall <= 0 {
			t.Errorf("got %+v", exit)
		}
		if exit := run(t, v, shell(`kill -SEGV $$`)); exit.Signal != "SIGSEGV" || exit.Code != -1 {
			t.Errorf("got %+v", exit)
		}
		large := strings.Repeat("0123456789", 100_000)
		if exit := run(t, v, Command{Argv: []string{"cat"}, Stdin: large}); exit.Stdout != large {
			t.Errorf("cat gave %d of %d bytes", len(exit.Stdout), len(large))
		}
	})
}

func TestCommandsThatCannotStart(t *testing.T) {
	inEachMode(t, func(t *testing.T, mode string) {
		v := openView(t, mode, Config{Root: testenv.Project(t, map[string]string{"plain": ""})})
		for _, c := range []struct {
			command Command
			want    error
		}{
			{Command{Argv: []string{"no-such-program"}}, exec.ErrNotFound},
			{Command{Argv: []string{"./no-such-program"}}, exec.ErrNotFound},
			{Command{Argv: []string{"true"}, Env: []string{"PATH=/nowhere"}}, exec.ErrNotFound},
			{Command{Argv: []string{"./plain"}}, fs.ErrPermission},
			{Command{Argv: []string{"true"}, Dir: "missing"}, fs.ErrNotExist},
		} {
			if _, err := v.Run(t.Context(), c.command); !errors.Is(err, c.want) {
				t.Errorf("%+v: got %v, want %v", c.command, err, c.want)
			}
		}
		wantOutput(t, v, "alive", "echo alive")
		must(t, v.Close())
		if _, err := v.Run(t.Context(), shell("true")); !errors.Is(err, ErrClosed) {
			t.Errorf("after Close: %v", err)
		}
	})
}

func TestConcurrentRunsLeaveEachOtherAlone(t *testing.T) {
	inEachMode(t, func(t *testing.T, mode string) {
		v := openView(t, mode, Config{})
		echo, err := v.Start(shell(`echo warming >&2; cat`))
		must(t, err)
		var runs sync.WaitGroup
		for i := range 40 {
			runs.Go(func() {
				exit, err := v.Run(t.Context(), Command{Argv: []string{"cat"}, Stdin: fmt.Sprint(i)})
				if err != nil || !exit.OK() || exit.Stdout != fmt.Sprint(i) {
					t.Errorf("run %d: %+v, %v", i, exit, err)
				}
			})
		}
		runs.Wait()
		fmt.Fprintln(echo.Stdin, "ping")
		if line, err := bufio.NewReader(echo.Stdout).ReadString('\n'); line != "ping\n" {
			t.Errorf("got %q, %v", line, err)
		}
		for range 3 {
			runs.Go(func() {
				if exit := echo.Kill(); exit.Signal != "SIGKILL" || exit.Stderr != "warming\n" {
					t.Errorf("got %+v", exit)
				}
			})
		}
		runs.Wait()
	})
}

func TestKillKeepsTheExitOfAProcessThatEnded(t *testing.T) {
	inEachMode(t, func(t *testing.T, mode string) {
		p, err := openView(t, mode, Config{}).Start(shell(`head -c 500000 /dev/zero >&2; echo last >&2; exit 7`))
		must(t, err)
		_, err = io.ReadAll(p.Stdout)
		must(t, err)
		if exit := p.Kill(); exit.Code != 7 || len(exit.Stderr) != tailSize || !strings.HasSuffix(exit.Stderr, "last\n") {
			t.Errorf("code %d with %d bytes of standard error", exit.Code, len(exit.Stderr))
		}
	})
}

func TestOutputLimit(t *testing.T) {
	inEachMode(t, func(t *testing.T, mode string) {
		v := openView(t, mode, Config{})
		for size, want := range map[int]string{1000: "", 1001: "output", 50_000_000: "output"} {
			command := shell(`head -c "$1" /dev/zero`, fmt.Sprint(size))
			command.MaxOutput = 1000
			if exit := run(t, v, command); exit.Exceeded != want || len(exit.Stdout) != 1000 {
				t.Errorf("%d bytes: exceeded %q, kept %d", size, exit.Exceeded, len(exit.Stdout))
			}
		}
	})
}

func BenchmarkRun(b *testing.B) {
	b.Setenv("HOME", b.TempDir())
	b.Setenv("DARN_CACHE_DIR", b.TempDir())
	s, err := New(Config{Root: b.TempDir()})
	if err != nil {
		b.Fatal(err)
	}
	defer s.Close()
	b.Run("new view", func(b *testing.B) {
		for b.Loop() {
			v, err := s.View(b.Context())
			if err != nil || v.Close() != nil {
				b.Fatal(err)
			}
		}
	})
	b.Run("in a view", func(b *testing.B) {
		v, err := s.View(b.Context())
		for err == nil && b.Loop() {
			_, err = v.Run(b.Context(), Command{Argv: []string{"true"}})
		}
		if err != nil {
			b.Fatal(err)
		}
	})
	b.Run("no sandbox", func(b *testing.B) {
		for b.Loop() {
			if _, err := exec.Command("true").Output(); err != nil {
				b.Fatal(err)
			}
		}
	})
}
