package sandbox

import (
	"context"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/darn/darn/internal/dev/testenv"
)

// patience is how long a test waits for what must happen, on any machine.
const patience = time.Minute

// actors are the programs that tests run: this binary, as "BINARY act NAME ARG...".
// Each one's appetite has a bound, so that a broken limit fails a test and no more.
var actors = map[string]func(args []string) error{
	// allocate touches a number of MiB, then sleeps for a duration.
	"allocate": func(args []string) error {
		size, _ := strconv.Atoi(args[0])
		memory, err := syscall.Mmap(-1, 0, size<<20, syscall.PROT_READ|syscall.PROT_WRITE, syscall.MAP_ANON|syscall.MAP_PRIVATE)
		for i := 0; i < len(memory); i += os.Getpagesize() {
			memory[i] = 1
		}
		pause, _ := time.ParseDuration(args[1])
		time.Sleep(pause)
		return err
	},
	"spin": func([]string) error {
		for start := time.Now(); time.Since(start) < patience; {
		}
		return nil
	},
	"dial": func(args []string) error {
		_, err := net.Dial(args[0], args[1])
		return err
	},
	// loopback dials a server of its own, on a network and at an address.
	"loopback": func(args []string) error {
		server, address, err := serve(args[0], args[1])
		if err != nil {
			return err
		}
		defer server.Close()
		_, err = net.Dial(args[0], address)
		return err
	},
	// darn starts a script in a view and waits to be killed.
	"darn": func(args []string) error {
		s, err := New(Config{Root: args[0], Copy: args[1] == ModeCopy})
		if err != nil {
			return err
		}
		v, err := s.View(context.Background())
		if err != nil {
			return err
		}
		p, err := v.Start(shell(args[2]))
		if err != nil {
			return err
		}
		time.Sleep(patience)
		p.Kill()
		return s.Close()
	},
}

func TestMain(m *testing.M) {
	if len(os.Args) < 3 || os.Args[1] != "act" {
		os.Exit(m.Run())
	}
	if err := actors[os.Args[2]](os.Args[3:]); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func actor(args ...string) []string {
	self, _ := os.Executable()
	return append([]string{self, "act"}, args...)
}

// shell runs script with args as "$@".
func shell(script string, args ...string) Command {
	return Command{Argv: append([]string{"sh", "-c", script, "sh"}, args...), Timeout: patience}
}

func inEachMode(t *testing.T, test func(t *testing.T, mode string)) {
	for _, mode := range []string{ModeNamespaces, ModeCopy} {
		t.Run(mode, func(t *testing.T) {
			fakeHome(t, nil)
			test(t, mode)
		})
	}
}

// fakeHome keeps a test away from the real user's folders.
func fakeHome(t *testing.T, files map[string]string) string {
	home := testenv.Project(t, files)
	t.Setenv("HOME", home)
	for _, name := range []string{
		"DARN_SANDBOX", "DARN_CACHE_DIR", "DARN_STATE_DIR", "DARN_CONFIG_DIR", "XDG_CACHE_HOME", "XDG_STATE_HOME", "XDG_CONFIG_HOME",
	} {
		t.Setenv(name, "")
	}
	return home
}

func openSandbox(t *testing.T, mode string, config Config) *Sandbox {
	t.Helper()
	if config.Root == "" {
		config.Root = testenv.Project(t, nil)
	}
	config.Copy = mode == ModeCopy
	s, err := New(config)
	must(t, err)
	t.Cleanup(func() { must(t, s.Close()) })
	if s.Isolation().Mode != mode {
		testenv.Missing(t, "support for namespaces ("+s.Isolation().Reason+")")
	}
	return s
}

func openView(t *testing.T, mode string, config Config) *View {
	t.Helper()
	return viewOf(t, openSandbox(t, mode, config))
}

func viewOf(t *testing.T, s *Sandbox) *View {
	t.Helper()
	v, err := s.View(t.Context())
	must(t, err)
	return v
}

func run(t *testing.T, v *View, command Command) Exit {
	t.Helper()
	exit, err := v.Run(t.Context(), command)
	must(t, err)
	return exit
}

// wantOutput runs a script that must succeed and print want.
func wantOutput(t *testing.T, v *View, want, script string, args ...string) {
	t.Helper()
	if exit := run(t, v, shell(script, args...)); !exit.OK() || strings.TrimSpace(exit.Stdout) != want {
		t.Errorf("%s\nwant %q, got %+v", script, want, exit)
	}
}

func wantHostFile(t *testing.T, want string, path ...string) {
	t.Helper()
	if data, err := os.ReadFile(filepath.Join(path...)); err != nil || string(data) != want {
		t.Errorf("the host's %s holds %q (%v), want %q", filepath.Join(path...), data, err, want)
	}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
