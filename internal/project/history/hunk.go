package history

import (
	"fmt"
	"slices"
	"strings"

	"github.com/darn/darn/internal/source"
)

// lineSpan widens a span of a file to whole lines.
func lineSpan(file *source.File, span source.Span) source.Span {
	first, last := file.Lines(span)
	return source.Span{Start: min(span.Start, file.LineSpan(first).Start), End: max(span.End, file.LineSpan(last).End)}
}

// edited returns the text of a span after edits that lie within it.
func edited(file *source.File, span source.Span, edits ...source.Edit) string {
	edits = slices.Clone(edits)
	for i := range edits {
		edits[i].Start, edits[i].End = edits[i].Start-span.Start, edits[i].End-span.Start
	}
	return source.Apply(file.Slice(span), edits)
}

// Texts returns the hunk's whole lines as they were, and as they are.
func (h Hunk) Texts() (was, is string) {
	span := lineSpan(h.File, h.Undo.Span())
	return edited(h.File, span, h.Undo), h.File.Slice(span)
}

// Diff gives the hunk as the user made it: its place, and then its lines as in a diff.
func (h Hunk) Diff() string {
	const most = 8
	was, is := h.Texts()
	text := h.String() + "\n"
	for i, side := range []string{was, is} {
		sign, lines := "-+"[i:i+1], slices.Collect(strings.Lines(side))
		if len(lines) > most {
			lines = append(lines[:most-1], fmt.Sprintf(" (%d more lines)", len(lines)-most+1))
		}
		for _, line := range lines {
			text += sign + strings.TrimRight(line, "\r\n") + "\n"
		}
	}
	return text
}

// Brings reports whether a text is new in the hunk's lines.
func (h Hunk) Brings(text string) bool {
	was, is := h.Texts()
	return strings.Contains(is, text) && !strings.Contains(was, text)
}

func (h Hunk) sides() (was, is []string) {
	old, present := h.Texts()
	return h.tokens(old), h.tokens(present)
}

// changesCode counts a change of indentation, which may move code out of a block.
func (h Hunk) changesCode() bool {
	old, present := h.Texts()
	was, is := h.sides()
	return !slices.Equal(was, is) || len(is) > 0 && indentation(old) != indentation(present)
}

func indentation(line string) string { return line[:len(line)-len(strings.TrimLeft(line, " \t"))] }

// Tweak reports whether the hunk alters only literals, operators, messages or the order
// of what was there. No rule can tell whether such a change was meant.
func (h Hunk) Tweak() bool {
	was, is := h.sides()
	words := func(tokens []string) []string { return slices.Sorted(slices.Values(only(tokens, isWord))) }
	return !slices.Equal(was, is) && slices.Equal(words(was), words(is))
}

// parts cuts the lines that were only tweaked, in place, out of a hunk: a new limit
// is a change of its own, whatever was added next to it. A rewritten hunk stays whole.
func (h Hunk) parts() []Hunk {
	const longest, rewritten = 40, 3
	old, present := h.Texts()
	was, is := slices.Collect(strings.Lines(old)), slices.Collect(strings.Lines(present))
	if len(was) == 0 || len(is) == 0 || len(was)+len(is) == 2 || max(len(was), len(is)) > longest {
		return []Hunk{h}
	}
	var parts []Hunk
	at, i, j, unpaired := lineSpan(h.File, h.Undo.Span()).Start, 0, 0, 0
	cut := func(untilWas, untilIs int) {
		part := h
		part.Undo = source.Edit{Start: at, End: at + len(strings.Join(is[j:untilIs], "")), New: strings.Join(was[i:untilWas], "")}
		if at, i, j = part.Undo.End, untilWas, untilIs; h.File.Slice(part.Undo.Span()) != part.Undo.New {
			parts = append(parts, part)
		}
	}
	for k, line := range was {
		words := only(h.tokens(line), isWord)
		twin := slices.IndexFunc(is[j:], func(other string) bool {
			return indentation(other) == indentation(line) && slices.Equal(only(h.tokens(other), isWord), words)
		})
		if len(words) == 0 {
			continue
		} else if twin < 0 {
			unpaired++
			continue
		}
		cut(k, j+twin)
		cut(i+1, j+1)
	}
	if cut(len(was), len(is)); unpaired >= rewritten || len(parts) < 2 {
		return []Hunk{h}
	}
	return parts
}

// touching returns the edits of a patch that lie in the hunk's lines or reach into them.
func (h Hunk) touching(patch source.Patch) []source.Edit {
	span := lineSpan(h.File, h.Undo.Span())
	for _, change := range patch {
		if change.File.Path == h.File.Path {
			return slices.DeleteFunc(slices.Clone(change.Edits), func(e source.Edit) bool {
				return !span.Overlaps(e.Span()) && !span.Contains(e.Span())
			})
		}
	}
	return nil
}

// around returns the lines of the hunk and of the edits that touch it: before the
// hunk, as they are, and after the edits.
func (h Hunk) around(edits []source.Edit) (was, is, willBe string) {
	span := h.Undo.Span()
	for _, e := range edits {
		span = source.Span{Start: min(span.Start, e.Start), End: max(span.End, e.End)}
	}
	span = lineSpan(h.File, span)
	return edited(h.File, span, h.Undo), h.File.Slice(span), edited(h.File, span, edits...)
}
