package intent

import (
	"context"
	"slices"
	"strings"

	"github.com/darn/darn/internal/source"
	"github.com/darn/darn/internal/strategy"
)

const longestExplanation = 120

// deliver has the survivors confirmed, each with its intent and its tests.
func (r *run) deliver(ctx context.Context) error {
	survivors := r.survivors()
	r.countTests()
	r.countPatches(len(survivors))
	differences := r.differences(ctx, survivors)
	for _, in := range survivors {
		cause := r.Model.Redact(in.best.cause)
		proposal := strategy.Proposal{
			Patch: in.best.patch, Explanation: shorten(cause),
			Details: map[string]any{
				DetailIntent: r.Model.Redact(in.Text), DetailNumber: in.Number, DetailCause: cause,
				DetailTests: r.Model.Redact(describe(in.Tests)), DetailTestsRun: 0,
			},
			// Even without tests this is not nil, or the patch would be shrunk to
			// what the original tests need, and no longer stand for its intent.
			Tests: []*source.File{},
		}
		if in.suite != nil {
			proposal.Tests, proposal.Details[DetailTestsRun] = in.suite.files, len(in.Tests)
		}
		if len(survivors) > 1 {
			proposal.Details[DetailDiffers] = r.Model.Redact(differences[in])
		}
		if _, err := r.lab.Confirm(ctx, proposal); err != nil {
			return err
		}
	}
	return nil
}

// survivors returns the intents that have a patch of their own, those whose tests ran first.
func (r *run) survivors() []*intent {
	var survivors []*intent
	for _, tested := range []bool{true, false} {
		for _, in := range r.intents {
			samePatch := func(other *intent) bool { return other.best.patch.Key() == in.best.patch.Key() }
			if in.best != nil && (in.suite != nil) == tested && !slices.ContainsFunc(survivors, samePatch) {
				survivors = append(survivors, in)
			}
		}
	}
	return survivors
}

func (r *run) countTests() {
	for _, in := range r.intents {
		if in.suite == nil {
			r.count(TestsNotRun, len(in.Tests))
		} else {
			r.count(TestsValid, len(in.Tests))
		}
		r.count(TestsDiscarded, max(in.prepared-len(in.Tests), 0))
	}
}

func (r *run) countPatches(survivors int) {
	overfitting := 0
	for _, fits := range r.fits {
		if !fits {
			overfitting++
		}
	}
	r.count(Plausible, len(r.fits))
	r.count(Overfitting, overfitting)
	if overfitting > 0 && survivors == 0 {
		r.problem.Events.Note("patches that passed your tests but failed their intent's were rejected (%d); "+
			"the model wrote those tests and may be wrong, and --strategy think goes by yours alone", overfitting)
	}
}

func describe(tests []test) string {
	var lines []string
	for _, t := range tests {
		lines = append(lines, gives(t.Input, t.Expected))
	}
	return strings.Join(lines, "\n")
}

func shorten(text string) string {
	if runes := []rune(text); len(runes) > longestExplanation {
		return string(runes[:longestExplanation-3]) + "..."
	}
	return text
}
