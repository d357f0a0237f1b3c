package cc

import (
	"regexp"
	"strconv"
	"strings"

	"github.com/darn/darn/internal/lang"
	"github.com/darn/darn/internal/syntax"
)

// The pitfalls are among those that -Wall and clang-tidy warn of.
var remedies = []lang.Remedy{
	{Does: "compare the strings, not their addresses", Needs: "<string.h>",
		Mend: lang.Rewriting(syntax.Match(isC).And(syntax.Kinds("binary_expression")), `([^"=!]+?) ([!=]=) (".*")`, "strcmp($1, $3) $2 0")},
	{Does: "compare, where the condition assigned", Mend: lang.Rewriting(isAssignedInTest, `([^=]+)=( *(?:-?\d+|'.*'|NULL|nullptr|true|false))`, "$1==$2")},
	{Does: "change the element, not the loop's copy of it", Mend: lang.Rewriting(syntax.Kinds("for_range_loop"), `(for *\(auto) (\w+ *:.*[^=!<>]=[^=].*)`, "$1& $2")},
	{Does: "leave room for the final zero", Mend: lang.Rewriting(syntax.Kinds("call_expression"), `(malloc\(strlen\([^()]*\))\)`, "$1 + 1)")},
}

func isC(t *syntax.Tree, _ *syntax.Node) bool { return strings.HasSuffix(t.File.Path, ".c") }

func isAssignedInTest(_ *syntax.Tree, n *syntax.Node) bool {
	return n.Is(syntax.Assignment) && n.Parent.Field == "condition"
}

var (
	// GCC and Clang print a fix-it under the line and its caret, in the column where it goes.
	printedFixIt = regexp.MustCompile(`(?m)^(.*: (?:error|note): .*)\n *(\d+) \| (.*)\n +\| ([ ~]*\^[ ~]*)\n +\| ( *)([^|\s].*)$`)
	// GCC prints a line that it would add after plus signs.
	printedLine = regexp.MustCompile(`(?m)^(.*: note: .*)\n(?: *\d+ \| .*\n)* +\+\+\+ \|\+(.*)\n *(\d+) \| ?(.*)$`)
	token       = regexp.MustCompile(`^(?:\w+|->|::|[^\w\s])`)
)

func fixIts(messages string) (all []lang.FixIt) {
	for _, m := range printedLine.FindAllStringSubmatch(messages, -1) {
		line, _ := strconv.Atoi(m[3])
		all = append(all, lang.FixIt{Message: m[1], Line: line, Text: m[4], Ways: []string{m[2] + "\n" + m[4]}})
	}
	for _, m := range printedFixIt.FindAllStringSubmatch(messages, -1) {
		text, column, fix := m[3], len(m[5]), strings.TrimSpace(m[6])
		if column > len(text) || strings.Contains(fix, "  ") {
			continue
		}
		// The printed form does not say whether the token above it stays.
		before, after := text[:column], text[column:]
		replaced, inserted := before+fix+after[len(token.FindString(after)):], before+fix+after
		f := lang.FixIt{Message: m[1], Text: text, Ways: []string{inserted, replaced}}
		if strings.Trim(fix, "-") == "" {
			f.Ways = []string{before + after[min(len(fix), len(after)):]}
		} else if strings.Contains(m[1], "did you mean") || strings.Contains(m[1], "maybe you meant") {
			f.Ways = []string{replaced, inserted}
		}
		f.Line, _ = strconv.Atoi(m[2])
		all = append(all, f)
	}
	return all
}
