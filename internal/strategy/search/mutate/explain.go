package mutate

import (
	"fmt"
	"strings"
)

// A remark is an explanation that is put into words only if it is needed, as few are.
type remark struct{ format, first, second string }

// Explain says in one line what the candidate does.
func (c *Candidate) Explain() string {
	verb := c.verb
	if verb.format == "" {
		after, _ := c.file.edited(c.focus, c.Edits)
		verb.format = "replace %s with %s"
		verb.first, verb.second = aroundDifference(oneLine(c.file.tree.File.Slice(c.focus)), oneLine(after))
	}
	code := []any{quote(verb.first), quote(verb.second)}
	line := fmt.Sprintf(verb.format, code[:strings.Count(verb.format, "%s")]...)
	if c.places > 1 {
		line += fmt.Sprintf(", in %d places", c.places)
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
