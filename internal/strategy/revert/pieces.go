package revert

import (
	"regexp"
	"strconv"
	"strings"

	"github.com/aymanbagabas/go-udiff"

	"github.com/darn/darn/internal/source"
)

// maxPieces is how many pieces a hunk may have. With more it was rewritten, and
// what both versions share is chance.
const maxPieces = 12

// word matches the units of comparison, which together cover any text.
var word = regexp.MustCompile(`(?s)[\pL\pN_]+|[-+*/%<>=!&|^]+|[ \t]+|\r\n|.`)

// inPieces returns a patch of one edit as the same change in several, one for
// each run of words that differ.
func inPieces(hunk source.Patch) source.Patch {
	file, edit := hunk[0].File, hunk[0].Edits[0]
	// The diff is by lines, so each word becomes a line that holds its number.
	numbers := map[string]int{}
	var words []string
	encode := func(text string) string {
		var lines strings.Builder
		for _, w := range word.FindAllString(text, -1) {
			if _, known := numbers[w]; !known {
				numbers[w], words = len(words), append(words, w)
			}
			lines.WriteString(strconv.Itoa(numbers[w]) + "\n")
		}
		return lines.String()
	}
	decode := func(lines string) string {
		var text strings.Builder
		for line := range strings.FieldsSeq(lines) {
			number, _ := strconv.Atoi(line)
			text.WriteString(words[number])
		}
		return text.String()
	}
	present := encode(file.Slice(edit.Span()))
	changes := udiff.Lines(present, encode(edit.New))
	if len(changes) < 2 || len(changes) > maxPieces {
		return hunk
	}
	var pieces []source.Edit
	for _, c := range changes {
		start := edit.Start + len(decode(present[:c.Start]))
		pieces = append(pieces, source.Edit{Start: start, End: start + len(decode(present[c.Start:c.End])), New: decode(c.New)})
	}
	return file.Edit(pieces...)
}
