package sandbox

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"time"
)

// probeName as the first argument turns the program into the probe.
const probeName = "darn-sandbox-probe"

// The ways in which a probe gets out of its view.
const (
	leakWrites   = "tests can write to your files by their absolute paths"
	leakMetadata = "tests can change the modes and times of your files"
	leakNetwork  = "tests can use the network and local sockets"
	leakSignals  = "tests can signal your other processes"
)

// A proof is what the probe found out about the confinement of a copy.
type proof struct {
	// layers are the most that work here.
	layers layers
	leaks  []string
	// failure says why no more layers work.
	failure string
}

// proven holds the proof of this process, since the machine does not change under it.
var proven struct {
	sync.Mutex
	*proof
}

func prove() (*proof, error) {
	proven.Lock()
	defer proven.Unlock()
	var err error
	if proven.proof == nil {
		proven.proof, err = proveLayers(offeredLayers())
	}
	return proven.proof, err
}

// proveLayers finds the first of the choices under which ordinary programs work.
func proveLayers(choices []layers) (*proof, error) {
	folder, err := newTemporaryFolder()
	if err != nil {
		return nil, err
	}
	defer func() { _ = folder.remove() }()
	found := &proof{}
	for _, found.layers = range choices {
		if found.leaks, err = probe(folder.path, found); err == nil {
			return found, nil
		}
		found.failure, _, _ = strings.Cut(err.Error(), "\n")
	}
	return nil, fmt.Errorf("trying the sandbox: %w", err)
}

// probe runs this program in a real view, against files and sockets made for the purpose.
func probe(parent string, trial *proof) (leaks []string, err error) {
	self, err := executable()
	if err != nil {
		return nil, err
	}
	outside, err := os.MkdirTemp(parent, "")
	if err != nil {
		return nil, err
	}
	if err := os.WriteFile(outside+"/file", nil, 0o600); err != nil {
		return nil, err
	}
	argv := []string{self, probeName, outside, fmt.Sprint(os.Getpid())}
	for network, address := range map[string]string{"tcp": "127.0.0.1:0", "udp": "127.0.0.1:0", "unix": outside + "/s"} {
		// A machine may have no loopback, and a path may be too long for a socket.
		if server, address, err := serve(network, address); err == nil {
			defer server.Close()
			argv = append(argv, network+" "+address)
		}
	}
	s := &Sandbox{config: Config{Root: outside, Shallow: true}, proof: trial, inherited: environment{}}
	view, err := s.copyView(context.Background(), plain)
	if err != nil {
		return nil, err
	}
	defer view.Close()
	exit, err := view.Run(context.Background(), Command{Argv: argv, Env: loaderVariables(), Timeout: time.Minute})
	if err != nil {
		return nil, err
	}
	if !exit.OK() {
		return nil, errors.New("a confined program does not work: " + exit.Stderr + exit.Signal)
	}
	return slices.Compact(strings.FieldsFunc(exit.Stdout, func(r rune) bool { return r == '\n' })), nil
}

func serve(network, address string) (io.Closer, string, error) {
	if strings.HasPrefix(network, "udp") || network == "unixgram" {
		server, err := net.ListenPacket(network, address)
		if err != nil {
			return nil, "", err
		}
		return server, server.LocalAddr().String(), nil
	}
	server, err := net.Listen(network, address)
	if err != nil {
		return nil, "", err
	}
	return server, server.Addr().String(), nil
}

// actAsProbe prints each way in which it got out, and fails if it cannot do what tests must.
func actAsProbe(outside, darn string, servers []string) error {
	leak := func(name string, results ...error) {
		if slices.Contains(results, nil) {
			fmt.Println(name)
		}
	}
	file := filepath.Join(outside, "file")
	leak(leakMetadata, os.Chmod(file, 0o644), os.Chtimes(file, time.Now(), time.Now()))
	leak(leakWrites, os.WriteFile(file, nil, 0), os.Truncate(file, 1), os.Mkdir(file+"2", 0o700), os.Remove(file))
	pid, err := strconv.Atoi(darn)
	if err != nil {
		return err
	}
	leak(leakSignals, syscall.Kill(pid, 0)) // Signal 0 only asks.
	for _, server := range servers {
		network, address, _ := strings.Cut(server, " ")
		_, err := net.Dial(network, address)
		leak(leakNetwork, err)
		if network == "unix" {
			continue
		}
		own, address, err := serve(network, "127.0.0.1:0")
		if err != nil {
			return err
		}
		_, err = net.Dial(network, address)
		if err := errors.Join(err, own.Close()); err != nil {
			return err
		}
	}
	return errors.Join(os.Mkdir("own", 0o700), os.WriteFile("file", nil, 0o600), os.Rename("file", "own/file"), os.Chmod("own/file", 0o400))
}

// gaps returns the leaks that matter under config.
func (p *proof) gaps(config Config) []string {
	return slices.DeleteFunc(slices.Clone(p.leaks), func(leak string) bool { return leak == leakNetwork && config.Network })
}

// shortfall says why altered code is not safe to run under config, or is "".
func (p *proof) shortfall(config Config) string {
	gaps := slices.DeleteFunc(p.gaps(config), func(leak string) bool { return leak == leakSignals })
	if len(gaps) == 0 {
		return ""
	}
	if p.failure == "" {
		return strings.Join(gaps, "; ")
	}
	return fmt.Sprintf("%s (%s)", strings.Join(gaps, "; "), p.failure)
}

func (p *proof) stopsWrites() bool { return !slices.Contains(p.leaks, leakWrites) }
