package report

import (
	"bytes"
	"encoding/csv"
	"fmt"
	"math"
	"os"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/darn/darn/internal/research/runstore"
	"github.com/darn/darn/internal/research/suite"
)

func runOf(name string, results ...runstore.Result) Run {
	return Run{Name: name, Header: runstore.Header{Kind: runstore.Eval, Suite: "s"}, Results: func(yield func(runstore.Result, error) bool) {
		for _, result := range results {
			if !yield(result, nil) {
				return
			}
		}
	}}
}

// marked makes a run from a letter a bug: fixed, unfixed or invalid.
func marked(name, marks string) Run {
	var results []runstore.Result
	for i, mark := range marks {
		result := runstore.Result{Info: suite.Info{ID: fmt.Sprint(i)}, Patches: []runstore.Patch{{Rank: 1, Plausible: mark == 'f'}}}
		if mark == 'i' {
			result.Status = runstore.Invalid
		}
		results = append(results, result)
	}
	return runOf(name, results...)
}

func equal(t *testing.T, want, got any) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

func TestStatisticsMatchTextbookValues(t *testing.T) {
	for name, pair := range map[string][2]float64{
		"81 of 263, low":  {wilson(81, 263).Low, 0.2553},
		"81 of 263, high": {wilson(81, 263).High, 0.3662},
		"0 of 20, high":   {wilson(0, 20).High, 0.1611},
		"1 against 9":     {mcNemar(1, 9), 22.0 / 1024},
		"no difference":   {mcNemar(0, 0), 1},
		"a large tie":     {mcNemar(200000, 200000), 1},
		"an even median":  {median([]float64{9, 1, 2, 4}), 3},
	} {
		if !(math.Abs(pair[0]-pair[1]) < 1e-4) {
			t.Errorf("%s: got %v, want %v", name, pair[0], pair[1])
		}
	}
}

func TestSummary(t *testing.T) {
	s, err := Summarize(runOf("r",
		runstore.Result{Info: suite.Info{ID: "1", Language: "c", Changes: 9, Labels: []string{"x", "x"}}, Candidates: 11, Patches: []runstore.Patch{
			{Rank: 1}, {Rank: 2, Plausible: true, HeldOut: new(false)}, {Rank: 3, Plausible: true, HeldOut: new(true), Identical: true},
		}},
		runstore.Result{Info: suite.Info{ID: "2", Language: "go", Changes: 1}, Patches: []runstore.Patch{{Rank: 1, Plausible: true, HeldOut: new(true)}}},
		runstore.Result{Info: suite.Info{ID: "3", Language: "go"}, Status: runstore.Error},
		runstore.Result{Info: suite.Info{ID: "4", Language: "go"}, Status: runstore.Invalid},
	))
	if err != nil {
		t.Fatal(err)
	}
	equal(t, []int{4, 1, 1}, []int{s.Total, s.Invalid, s.Errors})
	equal(t, Counts{Valid: 3, Plausible: 2, Rate: wilson(2, 3), Identical: 1, HeldOutTested: 2, HeldOutPassed: 1}, s.Counts)
	equal(t, map[int]int{1: 1, 2: 2, 3: 2}, s.PlausibleAt)
	equal(t, map[int]int{1: 1, 2: 1, 3: 2}, s.TopAt)
	for dimension, want := range map[string]string{
		"language": "go 1/2;c 1/1;", "changes": "1 1/1;7 or more 1/1;", "label": "x 1/1;", "candidates": "up to 10 1/2;up to 100 1/1;",
	} {
		got := ""
		for _, g := range s.By[dimension] {
			got += fmt.Sprintf("%s %d/%d;", g.Name, g.Plausible, g.Valid)
		}
		equal(t, want, got)
	}
}

func TestErrorsStayOutOfTheMedian(t *testing.T) {
	s, _ := Summarize(runOf("r", runstore.Result{Status: runstore.Unfixed, Seconds: 8}, runstore.Result{Status: runstore.Error}))
	equal(t, 8.0, s.MedianSeconds)
}

func TestJoinRecordsEachIsolation(t *testing.T) {
	a, b := marked("a", "f"), marked("b", "f")
	a.Header.Isolation, b.Header.Isolation = "namespaces", "copy | namespaces"
	joined, _ := Join([]Run{a, b})
	equal(t, "namespaces | copy", joined.Header.Isolation)
}

func TestComparisonIsOverBugsValidInEveryRun(t *testing.T) {
	r, err := New(marked("a", "fffuuf"), marked("b", "fuufui"))
	if err != nil {
		t.Fatal(err)
	}
	equal(t, []Comparison{{
		Suite: "s", Shared: 5, FixedByAny: 4, FixedByAll: 1, Unique: map[string][]string{"a": {"1", "2"}, "b": {"3"}},
		Pairs: []Pair{{A: "a", B: "b", Both: 1, OnlyA: 2, OnlyB: 1, P: mcNemar(2, 1)}},
	}}, r.Comparisons)
}

func TestJoinCountsABugOnceAndRefusesOtherRuns(t *testing.T) {
	joined, _ := Join([]Run{marked("a", "fu"), marked("b", "fuf")})
	if s, _ := Summarize(joined); s.Total != 3 || s.Plausible != 2 {
		t.Errorf("%d of %d", s.Plausible, s.Total)
	}
	other := marked("c", "f")
	other.Header.Settings = map[string]string{"seed": "2"}
	if _, err := Join([]Run{joined, other}); err == nil {
		t.Error("runs with different seeds were joined")
	}
}

func TestCellsStayText(t *testing.T) {
	tables := []Table{{Title: "T", Columns: []string{"label", "n"}, Rows: [][]string{{"=1+1", "a|b\n<i>\x1b[2J"}, {" @x,\"y", "5"}}}}
	var text, markdown, sheet bytes.Buffer
	equal(t, []error{nil, nil, nil}, []error{WriteText(&text, tables), WriteMarkdown(&markdown, tables), WriteCSV(&sheet, tables)})
	if strings.Contains(text.String(), "\x1b") || !strings.Contains(markdown.String(), `| =1+1 | a\|b \<i\> \[2J |`) {
		t.Errorf("%q\n%s", &text, &markdown)
	}
	lines, _ := csv.NewReader(&sheet).ReadAll()
	equal(t, [][]string{{"T", "'=1+1", "n", "a|b <i> [2J"}, {"T", "' @x,\"y", "n", "5"}}, lines[1:])
}

func TestExports(t *testing.T) {
	run := runOf("r",
		runstore.Result{Info: suite.Info{ID: "7"}, Patches: []runstore.Patch{{Rank: 1, Program: "a<b"}}},
		runstore.Result{Info: suite.Info{ID: "../x"}, Patches: []runstore.Patch{{Variant: "v", Rank: 1, Program: "c", Plausible: true}}},
		runstore.Result{Info: suite.Info{ID: "007"}},
	)
	var out bytes.Buffer
	dir := t.TempDir()
	equal(t, []error{nil, nil}, []error{ExportCandidates(&out, run), ExportDiffs(dir, run)})
	equal(t, `{"id":7,"preds":["a<b"]}
{"id":"../x","preds":{"v":["c"]}}
{"id":"007","preds":[]}
`, out.String())
	if files, _ := os.ReadDir(dir); len(files) != 1 || files[0].Name() != "..%2Fx.v.1.diff" {
		t.Errorf("the diffs are %v", files)
	}
}
