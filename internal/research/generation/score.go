package generation

import (
	"context"
	"math"
	"slices"
	"time"

	"github.com/darn/darn/internal/model/tidy"
	"github.com/darn/darn/internal/source"
)

// FormatVersion is the version of a Score's JSON.
const FormatVersion = 1

// A Score says how samples fare before and after each step of tidy.
type Score struct {
	Version  int    `json:"version"`
	Suite    string `json:"suite"`
	Problems int    `json:"problems"`
	// Total counts the samples, Invalid the lines that were skipped, and Plausible the samples that pass in the end.
	Total     int `json:"total"`
	Invalid   int `json:"invalid"`
	Plausible int `json:"plausible"`
	// Broken lists the problem of each sample that passed only before tidy.
	Broken []string `json:"broken"`
	// Stages starts with the samples as they were recorded.
	Stages     []Stage   `json:"stages"`
	Exceptions []Failure `json:"exceptions"`
	Causes     []Failure `json:"causes"`
	// StepsNeeded counts, by the number of steps that changed them until they passed, the samples that pass in the end.
	StepsNeeded map[int]int `json:"steps_needed"`
	TidySeconds float64     `json:"tidy_seconds"`
	Samples     []Verdict   `json:"samples"`
}

// A Stage is the samples after one step.
type Stage struct {
	Name    string `json:"name"`
	Changed int    `json:"changed"`
	Passed  int    `json:"passed"`
	// PassAt is the unbiased estimate by k, for each k that every problem has samples for.
	PassAt map[int]float64 `json:"pass_at"`
	// Rounds is over the pass rates of each problem's first samples, its second, and so on.
	Rounds *Spread `json:"rounds,omitempty"`
}

// A Spread describes some rates.
type Spread struct {
	Count     int     `json:"count"`
	Min       float64 `json:"min"`
	Max       float64 `json:"max"`
	Mean      float64 `json:"mean"`
	Deviation float64 `json:"deviation"`
}

// A Failure counts the samples that fail in one way.
type Failure struct {
	Name string `json:"name"`
	// Fixable is the paper's verdict on a cause.
	Fixable *bool `json:"fixable,omitempty"`
	Before  int   `json:"before"`
	After   int   `json:"after"`
	// Of those that failed so before, Cleared no longer do, and Fixed pass.
	Cleared int `json:"cleared"`
	Fixed   int `json:"fixed"`
}

// A Verdict is what became of one sample. Before and After are causes, or "pass".
type Verdict struct {
	ID      string   `json:"task_id"`
	Before  string   `json:"before"`
	After   string   `json:"after"`
	Steps   []string `json:"steps"`
	Message string   `json:"message,omitempty"`
}

const (
	recorded = "recorded"
	pass     = "pass"
)

// clean runs a sample through tidy. One that is past the parser's limits stays as it is.
func (s Sample) clean() tidy.Result {
	options := tidy.Options{Generated: true, Entry: s.Entry}
	if s.Continues {
		options.Prompt = s.Prompt
	}
	result, err := tidy.Clean(sampleLanguage, source.NewFile("sample.py", s.Text), options)
	if err != nil {
		return tidy.Result{Text: s.Text}
	}
	return result
}

// Evaluate tidies and tests samples.
func (s Suite) Evaluate(ctx context.Context, config Config, samples []Sample) (*Score, error) {
	score := &Score{Version: FormatVersion, Suite: s.Name, Total: len(samples), Broken: []string{}, StepsNeeded: map[int]int{}}
	started := time.Now()
	results := make([]tidy.Result, len(samples))
	if err := inParallel(ctx, len(samples), func(i int) { results[i] = samples[i].clean() }); err != nil {
		return nil, err
	}
	score.TidySeconds = time.Since(started).Seconds()
	var trials []trial
	index := map[trial]int{}
	for i, sample := range samples {
		for _, step := range append([]tidy.Step{{Text: sample.Text}}, results[i].Steps...) {
			t := trial{sample.Problem, step.Text}
			if _, seen := index[t]; !seen {
				index[t], trials = len(trials), append(trials, t)
			}
		}
	}
	outcomes, err := judge(ctx, config, trials)
	if err != nil {
		return nil, err
	}
	outcomeOf := func(sample Sample, text string) outcome { return outcomes[index[trial{sample.Problem, text}]] }

	for _, name := range append([]string{recorded}, tidy.Steps...) {
		stage := Stage{Name: name}
		passes := map[*Problem][]bool{}
		var order []*Problem
		for i, sample := range samples {
			if passes[sample.Problem] == nil {
				order = append(order, sample.Problem)
			}
			passes[sample.Problem] = append(passes[sample.Problem], outcomeOf(sample, results[i].After(name, sample.Text)).passed())
			if slices.ContainsFunc(results[i].Steps, func(step tidy.Step) bool { return step.Name == name }) {
				stage.Changed++
			}
		}
		var rows [][]bool
		for _, p := range order {
			rows = append(rows, passes[p])
		}
		stage.fill(rows)
		score.Problems, score.Plausible, score.Stages = len(rows), stage.Passed, append(score.Stages, stage)
	}
	for _, c := range causes {
		score.Causes = append(score.Causes, Failure{Name: c.name, Fixable: &c.fixable})
		if !slices.ContainsFunc(score.Exceptions, func(f Failure) bool { return f.Name == c.exception }) {
			score.Exceptions = append(score.Exceptions, Failure{Name: c.exception})
		}
	}
	for i, sample := range samples {
		score.add(sample, results[i], func(text string) outcome { return outcomeOf(sample, text) })
	}
	return score, nil
}

