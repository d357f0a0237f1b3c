package search

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/darn/darn/internal/lang"
	"github.com/darn/darn/internal/session"
	"github.com/darn/darn/internal/strategy/search/mutate"
	"github.com/darn/darn/internal/strategy/search/synth"
)

// A visitLog is all that was recorded at one hole, with a row for each visit.
type visitLog struct {
	hole  *mutate.Hole
	rows  []row
	stays []*stay
	// byLines says that the hole is visited once for each line of output, in some test more than once.
	byLines bool
	table   *synth.Table
}

// A stay is the visits of one trace.
type stay struct {
	*trace
	count int
	// lastCall is the index of the first visit in the last call of the hole's function.
	lastCall int
	// expected and actual are the lines of output, if there is one for each visit.
	expected, actual []string
}

// cut reports whether there may have been more visits than were noted.
func (s *stay) cut() bool { return s.count == s.limit }

type row struct {
	*stay
	synth.Visit
	index int
}

// newVisitLog returns nil if some failing test never gets to the hole. Entry is the
// index of the hole that counts the calls of its function, or -1.
func newVisitLog(hole *mutate.Hole, place, entry int, traces []*trace) *visitLog {
	sh, inputs := &visitLog{hole: hole}, len(hole.Costs())
	aligned := true
	for _, t := range traces {
		visits := t.visits[place]
		if slices.ContainsFunc(visits, func(v synth.Visit) bool { return len(v.Values) != inputs }) || len(visits) == 0 && t.failing() {
			return nil
		}
		s := &stay{trace: t, count: len(visits)}
		if calls := t.visits[entry]; len(calls) > 0 && len(calls) < t.limit {
			s.lastCall, _ = slices.BinarySearchFunc(visits, calls[len(calls)-1].Order, func(v synth.Visit, order int) int { return v.Order - order })
		}
		expected, actual := linesOf(t.Expected), linesOf(t.Actual)
		if len(expected) == len(actual) && (s.count == len(actual) || s.cut() && s.count < len(actual)) {
			s.expected, s.actual = expected, actual
			sh.byLines = sh.byLines || s.count > 1 && !s.cut()
		} else if s.count > 0 {
			aligned = false
		}
		for i, visit := range visits {
			sh.rows = append(sh.rows, row{s, visit, i})
		}
		sh.stays = append(sh.stays, s)
	}
	sh.byLines = sh.byLines && aligned
	return sh
}

func linesOf(output string) []string {
	var lines []string
	for line := range strings.Lines(strings.TrimSpace(output)) {
		lines = append(lines, strings.TrimSpace(line))
	}
	return lines
}

func (sh *visitLog) values() *synth.Table {
	if sh.table == nil {
		values := make([][]synth.Value, len(sh.rows))
		for i, r := range sh.rows {
			values[i] = r.Values
		}
		sh.table = synth.NewTable(sh.hole.Costs(), values)
	}
	return sh.table
}

// A reading is a guess at which of a failing test's visits are at fault.
type reading uint8

const (
	anyVisit   reading = iota // at least one
	wrongLines                // those whose line of output is wrong
	lastCall                  // one in the last call, since a test ends at its first failed check
)

func (sh *visitLog) readings() []reading {
	switch {
	case sh.byLines:
		return []reading{wrongLines}
	case slices.ContainsFunc(sh.stays, func(s *stay) bool { return s.failing() && s.lastCall > 0 && s.Input == "" }):
		return []reading{lastCall, anyVisit}
	}
	return []reading{anyVisit}
}

// once reports whether every failing test visits the hole just once, so that forcing it tries all that could be done there.
func (sh *visitLog) once() bool {
	return !slices.ContainsFunc(sh.stays, func(s *stay) bool { return s.failing() && s.count > 1 })
}

// A spec is a goal with the numbers of different visits that must change and that must not.
type spec struct {
	synth.Goal
	changed, kept int
}

