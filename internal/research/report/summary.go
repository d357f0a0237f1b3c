package report

import (
	"slices"

	"github.com/darn/darn/internal/research/runstore"
)

// FormatVersion is the version of the JSON that this package writes.
const FormatVersion = 1

// Counts says how a set of valid bugs fared. Each count is of bugs.
type Counts struct {
	// Valid includes the bugs that ended in an error.
	Valid     int  `json:"valid"`
	Plausible int  `json:"plausible"`
	Rate      Rate `json:"plausible_rate"`
	// Fixed counts those that a repair called fixed, since it rated its patch well enough.
	Fixed int `json:"called_fixed"`
	// Identical and Exact count bugs with such a patch at any rank.
	Identical int `json:"identical"`
	Exact     int `json:"exact_match"`
	// The others are about each bug's first plausible patch.
	HeldOutTested int `json:"held_out_tested"`
	HeldOutPassed int `json:"held_out_passed"`
	Labelled      int `json:"labelled"`
	Correct       int `json:"labelled_correct"`
}

// A Group is one row of a breakdown.
type Group struct {
	Name string `json:"name"`
	Counts
}

// A Summary is the figures of one run.
type Summary struct {
	Version int             `json:"version"`
	Name    string          `json:"name"`
	Run     runstore.Header `json:"run"`
	Total   int             `json:"total"`
	Invalid int             `json:"invalid"`
	Errors  int             `json:"errors"`
	Counts
	Located
	ModelUse
	// PlausibleAt counts, by k, the bugs with a plausible patch among their first
	// k. TopAt counts those where such a patch passes the held-out tests too.
	PlausibleAt map[int]int `json:"plausible_at"`
	TopAt       map[int]int `json:"top_at"`
	// Outcomes counts the runs of tests on another tool's candidates.
	Outcomes map[string]int `json:"outcomes,omitempty"`

	Seconds            float64 `json:"seconds"`
	MedianSeconds      float64 `json:"median_seconds"`
	MedianSecondsToFix float64 `json:"median_seconds_to_fix"`
	Candidates         int     `json:"candidates"`
	Tokens             int     `json:"tokens"`
	CostUSD            float64 `json:"cost_usd"`

	// By holds the breakdowns by the names of Dimensions.
	By map[string][]Group `json:"by"`
	// Calibration is empty without rated patches and held-out tests.
	Calibration []Calibration `json:"calibration,omitempty"`
	// Posed is set if the bugs were made from commits.
	Posed *Posed `json:"posed,omitempty"`
	// Variants breaks down a run in which each bug had several lists of candidates.
	Variants []Variant `json:"variants,omitempty"`
	// Excluded lists the invalid bugs and those that ended in an error.
	Excluded []Excluded `json:"not_scored"`

	// fixed says of each valid bug whether it has a plausible patch.
	fixed map[string]bool
}

// A Variant is the figures of one list of candidates, over the bugs that have it.
type Variant struct {
	Group
	PlausibleAt map[int]int `json:"plausible_at"`
}

// Excluded is a bug that got no verdict on a patch.
type Excluded struct {
	ID     string `json:"id"`
	Status string `json:"status"`
	Reason string `json:"reason"`
}

// Summarize reads a run once.
func Summarize(run Run) (*Summary, error) {
	t := tally{
		Summary: &Summary{
			Version: FormatVersion, Name: run.Name, Run: run.Header, Excluded: []Excluded{},
			Outcomes: map[string]int{}, By: map[string][]Group{}, fixed: map[string]bool{},
			ModelUse: ModelUse{Steps: map[string]runstore.Spend{}, Measures: map[string]Measure{}},
		},
		groups: map[[2]string]*Counts{}, variants: map[string]*variantTally{},
	}
	for result, err := range run.Results {
		if err != nil {
			return nil, err
		}
		t.add(&result)
	}
	t.finish()
	return t.Summary, nil
}

type tally struct {
	*Summary
	ranks
	groups                map[[2]string]*Counts // by dimension and group
	variants              map[string]*variantTally
	seconds, secondsToFix []float64
}

type variantTally struct {
	Counts
	ranks
}

