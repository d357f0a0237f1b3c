package main

import (
	"bytes"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"
)

// usage is what this process and its descendants hold now, and have used so far.
type usage struct {
	cpu                     time.Duration
	megabytes, ownMegabytes float64
}

// Fields of /proc/PID/stat, counted from the one after the command's name.
const (
	parentField   = 1
	firstCPUField = 11 // user and system time, then the same for reaped children
	residentField = 21
	clockTick     = 10 * time.Millisecond
)

// treeUsage reads /proc, because helpers that are still running show in no rusage.
func treeUsage() usage {
	own := map[string]usage{}
	children := map[string][]string{}
	paths, _ := filepath.Glob("/proc/[0-9]*/stat")
	for _, path := range paths {
		stat, _ := os.ReadFile(path)
		fields := strings.Fields(string(stat[bytes.LastIndexByte(stat, ')')+1:]))
		if len(fields) <= residentField {
			continue
		}
		var u usage
		for _, field := range fields[firstCPUField : firstCPUField+4] {
			ticks, _ := strconv.Atoi(field)
			u.cpu += time.Duration(ticks) * clockTick
		}
		pages, _ := strconv.Atoi(fields[residentField])
		u.megabytes = float64(pages*os.Getpagesize()) / 1e6
		pid := filepath.Base(filepath.Dir(path))
		own[pid], children[fields[parentField]] = u, append(children[fields[parentField]], pid)
	}
	self := strconv.Itoa(os.Getpid())
	total := usage{ownMegabytes: own[self].megabytes}
	for pending := []string{self}; len(pending) > 0; pending = append(pending[1:], children[pending[0]]...) {
		total.cpu += own[pending[0]].cpu
		total.megabytes += own[pending[0]].megabytes
	}
	return total
}
