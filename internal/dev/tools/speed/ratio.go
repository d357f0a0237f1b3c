package main

import (
	"context"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"time"

	"github.com/darn/darn/internal/lang"
	"github.com/darn/darn/internal/session"
	"github.com/darn/darn/internal/source"
)

var ratioColumns = []column{
	{"run", "%.0f", "candidates that ran warm, on one worker; those that no failing test reaches do not count"},
	{"ratio", "%.1f", "warm/s over cold/s"},
	{"warm/s", "%.0f", "candidates a second on the fast path, set-up and builds included"},
	{"cold/s", "%.2f", "the same with a fresh build and process each, on a random sample"},
	{"setup ms", "%.0f", "starting the fast path and reproducing the baseline"},
	{"agree %", "%.1f", "of the sample, those that pass on both paths or on neither"},
	{"same %", "%.1f", "those that also fail in the same way: by result, time or build"},
	{"loops %", "%.0f", "the share of the warm time that went to endless loops"},
	{"tests ms", "%.2f", "the limit: the unpatched tests that end, as their runner times them"},
	{"command ms", "%.0f", "one plain run of the test command, hangs included"},
}

func measureRatio(ctx context.Context, t *trial) (row, error) {
	warm, err := t.open(ctx, 1, false)
	if err != nil {
		return row{}, err
	}
	var verdicts []session.Verdict
	var looping time.Duration
	fast, err := warm.screen(ctx, slices.Values(warm.propose(t.candidates)), func(v session.Verdict) {
		if wasRun(v) {
			verdicts = append(verdicts, v)
		}
		for _, failure := range v.Failures {
			if failure.Outcome == lang.Timeout {
				looping += max(failure.Duration, t.loopBudget)
			}
		}
	})
	warm.Close()
	if err != nil {
		return row{}, err
	}

	sample := draw(verdicts, t.cold, t.seed)
	patches := make([]source.Patch, len(sample))
	for i, v := range sample {
		patches[i] = v.Patch
	}
	cold, err := t.open(ctx, 1, true)
	if err != nil {
		return row{}, err
	}
	defer cold.Close()
	var r row
	same := 0
	slow, err := cold.screen(ctx, slices.Values(patches), func(v session.Verdict) {
		other := sample[r.compared]
		r.compared++
		if other.Kind == v.Kind {
			same++
		}
		if (other.Kind == session.Passes) == (v.Kind == session.Passes) {
			r.agreed++
		} else {
			r.notes = append(r.notes, disagreement(other, v))
		}
	})
	if err != nil {
		return row{}, err
	}

	var tests time.Duration
	for _, result := range warm.baseline.Results {
		if result.Outcome != lang.Timeout {
			tests += result.Duration
		}
	}
	r.values = []float64{
		float64(fast.ran), fast.rate() / slow.rate(), fast.rate(), slow.rate(), milliseconds(fast.setup),
		percent(r.agreed, r.compared), percent(same, r.compared), percent(looping, fast.total),
		milliseconds(tests), milliseconds(warm.baseline.Duration),
	}
	return r, nil
}

// draw returns a seeded sample of n items, in their order.
func draw[T any](items []T, n int, seed uint64) []T {
	chosen := rand.New(rand.NewPCG(seed, 0)).Perm(len(items))[:min(n, len(items))]
	slices.Sort(chosen)
	sample := make([]T, len(chosen))
	for i, at := range chosen {
		sample[i] = items[at]
	}
	return sample
}

func disagreement(warm, cold session.Verdict) string {
	title, rejection := "passes cold but is rejected warm", warm
	if warm.Kind == session.Passes {
		title, rejection = "passes warm but is rejected cold", cold
	}
	var edits []string
	for _, change := range warm.Patch {
		for _, e := range change.Edits {
			edits = append(edits, fmt.Sprintf("%s:%d %.60q -> %.60q", change.File.Path, change.File.Line(e.Start), change.File.Slice(e.Span()), e.New))
		}
	}
	why := rejection.Reason
	if len(rejection.Failures) > 0 {
		first := rejection.Failures[0]
		why = fmt.Sprintf("%s: %s after %s %s", first.ID, first.Outcome, first.Duration, first.Message)
	}
	return fmt.Sprintf("%s (%s): %s: %.300q", title, rejection.Kind, strings.Join(edits, ", "), why)
}
