package rate

import (
	"context"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/darn/darn/internal/lang"
	"github.com/darn/darn/internal/rate/inputs"
	"github.com/darn/darn/internal/session"
	"github.com/darn/darn/internal/source"
)

// trials put the same inputs to versions of the code.
type trials interface {
	// take returns, for each patch, an answer to each input.
	take(ctx context.Context, patches []source.Patch) ([][]answer, error)
	Close()
}

// mostHangs ends a patch's trials, since each hang costs a whole budget.
const mostHangs = 3

// budget is the CPU time for what took a test this long at baseline.
func budget(took time.Duration) time.Duration { return 30*time.Millisecond + 2*took }

// stdinTrials run a program on inputs as if they were its cases.
type stdinTrials struct {
	*session.ExtraScreen
	size   int
	budget time.Duration
	// slow marks the inputs that are left out because some patch hung on them.
	slow map[int]bool
}

func (c *Comparison) openStdinTrials(ctx context.Context, samples []inputs.Input) (trials, error) {
	// No output matches an empty one, so each is reported in full.
	cases := make([]lang.Case, len(samples))
	for i, in := range samples {
		cases[i] = lang.Case{ID: strconv.Itoa(i), Input: in.Text}
	}
	var times []time.Duration
	for _, r := range c.Baseline.Results {
		if r.Outcome != lang.Timeout {
			times = append(times, r.Duration)
		}
	}
	e := &stdinTrials{size: len(cases), budget: budget(0), slow: map[int]bool{}}
	if slices.Sort(times); len(times) > 0 {
		e.budget = budget(times[len(times)/2])
	}
	var err error
	e.ExtraScreen, err = c.session.ExtraScreen(ctx, func(string) session.Experiment { return session.Experiment{Cases: cases} })
	return e, err
}

// take goes in two steps, so that it can give up on a patch that often hangs.
func (e *stdinTrials) take(ctx context.Context, patches []source.Patch) ([][]answer, error) {
	const firstStep = 12
	runs, hangs := make([][]answer, len(patches)), make([]int, len(patches))
	for i := range runs {
		runs[i] = make([]answer, e.size)
	}
	for _, step := range [][2]int{{0, min(firstStep, e.size)}, {firstStep, e.size}} {
		var checks []lang.Check
		for q := step[0]; q < step[1]; q++ {
			if !e.slow[q] {
				checks = append(checks, lang.Check{ID: strconv.Itoa(q), Budget: e.budget})
			}
		}
		var trials []lang.Trial
		var takers []int
		for i, patch := range patches {
			if hangs[i] < mostHangs && checks != nil {
				trials, takers = append(trials, lang.Trial{Patch: patch, Checks: checks, Thorough: true}), append(takers, i)
			}
		}
		if trials == nil {
			continue
		}
		reports, err := e.Screen.Screen(ctx, trials)
		if err != nil {
			return nil, err
		}
		for k, report := range reports {
			for _, r := range report.Results {
				i := takers[k]
				q, _ := strconv.Atoi(r.ID)
				if runs[i][q] = answerOf(r); r.Outcome == lang.Timeout {
					// A patch's first hang stays, to see whether the others hang there too.
					hangs[i]++
					e.slow[q] = e.slow[q] || hangs[i] > 1
				}
			}
		}
	}
	return runs, nil
}

func answerOf(r lang.Result) answer {
	switch r.Outcome {
	case lang.Timeout:
		return answer{ending: hung}
	case lang.Error:
		lines := strings.Split(r.Message, "\n")
		i := max(0, slices.IndexFunc(lines, func(line string) bool { return strings.Contains(line, "Error") || strings.Contains(line, "Exception") }))
		return answer{crashed, clip(lines[i], 80)}
	}
	return answer{gave, strings.TrimSpace(r.Actual)}
}

func clip(text string, most int) string {
	if runes := []rune(text); len(runes) > most {
		return string(runes[:most-3]) + "..."
	}
	return text
}
