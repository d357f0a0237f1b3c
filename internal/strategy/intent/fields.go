package intent

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/darn/darn/internal/model/fence"
)

// A field is one "LABEL 3: value" of a reply.
type field struct {
	label string
	// number is 0 if there is none.
	number int
	value  string
}

var (
	// labelLine allows for the bullets, headings and bold type that models add.
	labelLine = regexp.MustCompile(`^[\s>#*_-]*(?:\d+[.)][\s*_]*)?([A-Za-z]+)[ #]*(\d{0,4})(\*\*|__)?\s*:(.*)$`)
	digits    = regexp.MustCompile(`\d+`)
)

// fieldsOf returns a reply's fields with the given upper-case labels, in order.
// A value is a code block, or else runs to the end of its paragraph.
func fieldsOf(reply string, labels ...string) []field {
	lines := strings.Split(strings.ReplaceAll(reply, "\r\n", "\n"), "\n")
	var fields []field
	for i := 0; i < len(lines); i++ {
		f, ok := labelled(lines[i])
		if !ok || !slices.Contains(labels, f.label) {
			continue
		}
		var taken int
		if f.value == "" {
			f.value, taken = blockAt(lines[i+1:])
		}
		if taken == 0 {
			taken = paragraphLength(lines[i+1:], labels)
			f.value = unquote(strings.TrimSpace(strings.Join(append([]string{f.value}, lines[i+1:i+1+taken]...), "\n")))
		}
		fields, i = append(fields, f), i+taken
	}
	return fields
}

func labelled(line string) (field, bool) {
	match := labelLine.FindStringSubmatch(line)
	if match == nil {
		return field{}, false
	}
	value := match[4]
	if opened := strings.Contains(line[:strings.Index(line, match[1])], "**"); opened && match[3] == "" {
		value = strings.Replace(value, "**", "", 1)
	}
	number, _ := strconv.Atoi(match[2])
	return field{strings.ToUpper(match[1]), number, strings.TrimSpace(value)}, true
}

// allLabels end a value even where they are not wanted.
var allLabels = []string{"PLACE", "FILE", "INTENT", "FAULTY", "TEST", "INPUT", "EXPECTED", "CAUSE"}

func paragraphLength(lines, labels []string) int {
	for i, line := range lines {
		f, ok := labelled(line)
		if ok && (slices.Contains(labels, f.label) || slices.Contains(allLabels, f.label)) || strings.TrimSpace(line) == "" || fence.Starts(line) {
			return i
		}
	}
	return len(lines)
}

// blockAt returns the code block with which lines begin, and how many lines it
// takes. That is 0 if there is none, or it is never closed.
func blockAt(lines []string) (string, int) {
	start := slices.IndexFunc(lines, func(line string) bool { return strings.TrimSpace(line) != "" })
	if start >= 0 && fence.Starts(lines[start]) {
		if b, _ := fence.First(lines, start); !b.Cut {
			return b.Text, b.End
		}
	}
	return "", 0
}

// longestBlock returns a reply's longest code block, or "".
func longestBlock(reply string) string {
	lines := strings.Split(strings.ReplaceAll(reply, "\r\n", "\n"), "\n")
	longest := ""
	for _, b := range fence.Blocks(lines) {
		if !b.Cut && len(b.Text) > len(longest) {
			longest = b.Text
		}
	}
	return longest
}

func unquote(value string) string {
	if inner := strings.Trim(value, "`"); strings.HasPrefix(value, "`") && strings.HasSuffix(value, "`") && !strings.Contains(inner, "`") {
		return inner
	}
	return value
}

// valuesOf returns the values under one label that are not empty.
func valuesOf(reply, label string) []string {
	var values []string
	for _, f := range fieldsOf(reply, label) {
		if f.value != "" {
			values = append(values, f.value)
		}
	}
	return values
}

// numbersOf returns the numbers on the last line with a label, and whether there is such a line.
func numbersOf(reply, label string) ([]int, bool) {
	values := valuesOf(reply, label)
	if len(values) == 0 {
		return nil, false
	}
	line := firstLine(values[len(values)-1])
	if isNone(line) {
		return nil, true
	}
	var numbers []int
	for _, text := range digits.FindAllString(line, -1) {
		if n, err := strconv.Atoi(text); err == nil {
			numbers = append(numbers, n)
		}
	}
	return numbers, numbers != nil
}

var none = regexp.MustCompile(`(?i)^\W*none\b`)

func isNone(value string) bool { return none.MatchString(value) }

func firstLine(text string) string {
	line, _, _ := strings.Cut(text, "\n")
	return strings.TrimSpace(line)
}

// oneLine joins the words of text with single spaces.
func oneLine(text string) string { return strings.Join(strings.Fields(text), " ") }
