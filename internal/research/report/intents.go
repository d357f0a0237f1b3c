package report

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/darn/darn/internal/research/runstore"
	"github.com/darn/darn/internal/strategy/intent"
)

// Intents is what AdverIntent-Agent's paper reports, over the bugs on which the strategy ran.
type Intents struct {
	Bugs int `json:"bugs"`
	// First counts only the patches of each bug's first intent, and All those of any.
	First IntentYield `json:"first_intent"`
	All   IntentYield `json:"all_intents"`
	// Scores are the rivals' adversarial scores before any regeneration, sorted.
	Scores []float64 `json:"adversarial_scores"`
	// Overfitted counts the bugs on which generated tests removed a plausible patch.
	Overfitted int `json:"bugs_with_overfitting_patch"`
	// Alignment counts bugs by which of their intents a model judged to agree
	// with the reference fix, such as "1, 3" or "none".
	Alignment map[string]int `json:"model_judged_alignment,omitempty"`
}

// An IntentYield counts the bugs for which some of the intents did each thing.
type IntentYield struct {
	Located   int `json:"located"`
	Aligned   int `json:"model_judged_aligned"`
	Plausible int `json:"plausible"`
	HeldOut   int `json:"held_out_passed"`
	Identical int `json:"identical"`
}

const noneAligned = "none"

func (t *tally) addIntents(r *runstore.Result) {
	if _, ran := r.Measures[intent.Plausible]; !ran {
		return
	}
	if t.Intents == nil {
		t.Intents = &Intents{Scores: []float64{}, Alignment: map[string]int{}}
	}
	in := t.Intents
	in.Bugs++
	for _, score := range r.Measures[intent.Score] {
		at, _ := slices.BinarySearch(in.Scores, score)
		in.Scores = slices.Insert(in.Scores, at, score)
	}
	in.Overfitted += oneIf(sum(r.Measures[intent.Overfitting]) > 0)
	if aligned, judged := markedIntents(r, intent.AlignedWith); len(aligned) > 0 {
		in.Alignment[strings.Join(aligned, ", ")]++
	} else if judged {
		in.Alignment[noneAligned]++
	}
	in.First.add(r, func(number string) bool { return number == "1" })
	in.All.add(r, func(string) bool { return true })
}

func (y *IntentYield) add(r *runstore.Result, counts func(number string) bool) {
	located, _ := markedIntents(r, intent.LocatedBy)
	aligned, _ := markedIntents(r, intent.AlignedWith)
	y.Located += oneIf(slices.ContainsFunc(located, counts))
	y.Aligned += oneIf(slices.ContainsFunc(aligned, counts))
	patches := slices.DeleteFunc(slices.Clone(r.Patches), func(p runstore.Patch) bool {
		number, ok := p.Details[intent.DetailNumber]
		return !ok || !p.Plausible || !counts(fmt.Sprint(number))
	})
	y.Plausible += oneIf(len(patches) > 0)
	y.HeldOut += oneIf(slices.ContainsFunc(patches, func(p runstore.Patch) bool { return isTrue(p.HeldOut) }))
	y.Identical += oneIf(slices.ContainsFunc(patches, func(p runstore.Patch) bool { return p.Identical }))
}

// markedIntents returns the numbers of the intents for which a measure is 1, and whether any has it.
func markedIntents(r *runstore.Result, prefix string) (numbers []string, measured bool) {
	for _, name := range sortedKeys(r.Measures) {
		number, ok := strings.CutPrefix(name, prefix)
		if measured = measured || ok; ok && sum(r.Measures[name]) > 0 {
			numbers = append(numbers, number)
		}
	}
	return numbers, measured
}

func (s *Summary) intentTables() []Table {
	in := s.Intents
	if in == nil {
		return nil
	}
	judged := 0
	for _, bugs := range in.Alignment {
		judged += bugs
	}
	yield := Table{Title: fmt.Sprintf("One intent against all (%d bugs)", in.Bugs), Columns: []string{"bugs with", "first intent", "any intent"}}
	yield.add("a faulty statement that the reference changes", in.First.Located, in.All.Located)
	yield.add("a surviving patch", in.First.Plausible, in.All.Plausible)
	if s.HeldOutTested > 0 {
		yield.add("one that passes held-out tests", in.First.HeldOut, in.All.HeldOut)
	}
	yield.add("one identical to the reference", in.First.Identical, in.All.Identical)

	alignment := Table{Title: "Intent alignment, as judged by a model", Columns: []string{"intents that agree with the reference", "bugs"}}
	for _, numbers := range sortedKeys(in.Alignment) {
		alignment.add(when(numbers != noneAligned, "exactly ")+numbers, share(in.Alignment[numbers], judged))
	}
	if judged > 0 {
		alignment.add("the first", share(in.First.Aligned, judged))
		alignment.add("at least one", share(in.All.Aligned, judged))
	}
	return []Table{yield, s.scoreTable(), s.testTable(), s.overfittingTable(), alignment}
}

func (s *Summary) scoreTable() Table {
	table, scores := Table{Title: "Adversarial scores, before regeneration", Columns: []string{"score", "rival intents"}}, s.Intents.Scores
	if len(scores) == 0 {
		return table
	}
	const bands = 5
	var counts [bands]int
	for _, score := range scores {
		counts[min(max(int(score*bands), 0), bands-1)]++
	}
	for band, count := range counts {
		table.add(fmt.Sprintf("%d to %s%d%%", band*100/bands, when(band < bands-1, "under "), (band+1)*100/bands), count)
	}
	table.add("mean", percent(sum(scores)/float64(len(scores))))
	table.add("lower quartile", percent(median(scores[:(len(scores)+1)/2])))
	table.add("median", percent(median(scores)))
	table.add("upper quartile", percent(median(scores[len(scores)/2:])))
	table.add("regenerations", s.total(intent.Regenerated))
	return table
}

func (s *Summary) testTable() Table {
	table := Table{Title: "Generated tests", Columns: []string{"tests", "count", "share"}}
	generated := s.Measures[intent.TestsGenerated].Sum
	for _, row := range [][2]string{
		{"generated", intent.TestsGenerated},
		{"dropped by self-criticism", intent.TestsDoubtful},
		{"dropped by ranking", intent.TestsOutranked},
		{"dropped for not compiling", intent.TestsDiscarded},
		{"not run", intent.TestsNotRun},
		{"valid", intent.TestsValid},
	} {
		table.add(row[0], s.total(row[1]), when(generated > 0, "%s", percent(s.Measures[row[1]].Sum/generated)))
	}
	return table
}

func (s *Summary) overfittingTable() Table {
	table := Table{Title: "Likely overfitting patches", Columns: []string{"figure", "count"}}
	table.add("patches that pass the original tests", s.total(intent.Plausible))
	table.add("of those, removed by generated tests", s.total(intent.Overfitting))
	table.add("bugs with such a patch", s.Intents.Overfitted)
	return table
}

func (s *Summary) total(measure string) string {
	return strconv.FormatFloat(s.Measures[measure].Sum, 'f', -1, 64)
}
