// Package proctree measures this process and its descendants through Linux's
// /proc, because those that are still running show in no rusage.
package proctree

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"
)

// Usage is what the processes hold now, and have used so far.
type Usage struct {
	CPU                     time.Duration
	Megabytes, OwnMegabytes float64
}

// Fields of /proc/PID/stat, counted from the one after the command's name.
const (
	parentField   = 1
	firstCPUField = 11 // user and system time, then the same for reaped children
	residentField = 21
	clockTick     = 10 * time.Millisecond
)

type process struct {
	pid       string
	cpu       time.Duration
	megabytes float64
}

// Now adds up all the processes, with resident memory.
func Now() (total Usage) {
	for i, p := range tree() {
		if i == 0 {
			total.OwnMegabytes = p.megabytes
		}
		total.CPU += p.cpu
		total.Megabytes += p.megabytes
	}
	return total
}

// DescendantMegabytes leaves this process out, and counts once a page that forked ones share.
func DescendantMegabytes() (total float64) {
	for _, p := range tree()[1:] {
		rollup, _ := os.ReadFile(filepath.Join("/proc", p.pid, "smaps_rollup"))
		_, rest, _ := strings.Cut(string(rollup), "\nPss:")
		var kibibytes float64
		if _, err := fmt.Sscan(rest, &kibibytes); err == nil {
			p.megabytes = kibibytes * 1024 / 1e6
		}
		total += p.megabytes
	}
	return total
}

// tree lists this process first.
func tree() []process {
	found := []process{{pid: strconv.Itoa(os.Getpid())}}
	children := map[string][]process{}
	paths, _ := filepath.Glob("/proc/[0-9]*/stat")
	for _, path := range paths {
		stat, _ := os.ReadFile(path)
		fields := strings.Fields(string(stat[bytes.LastIndexByte(stat, ')')+1:]))
		if len(fields) <= residentField {
			continue
		}
		p := process{pid: filepath.Base(filepath.Dir(path))}
		for _, field := range fields[firstCPUField : firstCPUField+4] {
			ticks, _ := strconv.Atoi(field)
			p.cpu += time.Duration(ticks) * clockTick
		}
		pages, _ := strconv.Atoi(fields[residentField])
		p.megabytes = float64(pages*os.Getpagesize()) / 1e6
		if p.pid == found[0].pid {
			found[0] = p
		}
		children[fields[parentField]] = append(children[fields[parentField]], p)
	}
	for i := 0; i < len(found); i++ {
		found = append(found, children[found[i].pid]...)
	}
	return found
}
