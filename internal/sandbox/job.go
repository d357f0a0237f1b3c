package sandbox

import (
	"cmp"
	"errors"
	"slices"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

// inheritedPeak is more than a supervisor's memory. The kernel starts a child's
// peak at its parent's, so a lower one says nothing of the child.
const inheritedPeak = 96 << 20

// A job is the supervisor's end of one command.
type job struct {
	request
	family  family
	started time.Time
	ended   <-chan ending
	exit    Exit
}

// A family is a command's process and all its descendants.
type family struct {
	// leader is also the id of the command's session and process group.
	leader int
	// mark is inherited even by descendants that leave the session.
	mark uint64
}

// A usage is what one living process has used.
type usage struct {
	pid int
	// cpu includes the children that it has waited for.
	cpu    time.Duration
	memory int64
}

// watch enforces the job's limits until it ends or either channel closes, and
// leaves none of its processes behind.
func (j *job) watch(killed, closing <-chan struct{}) Exit {
	var deadline <-chan time.Time
	if j.Timeout > 0 {
		deadline = time.After(j.Timeout)
	}
	check := time.NewTimer(j.untilNextCheck())
	defer check.Stop()
	for {
		select {
		case end := <-j.ended:
			j.exit.Wall = time.Since(j.started)
			j.family.kill()
			return j.conclude(end)
		case <-check.C:
			if j.withinLimits() {
				check.Reset(j.untilNextCheck())
				continue
			}
		case <-deadline:
			j.exit.TimedOut = true
			j.measure()
		case <-killed:
		case <-closing:
		}
		j.exit.Wall = time.Since(j.started)
		j.family.kill()
		end := <-j.ended
		// On a busy machine the deadline can be noticed after a command has ended.
		j.exit.TimedOut = j.exit.TimedOut && end.status.Signaled()
		return j.conclude(end)
	}
}

func (j *job) untilNextCheck() time.Duration {
	if j.CPUTime == 0 {
		return watchInterval
	}
	return min(watchInterval, max(j.CPUTime-j.exit.CPU, 5*time.Millisecond))
}

func (j *job) measure() []usage {
	var processes []usage
	var cpu time.Duration
	for _, pid := range j.family.members() {
		used := usageOf(pid)
		processes = append(processes, used)
		cpu += used.cpu
	}
	j.exit.CPU = max(j.exit.CPU, cpu)
	return processes
}

func (j *job) withinLimits() bool {
	processes := j.measure()
	switch {
	case len(processes) > maxProcesses:
		j.exit.Exceeded = exceededProcesses
	case j.CPUTime > 0 && j.exit.CPU >= j.CPUTime:
		j.exit.TimedOut = true
	case !j.enforceMemory(processes):
		j.exit.Exceeded = exceededMemory
	default:
		return true
	}
	return false
}

// enforceMemory reports whether the job may go on. A long-lived helper does,
// without the child that grew too large; together they may use twice the limit.
func (j *job) enforceMemory(processes []usage) bool {
	if len(processes) == 0 {
		return true
	}
	total := j.Memory
	if j.LongLived {
		total *= 2
	}
	largest := slices.MaxFunc(processes, func(a, b usage) int { return cmp.Compare(a.memory, b.memory) })
	if largest.memory <= j.Memory && fitTogether(processes, total) {
		return true
	}
	if !j.LongLived || largest.pid == j.family.leader {
		return false
	}
	_ = syscall.Kill(largest.pid, syscall.SIGKILL)
	return true
}

// fitTogether pays for the exact count, in which forked processes divide the
// pages that they share, only if the quick one is too high.
func fitTogether(processes []usage, limit int64) bool {
	var total int64
	for _, p := range processes {
		total += p.memory
	}
	for _, p := range processes {
		if total <= limit {
			break
		}
		total -= p.memory - proportionalMemory(p)
	}
	return total <= limit
}

func (j *job) conclude(end ending) Exit {
	exit := j.exit
	exit.Code = end.status.ExitStatus()
	if end.status.Signaled() {
		exit.Signal = cmp.Or(unix.SignalName(end.status.Signal()), end.status.Signal().String())
	}
	exit.CPU = max(exit.CPU, time.Duration(end.usage.Utime.Nano()+end.usage.Stime.Nano()))
	// A peak between two checks counts too, or the verdict would depend on timing.
	if peak := end.usage.Maxrss * maxrssUnit; !j.LongLived && peak > max(j.Memory, inheritedPeak) {
		exit.Exceeded = cmp.Or(exit.Exceeded, exceededMemory)
	}
	return exit
}

// kill returns when the family is gone, or is stuck in the kernel.
func (f family) kill() {
	// The process group goes in one step, which no chain of forks can outrun.
	_ = syscall.Kill(-f.leader, syscall.SIGKILL)
	giveUp := time.Now().Add(10 * time.Second)
	for pause := 100 * time.Microsecond; time.Now().Before(giveUp); pause = min(2*pause, 10*time.Millisecond) {
		remaining := false
		for _, pid := range f.members() {
			remaining = !errors.Is(syscall.Kill(pid, syscall.SIGKILL), syscall.EPERM) || remaining
		}
		if !remaining {
			return
		}
		time.Sleep(pause)
	}
}

func (f family) inSession(pid int) bool {
	session, err := unix.Getsid(pid)
	return err == nil && session == f.leader
}
