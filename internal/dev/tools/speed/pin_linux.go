package main

import (
	"fmt"
	"os"
	"strconv"

	"golang.org/x/sys/unix"
)

// pin keeps this process, and those that it starts from now on, to some of its cores.
func pin(cores int) (release func(), err error) {
	var all, some unix.CPUSet
	if err := unix.SchedGetaffinity(0, &all); err != nil {
		return nil, err
	}
	if all.Count() < cores {
		return nil, fmt.Errorf("it takes %d cores", cores)
	}
	for cpu := 0; some.Count() < cores; cpu++ {
		if all.IsSet(cpu) {
			some.Set(cpu)
		}
	}
	setAffinity(&some)
	return func() { setAffinity(&all) }, nil
}

// setAffinity goes round twice, because a thread may start another meanwhile.
func setAffinity(set *unix.CPUSet) {
	for range 2 {
		threads, _ := os.ReadDir("/proc/self/task")
		for _, thread := range threads {
			id, _ := strconv.Atoi(thread.Name())
			_ = unix.SchedSetaffinity(id, set) // It may have ended.
		}
	}
}
