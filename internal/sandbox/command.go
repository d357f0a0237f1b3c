package sandbox

import (
	"cmp"
	"context"
	"encoding/gob"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"sync"
	"time"

	"github.com/darn/darn/internal/base/advice"
)

// The values of Exit.Exceeded.
const (
	exceededMemory    = "memory"
	exceededOutput    = "output"
	exceededProcesses = "processes"
)

// A Command is a process to run in a view.
type Command struct {
	// Argv[0] is looked up in the view's PATH; a miss is exec.ErrNotFound.
	Argv []string
	// Dir is relative to Root, or absolute.
	Dir string
	// Env adds NAME=VALUE pairs.
	Env []string
	// Stdin is given to Run's process as a file, which /dev/stdin can open again.
	Stdin string
	// Timeout is wall-clock time, and zero means none.
	Timeout time.Duration
	// CPUTime, if set, also ends the process when it and its descendants have used this much.
	CPUTime time.Duration
	// Memory is the limit in resident bytes; zero means the default. Under Run it
	// is for all processes together. Under Start it is for each, and only the
	// one that exceeds it is killed.
	Memory int64
	// MaxOutput ends Run's process if it prints more bytes; zero means the default.
	MaxOutput int
}

// An Exit is how a command ended.
type Exit struct {
	// Code is -1 if a signal killed the command.
	Code int
	// Signal names the signal that killed it, such as "SIGSEGV".
	Signal string
	// TimedOut says that Timeout or CPUTime ended it.
	TimedOut bool
	// Exceeded names the other limit that ended it: "memory", "output" or "processes".
	Exceeded       string
	Stdout, Stderr string
	Wall, CPU      time.Duration
}

// OK reports whether the command ended by itself with status 0.
func (e Exit) OK() bool { return e.Code == 0 && e.Signal == "" && !e.TimedOut && e.Exceeded == "" }

// Run runs a command to its end, then kills whatever it left behind. A command
// that fails is an Exit, not an error.
func (v *View) Run(ctx context.Context, command Command) (Exit, error) {
	if err := ctx.Err(); err != nil {
		return Exit{}, err
	}
	stdin, err := inputFile(command.Stdin)
	if err != nil {
		return Exit{}, fmt.Errorf("storing a command's input: %w", err)
	}
	c, err := v.launch(command, stdin, false)
	if err != nil {
		return Exit{}, err
	}
	defer c.close()
	defer context.AfterFunc(ctx, c.kill)()

	budget := newOutputBudget(cmp.Or(command.MaxOutput, defaultMaxOutput), c.kill)
	var stdout, stderr string
	var reading sync.WaitGroup
	reading.Go(func() { stdout = budget.read(c.stdout) })
	reading.Go(func() { stderr = budget.read(c.stderr) })
	exit, err := c.wait()
	limitDrain(c.stdout, c.stderr)
	reading.Wait()
	exit.Stdout, exit.Stderr = stdout, stderr
	if budget.exceeded() {
		exit.Exceeded = exceededOutput
	}
	if err == nil && exit.Signal != "" && v.closed.Load() {
		err = ErrClosed
	}
	return exit, cmp.Or(ctx.Err(), err)
}

// A Process is a running command, joined to darn by plain pipes.
type Process struct {
	Stdin  io.WriteCloser
	Stdout io.Reader

	kill func() Exit
}

// Start starts a long-lived command. It lives until Kill or the view's Close.
func (v *View) Start(command Command) (*Process, error) {
	stdin, feed, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	c, err := v.launch(command, stdin, true)
	if err != nil {
		feed.Close()
		return nil, err
	}
	stderr := make(chan string, 1)
	go func() { stderr <- readTail(c.stderr) }()
	return &Process{Stdin: feed, Stdout: c.stdout, kill: sync.OnceValue(func() Exit {
		defer c.close()
		defer feed.Close()
		c.kill()
		exit, err := c.wait()
		limitDrain(c.stderr)
		exit.Stderr = <-stderr
		if err != nil {
			exit.Code, exit.Signal = -1, "SIGKILL"
		}
		return exit
	})}, nil
}

// Kill ends the process and all its descendants, and waits. The Exit holds the
// end of its standard error. It may be called repeatedly and concurrently, also
// after the process has ended by itself.
func (p *Process) Kill() Exit { return p.kill() }

// A child is darn's end of one command.
type child struct {
	view           *View
	conn           *net.UnixConn
	replies        *gob.Decoder
	stdout, stderr *os.File
}

// launch has the supervisor start command. It closes stdin.
func (v *View) launch(command Command, stdin *os.File, longLived bool) (_ *child, err error) {
	defer stdin.Close()
	if len(command.Argv) == 0 {
		return nil, errors.New("the command is empty")
	}
	c := &child{view: v}
	defer func() {
		if err != nil {
			c.close()
		}
	}()
	if err := c.connect(stdin); err != nil {
		return nil, err
	}
	dir := v.absolute(v.redirect(command.Dir))
	env := v.env.with(v.redirectAll(command.Env))
	env["PWD"] = dir
	err = gob.NewEncoder(c.conn).Encode(request{
		Argv: v.redirectAll(command.Argv), Dir: dir, Env: env.pairs(), SearchPath: env["PATH"], LongLived: longLived,
		Timeout: command.Timeout, CPUTime: command.CPUTime, Memory: cmp.Or(command.Memory, defaultMemory()),
	})
	var started reply
	if err == nil {
		err = c.replies.Decode(&started)
	}
	switch {
	case err != nil:
		return nil, v.lost(err)
	case started.NotFound:
		return nil, &exec.Error{Name: command.Argv[0], Err: exec.ErrNotFound}
	case started.Errno != 0:
		return nil, fmt.Errorf("%s: %w", started.Failure, started.Errno)
	}
	return c, nil
}

// connect hands the supervisor a new connection and the command's three streams.
func (c *child) connect(stdin *os.File) (err error) {
	var remote, stdout, stderr *os.File
	defer func() { closeFiles(remote, stdout, stderr) }()
	if c.conn, remote, err = connectedPair(); err != nil {
		return err
	}
	c.replies = gob.NewDecoder(c.conn)
	if c.stdout, stdout, err = os.Pipe(); err != nil {
		return err
	}
	if c.stderr, stderr, err = os.Pipe(); err != nil {
		return err
	}
	if err := c.view.supervisor.handOver(remote, stdin, stdout, stderr); err != nil {
		return c.view.lost(err)
	}
	return nil
}

func (c *child) kill() { _ = c.conn.CloseWrite() }

func (c *child) wait() (Exit, error) {
	var ended reply
	if err := c.replies.Decode(&ended); err != nil {
		return Exit{}, c.view.lost(err)
	}
	c.view.note(ended.Record)
	return ended.Exit, nil
}

func (c *child) close() {
	if c.conn != nil {
		c.conn.Close()
	}
	closeFiles(c.stdout, c.stderr)
}

// lost explains a broken connection to the supervisor.
func (v *View) lost(err error) error {
	if v.closed.Load() {
		return ErrClosed
	}
	return advice.Wrap(fmt.Errorf("the sandbox stopped answering: %w", err),
		"Run darn again, with a lower --jobs if the machine ran out of memory.")
}

func inputFile(text string) (*os.File, error) {
	file, err := anonymousFile()
	if err != nil {
		return nil, err
	}
	if _, err := file.WriteAt([]byte(text), 0); err != nil {
		file.Close()
		return nil, err
	}
	return file, nil
}
