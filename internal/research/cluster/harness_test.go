package cluster

import (
	"context"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/testscript"
	"github.com/spf13/cobra"
	"go.temporal.io/sdk/client"

	"github.com/darn/darn/internal/front/cli"
)

func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){"darn": func() { os.Exit(cli.Main()) }, "darn-cluster": func() { os.Exit(Main()) }})
}

// A site is a folder in which commands run, with a Temporal server of its own on loopback.
type site struct {
	*testing.T
	dir, address string
}

func newSite(t *testing.T, dir string) site {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer listener.Close()
	return site{t, dir, listener.Addr().String()}
}

type process struct {
	site
	cmd   *exec.Cmd
	log   string
	ended chan struct{}
}

// start runs a command as if on a machine of its own. Its first words may set variables.
func (s site) start(line string) *process {
	s.Helper()
	home, words := s.TempDir(), strings.Fields(line)
	env := append(os.Environ(), "DARN_ADDRESS="+s.address, "TEMPORAL_API_KEY=", "HOLD=no",
		"DARN_CACHE_DIR="+home+"/cache", "DARN_STATE_DIR="+home+"/state", "DARN_CONFIG_DIR="+home)
	for ; strings.Contains(words[0], "="); words = words[1:] {
		env = append(env, words[0])
	}
	p := &process{s, exec.Command(words[0], words[1:]...), filepath.Join(home, "log"), make(chan struct{})}
	log, err := os.Create(p.log)
	if err != nil {
		s.Fatal(err)
	}
	defer log.Close()
	p.cmd.Dir, p.cmd.Env, p.cmd.Stdout, p.cmd.Stderr = s.dir, env, log, log
	if err := p.cmd.Start(); err != nil {
		s.Fatal(err)
	}
	go func() {
		_ = p.cmd.Wait()
		close(p.ended)
	}()
	s.Cleanup(func() {
		if p.stop(os.Kill); s.Failed() || testing.Verbose() {
			s.Logf("%s\n%.3000s", line, p.output())
		}
	})
	return p
}

func (p *process) output() string {
	text, _ := os.ReadFile(p.log)
	return string(text)
}

func (p *process) stop(signal os.Signal) {
	_ = p.cmd.Process.Signal(signal)
	<-p.ended
}

func (p *process) running() bool {
	select {
	case <-p.ended:
		return false
	default:
		return true
	}
}

// exits waits for an exit status, and returns the output.
func (p *process) exits(status int) string {
	p.Helper()
	p.until(p.cmd.String()+" ends", func() bool { return !p.running() })
	if got := p.cmd.ProcessState.ExitCode(); got != status {
		p.Fatalf("%s exits with %d, want %d", p.cmd, got, status)
	}
	return p.output()
}

func (p *process) says(text string) {
	p.Helper()
	p.until("it says "+text, func() bool { return !p.running() || strings.Contains(p.output(), text) })
	if !strings.Contains(p.output(), text) {
		p.Fatalf("%s ended without saying %q", p.cmd, text)
	}
}

// until gives up only just before the test's own deadline, so that it can still clean up.
func (s site) until(what string, done func() bool) {
	s.Helper()
	for !done() {
		if deadline, ok := s.Deadline(); ok && time.Until(deadline) < 15*time.Second {
			s.Fatalf("still waiting until %s", what)
		}
		time.Sleep(200 * time.Millisecond)
	}
}

// startServer returns once the server takes work.
func (s site) startServer() (*process, client.Client) {
	s.Helper()
	_, port, _ := net.SplitHostPort(s.address)
	p := s.start("temporal server start-dev --headless --ip 127.0.0.1 --db-filename temporal.db --log-level error --port " + port)
	c := &cluster{address: s.address, namespace: client.DefaultNamespace, root: &cobra.Command{}}
	var server client.Client
	s.until("the server answers", func() bool {
		if !p.running() {
			s.Fatal("the server has ended")
		}
		ctx, cancel := context.WithTimeout(s.Context(), 10*time.Second)
		defer cancel()
		if server == nil {
			server, _ = c.dial(ctx)
			return false
		}
		_, err := pollers(ctx, server, "any")
		return err == nil
	})
	s.Cleanup(server.Close)
	return p, server
}
