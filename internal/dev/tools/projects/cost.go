package main

import (
	"syscall"
	"time"
)

// A cost is in seconds. CPU is that of the child processes that have ended.
type cost struct {
	Wall float64 `json:"wall"`
	CPU  float64 `json:"cpu"`
}

func (c cost) minus(other cost) cost { return cost{c.Wall - other.Wall, c.CPU - other.CPU} }

func measure(work func() error) (cost, error) {
	before := spentSoFar()
	err := work()
	return spentSoFar().minus(before), err
}

var started = time.Now()

func spentSoFar() cost {
	var usage syscall.Rusage
	_ = syscall.Getrusage(syscall.RUSAGE_CHILDREN, &usage)
	return cost{time.Since(started).Seconds(), time.Duration(usage.Utime.Nano() + usage.Stime.Nano()).Seconds()}
}
