// Package tidy mends code by rule, and turns a model's reply into a patch.
package tidy

import (
	"slices"
	"strings"

	"github.com/darn/darn/internal/lang"
	"github.com/darn/darn/internal/source"
	"github.com/darn/darn/internal/syntax"
)

const byteOrderMark = "\xef\xbb\xbf"

// code is a parsed text with its language's rules.
type code struct {
	*syntax.Tree
	rules  *lang.Tidying
	tokens []*syntax.Node
}

func parse(language *lang.Language, file *source.File) (*code, error) {
	tree, err := syntax.Parse(language.Grammar(file.Path), file)
	if err != nil {
		return nil, err
	}
	return &code{Tree: tree, rules: rulesOf(language)}, nil
}

func rulesOf(language *lang.Language) *lang.Tidying {
	if language != nil {
		return language.Tidying
	}
	return &lang.Tidying{Lexis: lang.Lexis{Comment: "//"}}
}

// with parses another text as the same file. Past the parser's limits it is nil.
func (c *code) with(text string) *code {
	tree, err := c.Reparse(source.NewFile(c.File.Path, text))
	if err != nil {
		return nil
	}
	return &code{Tree: tree, rules: c.rules}
}

func (c *code) edited(edits []source.Edit) *code { return c.with(c.File.Edit(edits...).Text(c.File)) }

func (c *code) whole() source.Span { return source.Span{End: len(c.File.Text)} }

// flaw returns the first syntax error, or nil.
func (c *code) flaw() *lang.Flaw {
	if c.rules.Scan != nil {
		if flaw := c.rules.Scan(c.File.Text); flaw != nil {
			return flaw
		}
	}
	return c.treeFlaw()
}

func (c *code) treeFlaw() *lang.Flaw {
	errors := c.Errors()
	if len(errors) == 0 && c.rules.Check != nil {
		return c.rules.Check(c.Tree)
	} else if len(errors) == 0 {
		return nil
	}
	if first := errors[0]; first.Start == first.End && first.Kind != "ERROR" {
		return &lang.Flaw{Offset: first.Start, Reason: "missing " + first.Kind}
	}
	return &lang.Flaw{Offset: errors[0].Start, Reason: "invalid syntax"}
}

// tokensIn returns the tokens inside span, without comments and docstrings.
func (c *code) tokensIn(span source.Span) []*syntax.Node {
	if c.tokens == nil {
		c.tokens = slices.DeleteFunc(c.Tokens(), func(n *syntax.Node) bool { return c.isDocstring(n.Parent) })
	}
	from := func(offset int) int {
		i, _ := slices.BinarySearchFunc(c.tokens, offset, func(n *syntax.Node, offset int) int { return n.Start - offset })
		return i
	}
	return c.tokens[from(span.Start):from(span.End)]
}

func (c *code) isDocstring(n *syntax.Node) bool {
	return c.rules.Offside && n != nil && n.Statement && len(n.Children) == 1 && n.Children[0].Role == syntax.String
}

// word is a token's text, less the differences that change no meaning.
func (c *code) word(token *syntax.Node) string {
	text := strings.TrimSpace(strings.ReplaceAll(c.Text(token), "\r\n", "\n"))
	if token.Role == syntax.String && len(text) >= 2 && text[0] == '\'' && text[len(text)-1] == '\'' {
		if inner := text[1 : len(text)-1]; !strings.ContainsAny(inner, `"'\$#`) {
			return `"` + inner + `"`
		}
	}
	return text
}

func (c *code) words(span source.Span) []string {
	var words []string
	for _, token := range c.tokensIn(span) {
		words = append(words, c.word(token))
	}
	return words
}

// shape spells out the tree without its layout: equal shapes mean the same program.
func (c *code) shape() string {
	var out strings.Builder
	for _, token := range c.tokensIn(c.whole()) {
		out.WriteString(c.word(token))
		out.WriteByte(0)
		for n := token.Parent; n != nil; n = n.Parent {
			out.WriteByte(1)
		}
	}
	return out.String()
}

// tight returns span without the white space at its ends.
func (c *code) tight(span source.Span) source.Span {
	text := c.File.Slice(span)
	span.End -= len(text) - len(strings.TrimRight(text, " \t\r\n"))
	span.Start = min(span.End, span.Start+len(text)-len(strings.TrimLeft(text, " \t\r\n")))
	return span
}

func (c *code) lineStart(offset int) int {
	start := strings.LastIndexByte(c.File.Text[:offset], '\n') + 1
	if start == 0 && offset >= len(byteOrderMark) && strings.HasPrefix(c.File.Text, byteOrderMark) {
		return len(byteOrderMark)
	}
	return start
}

// lineEnd returns where the line that holds offset ends, before its terminator.
func (c *code) lineEnd(offset int) int {
	if i := strings.IndexAny(c.File.Text[offset:], "\r\n"); i >= 0 {
		return offset + i
	}
	return len(c.File.Text)
}

func (c *code) startsLine(offset int) bool {
	return strings.TrimLeft(c.File.Text[c.lineStart(offset):offset], " \t") == ""
}

// unit returns the commonest step of indentation, or "" where nothing is indented.
func (c *code) unit() string {
	votes, best := map[string]int{}, ""
	for n := range c.Root.Walk() {
		if !n.Statement || !c.startsLine(n.Start) {
			continue
		}
		outer := n.Parent
		for outer.Parent != nil && !outer.Statement {
			outer = outer.Parent
		}
		step, deeper := strings.CutPrefix(c.File.Indent(n.Start), c.File.Indent(outer.Start))
		if deeper && step != "" && outer.Parent != nil {
			if votes[step]++; votes[step] > votes[best] {
				best = step
			}
		}
	}
	return best
}

func indentOf(line string) string { return line[:len(line)-len(strings.TrimLeft(line, " \t"))] }

func columns(indent string) int { return len(indent) + 3*strings.Count(indent, "\t") }

// likeness is the share of words that a and b have in common, from 0 to 1.
func likeness(a, b []string) float64 {
	if len(a)+len(b) == 0 {
		return 1
	}
	counts, shared := make(map[string]int, len(a)), 0
	for _, word := range a {
		counts[word]++
	}
	for _, word := range b {
		if counts[word] > 0 {
			counts[word]--
			shared++
		}
	}
	return 2 * float64(shared) / float64(len(a)+len(b))
}
