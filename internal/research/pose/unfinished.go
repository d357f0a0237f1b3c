package pose

import (
	"math/rand/v2"
	"slices"

	"github.com/darn/darn/internal/research/suite"
	"github.com/darn/darn/internal/source"
	"github.com/darn/darn/internal/syntax"
)

// The kinds of missing hunk.
const (
	followsDeclaration = "follows a changed declaration"
	otherHunk          = "other hunk"
)

// hunkGap joins the changes that a line diff parts at a blank line or a closing brace.
const hunkGap = 2

// omissions returns the change less each of its hunks, where what is left parses.
func omissions(whole suite.Task, random *rand.Rand) []Draw {
	hunks := hunksOf(whole, hunkGap)
	if len(hunks) < 2 {
		return nil
	}
	shuffle(hunks, random)
	var draws []Draw
	for i, h := range hunks {
		if h.before.File.Text == "" || h.after.File.Text == "" {
			continue // Nobody forgets a whole file.
		}
		path := h.after.File.Path
		text := source.Apply(h.after.File.Text, []source.Edit{{Start: h.new.Start, End: h.new.End, New: h.before.File.Slice(h.old)}})
		if tree := parse(path, text); tree == nil || len(tree.Errors()) > len(h.after.Errors()) {
			continue
		}
		kind := otherHunk
		if slices.ContainsFunc(slices.Concat(hunks[:i], hunks[i+1:]), h.follows) {
			kind = followsDeclaration
		}
		if draws = append(draws, rewritten(whole, path, text, kind)); len(draws) == maxDraws {
			break
		}
	}
	return draws
}

// follows reports whether the hunk's old lines name a function or class whose
// heading the other hunk changes, or a variable or field that it renames in the same way.
func (h hunk) follows(other hunk) bool {
	used := textsIn(h.before, h.old, isName)
	for node := range other.before.Root.Walk() {
		if !node.Is(syntax.Function, syntax.Class) || node.Name() == nil {
			continue
		}
		heading := node.Span
		if body := node.Child("body"); body != nil {
			heading.End = body.Start
		}
		if heading.Overlaps(other.old) && slices.Contains(used, other.before.Text(node.Name())) && !other.keeps(heading) {
			return true
		}
	}
	from, to := h.renaming()
	otherFrom, otherTo := other.renaming()
	return from != "" && from == otherFrom && to == otherTo
}

// keeps reports whether the tokens of a span of the old file are still in the new one, in a row.
func (h hunk) keeps(old source.Span) bool {
	want, have := textsIn(h.before, old, anyToken), textsIn(h.after, h.after.Root.Span, anyToken)
	for start := 0; start+len(want) <= len(have); start++ {
		if slices.Equal(have[start:start+len(want)], want) {
			return true
		}
	}
	return false
}

// renaming returns the one name that the hunk replaces by another, if that is all it does.
func (h hunk) renaming() (from, to string) {
	old, now := textsIn(h.before, h.old, anyToken), textsIn(h.after, h.new, anyToken)
	if len(old) != len(now) {
		return "", ""
	}
	for i := range old {
		if old[i] == now[i] {
			continue
		} else if from != "" && (from != old[i] || to != now[i]) {
			return "", ""
		}
		from, to = old[i], now[i]
	}
	if !slices.Contains(textsIn(h.before, h.old, isName), from) {
		return "", ""
	}
	return from, to
}
