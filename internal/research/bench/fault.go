package bench

import (
	"slices"
	"strconv"
	"strings"

	"github.com/aymanbagabas/go-udiff"

	"github.com/darn/darn/internal/lang/all"
	"github.com/darn/darn/internal/research/runstore"
	"github.com/darn/darn/internal/research/suite"
	"github.com/darn/darn/internal/source"
	"github.com/darn/darn/internal/syntax"
)

// A token is compared by its text and by how deep in blocks it lies, since
// indentation is syntax in some languages.
type token struct {
	text               string
	depth              int
	firstLine, endLine int
}

// code is a file as tokens. One that darn cannot parse has a token a line.
type code struct {
	file      *source.File
	tokens    []token
	functions []syntax.Func
}

func tokenize(path, text string) code {
	c := code{file: source.NewFile(path, text)}
	if language := all.ForFile(path); language != nil {
		if tree, err := syntax.Parse(language.Grammar(path), c.file); err == nil {
			c.functions = tree.Functions()
			for _, node := range tree.Tokens() {
				first, last := c.file.Lines(node.Span)
				text := strings.ReplaceAll(strings.TrimSpace(tree.Text(node)), "\r\n", "\n")
				c.tokens = append(c.tokens, token{text, blockDepth(node), first, last})
			}
			return c
		}
	}
	for line := 1; line <= c.file.LineCount(); line++ {
		c.tokens = append(c.tokens, token{c.file.LineText(line), 0, line, line})
	}
	return c
}

func blockDepth(node *syntax.Node) (depth int) {
	for ; node != nil; node = node.Parent {
		if node.Role == syntax.Block {
			depth++
		}
	}
	return depth
}

func sameTokens(path, a, b string) bool {
	return a == b || slices.EqualFunc(tokenize(path, a).tokens, tokenize(path, b).tokens, func(x, y token) bool {
		return x.text == y.text && x.depth == y.depth
	})
}

// A place is a range of lines of a buggy file.
type place struct {
	path        string
	first, last int
}

// A fault is where a reference differs from its bug in more than layout and comments.
type fault struct {
	hunks []place
	// functions holds the innermost one around each hunk, or else the whole file.
	functions []place
	// changes counts tokens, and a replaced one once.
	changes int
	// multiline says that some change spans lines, in the bug or in the fix.
	multiline bool
}

func faultOf(task suite.Task) fault {
	var f fault
	for _, path := range task.Changed() {
		buggy, fixed := tokenize(path, task.Files[path]), tokenize(path, task.Fix[path])
		changes := diffTokens(buggy.tokens, fixed.tokens, false)
		if len(changes) == 0 {
			changes = diffTokens(buggy.tokens, fixed.tokens, true)
		}
		for _, c := range changes {
			f.add(buggy, fixed, c)
		}
	}
	return f
}

// A change replaces the buggy tokens [from, to) with the fixed ones [newFrom, newTo).
type change struct{ from, to, newFrom, newTo int }

func diffTokens(before, after []token, withDepth bool) []change {
	onePerLine := func(tokens []token) string {
		var text []byte
		for _, t := range tokens {
			if withDepth {
				text = strconv.AppendInt(text, int64(t.depth), 10)
			}
			text = append(strconv.AppendQuote(text, t.text), '\n')
		}
		return string(text)
	}
	old := onePerLine(before)
	var changes []change
	var previous change
	offset := 0
	for _, edit := range udiff.Lines(old, onePerLine(after)) {
		kept := strings.Count(old[offset:edit.Start], "\n")
		c := change{from: previous.to + kept, newFrom: previous.newTo + kept}
		c.to = c.from + strings.Count(old[edit.Start:edit.End], "\n")
		c.newTo = c.newFrom + strings.Count(edit.New, "\n")
		changes, previous, offset = append(changes, c), c, edit.End
	}
	return changes
}

func (f *fault) add(buggy, fixed code, c change) {
	f.changes += max(c.to-c.from, c.newTo-c.newFrom)
	hunk, wholeLines := linesOf(buggy, fixed, c)
	f.multiline = f.multiline || hunk.first != hunk.last && !wholeLines ||
		c.newTo > c.newFrom && fixed.tokens[c.newFrom].firstLine != fixed.tokens[c.newTo-1].endLine

	if n := len(f.hunks) - 1; n >= 0 && f.hunks[n].path == hunk.path && hunk.first <= f.hunks[n].last+1 {
		f.multiline = f.multiline || hunk != f.hunks[n]
		f.hunks[n].last = max(f.hunks[n].last, hunk.last)
	} else {
		f.hunks = append(f.hunks, hunk)
	}

	function := place{hunk.path, 1, buggy.file.LineCount()}
	for _, candidate := range buggy.functions {
		// A line that is added at a function's end has a neighbour outside it.
		if first, last := buggy.file.Lines(candidate.Node.Span); first <= hunk.first && hunk.first <= last && (hunk.last <= last || wholeLines) {
			function.first, function.last = first, last
		}
	}
	if !slices.Contains(f.functions, function) {
		f.functions = append(f.functions, function)
	}
}

// linesOf returns the buggy lines of a change. Where whole lines are inserted,
// those are the two between which they go.
func linesOf(buggy, fixed code, c change) (lines place, wholeLines bool) {
	path, old := buggy.file.Path, buggy.tokens
	if c.to > c.from {
		return place{path, old[c.from].firstLine, old[c.to-1].endLine}, false
	} else if len(old) == 0 {
		return place{path, 1, 1}, true
	}
	before, after := old[max(c.from-1, 0)].endLine, old[min(c.from, len(old)-1)].firstLine
	joins := func(i int) bool {
		return i > 0 && i < len(fixed.tokens) && fixed.tokens[i-1].endLine == fixed.tokens[i].firstLine
	}
	switch {
	case joins(c.newFrom):
		return place{path, before, before}, false
	case joins(c.newTo):
		return place{path, after, after}, false
	}
	return place{path, min(before, after), max(before, after)}, true
}

func (f fault) scope() string {
	switch {
	case len(f.hunks) == 0:
		return ""
	case len(f.functions) > 1:
		return runstore.ScopeFunctions
	case len(f.hunks) > 1:
		return runstore.ScopeFunction
	case f.multiline:
		return runstore.ScopeHunk
	}
	return runstore.ScopeLine
}

func (f fault) touches(path string, first, last int) bool {
	return slices.ContainsFunc(f.hunks, func(h place) bool { return h.path == path && h.first <= last && first <= h.last })
}
