package sandbox

import (
	"context"
	"encoding/gob"
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"strings"
	"sync"
	"syscall"
)

// A supervisorLink is darn's hold on a supervisor.
type supervisorLink struct {
	process *exec.Cmd
	conn    *net.UnixConn
	stderr  strings.Builder
	sending sync.Mutex
	// folder is set in copy mode.
	folder *temporaryFolder
}

// startSupervisor returns once the supervisor has carried out its setup.
func startSupervisor(ctx context.Context, attributes syscall.SysProcAttr, plan setup) (*supervisorLink, error) {
	self, err := executable()
	if err != nil {
		return nil, err
	}
	conn, remote, err := connectedPair()
	if err != nil {
		return nil, err
	}
	// A signal to darn's process group must leave the supervisor alive to clean up.
	attributes.Setsid = true
	link := &supervisorLink{conn: conn, process: &exec.Cmd{
		Path: self, Args: []string{supervisorName}, Dir: "/", Env: append(loaderVariables(), "GOMAXPROCS=2"),
		ExtraFiles: []*os.File{remote}, SysProcAttr: &attributes,
	}}
	link.process.Stderr = &link.stderr
	err = link.process.Start()
	remote.Close()
	if err != nil {
		conn.Close()
		return nil, fmt.Errorf("the system refused to start a sandbox: %w", errors.Unwrap(err))
	}

	stop := context.AfterFunc(ctx, func() { conn.Close() })
	var ready reply
	if err = gob.NewEncoder(conn).Encode(plan); err == nil {
		err = gob.NewDecoder(conn).Decode(&ready)
	}
	if !stop() {
		err = ctx.Err()
	} else if ready.Failure != "" {
		err = errors.New(ready.Failure)
	}
	if err != nil {
		return nil, errors.Join(err, link.close())
	}
	return link, nil
}

// loaderVariables are what this program may need to start again.
func loaderVariables() (pairs []string) {
	for _, name := range []string{"LD_LIBRARY_PATH", "DYLD_LIBRARY_PATH"} {
		if value := os.Getenv(name); value != "" {
			pairs = append(pairs, name+"="+value)
		}
	}
	return pairs
}

// handOver returns when the supervisor has the files. Closing them sooner could
// let macOS discard a socket that is still on its way.
func (l *supervisorLink) handOver(files ...*os.File) error {
	l.sending.Lock()
	defer l.sending.Unlock()
	if err := sendFiles(l.conn, files...); err != nil {
		return err
	}
	_, err := l.conn.Read(make([]byte, 1))
	return err
}

// close ends the supervisor, and waits until it has cleaned up.
func (l *supervisorLink) close() error {
	_ = l.conn.CloseWrite()
	l.conn.Close()
	err := l.process.Wait()
	if err != nil {
		firstLine, _, _ := strings.Cut(l.stderr.String(), "\n")
		err = fmt.Errorf("the sandbox's supervisor failed: %w %s", err, firstLine)
	}
	if l.folder != nil {
		err = errors.Join(err, l.folder.remove())
	}
	return err
}
