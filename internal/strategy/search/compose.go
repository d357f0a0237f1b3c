package search

import (
	"slices"
	"strings"

	"github.com/darn/darn/internal/source"
)

// compose returns the patch that makes base and then further, which is a change
// to one of original's files as base leaves it.
func compose(base source.Patch, original *source.File, further source.Change) source.Patch {
	at, found := slices.BinarySearchFunc(base, original.Path, func(c source.Change, path string) int {
		return strings.Compare(c.File.Path, path)
	})
	if !found {
		return slices.Insert(slices.Clone(base), at, source.Change{File: original, Edits: further.Edits})
	}
	patch := slices.Clone(base)
	patch[at].Edits = composeEdits(base[at].Edits, further.File.Text, further.Edits)
	return patch
}

// composeEdits joins first, which gives the text between, with second, which
// edits that text. Edits that touch become one.
func composeEdits(first []source.Edit, between string, second []source.Edit) []source.Edit {
	var joined []source.Edit
	shift := 0 // from offsets in the original to offsets in between
	for len(first) > 0 || len(second) > 0 {
		start := len(between)
		if len(first) > 0 {
			start = first[0].Start + shift
		}
		if len(second) > 0 {
			start = min(start, second[0].Start)
		}
		e := source.Edit{Start: start - shift}
		end, copied := start, start
		for {
			if len(first) > 0 && first[0].Start+shift <= end {
				shift += len(first[0].New) - (first[0].End - first[0].Start)
				end, first = max(end, first[0].End+shift), first[1:]
			} else if len(second) > 0 && second[0].Start <= end {
				e.New += between[copied:second[0].Start] + second[0].New
				end, copied, second = max(end, second[0].End), second[0].End, second[1:]
			} else {
				break
			}
		}
		e.End, e.New = end-shift, e.New+between[copied:end]
		joined = append(joined, e)
	}
	return joined
}

// origin maps an offset in the text that edits give back to the original.
func origin(edits []source.Edit, offset int) int {
	for _, e := range edits {
		if offset < e.Start {
			break
		}
		if offset < e.Start+len(e.New) {
			return e.Start
		}
		offset -= len(e.New) - (e.End - e.Start)
	}
	return offset
}
