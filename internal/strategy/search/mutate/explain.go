package mutate

import (
	"fmt"
	"strings"
)

// Explain says in one line what the candidate does.
func (c *Candidate) Explain() string {
	after, _ := c.file.edited(c.focus, c.Edits)
	line := c.verb
	if line == "" {
		before := c.file.tree.File.Slice(c.focus)
		before, after = aroundDifference(oneLine(before), oneLine(after))
		line = fmt.Sprintf("replace %s with %s", quote(before), quote(after))
	}
	if c.places > 1 {
		line += fmt.Sprintf(", and likewise in %d places in all", c.places)
	}
	return line
}

const longestQuote = 60

func oneLine(code string) string { return strings.Join(strings.Fields(code), " ") }

// aroundDifference drops the shared start of two long texts, so that a quote shows where they differ.
func aroundDifference(a, b string) (string, string) {
	shared := commonPrefix(a, b)
	if cut := strings.LastIndexByte(a[:max(0, shared-longestQuote/4)], ' '); cut > 0 && max(len(a), len(b)) > longestQuote {
		return "…" + a[cut:], "…" + b[cut:]
	}
	return a, b
}

func quote(code string) string {
	if runes := []rune(oneLine(code)); len(runes) > longestQuote {
		return "`" + string(runes[:longestQuote]) + "…`"
	}
	return "`" + strings.ToValidUTF8(oneLine(code), "?") + "`"
}

func commonPrefix(a, b string) int {
	n := 0
	for n < len(a) && n < len(b) && a[n] == b[n] {
		n++
	}
	return n
}
