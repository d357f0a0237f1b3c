package sandbox

import (
	"context"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/darn/darn/internal/dev/testenv"
)

// A nap is an argument to sleep by which a test tells its own sleepers from the host's.
type nap string

func newNap() nap { return nap(fmt.Sprintf("90.%d", rand.Uint32())) }

// three starts a child, an orphan, and a daemon with no session or environment of ours.
func (n nap) three() string {
	return fmt.Sprintf("sleep %[1]s & (sleep %[1]s &); (setsid env -i sleep %[1]s &);", n)
}

func (n nap) sleepers() (count int) {
	commandLines, _ := filepath.Glob("/proc/[0-9]*/cmdline")
	for _, path := range commandLines {
		if line, _ := os.ReadFile(path); string(line) == "sleep\x00"+string(n)+"\x00" {
			count++
		}
	}
	return count
}

func eventually(t *testing.T, what string, holds func() bool) {
	t.Helper()
	for start := time.Now(); !holds(); time.Sleep(20 * time.Millisecond) {
		if time.Since(start) > patience/2 {
			t.Fatalf("gave up waiting until %s", what)
		}
	}
}

func TestNoDescendantOutlivesItsCommand(t *testing.T) {
	inEachMode(t, func(t *testing.T, mode string) {
		for _, ending := range []string{"exit", "cancel", "close"} {
			v, n := openView(t, mode, Config{}), newNap()
			ctx, cancel := context.WithCancel(t.Context())
			defer cancel()
			result := make(chan error, 1)
			go func() {
				_, err := v.Run(ctx, shell(n.three()+"until test -e stop; do sleep 0.05; done"))
				result <- err
			}()
			eventually(t, "the sleepers start", func() bool { return n.sleepers() == 3 })
			var want error
			switch ending {
			case "exit":
				must(t, v.WriteFile("stop", nil))
			case "cancel":
				want = context.Canceled
				cancel()
			case "close":
				want = ErrClosed
				must(t, v.Close())
			}
			if err := <-result; !errors.Is(err, want) || n.sleepers() != 0 {
				t.Errorf("after %s: %v, and %d sleepers", ending, err, n.sleepers())
			}
		}
	})
}

func TestNoDescendantOutlivesATimeout(t *testing.T) {
	inEachMode(t, func(t *testing.T, mode string) {
		n := newNap()
		command := shell("trap '' TERM;" + n.three() + "wait")
		command.Timeout = 300 * time.Millisecond
		if exit := run(t, openView(t, mode, Config{}), command); !exit.TimedOut || n.sleepers() != 0 {
			t.Errorf("%+v, and %d sleepers", exit, n.sleepers())
		}
	})
}

func TestNothingSurvivesSIGKILL(t *testing.T) {
	inEachMode(t, func(t *testing.T, mode string) {
		root, temp, n := openSandbox(t, mode, Config{}).config.Root, t.TempDir(), newNap()
		argv := actor("darn", root, mode, n.three()+"wait")
		darn := exec.CommandContext(t.Context(), argv[0], argv[1:]...)
		darn.Env, darn.Stderr = append(os.Environ(), "TMPDIR="+temp), os.Stderr
		must(t, darn.Start())
		eventually(t, "the sleepers start", func() bool { return n.sleepers() == 3 })
		must(t, darn.Process.Kill())
		_ = darn.Wait()
		eventually(t, "the sleepers and the copy are gone", func() bool {
			left, err := os.ReadDir(temp)
			return err == nil && len(left) == 0 && n.sleepers() == 0
		})
	})
}

