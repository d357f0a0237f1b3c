package rate

import (
	"context"
	"fmt"
	"slices"
)

// A Level is how far a patch can be trusted.
type Level string

// The levels.
const (
	Low    Level = "low"
	Medium Level = "medium"
	High   Level = "high"
)

// Support is what is known of a patch from outside the contest.
type Support struct {
	// Reaching counts the tests that run the change, or is 0 if that is unknown.
	Reaching int
	// Opaque says that the command gives only an exit status.
	Opaque bool
	// CutShort says that a budget ended the search for rivals.
	CutShort bool
	// UndoesMeantWork says that it takes back a change that seems deliberate.
	UndoesMeantWork bool
}

// A reason is one sentence about a patch, with the best rating that it leaves possible.
type reason struct {
	allows Level
	text   string
}

type reasons []reason

func (r *reasons) add(allows Level, format string, args ...any) {
	*r = append(*r, reason{allows, fmt.Sprintf(format, args...)})
}

func count(n int, one, many string) string {
	if n == 1 {
		return "1 " + one
	}
	return fmt.Sprintf("%d %s", n, many)
}

// Rate gives candidate i the lowest level that any reason allows.
func (c *Contest) Rate(ctx context.Context, i int, s Support) (Level, Findings) {
	e := c.entries[i]
	c.mutate(ctx, e)
	c.examine(ctx, append([]*entry{e}, c.survivorsOf(e)...)...)
	k := c.conductOf(e)
	f := Findings{Mutants: e.mutation.Mutants, NewInputs: k.answered}
	var why reasons
	for _, trick := range e.tricks {
		f.Tricks = append(f.Tricks, trick.Trick)
		if trick.blatant {
			why.add(Low, "%s", trick.Text)
		} else {
			why.add(Medium, "%s", trick.Text)
		}
	}
	if s.UndoesMeantWork {
		why.add(Medium, "It takes back a change that seems deliberate.")
	}
	if s.CutShort {
		why.add(Medium, "The time or the candidates ran out during the search for rivals.")
	}
	c.weighRivals(ctx, i, &f, &why)
	c.weighMutants(ctx, e, &f, &why)
	weighConduct(k, &why)
	if k.answered > 0 && c.original != nil && len(c.differences(e.answers, c.original)) == 0 {
		why.add(Medium, "It changes the output of no new input, so they say nothing about it.")
	}
	c.weighTests(s, &why)

	levels := []Level{Low, Medium, High}
	slices.SortStableFunc(why, func(a, b reason) int { return slices.Index(levels, a.allows) - slices.Index(levels, b.allows) })
	for _, r := range why {
		f.Reasons = append(f.Reasons, r.text)
	}
	return why[0].allows, f
}

// crowd is how many rivals show that the tests hardly constrain the code.
const crowd = 8

func (c *Contest) weighRivals(ctx context.Context, i int, f *Findings, why *reasons) {
	e, compared := c.entries[i], 0
	for _, other := range c.entries {
		if other == e || other.withdrawn {
			continue
		}
		if f.Rivals.Found++; other.answers != nil {
			compared++
		}
		if len(c.differences(e.answers, other.answers)) > 0 {
			f.Rivals.Disagreeing++
		}
	}
	opponent := c.Opponent(i)
	if opponent >= 0 {
		f.Difference = c.difference(ctx, e, c.entries[opponent], i == c.Order()[0])
	}
	others := count(f.Rivals.Found, "other patch passes", "other patches pass") + " the tests"
	disagree := count(f.Rivals.Disagreeing, "disagrees", "disagree") + " with this one on new inputs"
	switch {
	case f.Rivals.Found == 0:
		why.add(High, "No other patch was found that passes the tests.")
	case e.answers == nil || compared == 0:
		why.add(Medium, "%s, and could not be compared with this one.", others)
	case c.share(i) < 0.5:
		why.add(Low, "%s, and %s. It is no likelier than they are.", others, disagree)
	case opponent >= 0:
		why.add(Medium, "%s, and %s.", others, disagree)
	case f.Rivals.Found >= crowd:
		why.add(Medium, "%s, so they say little about this code.", others)
	case f.Rivals.Disagreeing > 0:
		why.add(High, "%s; %s, but this is far likelier.", others, disagree)
	default:
		why.add(High, "%s, and none disagrees with this one on new inputs.", others)
	}
}

func (c *Contest) weighMutants(ctx context.Context, e *entry, f *Findings, why *reasons) {
	m := e.mutation
	if m.Tried == 0 {
		return
	}
	differing := slices.DeleteFunc(slices.Clone(c.survivorsOf(e)), func(s *entry) bool { return len(c.differences(e.answers, s.answers)) == 0 })
	if len(differing) > 0 && f.Difference == nil {
		f.Difference = c.difference(ctx, e, differing[0], false)
	}
	noticed := fmt.Sprintf("The tests notice %d of %s to the patched code", m.Noticed, count(m.Tried, "small change", "small changes"))
	switch {
	case 2*m.Noticed < m.Tried && f.Rivals.Found >= crowd:
		why.add(Low, "%s, so the patch may only switch it off.", noticed)
	case len(differing) > 0:
		why.add(Medium, "%s, and miss a change that alters what it does.", noticed)
	case m.Noticed < m.Tried && e.answers != nil:
		why.add(High, "%s; the others were not seen to alter what it does.", noticed)
	default:
		why.add(High, "%s.", noticed)
	}
}

const fewInputs = 8

func weighConduct(k conduct, why *reasons) {
	switch {
	case k.answered == 0:
		why.add(Medium, "No new inputs that exercise it could be made from the tests' own.")
	case k.broke > 0:
		why.add(Medium, "It crashes or hangs on %d of %d new inputs, where the original does not.", k.broke, k.answered)
	case k.answered < fewInputs:
		why.add(Medium, "Only %s could be made and run.", count(k.answered, "new input", "new inputs"))
	default:
		why.add(High, "On %s it has no crash or hang that the original lacks.", count(k.answered, "new input", "new inputs"))
	}
}

func (c *Contest) weighTests(s Support, why *reasons) {
	const fewCases = 5
	switch {
	case c.readsStdin() && len(c.Baseline.Failing) == 1 && len(c.Subject.Program.Cases) < fewCases:
		why.add(Medium, "It rests on one failing case, and only %s in all.", count(len(c.Subject.Program.Cases), "case", "cases"))
	case s.Opaque:
		why.add(Medium, "The command gives only an exit status.")
	case s.Reaching > 1: // the evidence names a single test among its limits
		why.add(High, "%d tests run the changed code.", s.Reaching)
	}
}
