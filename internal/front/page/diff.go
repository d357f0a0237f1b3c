package page

import (
	"html/template"
	"regexp"
	"strings"

	"github.com/aymanbagabas/go-udiff"

	"github.com/darn/darn/internal/source"
)

// A fileDiff is the change to one file.
type fileDiff struct {
	Path           string
	Added, Removed int
	Rows           []diffRow
}

type diffRow struct {
	// Kind is "same", "removed", "added" or "gap".
	Kind     string
	Old, New int
	Code     template.HTML
}

const contextLines = 4

func diffOf(change source.Change, redact func(string) string) fileDiff {
	file := change.File
	before, after := newListing(file.Path, file.Text, redact), newListing(file.Path, change.Text(), redact)
	d := fileDiff{Path: file.Path}
	// was and is are the next lines of the two versions.
	was, is := 1, 1
	keep := func(count, head, tail int) {
		for i := range count {
			if i < head || i >= count-tail || count <= head+tail+1 {
				d.Rows = append(d.Rows, diffRow{"same", was, is, before.html(was, source.Span{})})
			} else if i == head && head > 0 && tail > 0 {
				d.Rows = append(d.Rows, diffRow{Kind: "gap"})
			}
			was, is = was+1, is+1
		}
	}
	done, head := 0, 0
	for _, e := range udiff.Lines(file.Text, change.Text()) {
		keep(countLines(file.Text[done:e.Start]), head, contextLines)
		removed, added := countLines(file.Text[e.Start:e.End]), countLines(e.New)
		rows := make([]diffRow, removed+added)
		for i := range max(removed, added) {
			var oldMark, newMark source.Span
			if removed == added {
				oldMark, newMark = changedWords(before.LineText(was+i), after.LineText(is+i))
			}
			if i < removed {
				rows[i] = diffRow{Kind: "removed", Old: was + i, Code: before.html(was+i, oldMark)}
			}
			if i < added {
				rows[removed+i] = diffRow{Kind: "added", New: is + i, Code: after.html(is+i, newMark)}
			}
		}
		d.Rows, d.Added, d.Removed = append(d.Rows, rows...), d.Added+added, d.Removed+removed
		was, is, done, head = was+removed, is+added, e.End, contextLines
	}
	keep(countLines(file.Text[done:]), head, 0)
	return d
}

func countLines(text string) (n int) {
	for range strings.Lines(text) {
		n++
	}
	return n
}

var token = regexp.MustCompile(`[\pL\pN_]+|[-+*/<>=!&|%^]+|.`)

// changedWords returns what is left of each line without the tokens that both share at their ends.
func changedWords(before, after string) (old, now source.Span) {
	a, b := token.FindAllString(before, -1), token.FindAllString(after, -1)
	head, tail := 0, 0
	for ; len(a) > 0 && len(b) > 0 && a[0] == b[0]; a, b = a[1:], b[1:] {
		head += len(a[0])
	}
	for ; len(a) > 0 && len(b) > 0 && a[len(a)-1] == b[len(b)-1]; a, b = a[:len(a)-1], b[:len(b)-1] {
		tail += len(a[len(a)-1])
	}
	return source.Span{Start: head, End: len(before) - tail}, source.Span{Start: head, End: len(after) - tail}
}
