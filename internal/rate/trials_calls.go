package rate

import (
	"context"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/darn/darn/internal/lang"
	"github.com/darn/darn/internal/rate/inputs"
	"github.com/darn/darn/internal/session"
	"github.com/darn/darn/internal/source"
	"github.com/darn/darn/internal/syntax"
)

// callTrials have one of the tests make further calls, in a copy of its file
// that only the extra screen sees. There the calls have the test's imports and set-up.
type callTrials struct {
	*session.ExtraScreen
	size  int
	log   string
	trial lang.Trial
	// runs bounds how often one patch is started again after a crash or a time-out.
	runs int
	// unchanged stands for the original. A screen may run the empty patch again
	// later to check itself, and that run would fill another patch's log.
	unchanged source.Patch
}

func (c *Comparison) openCallTrials(ctx context.Context, samples []inputs.Input) (trials, error) {
	calls := make([]string, len(samples))
	for i, in := range samples {
		calls[i] = in.Text
	}
	file, at := c.site.Tree.File, c.site.Statement.Start
	e := &callTrials{size: len(calls), trial: c.trialAt(c.site), runs: c.effort.restarts}
	for _, change := range c.entries[0].Patch {
		if end := len(change.File.Text); slices.Contains(c.Subject.Sources, change.File.Path) && !change.File.Absent {
			e.unchanged = change.File.Edit(source.Edit{Start: end, End: end, New: change.File.Newline()})
		}
	}
	var err error
	e.ExtraScreen, err = c.session.ExtraScreen(ctx, func(scratch string) session.Experiment {
		e.log = path.Join(scratch, "answers")
		statement, edits := c.Subject.Language(file.Path).Probe(file, e.log, calls)
		if indent := file.Indent(at); file.LineSpan(file.Line(at)).Start+len(indent) == at {
			statement += file.Newline() + indent
		}
		text := file.Edit(append(edits, source.Edit{Start: at, End: at, New: statement})...).Text(file)
		if c.Subject.Program != nil {
			return session.Experiment{Harness: text}
		}
		return session.Experiment{Files: []*source.File{source.NewFile(file.Path, text)}}
	})
	return e, err
}

// trialAt selects as few tests as are sure to reach a site.
func (c *Comparison) trialAt(site inputs.Site) lang.Trial {
	tests := slices.DeleteFunc(slices.Clone(c.Baseline.Results), func(r lang.Result) bool { return r.Outcome == lang.Skip })
	for _, fits := range []func(lang.Result) bool{
		func(r lang.Result) bool { return r.File == site.Tree.File.Path },
		func(r lang.Result) bool { return holds(r, site) },
	} {
		if slices.ContainsFunc(tests, fits) {
			tests = slices.DeleteFunc(tests, func(r lang.Result) bool { return !fits(r) })
		}
	}
	if c.Baseline.Ordered {
		tests = c.Baseline.Results
	}
	trial := lang.Trial{Thorough: true, DefaultBudget: budget(time.Second / 4)}
	for _, r := range tests {
		if r.Outcome == lang.Timeout {
			r.Duration = 0
		}
		trial.Checks = append(trial.Checks, lang.Check{ID: r.ID, Budget: budget(r.Duration) + c.effort.startUp})
	}
	return trial
}

// holds reports whether a test's id has the name, or the title, of the function that a site is in.
func holds(test lang.Result, site inputs.Site) bool {
	for n := site.Statement.Parent; n != nil; n = n.Parent {
		name := ""
		if n.Is(syntax.Function) {
			name = site.Tree.Text(n.Name())
		} else if n.Is(syntax.Call) && len(n.Arguments()) > 0 && n.Arguments()[0].Is(syntax.String) {
			name = strings.Trim(site.Tree.Text(n.Arguments()[0]), "\"'`")
		}
		if name != "" {
			return strings.Contains(test.ID, name)
		}
	}
	return false
}

func (e *callTrials) take(ctx context.Context, patches []source.Patch) ([][]answer, error) {
	var runs [][]answer
	for _, patch := range patches {
		lines, err := e.logOf(ctx, patch)
		if err != nil {
			return nil, err
		}
		run := make([]answer, e.size)
		for i, line := range lines[:min(len(lines), e.size)] {
			switch line = strings.TrimLeft(line, "?"); {
			case line == hangLine:
				run[i].ending = hung
			case strings.HasPrefix(line, "="):
				run[i] = answer{gave, steady(line[1:])}
			case strings.HasPrefix(line, "!"):
				run[i] = answer{crashed, line[1:]}
			}
		}
		runs = append(runs, run)
	}
	return runs, nil
}

// The lines that stand in the log for a call that did not return.
const hangLine, crashLine = "~", "!"

// logOf runs the test until every call has its line.
func (e *callTrials) logOf(ctx context.Context, patch source.Patch) (lines []string, err error) {
	trial, hangs := e.trial, 0
	if trial.Patch = patch; patch == nil {
		trial.Patch = e.unchanged
	}
	for run := 0; run < e.runs && len(lines) < e.size && hangs < mostHangs; run++ {
		if err := e.View.WriteFile(e.log, []byte(strings.Join(append(lines, ""), "\n"))); err != nil {
			return nil, err
		}
		reports, err := e.Screen.Screen(ctx, []lang.Trial{trial})
		if err != nil {
			return nil, err
		}
		log, err := e.View.ReadFile(e.log)
		if err != nil {
			return nil, err
		}
		before := len(lines)
		lines = strings.Split(string(log), "\n")
		begun := lines[len(lines)-1] != ""
		lines = lines[:len(lines)-1]
		switch timedOut := slices.ContainsFunc(reports[0].Results, func(r lang.Result) bool { return r.Outcome == lang.Timeout }); {
		case !begun && len(lines) <= before:
			return lines, nil // the test does not get that far
		case begun && !timedOut:
			lines = append(lines, crashLine)
		case begun && len(lines) == before:
			// Only a call that had the whole budget to itself has hung.
			lines, hangs = append(lines, hangLine), hangs+1
		}
	}
	return lines, nil
}
