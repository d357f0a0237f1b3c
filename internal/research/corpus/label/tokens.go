// Package label describes the change between a buggy program and its fix: its
// size, and labels in the vocabulary of the RunBugRun data set.
package label

import (
	"slices"
	"strings"

	"github.com/aymanbagabas/go-udiff/lcs"

	"github.com/darn/darn/internal/syntax"
)

// A token is one unit of change. The data set counts a string as its two quotes
// and its content, and an arithmetic operator by its characters.
type token struct {
	text string
	node *syntax.Node
	tree *syntax.Tree
}

func tokenize(tree *syntax.Tree) []token {
	var tokens []token
	for _, node := range tree.Tokens() {
		for _, text := range pieces(node, tree.Text(node)) {
			tokens = append(tokens, token{text, node, tree})
		}
	}
	return tokens
}

func pieces(node *syntax.Node, text string) []string {
	switch {
	case strings.TrimSpace(text) == "":
		return nil
	case node.Is(syntax.String, syntax.Character):
		if open := strings.IndexAny(text, "\"'`"); open >= 0 && open < len(text)-1 {
			return []string{text[:open+1], text[open+1 : len(text)-1], text[len(text)-1:]}
		}
	case node.Is(syntax.Number) && text[0] == '-':
		return []string{"-", text[1:]}
	case !node.Named && strings.ContainsRune("+-*/%", rune(text[0])) && text != "->":
		return strings.Split(text, "")
	case !node.Named:
		return strings.Fields(text)
	}
	return []string{strings.TrimSpace(text)}
}

// Tokens returns a program's tokens, without comments and layout.
func Tokens(tree *syntax.Tree) []string { return texts(tokenize(tree)) }

func texts(tokens []token) []string {
	out := make([]string, len(tokens))
	for i, t := range tokens {
		out[i] = t.text
	}
	return out
}

// Distance counts the tokens that are replaced, inserted or deleted between two programs.
func Distance(buggy, fixed []string) int {
	changes := 0
	for _, d := range differences(buggy, fixed) {
		changes += max(d.End-d.Start, d.ReplEnd-d.ReplStart)
	}
	return changes
}

// maxAlignment bounds the table of an exact alignment, in cells.
const maxAlignment = 1 << 20

// differences aligns two token lists by their longest common subsequence.
func differences(a, b []string) []lcs.Diff {
	head := 0
	for head < len(a) && head < len(b) && a[head] == b[head] {
		head++
	}
	tail := 0
	for head+tail < len(a) && head+tail < len(b) && a[len(a)-1-tail] == b[len(b)-1-tail] {
		tail++
	}
	x, y := a[head:len(a)-tail], b[head:len(b)-tail]
	var diffs []lcs.Diff
	if len(x)*len(y) > maxAlignment {
		diffs = lcs.DiffLines(x, y)
	} else {
		diffs = align(x, y)
	}
	for i := range diffs {
		d := &diffs[i]
		d.Start, d.End, d.ReplStart, d.ReplEnd = d.Start+head, d.End+head, d.ReplStart+head, d.ReplEnd+head
	}
	return diffs
}

// align picks, among the longest common subsequences, one that leaves fewest
// changes: a deletion beside an insertion is one replacement.
func align(a, b []string) []lcs.Diff {
	// A match outweighs any number of replacements.
	match, width := int32(len(a)+1), len(b)+1
	best := make([]int32, (len(a)+1)*width)
	diagonal := func(i, j int) int32 {
		if a[i] == b[j] {
			return best[(i+1)*width+j+1] + match
		}
		return best[(i+1)*width+j+1] + 1
	}
	for i := range slices.Backward(a) {
		for j := range slices.Backward(b) {
			best[i*width+j] = max(diagonal(i, j), best[(i+1)*width+j], best[i*width+j+1])
		}
	}
	var diffs []lcs.Diff
	for i, j := 0, 0; i < len(a) || j < len(b); {
		nextI, nextJ := i, j
		switch {
		case i < len(a) && j < len(b) && best[i*width+j] == diagonal(i, j):
			nextI, nextJ = i+1, j+1
		case i < len(a) && best[i*width+j] == best[(i+1)*width+j]:
			nextI++
		default:
			nextJ++
		}
		switch last := len(diffs) - 1; {
		case nextI > i && nextJ > j && a[i] == b[j]:
		case last >= 0 && diffs[last].End == i && diffs[last].ReplEnd == j:
			diffs[last].End, diffs[last].ReplEnd = nextI, nextJ
		default:
			diffs = append(diffs, lcs.Diff{Start: i, End: nextI, ReplStart: j, ReplEnd: nextJ})
		}
		i, j = nextI, nextJ
	}
	return diffs
}
