package report

import (
	"testing"

	"github.com/darn/darn/internal/research/runstore"
	"github.com/darn/darn/internal/research/suite"
)

func rowsOf(t *testing.T, title string, runs ...Run) [][]string {
	t.Helper()
	report, err := New(runs...)
	if err != nil {
		t.Fatal(err)
	}
	for _, table := range report.Tables(nil, 0) {
		if table.Title == title {
			return table.Rows
		}
	}
	return nil
}

func TestReasoningModesAreComparedByFixesTimeAndCost(t *testing.T) {
	mode := func(name string, results ...runstore.Result) Run {
		run := runOf(name+".db", results...)
		run.Header.Settings = map[string]string{"strategy": "spec", "reasoning": name}
		return run
	}
	fixed := runstore.Result{
		Patches: []runstore.Patch{{Rank: 1, Plausible: true}}, Seconds: 3, Tokens: 300, CostUSD: 0.03,
		Measures: map[string][]float64{retrievalHit: {1, 0, 0}},
	}
	unfixed := runstore.Result{Seconds: 1, Tokens: 100, CostUSD: 0.01}
	equal(t, [][]string{
		{"never.db", "never", "0 of 1 (0.0%)", "", "0", "1.0", "100", "0.0100", ""},
		{"always.db", "always", "1 of 2 (50.0%)", "", "0", "2.0", "200", "0.0200", "1 of 3 (33.3%)"},
	}, rowsOf(t, "Reasoning modes of spec", mode("never", unfixed), mode("always", fixed, unfixed), marked("other.db", "f")))
}

func TestHeldOutPassesAreCountedByConfidence(t *testing.T) {
	rated := func(confidence string, heldOut *bool) runstore.Result {
		return runstore.Result{Info: suite.Info{Problem: "p"}, Patches: []runstore.Patch{{Rank: 1, Plausible: true, Confidence: confidence, HeldOut: heldOut}}}
	}
	run := runOf("a", rated("high", new(true)), rated("high", nil), rated("low", new(true)), rated("low", new(false)), rated("low", new(false)))
	equal(t, [][]string{
		{"all, all", "4 of 4 (100.0%)", share(2, 4)},
		{"all, high", "1 of 4 (25.0%)", share(1, 1)},
		{"all, medium", "0 of 4 (0.0%)", ""},
		{"all, low", "3 of 4 (75.0%)", share(1, 3)},
	}, rowsOf(t, "Held-out pass rate by confidence", run))
}
