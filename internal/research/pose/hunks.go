package pose

import (
	"slices"
	"strings"

	"github.com/aymanbagabas/go-udiff"

	"github.com/darn/darn/internal/research/suite"
	"github.com/darn/darn/internal/source"
	"github.com/darn/darn/internal/syntax"
)

// A hunk is a run of lines that a commit changes in more than layout and comments.
type hunk struct {
	before, after *syntax.Tree
	// old is its place in before, and new that in after.
	old, new source.Span
}

// hunksOf returns the hunks of a commit's source files. Changes with at most gap lines between them are one.
func hunksOf(whole suite.Task, gap int) []hunk {
	var hunks []hunk
	for _, path := range whole.Origin.Sources {
		before, after := parse(path, whole.Origin.Before[path]), parse(path, whole.Files[path])
		if before == nil || after == nil {
			continue
		}
		first, growth := len(hunks), 0
		for _, edit := range udiff.Lines(before.File.Text, after.File.Text) {
			h := hunk{before, after, source.Span{Start: edit.Start, End: edit.End}, source.Span{Start: edit.Start + growth}}
			growth += len(edit.New) - (edit.End - edit.Start)
			h.new.End = edit.End + growth
			if last := len(hunks) - 1; last >= first && strings.Count(before.File.Text[hunks[last].old.End:edit.Start], "\n") <= gap {
				hunks[last].old.End, hunks[last].new.End = h.old.End, h.new.End
			} else {
				hunks = append(hunks, h)
			}
		}
	}
	return slices.DeleteFunc(hunks, func(h hunk) bool { return h.sameAsBefore(h.after, h.new) })
}

// sameAsBefore reports whether a span of a tree has the tokens that the hunk replaced.
func (h hunk) sameAsBefore(tree *syntax.Tree, span source.Span) bool {
	return slices.Equal(textsIn(h.before, h.old, anyToken), textsIn(tree, span, anyToken))
}

func anyToken(*syntax.Node) bool { return true }

func isName(token *syntax.Node) bool { return token.Is(syntax.Identifier) }

// textsIn returns the kept tokens in a span. One that reaches beyond it, as a long string may, is cut to fit.
func textsIn(tree *syntax.Tree, span source.Span, keep func(*syntax.Node) bool) []string {
	var texts []string
	for _, token := range tree.Tokens() {
		if span.Overlaps(token.Span) && keep(token) {
			texts = append(texts, tree.File.Text[max(span.Start, token.Start):min(span.End, token.End)])
		}
	}
	return texts
}
