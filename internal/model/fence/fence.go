// Package fence finds Markdown's blocks of code in what a model wrote.
package fence

import (
	"regexp"
	"slices"
	"strings"
)

// A Block is the code between two fences.
type Block struct {
	// Info follows the opening fence. Text has neither the fence's indentation nor a final newline.
	Info, Text string
	// It takes the lines [Start, End), fences included.
	Start, End int
	// Cut says that the text ended inside it.
	Cut bool
}

// Models also open a block at the end of a sentence.
var opening = regexp.MustCompile("^([ \t]*)(?:[^`]*[:.] *)?(```+|~~~+)[ \t]*([^`]*)$")

func match(line string) []string {
	// The pattern is too slow to try on every line.
	if !strings.Contains(line, "```") && !strings.Contains(line, "~~~") {
		return nil
	}
	return opening.FindStringSubmatch(line)
}

// In reports whether a line has a fence, and returns what follows that.
func In(line string) (info string, found bool) {
	if parts := match(line); parts != nil {
		return strings.TrimSpace(parts[3]), true
	}
	return "", false
}

// Starts reports whether a line has a fence, and nothing before it.
func Starts(line string) bool {
	parts := match(line)
	return parts != nil && strings.HasPrefix(line, parts[1]+parts[2])
}

// First returns the first block that starts at or after a line.
func First(lines []string, from int) (Block, bool) {
	at := slices.IndexFunc(lines[from:], func(line string) bool { return match(line) != nil })
	if at < 0 {
		return Block{}, false
	}
	open := match(lines[from+at])
	margin, marks := open[1], open[2]
	b := Block{Info: strings.TrimSpace(open[3]), Start: from + at, End: len(lines), Cut: true}
	var body []string
	for i, line := range lines[b.Start+1:] {
		// A fence that is indented further belongs to the code's own documentation.
		bare := strings.TrimSpace(line)
		if strings.HasPrefix(bare, marks) && strings.Trim(bare, "`~") == "" && strings.Index(line, bare) < len(margin)+4 {
			b.End, b.Cut = b.Start+i+2, false
			break
		}
		body = append(body, line)
	}
	if !slices.ContainsFunc(body, func(line string) bool { return strings.TrimSpace(line) != "" && !strings.HasPrefix(line, margin) }) {
		for i := range body {
			body[i] = strings.TrimPrefix(body[i], margin)
		}
	}
	b.Text = strings.Join(body, "\n")
	return b, true
}

// Blocks returns all the blocks, in order.
func Blocks(lines []string) (blocks []Block) {
	for b, found := First(lines, 0); found; b, found = First(lines, b.End) {
		blocks = append(blocks, b)
	}
	return blocks
}

// LeftOpen reports whether text ends inside a block.
func LeftOpen(text string) bool {
	blocks := Blocks(strings.Split(text, "\n"))
	return len(blocks) > 0 && blocks[len(blocks)-1].Cut
}
