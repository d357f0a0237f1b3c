package rate

import (
	"context"
	"slices"
	"strings"

	"github.com/darn/darn/internal/rate/inputs"
	"github.com/darn/darn/internal/source"
)

// difference returns the smallest input that is found to tell two entries apart.
// With shrink, it also tries smaller ones than the trials had.
func (c *Comparison) difference(ctx context.Context, e, rival *entry, shrink bool) *Difference {
	in, shown := c.smallest(c.samples, c.differences(e.answers, rival.answers), [][]answer{e.answers, rival.answers, c.original})
	for round := 0; shrink && round < c.effort.shrinkRounds; round++ {
		const tries, smallEnough = 32, 12
		smaller := c.maker.Smaller(in, tries)
		if len(smaller) == 0 || len(in.Text)-len(c.calleeText()) <= smallEnough {
			break
		}
		runs := c.takeOnce(ctx, smaller, []source.Patch{e.Patch, rival.Patch, nil})
		var differing []int
		for q := 0; runs != nil && q < len(smaller); q++ {
			// It must not turn a choice between two answers into a crash.
			if differ(runs[0][q], runs[1][q], c.judge) && runs[0][q].ending == shown[0].ending && runs[1][q].ending == shown[1].ending {
				differing = append(differing, q)
			}
		}
		if differing == nil {
			break
		}
		in, shown = c.smallest(smaller, differing, runs)
	}
	const longest = 2000
	return &Difference{
		Input: strings.TrimRight(in.Text, "\n"), Call: !c.readsStdin(), Rival: rival.Explanation,
		Output: clip(shown[0].String(), longest), RivalOutput: clip(shown[1].String(), longest), OriginalOutput: clip(shown[2].String(), longest),
	}
}

func (c *Comparison) calleeText() string {
	if c.readsStdin() {
		return ""
	}
	return c.site.Callee()
}

// smallest prefers a input to which the first two runs both have an output.
func (c *Comparison) smallest(samples []inputs.Input, among []int, runs [][]answer) (inputs.Input, []answer) {
	fails := func(q int) bool { return runs[0][q].failed() || runs[1][q].failed() }
	if clean := slices.DeleteFunc(slices.Clone(among), fails); len(clean) > 0 {
		among = clean
	}
	q := slices.MinFunc(among, func(a, b int) int { return inputs.Compare(samples[a], samples[b]) })
	shown := make([]answer, len(runs))
	for i, run := range runs {
		if run != nil {
			shown[i] = run[q]
		}
	}
	return samples[q], shown
}

func (c *Comparison) takeOnce(ctx context.Context, samples []inputs.Input, patches []source.Patch) [][]answer {
	e := c.open(ctx, samples)
	if e == nil {
		return nil
	}
	defer e.Close()
	runs, _ := e.take(ctx, patches) // The input that was found before still stands.
	return runs
}
