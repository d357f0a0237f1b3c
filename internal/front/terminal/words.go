package terminal

import (
	"cmp"
	"slices"
	"strings"
	"unicode"

	"github.com/darn/darn/internal/lang"
	"github.com/darn/darn/internal/repair"
)

// Headline says in a few words, none of them the user's, what a repair came to.
func Headline(r *repair.Result) string {
	if r.Rejection != "" {
		return "The patch is refused"
	}
	if Question(r) != nil {
		return "A change broke a test, and either may be wrong"
	}
	if r.Account.Environment != "" {
		return "The tests fail because of the environment"
	}
	switch r.Status {
	case repair.Passing:
		return "Nothing to fix"
	case repair.Fixed:
		return "A patch makes the failing tests pass"
	case repair.Doubtful:
		return "A patch passes the tests, but is doubtful"
	case repair.Partial:
		return "A patch makes some of the failing tests pass"
	case repair.Error:
		return "The repair could not run"
	case repair.Interrupted:
		return "The repair was interrupted"
	}
	return "No patch passes the tests"
}

// Cause is the sentence that follows the Headline.
func Cause(r *repair.Result) string {
	switch {
	case r.Status == repair.Error:
		return r.Error
	case r.Rejection != "":
		return r.Rejection
	case Question(r) != nil:
		return Question(r).Text
	case r.Account.Environment != "":
		return r.Account.Environment + ". " + r.Next
	case r.Status == repair.Passing:
		return count(r.Evidence.OthersPassed, "test") + " passed."
	case r.Explanation != "":
		return r.Explanation
	}
	return "After " + effort(r) + ", " + cmp.Or(stopReasons[r.StoppedBy], "the run ended") + "."
}

// Facts lists a patch's evidence as sentences, without its limits.
func Facts(p repair.Patch) []string {
	e := p.Evidence
	facts := []string{"Red to green: " + repair.List(e.Fixed) + "; " + others(e.OthersPassed) + "."}
	if slices.Equal(e.Fixed, []string{lang.WholeCommand}) {
		facts[0] = "`" + e.Command + "` now succeeds."
	}
	if len(e.StillFailing) > 0 {
		facts = append(facts, "Still failing: "+repair.List(e.StillFailing)+".")
	}
	return slices.Concat(facts, []string{"Confidence: " + string(p.Confidence) + "."}, e.Reasons)
}

// Printable replaces what could act on a terminal, or reorder the code that a reviewer reads.
func Printable(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsControl(r) && r != '\t' && r != '\n' || unicode.Is(unicode.Bidi_Control, r) {
			return unicode.ReplacementChar
		}
		return r
	}, text)
}

// Tests returns how each test went before any patch. A stored result has only the names of the failures.
func Tests(r *repair.Result) []lang.Result {
	if r.Baseline != nil {
		return r.Baseline.Results
	}
	var tests []lang.Result
	for _, id := range r.Failing {
		tests = append(tests, lang.Result{ID: id, Outcome: lang.Fail})
	}
	return tests
}