// demand says what a row asks for, given a verdict of every test on a forcing
// that fixed all the failures, or nil. It returns Free for a suspect, which is
// one of several visits of which some must change.
func (r row) demand(way *mutate.Way, by reading, forced *session.Verdict) (demand synth.Demand, suspect bool) {
	switch {
	case by == wrongLines && r.expected[r.index] != r.actual[r.index]:
		return synth.Change, false
	case by == wrongLines && r.expected[r.index] == way.Answer:
		return synth.Free, false
	case by == wrongLines, r.failing() && by == lastCall && r.index < r.lastCall:
		return synth.Keep, false
	case r.failing() && r.count == 1:
		return synth.Change, false
	case r.failing() && forced != nil:
		return synth.RatherChange, true
	case r.failing():
		return synth.Free, true
	case forced == nil:
		return synth.Keep, false
	case r.ID != "" && !slices.Contains(forced.Broke, r.ID):
		return synth.Free, false
	case r.ID == "" || r.count > 1:
		return synth.RatherKeep, false
	}
	return synth.Keep, false
}

// condition returns what a way's condition must do, and false if no condition could do it.
func (sh *visitLog) condition(way *mutate.Way, by reading, forced *session.Verdict) (spec, bool) {
	var s spec
	suspects, settled := map[*stay][]int{}, map[*stay]bool{}
	changed, kept := map[string]bool{}, map[string]bool{}
	for i, r := range sh.rows {
		old := way.Effect == mutate.Allows || way.Effect == mutate.Replaces && r.Held
		demand, suspect := r.demand(way, by, forced)
		switch {
		case way.Effect == mutate.Replaces && !r.Decided: // it crashed, and any answer is a change
			demand, suspect, settled[r.stay] = synth.Free, false, true
		case way.Effect != mutate.Replaces && r.Decided && r.Held != old: // the condition already has this effect
			if demand == synth.Change {
				return s, false
			}
			if demand, suspect = synth.Skipped, false; way.Leads {
				demand = synth.Free
			}
		}
		s.Old, s.Demands = append(s.Old, old), append(s.Demands, demand)
		switch {
		case suspect:
			suspects[r.stay] = append(suspects[r.stay], i)
		case demand == synth.Change:
			changed[r.key()], settled[r.stay] = true, true
		case demand == synth.Keep || demand == synth.RatherKeep:
			kept[r.key()] = true
		}
	}
	for _, stay := range sh.stays {
		switch {
		case !stay.failing() || settled[stay] || stay.cut() && stay.Outcome != lang.Timeout && forced == nil:
		case len(suspects[stay]) == 0:
			return s, false
		default:
			s.Some = append(s.Some, suspects[stay])
		}
	}
	s.changed, s.kept = len(changed)+len(s.Some), len(kept)
	return s, s.changed > 0
}

func (r row) key() string { return fmt.Sprint(r.Values) }

// number returns the value that a way's number must have in each row, or NaN for any.
// It returns nil if the tests do not say.
func (sh *visitLog) number(way *mutate.Way, by reading, forced *session.Verdict) (want []float64, s spec) {
	changed, kept := map[string]bool{}, map[string]bool{}
	for _, r := range sh.rows {
		value := r.Values[way.Input]
		if value.Sort != lang.Real {
			return nil, s
		}
		wanted := value.Number
		switch demand, _ := r.demand(way, by, forced); {
		case forced != nil && r.failing():
			wanted += way.Shift
		case forced != nil && demand == synth.Free:
			wanted = math.NaN()
		case forced == nil && r.failing() && (by != lastCall || r.index == r.count-1):
			// The number is what the test saw, so it should be what the test expected.
			expected, actual := r.Expected, r.Actual
			if by == wrongLines {
				expected, actual = r.expected[r.index], r.actual[r.index]
			}
			var ok bool
			if wanted, ok = asNumber(expected); !ok {
				return nil, s
			}
			if saw, ok := asNumber(actual); !ok || saw != value.Number {
				return nil, s
			}
		}
		if want = append(want, wanted); wanted == value.Number {
			kept[r.key()] = true
		} else if !math.IsNaN(wanted) {
			changed[r.key()] = true
		}
	}
	if s.changed, s.kept = len(changed), len(kept); s.changed == 0 {
		return nil, s
	}
	return want, s
}

func asNumber(text string) (float64, bool) {
	number, err := strconv.ParseFloat(strings.TrimSpace(text), 64)
	return number, err == nil
}

// evidence is the bits of luck that it takes for an expression to pick out just the visits that must change.
func (s spec) evidence() float64 {
	factorial := func(n int) float64 {
		ln, _ := math.Lgamma(float64(n + 1))
		return ln / math.Ln2
	}
	return factorial(s.changed+s.kept) - factorial(s.changed) - factorial(s.kept)
}
