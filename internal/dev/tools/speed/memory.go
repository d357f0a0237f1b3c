package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/darn/darn/internal/dev/tools/proctree"
	"github.com/darn/darn/internal/session"
	"github.com/darn/darn/internal/source"
)

var memoryColumns = []column{
	{"run", "%.0f", "candidates that ran, on two workers; the quick ones are repeated"},
	{"early MB", "%.0f", "resident memory of this process and all helpers: the median over the second tenth of the run"},
	{"late MB", "%.0f", "the same over the last tenth"},
	{"growth", "%.2f", "late over early"},
	{"own MB", "%.0f", "the peak of this process alone"},
}

// distinctCandidates bounds the patches that the memory mode itself holds.
const distinctCandidates = 2048

func measureMemory(ctx context.Context, t *trial) (row, error) {
	const samples, tenth = 100, 10
	if t.candidates < samples {
		return row{}, fmt.Errorf("it takes at least %d candidates", samples)
	}
	s, err := t.open(ctx, 2, false)
	if err != nil {
		return row{}, err
	}
	defer s.Close()
	// After one pass, only the candidates that end at their first test are repeated. The
	// others would take most of the time, and hide a leak by restarting their helper.
	var quick []source.Patch
	if _, err := s.screen(ctx, slices.Values(s.propose(min(distinctCandidates, t.candidates))), func(v session.Verdict) {
		if v.Kind == session.Unbuildable || v.Kind == session.Fails && len(v.Fixed) == 0 {
			quick = append(quick, v.Patch)
		}
	}); err != nil {
		return row{}, err
	}
	var resident []float64
	var own float64
	seen := 0
	for range s.Try(ctx, repeated(quick, t.candidates), session.Quick) {
		if seen++; seen*samples/t.candidates > len(resident) {
			now := proctree.Now()
			resident, own = append(resident, now.Megabytes), max(own, now.OwnMegabytes)
		}
	}
	if len(resident) < samples {
		return row{}, cmp.Or(s.Err(), ctx.Err(), errors.New("no candidate ends at its first test"))
	}
	early, late := median(resident[tenth:2*tenth]), median(resident[samples-tenth:])
	return row{values: []float64{float64(seen), early, late, late / early, own}}, nil
}
