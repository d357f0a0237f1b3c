package sandbox

import (
	"bytes"
	"math/rand/v2"
	"os"
	"strconv"
	"time"

	"golang.org/x/sys/unix"
)

const (
	maxrssUnit = 1 << 10
	// clockTick is USER_HZ, the unit of the times in /proc.
	clockTick = 10 * time.Millisecond
)

// processGaps are the limits that this system cannot watch.
var processGaps []string

// executable still works after the binary has been replaced or removed.
func executable() (string, error) { return "/proc/self/exe", nil }

func anonymousFile() (*os.File, error) {
	fd, err := unix.MemfdCreate("stdin", unix.MFD_CLOEXEC)
	if err != nil {
		return nil, os.NewSyscallError("memfd_create", err)
	}
	return os.NewFile(uintptr(fd), "stdin"), nil
}

func physicalMemory() int64 {
	var info unix.Sysinfo_t
	if unix.Sysinfo(&info) != nil {
		return 8 << 30
	}
	return int64(info.Totalram) * int64(info.Unit)
}

// markNextChild stores a random number in RLIMIT_LOCKS, which Linux has not
// enforced since 2.4. Unlike a session or an environment, it survives all that
// a daemon does to detach itself. Zero means that marking failed.
func markNextChild() uint64 {
	mark := 1<<61 | rand.Uint64()>>3
	if unix.Setrlimit(unix.RLIMIT_LOCKS, &unix.Rlimit{Cur: mark, Max: unix.RLIM_INFINITY}) != nil {
		return 0
	}
	return mark
}

func (f family) members() []int {
	proc, err := os.Open("/proc")
	if err != nil {
		return nil
	}
	defer proc.Close()
	names, _ := proc.Readdirnames(-1)
	self := os.Getpid()
	var members []int
	for _, name := range names {
		if pid, err := strconv.Atoi(name); err == nil && pid != self && (f.marks(pid) || f.inSession(pid)) {
			members = append(members, pid)
		}
	}
	return members
}

func (f family) marks(pid int) bool {
	var limit unix.Rlimit
	return f.mark != 0 && unix.Prlimit(pid, unix.RLIMIT_LOCKS, nil, &limit) == nil && limit.Cur == f.mark
}

func usageOf(pid int) usage {
	stat, _ := os.ReadFile("/proc/" + strconv.Itoa(pid) + "/stat")
	// The second field is the program's name in brackets, and may hold anything.
	fields := bytes.Fields(stat[bytes.LastIndexByte(stat, ')')+1:])
	field := func(number int) int64 {
		if number-3 >= len(fields) {
			return 0
		}
		value, _ := strconv.ParseInt(string(fields[number-3]), 10, 64)
		return value
	}
	const utime, stime, cutime, cstime, rss = 14, 15, 16, 17, 24 // as numbered in proc_pid_stat(5)
	return usage{
		pid:    pid,
		cpu:    time.Duration(field(utime)+field(stime)+field(cutime)+field(cstime)) * clockTick,
		memory: field(rss) * int64(os.Getpagesize()),
	}
}

func proportionalMemory(p usage) int64 {
	rollup, _ := os.ReadFile("/proc/" + strconv.Itoa(p.pid) + "/smaps_rollup")
	_, rest, _ := bytes.Cut(rollup, []byte("\nPss:"))
	number, _, _ := bytes.Cut(rest, []byte("kB"))
	kilobytes, err := strconv.ParseInt(string(bytes.TrimSpace(number)), 10, 64)
	if err != nil {
		return usageOf(p.pid).memory
	}
	return kilobytes << 10
}
