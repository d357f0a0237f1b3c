package corpus

import (
	"context"
	"encoding/json"
	"io"
	"slices"

	"github.com/darn/darn/internal/research/corpus/label"
)

// An Agreement compares darn's descriptions with those that the pairs came with.
type Agreement struct {
	Pairs int `json:"pairs"`
	// Skipped counts the pairs with no fix, or past a limit of size.
	Skipped int `json:"skipped"`
	// Labelled counts the pairs that came with a list of labels, and Counted
	// those that came with a number of changes.
	Labelled int `json:"labelled"`
	Counted  int `json:"counted"`
	// Precision, Recall and F1 are micro-averaged over the labelled pairs.
	Precision float64 `json:"precision"`
	Recall    float64 `json:"recall"`
	F1        float64 `json:"micro_f1"`
	// Changes and Hunks are the shares of the counted pairs whose numbers match.
	Changes float64 `json:"change_count_agreement"`
	Hunks   float64 `json:"hunk_agreement"`
}

// Label describes each selected pair, and writes it to out, if that is not nil,
// with its labels and counts replaced and its other fields as they were.
func Label(ctx context.Context, selection Selection, out io.Writer) (Agreement, error) {
	var a Agreement
	var shared, ours, theirs, sameChanges, sameHunks int
	for pair, err := range selection.Pairs(ctx) {
		if err != nil {
			return a, err
		}
		a.Pairs++
		var described *label.Description
		if buggy, fixed, err := pair.Trees(); err == nil && pair.FixedCode != "" {
			described = new(label.Describe(buggy, fixed))
		}
		if out != nil {
			if err := writeDescribed(out, pair.Raw, described); err != nil {
				return a, err
			}
		}
		if described == nil {
			a.Skipped++
			continue
		}
		if pair.Labels != nil {
			a.Labelled++
			given := slices.Compact(slices.Sorted(slices.Values(pair.Labels)))
			ours, theirs = ours+len(described.Labels), theirs+len(given)
			shared += len(slices.DeleteFunc(given, func(name string) bool { return !slices.Contains(described.Labels, name) }))
		}
		if pair.ChangeCount > 0 {
			a.Counted++
			sameChanges += oneIf(pair.ChangeCount == described.Changes)
			sameHunks += oneIf(pair.LineHunks == described.Hunks)
		}
	}
	a.Precision, a.Recall, a.F1 = share(shared, ours), share(shared, theirs), share(2*shared, ours+theirs)
	a.Changes, a.Hunks = share(sameChanges, a.Counted), share(sameHunks, a.Counted)
	return a, nil
}

func writeDescribed(out io.Writer, raw []byte, d *label.Description) error {
	var original map[string]json.RawMessage
	if err := json.Unmarshal(raw, &original); err != nil {
		return err
	}
	fields := map[string]any{}
	for name, value := range original {
		fields[name] = value
	}
	if d != nil {
		fields["labels"], fields["change_count"], fields["line_hunks"] = append([]string{}, d.Labels...), d.Changes, d.Hunks
	}
	return writeLine(out, fields)
}

func writeLine(out io.Writer, value any) error {
	encoder := json.NewEncoder(out)
	encoder.SetEscapeHTML(false)
	return encoder.Encode(value)
}

func oneIf(condition bool) int {
	if condition {
		return 1
	}
	return 0
}

func share(part, whole int) float64 { return float64(part) / float64(max(whole, 1)) }
