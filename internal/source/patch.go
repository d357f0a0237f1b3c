package source

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"
)

// An Edit replaces the bytes [Start, End) with New.
type Edit struct {
	Start, End int
	New        string
}

// Span returns the bytes that e replaces.
func (e Edit) Span() Span { return Span{e.Start, e.End} }

// A Change is the edits to one file. They are ordered and never overlap.
type Change struct {
	File  *File
	Edits []Edit
	// Removes says that the file, which the edits empty, is deleted.
	Removes bool
}

// Text returns the file's content after the edits.
func (c Change) Text() string { return Apply(c.File.Text, c.Edits) }

// A Patch changes any number of files, each once, in path order. The empty
// patch is the unchanged project.
type Patch []Change

// Apply returns text after edits, which must be ordered and not overlap.
func Apply(text string, edits []Edit) string {
	var out strings.Builder
	out.Grow(len(text) + 64)
	at := 0
	for _, e := range edits {
		out.WriteString(text[at:e.Start])
		out.WriteString(e.New)
		at = e.End
	}
	out.WriteString(text[at:])
	return out.String()
}

// Edit returns the patch that makes edits to f. They may come in any order but
// must not overlap; insertions at one offset keep their order.
func (f *File) Edit(edits ...Edit) Patch {
	if len(edits) == 0 {
		return nil
	}
	edits = slices.Clone(edits)
	slices.SortStableFunc(edits, func(a, b Edit) int {
		return cmp.Or(cmp.Compare(a.Start, b.Start), cmp.Compare(a.End, b.End))
	})
	return Patch{{File: f, Edits: edits}}
}

// Rewrite returns a small patch that turns f into text: one edit for each run
// of changed lines, less the words that both sides share at its ends.
func (f *File) Rewrite(text string) Patch {
	var edits []Edit
	for _, e := range lineEdits(f, text) {
		edits = append(edits, narrow(f.Text, e))
	}
	return f.Edit(edits...)
}

// Become returns the patch that turns f into after. Either may be Absent.
func (f *File) Become(after *File) Patch {
	if f.Absent == after.Absent {
		return f.Rewrite(after.Text)
	}
	return Patch{{File: f, Edits: []Edit{{End: len(f.Text), New: after.Text}}, Removes: after.Absent}}
}

// narrow drops what both sides of e share at either end, and never cuts a word.
func narrow(text string, e Edit) Edit {
	old, repl := text[e.Start:e.End], e.New
	head := 0
	for head < len(old) && head < len(repl) && old[head] == repl[head] {
		head++
	}
	for head > 0 && (insideWord(old, head) || insideWord(repl, head)) {
		head--
	}
	old, repl = old[head:], repl[head:]
	tail := 0
	for tail < len(old) && tail < len(repl) && old[len(old)-1-tail] == repl[len(repl)-1-tail] {
		tail++
	}
	for tail > 0 && (insideWord(old, len(old)-tail) || insideWord(repl, len(repl)-tail)) {
		tail--
	}
	return Edit{Start: e.Start + head, End: e.End - tail, New: repl[:len(repl)-tail]}
}

func insideWord(s string, i int) bool {
	return i > 0 && i < len(s) && isWordByte(s[i-1]) && isWordByte(s[i])
}

func isWordByte(b byte) bool {
	return b == '_' || b >= 0x80 || '0' <= b && b <= '9' || 'a' <= b|0x20 && b|0x20 <= 'z'
}

// Merge returns the patch that makes all the given patches' edits. It reports
// false if two of them touch the same bytes or insert at the same place.
func Merge(patches ...Patch) (Patch, bool) {
	var merged Patch
	for _, change := range slices.Concat(patches...) {
		i, found := slices.BinarySearchFunc(merged, change.File.Path, func(c Change, path string) int {
			return cmp.Compare(c.File.Path, path)
		})
		if !found {
			merged = slices.Insert(merged, i, change)
			continue
		}
		for _, a := range merged[i].Edits {
			for _, b := range change.Edits {
				if a.Span().Overlaps(b.Span()) || a.Span() == b.Span() {
					return nil, false
				}
			}
		}
		merged[i] = change.File.Edit(slices.Concat(merged[i].Edits, change.Edits)...)[0]
	}
	return merged, true
}

// Split returns one patch for each edit of p.
func (p Patch) Split() []Patch {
	var parts []Patch
	for _, c := range p {
		for _, e := range c.Edits {
			parts = append(parts, Patch{{File: c.File, Edits: []Edit{e}, Removes: c.Removes}})
		}
	}
	return parts
}

// Text returns the content of f under p.
func (p Patch) Text(f *File) string {
	for _, c := range p {
		if c.File.Path == f.Path {
			return c.Text()
		}
	}
	return f.Text
}

// A Key identifies what a patch produces, however its edits are cut.
type Key [sha256.Size]byte

// Key returns the identity of the text that p produces.
func (p Patch) Key() Key {
	h := sha256.New()
	for _, c := range p {
		if text := c.Text(); text != c.File.Text {
			_, _ = fmt.Fprintf(h, "%s\x00%d\x00%s", c.File.Path, len(text), text)
		}
	}
	return Key(h.Sum(nil))
}