func (t *tally) add(r *runstore.Result) {
	t.Total++
	t.Tokens += r.Tokens
	t.CostUSD += r.CostUSD
	if r.Status == runstore.Invalid || r.Status == runstore.Error {
		t.Excluded = append(t.Excluded, Excluded{r.ID, r.Status, r.Reason})
		if r.Status == runstore.Invalid {
			t.Invalid++
			return
		}
		t.Errors++
	}
	fixed := t.rated() && r.Status == runstore.Fixed
	t.Counts.add(r.Patches, fixed)
	t.ranks.add(r.Patches)
	t.Located.add(r)
	t.addModelUse(r)
	t.calibrate(r)
	t.addPosed(r)
	t.fixed[r.ID] = r.Best() != nil
	t.Seconds += r.Seconds
	t.Candidates += r.Candidates
	if r.Status != runstore.Error {
		t.seconds = append(t.seconds, r.Seconds)
	}
	if r.Best() != nil {
		t.secondsToFix = append(t.secondsToFix, r.Seconds)
	}
	for _, d := range dimensions {
		for _, name := range d.groups(r) {
			entry(t.groups, [2]string{d.name, name}).add(r.Patches, fixed)
		}
	}
	byVariant := map[string][]runstore.Patch{}
	for _, patch := range r.Patches {
		byVariant[patch.Variant] = append(byVariant[patch.Variant], patch)
		for outcome, tests := range patch.Tests {
			t.Outcomes[outcome] += len(tests)
		}
	}
	delete(byVariant, "")
	for name, patches := range byVariant {
		variant := entry(t.variants, name)
		variant.Counts.add(patches, false)
		variant.ranks.add(patches)
	}
}

func entry[K comparable, V any](m map[K]*V, key K) *V {
	if m[key] == nil {
		m[key] = new(V)
	}
	return m[key]
}

func (t *tally) finish() {
	t.Rate = wilson(t.Plausible, t.Valid)
	t.PlausibleAt, t.TopAt = t.within(t.firstPlausible), map[int]int{}
	if t.HeldOutTested > 0 {
		t.TopAt = t.within(t.firstHeldOut)
	}
	t.MedianSeconds, t.MedianSecondsToFix = median(t.seconds), median(t.secondsToFix)
	if t.Posed != nil {
		t.Posed.finish()
	}
	for key, counts := range t.groups {
		t.By[key[0]] = append(t.By[key[0]], Group{key[1], *counts})
	}
	for _, d := range dimensions {
		d.sort(t.By[d.name])
	}
	for _, name := range sortedKeys(t.variants) {
		v := t.variants[name]
		t.Variants = append(t.Variants, Variant{Group{name, v.Counts}, v.within(v.firstPlausible)})
	}
}

func (c *Counts) add(patches []runstore.Patch, calledFixed bool) {
	count := func(counter *int, holds bool) { *counter += oneIf(holds) }
	c.Valid++
	count(&c.Fixed, calledFixed)
	count(&c.Identical, slices.ContainsFunc(patches, func(p runstore.Patch) bool { return p.Identical }))
	count(&c.Exact, slices.ContainsFunc(patches, func(p runstore.Patch) bool { return p.Exact }))
	if best := (&runstore.Result{Patches: patches}).Best(); best != nil {
		c.Plausible++
		count(&c.HeldOutTested, best.HeldOut != nil)
		count(&c.HeldOutPassed, isTrue(best.HeldOut))
		count(&c.Labelled, best.Correct != nil)
		count(&c.Correct, isTrue(best.Correct))
	}
	c.Rate = wilson(c.Plausible, c.Valid)
}

func isTrue(b *bool) bool { return b != nil && *b }

// ranks holds, for each bug that has one, the best rank of a patch of each kind.
type ranks struct {
	firstPlausible, firstHeldOut []int
	deepest                      int
}

func (r *ranks) add(patches []runstore.Patch) {
	var plausible, heldOut []int
	for _, patch := range patches {
		r.deepest = max(r.deepest, patch.Rank)
		if patch.Plausible {
			plausible = append(plausible, patch.Rank)
		}
		if isTrue(patch.HeldOut) {
			heldOut = append(heldOut, patch.Rank)
		}
	}
	if plausible != nil {
		r.firstPlausible = append(r.firstPlausible, slices.Min(plausible))
	}
	if heldOut != nil {
		r.firstHeldOut = append(r.firstHeldOut, slices.Min(heldOut))
	}
}

// within counts the ranks up to each usual k, and up to the longest list.
func (r *ranks) within(firsts []int) map[int]int {
	slices.Sort(firsts)
	deepest := max(r.deepest, 1)
	counts := map[int]int{}
	for _, k := range []int{1, 2, 3, 4, 5, 10, 20, 50, 100, deepest} {
		if k <= deepest {
			counts[k], _ = slices.BinarySearch(firsts, k+1)
		}
	}
	return counts
}