func (s *Score) add(sample Sample, result tidy.Result, outcomeOf func(text string) outcome) {
	before, after := outcomeOf(sample.Text), outcomeOf(result.Text)
	v := Verdict{ID: sample.ID, Before: pass, After: pass, Steps: []string{}}
	kindBefore, kindAfter := pass, pass
	if !before.passed() {
		v.Before, kindBefore = causeOf(sample.Problem, sample.Text, before, extracted(result)), before.kind()
	}
	if !after.passed() {
		v.After, kindAfter = causeOf(sample.Problem, result.Text, after, false), after.kind()
		v.Message = after.exception + ": " + after.message
	}
	count(s.Exceptions, kindBefore, kindAfter, kindBefore != kindAfter)
	// Trading one syntax error for another clears nothing.
	count(s.Causes, v.Before, v.After, v.Before != v.After && (!before.unparsed() || !after.unparsed()))
	needed, passing := 0, before.passed()
	for _, step := range result.Steps {
		v.Steps = append(v.Steps, step.Name)
		if !passing {
			needed, passing = needed+1, outcomeOf(step.Text).passed()
		}
	}
	if after.passed() {
		s.StepsNeeded[needed]++
	} else if before.passed() {
		s.Broken = append(s.Broken, sample.ID)
	}
	s.Samples = append(s.Samples, v)
}

func count(failures []Failure, before, after string, cleared bool) {
	for i := range failures {
		f := &failures[i]
		if f.Name == after {
			f.After++
		}
		if f.Name != before {
			continue
		}
		if f.Before++; cleared {
			f.Cleared++
		}
		if after == pass {
			f.Fixed++
		}
	}
}

// fill computes a stage from a row of passes for each problem.
func (s *Stage) fill(rows [][]bool) {
	s.PassAt = map[int]float64{}
	fewest := len(slices.MinFunc(rows, func(a, b []bool) int { return len(a) - len(b) }))
	rates := make([]float64, fewest)
	ks := slices.DeleteFunc([]int{1, 5, 10, 100}, func(k int) bool { return k >= fewest })
	for _, row := range rows {
		passed := 0
		for round, ok := range row {
			if ok {
				if passed++; round < fewest {
					rates[round] += 1 / float64(len(rows))
				}
			}
		}
		s.Passed += passed
		for _, k := range append(ks, fewest) {
			s.PassAt[k] += passAt(len(row), passed, k) / float64(len(rows))
		}
	}
	if fewest > 1 {
		s.Rounds = spreadOf(rates)
	}
}

// passAt is the chance that k of n samples, of which passed pass, hold one that does.
func passAt(n, passed, k int) float64 {
	none := 1.0
	for i := range k {
		none *= float64(max(n-passed-i, 0)) / float64(n-i)
	}
	return 1 - none
}

func spreadOf(rates []float64) *Spread {
	s := &Spread{Count: len(rates), Min: slices.Min(rates), Max: slices.Max(rates)}
	for _, rate := range rates {
		s.Mean += rate / float64(s.Count)
	}
	for _, rate := range rates {
		s.Deviation += (rate - s.Mean) * (rate - s.Mean) / float64(s.Count-1)
	}
	s.Deviation = math.Sqrt(s.Deviation)
	return s
}
