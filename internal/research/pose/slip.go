package pose

import (
	"math/rand/v2"
	"slices"
	"strconv"

	"github.com/darn/darn/internal/research/suite"
	"github.com/darn/darn/internal/source"
	"github.com/darn/darn/internal/syntax"
)

// Slips share no table and no weight with the search, which would otherwise be
// measured on its own mistakes.

var (
	operatorGroups = [][]string{
		{"<", "<=", ">", ">=", "==", "!="}, {"===", "!=="}, {"+", "-", "*", "/", "%"}, {"&&", "||"}, {"and", "or"},
		{"+=", "-=", "*=", "="}, {"++", "--"}, {"&", "|", "^"}, {"<<", ">>"}, {"break", "continue"},
	}
	constantGroups = [][]string{{"true", "false"}, {"True", "False"}}
)

// nameReach is how many tokens away a name that replaces another may stand.
const nameReach = 40

// A slipKind lists what the ith token of a file may become, and may list the token itself.
type slipKind struct {
	name    string
	choices func(tree *syntax.Tree, tokens []*syntax.Node, i int) []string
}

var slipKinds = []slipKind{
	{"operator", func(tree *syntax.Tree, tokens []*syntax.Node, i int) []string {
		if text := tree.Text(tokens[i]); text != "=" {
			return groupOf(operatorGroups, text)
		}
		return nil
	}},
	{"constant", func(tree *syntax.Tree, tokens []*syntax.Node, i int) []string {
		text := tree.Text(tokens[i])
		if n, err := strconv.ParseUint(text, 10, 32); err == nil {
			return []string{strconv.FormatUint(n+1, 10), strconv.FormatUint(max(n, 1)-1, 10)}
		}
		return groupOf(constantGroups, text)
	}},
	{"name", func(tree *syntax.Tree, tokens []*syntax.Node, i int) (names []string) {
		for _, near := range tokens[max(i-nameReach, 0):min(i+nameReach, len(tokens))] {
			if isName(tokens[i]) && isName(near) {
				names = append(names, tree.Text(near))
			}
		}
		return names
	}},
}

func groupOf(groups [][]string, text string) []string {
	for _, group := range groups {
		if slices.Contains(group, text) {
			return slices.Clone(group)
		}
	}
	return nil
}

// A slip replaces one token of a hunk.
type slip struct {
	hunk
	edit source.Edit
}

// slips returns the change with one slip in it: of each kind in turn, at tokens drawn evenly from the new lines.
func slips(whole suite.Task, random *rand.Rand) []Draw {
	hunks, kinds := hunksOf(whole, 0), slices.Clone(slipKinds)
	shuffle(kinds, random)
	pending := make([][]slip, len(kinds))
	for i, kind := range kinds {
		for _, h := range hunks {
			pending[i] = append(pending[i], kind.slipsIn(h, random)...)
		}
		shuffle(pending[i], random)
	}
	var draws []Draw
	for turn, more := 0, true; more && len(draws) < maxDraws; turn++ {
		more = false
		for i, kind := range kinds {
			if turn >= len(pending[i]) {
				continue
			}
			more = true
			if text, ok := pending[i][turn].apply(); ok {
				draws = append(draws, rewritten(whole, pending[i][turn].after.File.Path, text, kind.name))
			}
		}
	}
	return draws
}

// slipsIn returns one slip, chosen evenly, at each token of a hunk that allows one.
func (k slipKind) slipsIn(h hunk, random *rand.Rand) []slip {
	var found []slip
	tokens := h.after.Tokens()
	for i, token := range tokens {
		if !h.new.Contains(token.Span) {
			continue
		}
		choices := slices.Compact(slices.Sorted(slices.Values(k.choices(h.after, tokens, i))))
		choices = slices.DeleteFunc(choices, func(choice string) bool { return choice == h.after.Text(token) })
		if len(choices) > 0 {
			found = append(found, slip{h, source.Edit{Start: token.Start, End: token.End, New: choices[random.IntN(len(choices))]}})
		}
	}
	return found
}

// apply returns the file with the slip, unless that does not parse or only undoes the hunk.
func (s slip) apply() (string, bool) {
	text := source.Apply(s.after.File.Text, []source.Edit{s.edit})
	tree := parse(s.after.File.Path, text)
	span := source.Span{Start: s.new.Start, End: s.new.End + len(text) - len(s.after.File.Text)}
	return text, tree != nil && len(tree.Errors()) <= len(s.after.Errors()) && !s.sameAsBefore(tree, span)
}
