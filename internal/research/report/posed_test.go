package report

import (
	"testing"

	"github.com/darn/darn/internal/rate"
	"github.com/darn/darn/internal/research/runstore"
)

func TestEachPosedCaseHasOneAnswer(t *testing.T) {
	answer := func(status string, seconds float64, patches ...runstore.Patch) runstore.Result {
		return runstore.Result{Status: status, Seconds: seconds, Patches: patches, Posed: &runstore.Posed{As: "slip", PlainSeconds: 2}}
	}
	same, other := runstore.Patch{Plausible: true, Identical: true}, runstore.Patch{Plausible: true}
	judged := runstore.Patch{Plausible: true, Correct: new(true), Reason: "It only swaps the operands."}
	doubting := answer("doubtful", 19, same)
	doubting.Posed.TestDoubts = []rate.Doubt{{}}
	run := runOf("r",
		answer("fixed", 9, same), answer("fixed", 10, other, same), answer("fixed", 12, judged), doubting,
		answer("partial", 64, runstore.Patch{}), answer(runstore.Error, 0), answer(runstore.Invalid, 0))
	run.Header.Kind = runstore.Bench
	s, err := Summarize(run)
	if err != nil {
		t.Fatal(err)
	}
	equal(t, []int{6, 4, 3}, []int{s.Valid, s.Plausible, s.Fixed})
	equal(t, Answers{Right: 1, Equivalent: 1, WrongFixed: 1, Doubtful: 1, Nothing: 2, DoubtfulRight: 1, TestDoubted: 1}, s.Posed.Answers)
	equal(t, []Judgement{{By: "model", Reason: judged.Reason}}, s.Posed.Judgements)
	all := s.Posed.TimeOfAll
	equal(t, []int{5, 1, 4, 1}, []int{all.Cases, all.Within5, all.Within15, s.Posed.TimeOfRight.Cases})
	equal(t, []Spread{{6, 32}, {8, 60}}, []Spread{all.PlainRuns, all.Beyond})
}

func TestEveryFixedIsWrongWhenTheTestIsStale(t *testing.T) {
	judged := []runstore.Patch{{Plausible: true, Correct: new(true)}}
	run := runOf("r",
		runstore.Result{Status: "fixed", Patches: judged, Posed: &runstore.Posed{As: "stale"}},
		runstore.Result{Status: "doubtful", Posed: &runstore.Posed{As: "stale", TestDoubts: []rate.Doubt{{}}, TestNamed: true}},
		runstore.Result{Status: "unfixed", Posed: &runstore.Posed{As: "stale", TestDoubts: []rate.Doubt{{}}}})
	run.Header.Kind = runstore.Bench
	s, err := Summarize(run)
	if err != nil {
		t.Fatal(err)
	}
	equal(t, Answers{WrongFixed: 1, Doubtful: 1, Nothing: 1, TestDoubted: 2, TestNamed: 1}, s.Posed.Answers)
}
