package rate

import (
	"context"
	"slices"
	"strings"

	"github.com/darn/darn/internal/rate/inputs"
	"github.com/darn/darn/internal/source"
)

// difference returns the smallest input that is found to tell two entries apart.
// With shrink, it also tries smaller ones than the exam had.
func (c *Contest) difference(ctx context.Context, e, rival *entry, shrink bool) *Difference {
	in, shown := c.smallest(c.questions, c.differences(e.answers, rival.answers), [][]answer{e.answers, rival.answers, c.original})
	for round := 0; shrink && round < c.effort.shrinkRounds; round++ {
		const tries, smallEnough = 32, 12
		smaller := c.maker.Smaller(in, tries)
		if len(smaller) == 0 || len(in.Text)-len(c.calleeText()) <= smallEnough {
			break
		}
		sheets := c.takeOnce(ctx, smaller, []source.Patch{e.Patch, rival.Patch, nil})
		var differing []int
		for q := 0; sheets != nil && q < len(smaller); q++ {
			// It must not turn a choice between two answers into a crash.
			if differ(sheets[0][q], sheets[1][q], c.judge) && sheets[0][q].ending == shown[0].ending && sheets[1][q].ending == shown[1].ending {
				differing = append(differing, q)
			}
		}
		if differing == nil {
			break
		}
		in, shown = c.smallest(smaller, differing, sheets)
	}
	const longest = 2000
	return &Difference{
		Input: strings.TrimRight(in.Text, "\n"), Call: !c.readsStdin(), Rival: rival.Explanation,
		Output: clip(shown[0].String(), longest), RivalOutput: clip(shown[1].String(), longest), OriginalOutput: clip(shown[2].String(), longest),
	}
}

func (c *Contest) calleeText() string {
	if c.readsStdin() {
		return ""
	}
	return c.site.Callee()
}

// smallest prefers a question to which the first two sheets both have an output.
func (c *Contest) smallest(questions []inputs.Input, among []int, sheets [][]answer) (inputs.Input, []answer) {
	fails := func(q int) bool { return sheets[0][q].failed() || sheets[1][q].failed() }
	if clean := slices.DeleteFunc(slices.Clone(among), fails); len(clean) > 0 {
		among = clean
	}
	q := slices.MinFunc(among, func(a, b int) int { return inputs.Compare(questions[a], questions[b]) })
	shown := make([]answer, len(sheets))
	for i, sheet := range sheets {
		if sheet != nil {
			shown[i] = sheet[q]
		}
	}
	return questions[q], shown
}

func (c *Contest) takeOnce(ctx context.Context, questions []inputs.Input, patches []source.Patch) [][]answer {
	e := c.open(ctx, questions)
	if e == nil {
		return nil
	}
	defer e.Close()
	sheets, _ := e.take(ctx, patches) // The input that was found before still stands.
	return sheets
}
