package sandbox

import (
	"time"

	"golang.org/x/sys/unix"
)

const (
	defaultMaxOutput = 16 << 20
	// maxProcesses is for one command, and maxTasks, which counts threads, for a view.
	maxProcesses = 512
	maxTasks     = 4096
	maxFiles     = 1 << 20
	maxFileSize  = 2 << 30
	// stackSize is what contest judges give, and their programs count on.
	stackSize = 256 << 20
	// watchInterval bounds how far past a limit a command can get.
	watchInterval = 40 * time.Millisecond
)

func defaultMemory() int64 { return min(4<<30, physicalMemory()/2) }

// defaultDisk is small beside memory because a view's writes are kept there.
func defaultDisk() int64 { return min(4<<30, physicalMemory()/4) }

// setInheritedLimits limits the supervisor, and so all that it spawns. Address
// space stays free: the JVM, V8, Go and sanitizers reserve far more than they use.
func setInheritedLimits() {
	setLimit(unix.RLIMIT_CORE, 0)
	setLimit(unix.RLIMIT_FSIZE, maxFileSize)
	setLimit(unix.RLIMIT_STACK, stackSize)
}

// setLimit comes as close to value as the host's hard limit allows. The stack
// keeps its hard limit, since programs raise it for deep recursion.
func setLimit(resource int, value uint64) {
	var limit unix.Rlimit
	if unix.Getrlimit(resource, &limit) != nil {
		return
	}
	limit.Cur = min(value, limit.Max)
	if resource != unix.RLIMIT_STACK {
		limit.Max = limit.Cur
	}
	_ = unix.Setrlimit(resource, &limit)
}
