package main

import (
	"context"
	"errors"
	"os"
	"os/exec"
	"strings"
	"sync"
	"syscall"
	"time"

	"github.com/darn/darn/internal/dev/tools/proctree"
	"github.com/darn/darn/internal/project"
)

// A cost is that of a command with all its processes. Megabytes is their peak, and 0 without /proc.
type cost struct{ seconds, cpu, megabytes float64 }

func measure(cmd *exec.Cmd) (spent cost, err error) {
	const interval = 100 * time.Millisecond
	started, before, done := time.Now(), childrenCPU(), make(chan struct{})
	var sampler sync.WaitGroup
	sampler.Go(func() {
		for {
			select {
			case <-done:
				return
			case <-time.After(interval):
				spent.megabytes = max(spent.megabytes, proctree.DescendantMegabytes())
			}
		}
	})
	err = cmd.Run()
	spent.seconds, spent.cpu = time.Since(started).Seconds(), childrenCPU()-before
	close(done)
	sampler.Wait()
	return spent, err
}

func childrenCPU() float64 {
	var usage syscall.Rusage
	_ = syscall.Getrusage(syscall.RUSAGE_CHILDREN, &usage)
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano()).Seconds()
}

// plainRun measures the second of two runs of a project's own command, so that its compiler's cache is warm.
func plainRun(ctx context.Context, dir string) (spent cost, green bool, err error) {
	s, err := project.Open(ctx, project.Spec{Path: dir})
	if err != nil {
		return spent, false, err
	}
	for range 2 {
		cmd := exec.CommandContext(ctx, "sh", "-c", s.Runner.Command())
		// Go would answer the second run from its cache of results.
		cmd.Dir, cmd.Env = dir, append(os.Environ(), "GOFLAGS="+strings.TrimSpace(os.Getenv("GOFLAGS")+" -count=1"))
		spent, err = measure(cmd)
	}
	const notRunnable = 126 // The shell's statuses start here.
	if exit, failed := errors.AsType[*exec.ExitError](err); failed && exit.Exited() && exit.ExitCode() < notRunnable {
		return spent, false, nil
	}
	return spent, err == nil, err
}
