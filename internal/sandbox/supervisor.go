package sandbox

import (
	"encoding/gob"
	"errors"
	"fmt"
	"net"
	"os"
	"os/signal"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"time"
)

// supervisorName as the only argument turns any program that links this package
// into a supervisor, so that neither tests nor library users need a hook in main.
const supervisorName = "darn-sandbox-supervisor"

const controlDescriptor = 3

func init() {
	var err error
	switch {
	case len(os.Args) == 1 && os.Args[0] == supervisorName:
		err = supervise()
	case len(os.Args) >= 4 && os.Args[1] == probeName:
		err = actAsProbe(os.Args[2], os.Args[3], os.Args[4:])
	default:
		return
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
	syscall.Exit(0) // os.Exit would run the hooks of a race or coverage build.
}

type supervisor struct {
	jobs  sync.WaitGroup
	guard guard
	// closing is closed when darn has gone.
	closing chan struct{}
	spawned chan struct{}

	mu      sync.Mutex
	waiting map[int]chan<- ending
}

// An ending is what the kernel says of a process that has ended.
type ending struct {
	status syscall.WaitStatus
	usage  syscall.Rusage
}

func supervise() error {
	closeInheritedOnExec()
	control, err := adoptConn(controlDescriptor)
	if err != nil {
		return err
	}
	var plan setup
	if err := gob.NewDecoder(control).Decode(&plan); err != nil {
		return err
	}
	// Signals are caught, because commands would inherit their being ignored.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGHUP, syscall.SIGINT, syscall.SIGQUIT, syscall.SIGTERM, syscall.SIGABRT)

	s := &supervisor{closing: make(chan struct{}), spawned: make(chan struct{}, 1), waiting: map[int]chan<- ending{}}
	served := make(chan struct{})
	go func() {
		defer close(served)
		// Privileges belong to a thread. This one gives them up, spawns every
		// command, and is never unlocked.
		runtime.LockOSThread()
		var ready reply
		if err := s.guard.confine(plan); err != nil {
			ready.Failure = err.Error()
		}
		setInheritedLimits()
		if gob.NewEncoder(control).Encode(ready) == nil && ready.Failure == "" {
			go s.reap()
			s.serve(control)
		}
		close(s.closing)
		s.jobs.Wait()
	}()
	<-served
	s.guard.cleanUp()
	if plan.Temporary != "" {
		return removeTree(plan.Temporary)
	}
	return nil
}

// closeInheritedOnExec keeps from commands the descriptors that darn's own parent left open.
func closeInheritedOnExec() {
	entries, _ := os.ReadDir("/dev/fd")
	for _, entry := range entries {
		if fd, err := strconv.Atoi(entry.Name()); err == nil && fd > controlDescriptor {
			syscall.CloseOnExec(fd)
		}
	}
}

// serve starts commands until darn closes the connection, or dies.
func (s *supervisor) serve(control *net.UnixConn) {
	for {
		fds, err := receiveFiles(control)
		if err != nil {
			return
		}
		_, _ = control.Write([]byte{0})
		if conn, err := adoptConn(fds[0]); err == nil {
			s.accept(conn, fds[1:])
		}
		for _, fd := range fds[1:] {
			syscall.Close(fd)
		}
	}
}

func (s *supervisor) accept(conn *net.UnixConn, streams []int) {
	j := &job{}
	if gob.NewDecoder(conn).Decode(&j.request) != nil {
		conn.Close()
		return
	}
	replies := gob.NewEncoder(conn)
	if refusal, ok := s.spawn(j, streams); !ok {
		_ = replies.Encode(refusal)
		conn.Close()
		return
	}
	_ = replies.Encode(reply{})
	s.jobs.Go(func() {
		defer conn.Close()
		killed := make(chan struct{})
		go func() {
			_, _ = conn.Read(make([]byte, 1))
			close(killed)
		}()
		exit := j.watch(killed, s.closing)
		_ = replies.Encode(reply{Exit: exit, Record: s.guard.seen.drain()})
	})
}

func (s *supervisor) spawn(j *job, streams []int) (refusal reply, ok bool) {
	if _, err := os.Stat(j.Dir); err != nil {
		return failure("entering "+j.Dir, err), false
	}
	program, found := lookPath(j.Argv[0], j.Dir, j.SearchPath)
	if !found {
		return reply{NotFound: true}, false
	}
	program, argv := s.guard.command(program, j.Argv, j.Env)
	// The lock keeps the reaper from meeting a process that is not yet listed.
	s.mu.Lock()
	defer s.mu.Unlock()
	j.family.mark = markNextChild()
	j.started = time.Now()
	pid, err := syscall.ForkExec(program, argv, &syscall.ProcAttr{
		Dir: j.Dir, Env: j.Env, Sys: &syscall.SysProcAttr{Setsid: true},
		Files: []uintptr{uintptr(streams[0]), uintptr(streams[1]), uintptr(streams[2])},
	})
	if err != nil {
		return failure("starting "+j.Argv[0], err), false
	}
	ended := make(chan ending, 1)
	j.family.leader, j.ended, s.waiting[pid] = pid, ended, ended
	select {
	case s.spawned <- struct{}{}:
	default:
	}
	return reply{}, true
}

func failure(action string, err error) reply {
	errno := syscall.EINVAL
	errors.As(err, &errno)
	return reply{Failure: action, Errno: errno}
}

// lookPath is exec.LookPath for another process's folder and PATH.
func lookPath(name, dir, searchPath string) (string, bool) {
	fromDir := func(path string) string {
		if filepath.IsAbs(path) {
			return path
		}
		return dir + "/" + path
	}
	if strings.Contains(name, "/") {
		_, err := os.Stat(fromDir(name))
		return name, !errors.Is(err, os.ErrNotExist)
	}
	for _, folder := range filepath.SplitList(searchPath) {
		path := fromDir(filepath.Join(folder, name))
		if info, err := os.Stat(path); err == nil && info.Mode().IsRegular() && info.Mode()&0o111 != 0 {
			return path, true
		}
	}
	return "", false
}

// reap collects every child, adopted orphans included.
func (s *supervisor) reap() {
	for {
		var end ending
		pid, err := syscall.Wait4(-1, &end.status, 0, &end.usage)
		if errors.Is(err, syscall.ECHILD) {
			<-s.spawned
		}
		s.mu.Lock()
		if ended, ok := s.waiting[pid]; ok {
			delete(s.waiting, pid)
			ended <- end
		}
		s.mu.Unlock()
	}
}
