package revert

import (
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/darn/darn/internal/source"
)

func TestPiecesMakeTheSameChangeAsTheirHunk(t *testing.T) {
	text := rapid.Map(
		rapid.SliceOf(rapid.SampledFrom([]string{"a", "b2", " ", "<", "=", "(", "\n", "\r\n", "é", "\xff"})),
		func(words []string) string { return strings.Join(words, "") })
	rapid.Check(t, func(t *rapid.T) {
		file := source.NewFile("f", text.Draw(t, "now"))
		for _, hunk := range file.Rewrite(text.Draw(t, "before")).Split() {
			if got, want := inPieces(hunk).Text(file), hunk.Text(file); got != want {
				t.Fatalf("the pieces give %q, and the hunk %q", got, want)
			}
		}
	})
}

func TestASlipIsTakenBackWithoutTheWorkAroundIt(t *testing.T) {
	file := source.NewFile("f", "greet(name)\nkeep()\nif size > limit: stop(now)\n")
	hunks := file.Rewrite("greet()\nkeep()\nif size >= limit: stop()\n").Split()
	byLine := func(patch source.Patch) float64 { return float64(file.Line(patch[0].Edits[0].Start)) }
	patches := candidates(slices.Clone(hunks), byLine, maxSingles)
	if got := patches[0].Text(file); got != "greet(name)\nkeep()\nif size >= limit: stop(now)\n" {
		t.Errorf("the first candidate gives %q", got)
	}
	if got := patches[len(patches)-1].Text(file); got != "greet()\nkeep()\nif size >= limit: stop()\n" {
		t.Errorf("the last candidate gives %q", got)
	}
	recent := Strategy{{Patch: hunks[0]}, {Patch: hunks[1], Commit: "abc", Age: 1}}
	if undone, ok := recent.Undone(patches[0]); !ok || undone.Commit != "abc" {
		t.Errorf("a piece is traced to %v, %t", undone, ok)
	}
	if _, ok := recent.Undone(file.Rewrite(strings.Replace(file.Text, ">", "<", 1))); ok {
		t.Error("a new edit counts as taking work back")
	}
}
