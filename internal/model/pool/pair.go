package pool

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/darn/darn/internal/lang/all"
	"github.com/darn/darn/internal/source"
	"github.com/darn/darn/internal/syntax"
)

// LongestCode is the most buggy code, in bytes, that is worth showing as an example.
const LongestCode = 6000

// Pair returns the language, the bug and the fix of a patch: the functions that
// it changes, or all of a file in which it changes none.
func Pair(patch source.Patch) Example {
	var pair Example
	var buggy, fixed []string
	for _, change := range patch {
		language := all.ForFile(change.File.Path)
		if language == nil {
			continue
		}
		grammar := language.Grammar(change.File.Path)
		old, patched := source.Decode([]byte(change.File.Text)), source.Decode([]byte(change.Text()))
		before, after := functionsIn(grammar, old), functionsIn(grammar, patched)
		removed, added := without(before, after), without(after, before)
		if len(removed) == 0 || len(added) == 0 {
			removed, added = []string{old}, []string{patched}
		}
		pair.Language, buggy, fixed = language.Name, append(buggy, removed...), append(fixed, added...)
	}
	pair.Buggy, pair.Fixed = strings.Join(buggy, "\n\n"), strings.Join(fixed, "\n\n")
	return pair
}

// functionsIn returns the text of each outermost function.
func functionsIn(grammar *syntax.Grammar, text string) []string {
	tree, err := syntax.Parse(grammar, source.NewFile("", text))
	if err != nil {
		return nil
	}
	var texts []string
	end := 0
	for _, fn := range tree.Functions() {
		if fn.Node.Start >= end {
			texts, end = append(texts, text[tree.File.LineSpan(tree.File.Line(fn.Node.Start)).Start:fn.Node.End]), fn.Node.End
		}
	}
	return texts
}

func without(texts, others []string) []string {
	return slices.DeleteFunc(slices.Clone(texts), func(text string) bool { return slices.Contains(others, text) })
}

// CheckPair says why a bug and its fix would make no useful example, or returns nil.
func (e Example) CheckPair() error {
	switch {
	case strings.TrimSpace(e.Buggy) == strings.TrimSpace(e.Fixed):
		return errors.New("its fix changes no code")
	case len(e.Buggy) > LongestCode:
		return fmt.Errorf("its code is over %d bytes", LongestCode)
	}
	return nil
}
