package sandbox

import (
	"context"
	"errors"
	"os"

	"golang.org/x/sys/unix"
)

const maxrssUnit = 1

// processGaps are the limits that this system cannot watch.
var processGaps = []string{
	"memory is checked only after a command has ended, and CPU time is not limited",
	"a process that starts a session of its own can outlive its command",
	"tests can connect to a local server that starts after their view",
}

func (s *Sandbox) namespaceView(context.Context, scrutiny) (*View, error) {
	return nil, errors.New("macOS has no namespaces")
}

func namespaceGaps() []string { return nil }

func executable() (string, error) { return os.Executable() }

func anonymousFile() (*os.File, error) {
	file, err := os.CreateTemp("", "darn-stdin-")
	if err == nil {
		_ = os.Remove(file.Name())
	}
	return file, err
}

func physicalMemory() int64 {
	size, err := unix.SysctlUint64("hw.memsize")
	if err != nil {
		return 8 << 30
	}
	return int64(size)
}

// cloneFile shares the blocks of a file on APFS.
func cloneFile(from, to string) bool { return unix.Clonefile(from, to, unix.CLONE_NOFOLLOW) == nil }

func markNextChild() uint64 { return 0 }

func (f family) members() []int {
	processes, err := unix.SysctlKinfoProcSlice("kern.proc.uid", os.Getuid())
	if err != nil {
		return []int{f.leader}
	}
	var members []int
	for i := range processes {
		if pid := int(processes[i].Proc.P_pid); pid > 0 && f.inSession(pid) {
			members = append(members, pid)
		}
	}
	return members
}

func usageOf(pid int) usage { return usage{pid: pid} }

func proportionalMemory(p usage) int64 { return p.memory }
