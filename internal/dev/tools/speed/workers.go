package main

import (
	"context"

	"github.com/darn/darn/internal/dev/tools/proctree"
)

var workersColumns = []column{
	{"run", "%.0f", "candidates that ran; they are repeated where there are too few"},
	{"one/s", "%.0f", "candidates a second on one worker with two cores, set-up included"},
	{"pinned/s", "%.0f", "the same with one core for it, its compiler and darn"},
	{"two/s", "%.0f", "the same on two workers with two cores"},
	{"gain", "%.2f", "two/s over one/s"},
	{"pinned gain", "%.2f", "two/s over pinned/s: what a second core is worth"},
	{"one cores", "%.2f", "the cores that one worker keeps busy; the gain cannot exceed 2 over this"},
	{"two cores", "%.2f", "the cores that two keep busy"},
	{"two cpu", "%.2f", "the CPU time of two workers over that of one, which grows with what each sets up for itself"},
}

// A load is a run of candidates, with the CPU time that it took.
type load struct {
	timing
	seconds float64
}

func (l load) cores() float64 { return l.seconds / l.total.Seconds() }

func measureWorkers(ctx context.Context, t *trial) (row, error) {
	var loads []load
	for _, setting := range []struct{ jobs, cores int }{{1, 2}, {1, 1}, {2, 2}} {
		l, err := t.measureLoad(ctx, setting.jobs, setting.cores)
		if err != nil {
			return row{}, err
		}
		loads = append(loads, l)
	}
	one, pinned, two := loads[0], loads[1], loads[2]
	return row{values: []float64{
		float64(one.ran), one.rate(), pinned.rate(), two.rate(), two.rate() / one.rate(), two.rate() / pinned.rate(),
		one.cores(), two.cores(), two.seconds / one.seconds,
	}}, nil
}

func (t *trial) measureLoad(ctx context.Context, jobs, cores int) (load, error) {
	s, err := t.open(ctx, jobs, false)
	if err != nil {
		return load{}, err
	}
	defer s.Close()
	patches := s.propose(t.candidates)
	release, err := pin(cores)
	if err != nil {
		return load{}, err
	}
	defer release()
	before := proctree.Now().CPU
	run, err := s.screen(ctx, repeated(patches, t.candidates), ignore)
	return load{run, (proctree.Now().CPU - before).Seconds()}, err
}
