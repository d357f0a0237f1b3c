// Package source holds files, byte-offset edits, patches and their diffs.
// Text is never decoded or normalised, so every untouched byte survives.
package source

import (
	"sort"
	"strings"
	"sync"
)

// A File is the immutable content of one file of a project.
type File struct {
	// Path is slash-separated and relative to the project's root.
	Path string
	Text string
	// Absent marks a file that does not exist yet; a patch to it creates it.
	Absent bool

	indexOnce  sync.Once
	lineStarts []int
}

// NewFile returns the file at path with the given content.
func NewFile(path, text string) *File {
	return &File{Path: path, Text: text}
}

// A Span is the half-open byte range [Start, End).
type Span struct{ Start, End int }

// Contains reports whether other lies wholly inside s.
func (s Span) Contains(other Span) bool { return s.Start <= other.Start && other.End <= s.End }

// Overlaps reports whether the spans share a byte, or one is an empty span
// strictly inside the other.
func (s Span) Overlaps(other Span) bool { return s.Start < other.End && other.Start < s.End }

func (f *File) starts() []int {
	f.indexOnce.Do(func() {
		f.lineStarts = append(f.lineStarts, 0)
		cr := f.Newline() == "\r"
		for i := range len(f.Text) - 1 {
			if f.Text[i] == '\n' || cr && f.Text[i] == '\r' && f.Text[i+1] != '\n' {
				f.lineStarts = append(f.lineStarts, i+1)
			}
		}
	})
	return f.lineStarts
}

// LineCount returns the number of lines. An empty file has one.
func (f *File) LineCount() int { return len(f.starts()) }

// Line returns the 1-based line that holds the byte at offset.
func (f *File) Line(offset int) int { return sort.SearchInts(f.starts(), offset+1) }

// Lines returns the first and last line that span touches.
func (f *File) Lines(span Span) (first, last int) {
	return f.Line(span.Start), f.Line(max(span.Start, span.End-1))
}

// LineSpan returns the bytes of a 1-based line with its terminator. Lines out
// of range are clamped.
func (f *File) LineSpan(line int) Span {
	starts := f.starts()
	line = min(max(line, 1), len(starts))
	if line == len(starts) {
		return Span{starts[line-1], len(f.Text)}
	}
	return Span{starts[line-1], starts[line]}
}

// LineText returns a 1-based line without its terminator.
func (f *File) LineText(line int) string {
	return strings.TrimRight(f.Slice(f.LineSpan(line)), "\r\n")
}

// Slice returns the text of span.
func (f *File) Slice(span Span) string { return f.Text[span.Start:span.End] }

// Indent returns the leading white space of the line that holds offset.
func (f *File) Indent(offset int) string {
	line := f.LineText(f.Line(offset))
	return line[:len(line)-len(strings.TrimLeft(line, " \t"))]
}

// Newline returns the line terminator that new lines in this file should use.
func (f *File) Newline() string {
	switch i := strings.IndexAny(f.Text, "\r\n"); {
	case i < 0 || f.Text[i] == '\n':
		return "\n"
	case strings.HasPrefix(f.Text[i:], "\r\n"):
		return "\r\n"
	case strings.Count(f.Text, "\r") > strings.Count(f.Text, "\n")+strings.Count(f.Text, "\r\n"):
		return "\r"
	}
	return "\n" // A stray CR, as in a string, ends no line.
}

// WithLF returns the text for readers that know no CR line ends. Every offset stays where it was.
func (f *File) WithLF() string {
	if f.Newline() != "\r" {
		return f.Text
	}
	return strings.NewReplacer("\r\n", "\r\n", "\r", "\n").Replace(f.Text)
}
