package sandbox

import (
	"bytes"
	"errors"
	"maps"
	"os"
	"strconv"
	"strings"
	"sync"

	"golang.org/x/sys/unix"
)

// A guard judges the calls by which a view's commands could change or reach
// something outside it. It reads a call's arguments and then lets the kernel
// read them again, which stops accidents, but not a program that cheats.
type guard struct {
	*policy
	listener listener
	seen     ledger

	// judging guards all below.
	judging sync.Mutex
	// sockets holds the inodes of those that commands have given an address.
	sockets map[uint64]bool
	// shared holds the entries of sharedMemory that commands have made.
	shared map[string]bool
}

// watch starts judging this thread and its children.
func (g *guard) watch(p *policy) (err error) {
	g.policy, g.sockets, g.shared = p, map[uint64]bool{}, map[string]bool{}
	traps := fileTraps(p.Trace)
	maps.Copy(traps, socketTraps)
	var absent []int32
	if !p.Namespaced {
		// A ring's operations pass no filter. Programs do without, as on a kernel that lacks it.
		absent = append(absent, unix.SYS_IO_URING_SETUP)
		if !p.Layers.landlockSignals() {
			maps.Copy(traps, signalTraps)
		}
	}
	if g.listener, err = listen(filter(traps, absent)); err != nil {
		return err
	}
	go g.listener.serve(func(c *call) ruling {
		g.judging.Lock()
		defer g.judging.Unlock()
		t, known := traps[c.number]
		if !known || c.arch != nativeArch {
			return g.unreadable(c, unix.ENOSYS)
		}
		if r := t.judge(g, c); !p.Namespaced {
			return r
		}
		return proceed
	})
	return nil
}

func (g *guard) deny(d Denial, errno unix.Errno) ruling {
	if !noise.MatchString(d.Target) {
		g.seen.add(record{Denials: []Denial{d}})
	}
	return fail(errno)
}

// unreadable rules on a call whose arguments cannot be made out.
func (g *guard) unreadable(c *call, err error) ruling {
	errno, _ := errors.AsType[unix.Errno](err)
	switch {
	case g.Unconfined:
		return proceed
	case errno == unix.ENOENT:
		return fail(unix.EBADF)
	case errno != unix.EPERM && errno != unix.EACCES && errno != unix.ENOSYS && errno != 0:
		return fail(errno) // The kernel would say the same.
	}
	name, _ := os.ReadFile(c.proc("comm"))
	return g.deny(Denial{DeniedProgram, strings.TrimSpace(string(name))}, unix.EPERM)
}

// cleanUp removes the shared memory that commands left behind.
func (g *guard) cleanUp() {
	g.judging.Lock()
	defer g.judging.Unlock()
	for path := range g.shared {
		_ = removeTree(path)
	}
}

var signalTraps = map[int32]trap{
	unix.SYS_KILL: {judge: func(_ *guard, c *call) ruling { return judgeSignal(int(int32(c.args[0]))) }},
	unix.SYS_PIDFD_SEND_SIGNAL: {judge: func(_ *guard, c *call) ruling {
		info, _ := os.ReadFile(c.proc("fdinfo/" + strconv.Itoa(int(int32(c.args[0])))))
		return judgeSignal(max(0, statusField(info, "Pid")))
	}},
}

// judgeSignal lets commands signal only the supervisor's descendants, and their groups.
func judgeSignal(target int) ruling {
	if target == 0 {
		return proceed
	}
	for pid := max(target, -target); pid > 1; {
		status, err := os.ReadFile("/proc/" + strconv.Itoa(pid) + "/status")
		if pid = statusField(status, "PPid"); err != nil || pid == os.Getpid() {
			return proceed
		}
	}
	return fail(unix.EPERM)
}

func statusField(status []byte, name string) int {
	_, rest, _ := bytes.Cut(status, []byte("\n"+name+":\t"))
	digits, _, _ := bytes.Cut(rest, []byte("\n"))
	number, _ := strconv.Atoi(string(digits))
	return number
}