func TestCPUTimeCountsWorkAndNotWaiting(t *testing.T) {
	inEachMode(t, func(t *testing.T, mode string) {
		v := openView(t, mode, Config{})
		busy := shell(`"$@" & wait`, actor("spin")...)
		busy.CPUTime, busy.Timeout = 100*time.Millisecond, 0
		if exit := run(t, v, busy); !exit.TimedOut || exit.CPU < busy.CPUTime {
			t.Errorf("a busy child: %+v", exit)
		}
		// To this limit, waiting for a core that another worker holds is like sleeping.
		if exit := run(t, v, Command{Argv: []string{"sleep", "0.4"}, CPUTime: 200 * time.Millisecond}); !exit.OK() {
			t.Errorf("an idle command: %+v", exit)
		}
	})
}

func TestMemoryLimit(t *testing.T) {
	const limit = 128 << 20
	inEachMode(t, func(t *testing.T, mode string) {
		v := openView(t, mode, Config{})
		for name, c := range map[string]struct {
			argv []string
			want string
		}{
			"within":         {actor("allocate", "16", "100ms"), ""},
			"held":           {actor("allocate", "160", "1m"), "memory"},
			"brief":          {actor("allocate", "135", "0s"), "memory"},
			"three children": {shell(`"$@" & "$@" & "$@"`, actor("allocate", "55", "1m")...).Argv, "memory"},
		} {
			if exit := run(t, v, Command{Argv: c.argv, Memory: limit}); exit.Exceeded != c.want || exit.OK() != (c.want == "") {
				t.Errorf("%s: %+v", name, exit)
			}
		}

		helper := shell(`"$@"; echo survived $?`, actor("allocate", "160", "1m")...)
		helper.Memory = limit
		p, err := v.Start(helper)
		must(t, err)
		if said, _ := io.ReadAll(p.Stdout); string(said) != "survived 137\n" {
			t.Errorf("a helper whose child grew said %q: %+v", said, p.Kill())
		}
	})
}

func TestRuntimesThatReserveAddressSpaceStart(t *testing.T) {
	testenv.Need(t, "java", "node")
	inEachMode(t, func(t *testing.T, mode string) {
		v := openView(t, mode, Config{})
		for _, argv := range [][]string{{"java", "-version"}, {"node", "-e", "new WebAssembly.Memory({initial: 1})"}} {
			if exit := run(t, v, Command{Argv: argv, Memory: 256 << 20}); !exit.OK() {
				t.Errorf("%s: %+v", argv[0], exit)
			}
		}
	})
}

func TestProcessLimit(t *testing.T) {
	inEachMode(t, func(t *testing.T, mode string) {
		v, n := openView(t, mode, Config{}), newNap()
		exit := run(t, v, shell(`for i in $(seq "$1"); do sleep "$2" & done; wait`, fmt.Sprint(maxProcesses+20), string(n)))
		if exit.Exceeded != "processes" || n.sleepers() != 0 {
			t.Errorf("%+v, and %d sleepers", exit, n.sleepers())
		}
		wantOutput(t, v, "alive", "echo alive")
		if mode == ModeNamespaces && hasOwnPidMax() {
			wantOutput(t, v, fmt.Sprint(maxTasks), "cat /proc/sys/kernel/pid_max")
		}
	})
}

func TestDiskLimitCoversEveryWritableFolder(t *testing.T) {
	fakeHome(t, nil)
	v := openView(t, ModeNamespaces, Config{diskLimit: 4 << 20})
	for _, folder := range []string{".", v.Scratch(), v.Getenv("HOME"), "/tmp", "/dev/shm"} {
		exit := run(t, v, shell(`f="$1/darn-test-large"; LC_ALL=C head -c 8000000 /dev/zero >"$f"; rm "$f"`, folder))
		if !strings.Contains(exit.Stderr, "No space left") {
			t.Errorf("%s: %+v", folder, exit)
		}
	}
}

func TestStackIsLargeAndCoreDumpsAreOff(t *testing.T) {
	inEachMode(t, func(t *testing.T, mode string) {
		wantOutput(t, openView(t, mode, Config{}), "0 0", `s=$(ulimit -s); test $s = 262144 -o $s = $(ulimit -Hs) && echo $(ulimit -c) $(ulimit -Hc)`)
	})
}
