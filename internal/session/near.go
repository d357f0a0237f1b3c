package session

import (
	"cmp"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/darn/darn/internal/lang"
)

// Bounds on the passing tests of a long suite that are covered and screened.
// The others run only in confirmation, until one of them rejects a patch there.
const (
	nearTime  = time.Second
	leastTime = time.Millisecond / 2 // what any test costs its runner
)

// nearTests returns the ids of the results that are likeliest to tell a right patch
// from a wrong one: those beside a failure, and then those of the changed files.
func nearTests(results []lang.Result, changed []string) map[string]bool {
	const unrelated = 2
	failing := map[string]bool{}
	for _, r := range results {
		failing[r.File] = failing[r.File] || r.Outcome.Failed()
	}
	distances := map[string]int{}
	for file, fails := range failing {
		switch {
		case fails:
		case slices.ContainsFunc(changed, func(name string) bool { return tests(file, name) }):
			distances[file] = 1
		default:
			distances[file] = unrelated
		}
	}
	results = slices.Clone(results)
	slices.SortStableFunc(results, func(a, b lang.Result) int { return cmp.Compare(distances[a.File], distances[b.File]) })
	near, left := map[string]bool{}, nearTime
	for _, r := range results {
		if cost := max(r.Duration, leastTime); r.Outcome == lang.Pass && distances[r.File] < unrelated && cost <= min(left, nearTime/4) {
			near[r.ID], left = true, left-cost
		}
	}
	return near
}

// tests reports whether a file of tests is the changed one, or is named after it.
func tests(file, changed string) bool {
	stem, _, _ := strings.Cut(strings.ToLower(path.Base(changed)), ".")
	return file == changed || len(stem) > 2 && strings.Contains(strings.ToLower(path.Base(file)), stem)
}

// markFar keeps a long suite's other passing tests off the screen. The caller holds su.mu.
func (su *suite) markFar(b *Baseline, added []*test) {
	if su.program || su.ordered || b.Quick() {
		return
	}
	near := nearTests(b.Results, su.changed)
	for _, t := range added {
		t.far = t.role == guard && !near[t.id]
	}
}

// nearGuards returns the ids of the passing tests that the screen runs.
func (su *suite) nearGuards() []string {
	var near []string
	for _, t := range su.order() {
		if t.role == guard {
			near = append(near, t.id)
		}
	}
	return near
}

// bringNear has the screen run the tests that rejected a patch in confirmation. If
// that has happened before, it runs them all, since a whole cold run costs more.
// The caller holds su.mu.
func (su *suite) bringNear(broke []string) {
	const most, patience = 20, 2
	brought := 0
	for _, id := range broke {
		if t := su.byID[id]; t != nil && t.far && brought < most {
			t.far, t.kills, t.runs, brought = false, t.kills+1, t.runs+1, brought+1
		}
	}
	if brought == 0 {
		return
	}
	su.epoch++
	if su.surprises++; su.surprises >= patience {
		for _, t := range su.tests {
			t.far = false
		}
	}
}
