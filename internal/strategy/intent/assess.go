package intent

import (
	"context"
	"slices"
	"strconv"
	"strings"

	"github.com/darn/darn/internal/source"
)

// shortestStatement keeps a brace or a keyword from matching everywhere.
const shortestStatement = 5

// Assess compares the intents of the last repair with a benchmark's reference
// fix, and returns measures. It is called only once the repair is over.
func (s *Strategy) Assess(ctx context.Context, reference source.Patch) (map[string]float64, error) {
	r := s.last
	if r == nil || len(r.intents) == 0 {
		return nil, nil
	}
	measures := map[string]float64{}
	mark := func(prefix string, holds func(*intent) bool) {
		for _, in := range r.intents {
			name := prefix + strconv.Itoa(in.Number)
			if measures[name] = 0; holds(in) {
				measures[name] = 1
			}
		}
	}
	mark(LocatedBy, func(in *intent) bool { return blames(in.Faulty, reference) })
	if !s.Alignment {
		return measures, nil
	}
	q := question{Code: source.Decode([]byte(reference.Diff("")))}
	ok, err := r.ask(ctx, stepTruth, q, func(reply string) bool {
		q.Text = oneLine(strings.Join(valuesOf(reply, "INTENT"), " "))
		return q.Text != ""
	})
	if !ok {
		return measures, err
	}
	q.Others = r.intents
	_, err = r.ask(ctx, stepAlign, q, func(reply string) bool {
		aligned, ok := numbersOf(reply, "ALIGNED")
		if ok {
			mark(AlignedWith, func(in *intent) bool { return slices.Contains(aligned, in.Number) })
		}
		return ok
	})
	return measures, err
}

// blames reports whether one of the statements is on a line that the fix
// changes, or next to the place where it only adds lines.
func blames(statements []string, fix source.Patch) bool {
	squeeze := func(text string) string { return strings.Join(strings.Fields(text), "") }
	for _, change := range fix {
		for _, edit := range change.Edits {
			first, last := change.File.Lines(edit.Span())
			if edit.Start == edit.End && strings.Contains(edit.New, "\n") {
				first = max(first-1, 1)
			}
			for ; first <= last; first++ {
				line := squeeze(change.File.LineText(first))
				if slices.ContainsFunc(statements, func(statement string) bool {
					statement = squeeze(statement)
					return min(len(line), len(statement)) >= shortestStatement && (strings.Contains(line, statement) || strings.Contains(statement, line))
				}) {
					return true
				}
			}
		}
	}
	return false
}
