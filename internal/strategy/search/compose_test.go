package search

import (
	"testing"

	"pgregory.net/rapid"

	"github.com/darn/darn/internal/source"
)

func drawEdits(t *rapid.T, text string) []source.Edit {
	var edits []source.Edit
	at := 0
	for range rapid.IntRange(1, 3).Draw(t, "edits") {
		start := rapid.IntRange(at, len(text)).Draw(t, "start")
		at = rapid.IntRange(start, min(len(text), start+3)).Draw(t, "end")
		edits = append(edits, source.Edit{Start: start, End: at, New: rapid.StringMatching(`[XY]{0,3}`).Draw(t, "new")})
	}
	return edits
}

func TestComposedEditsGiveTheSameTextAsOneAfterTheOther(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		const text = "abcdefghij"
		first := drawEdits(t, text)
		between := source.Apply(text, first)
		second := drawEdits(t, between)
		if got, want := source.Apply(text, composeEdits(first, between, second)), source.Apply(between, second); got != want {
			t.Fatalf("got %q, want %q", got, want)
		}
	})
}

func TestATextIsNewOnlyOnce(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		file := source.NewFile("a", "XXYX")
		var set textSet
		seen := map[string]bool{file.Text: true}
		for range 20 {
			patch := source.Patch{{File: file, Edits: drawEdits(t, file.Text)}}
			text := patch[0].Text()
			if set.add(patch) == seen[text] {
				t.Fatalf("%q: seen before is %t", text, seen[text])
			}
			seen[text] = true
		}
	})
}
