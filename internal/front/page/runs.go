package page

import (
	"io"
	"slices"

	"github.com/darn/darn/internal/research/report"
	"github.com/darn/darn/internal/research/runstore"
)

// maxBugs bounds the table of bugs. The charts count every one.
const maxBugs = 50_000

// maxExcluded is small because the table of bugs has them all.
const maxExcluded = 20

// Runs writes the page of a report, which was made from runs.
func Runs(w io.Writer, r *report.Report, runs []report.Run) error {
	v := runsView{Report: r, Tables: r.Tables(report.Dimensions(), maxExcluded)}
	var all []series
	for i, run := range runs {
		s := series{Summary: r.Runs[i], Color: i % colors, fixed: map[string]bool{}}
		v.Table.Runs = append(v.Table.Runs, shown(s.Name))
		for result, err := range run.Results {
			if err != nil {
				return err
			}
			s.add(&result)
			if v.Total++; v.Total <= maxBugs {
				v.Table.Bugs = append(v.Table.Bugs, bugOf(i, &result))
			}
		}
		if all = append(all, s); s.Scored() {
			v.Scored = append(v.Scored, s)
		}
		v.Suites = append(v.Suites, s.Run.Suite)
	}
	v.Series, v.Suites = all, slices.Compact(slices.Sorted(slices.Values(v.Suites)))
	v.Bars = slices.DeleteFunc([]barChart{
		bars("language", "By language", v.Scored), bars("changes", "By number of changes", v.Scored), bars("label", "By label", v.Scored),
	}, func(c barChart) bool { return c.Groups == nil })
	v.Curves = slices.DeleteFunc([]curveChart{
		curves("Against time", "seconds", v.Scored, func(s series) []float64 { return s.seconds }),
		curves("Against candidates", "candidates", v.Scored, func(s series) []float64 { return s.candidates }),
	}, func(c curveChart) bool { return c.Lines == nil })
	for _, comparison := range r.Comparisons {
		v.Overlaps = append(v.Overlaps, overlapOf(comparison, v.Scored))
	}
	return write(w, "runs", v, func(text string) string { return text })
}

type runsView struct {
	*report.Report
	Suites []string
	// Scored leaves out the runs that only checked their bugs.
	Series, Scored []series
	Bars           []barChart
	Curves         []curveChart
	Overlaps       []overlap
	Tables         []report.Table
	Total          int
	// Table is the JSON that runs.js reads.
	Table struct {
		Runs []string `json:"runs"`
		Bugs []bug    `json:"bugs"`
	}
}

// colors is the number of colors for runs in runs.css.
const colors = 6

// A series is one run in the charts.
type series struct {
	*report.Summary
	Color int
	// fixed says of each valid bug whether it has a plausible patch.
	fixed map[string]bool
	// seconds and candidates are what each fix took.
	seconds, candidates []float64
}

func (s series) Scored() bool { return s.Run.Kind != runstore.Check }

func (s *series) add(r *runstore.Result) {
	if r.Status == runstore.Invalid {
		return
	}
	if s.fixed[r.ID] = r.Best() != nil; s.fixed[r.ID] {
		s.seconds, s.candidates = append(s.seconds, r.Seconds), append(s.candidates, float64(r.Candidates))
	}
}

type bug struct {
	Run        int      `json:"run"`
	ID         string   `json:"id"`
	Outcome    string   `json:"outcome"`
	Language   string   `json:"language"`
	Labels     []string `json:"labels,omitempty"`
	Candidates int      `json:"candidates"`
	Seconds    float64  `json:"seconds"`
	// Notes are short facts about the patch, or the reason that there is none.
	Notes []string `json:"notes,omitempty"`
	Diff  string   `json:"diff,omitempty"`
}

func bugOf(run int, r *runstore.Result) bug {
	b := bug{Run: run, ID: shown(r.ID), Outcome: r.Status, Language: shown(r.Language), Candidates: r.Candidates, Seconds: r.Seconds}
	for _, label := range r.Labels {
		b.Labels = append(b.Labels, shown(label))
	}
	note := func(holds bool, text string) {
		if holds {
			b.Notes = append(b.Notes, shown(text))
		}
	}
	note(r.Reason != "", r.Reason)
	patch := r.Best()
	if patch != nil {
		b.Outcome = "plausible"
	} else if len(r.Patches) > 0 {
		patch = &r.Patches[0]
	}
	note(r.Best() == nil && r.StoppedBy != "", "stopped by: "+r.StoppedBy)
	if patch == nil {
		return b
	}
	b.Diff = shown(string(patch.Diff))
	note(!patch.Plausible, "does not pass every test")
	note(patch.Strategy != "", "found by "+patch.Strategy)
	note(patch.Confidence != "", "confidence: "+patch.Confidence)
	note(patch.Identical, "identical to the reference")
	if held := patch.HeldOut; held != nil {
		note(*held, "passes the held-out tests")
		note(!*held, "fails a held-out test")
	}
	if correct := patch.Correct; correct != nil {
		note(*correct, "labeled correct")
		note(!*correct, "labeled wrong")
	}
	return b
}
