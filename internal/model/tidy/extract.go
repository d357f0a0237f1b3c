package tidy

import (
	"slices"
	"strings"

	"github.com/darn/darn/internal/lang/kit/lex"
	"github.com/darn/darn/internal/source"
)

// extract returns the code in a text that is really a chat reply.
func (c *cleaner) extract(text string) (string, bool) {
	reply := strings.TrimPrefix(text, c.Prompt)
	isFenced := strings.Contains(reply, "```") && c.hasFence(text)
	if c.now = (version{}); !isFenced || c.rules.Scan == nil {
		c.now = c.examine(text)
		if c.now.problem == nil || !isFenced && !c.isProse(c.now) {
			return "", false
		}
	}
	blocks := blocksOf(reply)
	// A completion may close a fence that its prompt opened.
	if head, _, _ := strings.Cut(withoutReasoning(reply), "```"); isFenced && c.Generated && strings.Count(reply, "```")%2 == 1 {
		blocks = append(unfenced(strings.Split(strings.ReplaceAll(head, "\r\n", "\n"), "\n")), blocks...)
	}
	chosen := c.choose(blocks[:min(len(blocks), maxBlocks)])
	if chosen == nil {
		return "", false
	}
	joined := strings.Join(chosen, "\n")
	if newline := source.NewFile("", reply).Newline(); newline != "\n" {
		joined = strings.ReplaceAll(joined, "\n", newline)
	}
	return text[:len(text)-len(reply)] + joined, true
}

// hasFence reports whether a line outside strings and comments starts with a fence.
func (c *cleaner) hasFence(text string) bool {
	lexis := c.rules.Lexis
	lexis.LongQuotes = slices.DeleteFunc(slices.Clone(lexis.LongQuotes), func(quote string) bool { return len(quote) == 1 })
	return slices.ContainsFunc(lex.Scan(text, lexis), func(t lex.Token) bool { return t.First && strings.HasPrefix(text[t.Start:], "```") })
}

// isProse reports whether a generated text's syntax error is a sentence or a reasoning block.
func (c *cleaner) isProse(v version) bool {
	file := source.NewFile("", v.text)
	return c.Generated && (isProse(file.LineText(file.Line(v.problem.Offset))) || withoutReasoning(v.text) != v.text)
}

// choose returns the blocks that make up the answer, in order. Of two that
// define a name the first counts, unless the reply presents the other as better.
func (c *cleaner) choose(blocks []block) []string {
	type choice struct {
		block
		names []string
	}
	var chosen []choice
	var broken []string
	defined := false
	for i, b := range blocks {
		if b.isDiff() || strings.HasPrefix(strings.TrimSpace(b.text), ">>>") {
			continue
		}
		continues := c.Prompt != "" && i == 0 && indentOf(b.text) != ""
		// Most blocks are examples, which need no parsing to be told.
		mayDefine := !c.rules.Offside || slices.ContainsFunc([]string{"def", "class", "import", "lambda"}, func(word string) bool { return strings.Contains(b.text, word+" ") })
		if c.Generated && !mayDefine && !continues {
			continue
		}
		v := version{}
		if len(blocks) > 1 {
			v = c.examine(b.text)
			c.seen = append(c.seen, v)
		}
		if v.code == nil || v.problem != nil {
			// A function's body on its own continues the prompt.
			if continues || len(blocks) == 1 {
				chosen, defined = append(chosen, choice{block: b}), true
			} else if strings.Contains(b.text, c.Entry+"(") {
				broken = append(broken, b.text)
			}
			continue
		}
		next, imports := choice{block: b}, false
		for _, it := range v.outline() {
			if imports = imports || it.kind == imported; it.defines() {
				next.names = append(next.names, it.name)
			}
		}
		rival := slices.IndexFunc(chosen, func(other choice) bool {
			return slices.ContainsFunc(other.names, func(name string) bool { return slices.Contains(next.names, name) })
		})
		switch {
		case rival >= 0 && b.standing() > max(chosen[rival].standing(), 0) || rival >= 0 && chosen[rival].standing() < -1:
			chosen = append(chosen, next)
		case rival < 0 && (next.names != nil || imports || !c.Generated && b.info != ""):
			chosen, defined = append(chosen, next), defined || next.names != nil && (c.Entry == "" || slices.Contains(next.names, c.Entry))
		}
	}
	var texts []string
	for _, ch := range chosen {
		texts = append(texts, ch.text)
	}
	switch {
	case !defined && broken != nil:
		return append(texts, broken[0])
	case texts == nil && len(blocks) > 0:
		return []string{blocks[0].text}
	}
	return texts
}
