package main

import (
	"math/rand/v2"
	"slices"
	"strconv"

	"github.com/darn/darn/internal/syntax"
)

// The mutator shares no table and no weight with the search, which would
// otherwise be measured on its own mistakes.

var kinds = []string{"operator", "constant", "name"}

var (
	operatorGroups = [][]string{
		{"<", "<=", ">", ">=", "==", "!="}, {"===", "!=="}, {"+", "-", "*", "/", "%"}, {"&&", "||"}, {"and", "or"},
		{"+=", "-=", "*=", "="}, {"++", "--"}, {"&", "|", "^"}, {"<<", ">>"}, {"break", "continue"},
	}
	constantGroups = [][]string{{"true", "false"}, {"True", "False"}}
)

// nameReach is how many tokens away a name that replaces another may stand.
const nameReach = 40

// replacements lists what the ith token of a file may become under a kind of slip.
func replacements(kind string, tree *syntax.Tree, tokens []*syntax.Node, i int) []string {
	text := tree.Text(tokens[i])
	var choices []string
	switch {
	case kind == "operator" && text != "=":
		choices = groupOf(operatorGroups, text)
	case kind == "constant":
		choices = groupOf(constantGroups, text)
		if n, err := strconv.ParseUint(text, 10, 32); err == nil {
			choices = []string{strconv.FormatUint(n+1, 10), strconv.FormatUint(max(n, 1)-1, 10)}
		}
	case kind == "name" && tokens[i].Is(syntax.Identifier):
		for _, near := range tokens[max(i-nameReach, 0):min(i+nameReach, len(tokens))] {
			if near.Is(syntax.Identifier) {
				choices = append(choices, tree.Text(near))
			}
		}
	}
	slices.Sort(choices)
	return slices.DeleteFunc(slices.Compact(choices), func(choice string) bool { return choice == text })
}

func groupOf(groups [][]string, text string) []string {
	for _, group := range groups {
		if slices.Contains(group, text) {
			return slices.Clone(group)
		}
	}
	return nil
}

// slipsIn returns one slip, chosen evenly, at each token of a file that allows one.
func slipsIn(tree *syntax.Tree, kind string, tested func(line int) bool, random *rand.Rand) []slip {
	var slips []slip
	tokens := tree.Tokens()
	for i, token := range tokens {
		line := tree.File.Line(token.Start)
		if !tested(line) {
			continue
		}
		if choices := replacements(kind, tree, tokens, i); len(choices) > 0 {
			slips = append(slips, slip{
				Kind: kind, Path: tree.File.Path, Line: line, Offset: token.Start,
				Old: tree.Text(token), New: choices[random.IntN(len(choices))],
			})
		}
	}
	return slips
}
