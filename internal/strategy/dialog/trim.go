package dialog

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
)

var (
	colour = regexp.MustCompile("\x1b\\[[0-9;]*[A-Za-z]")
	// statesFailure matches the lines in which runners and compilers say what went wrong.
	statesFailure = regexp.MustCompile(`^(E|>) |\bFAIL|\bpanic:|\w*(Error|Exception|Failure)\b|\berror\b|(?i:\b(assert\w*|expected|actual|want|got|received)\b)`)
	namesPlace    = regexp.MustCompile(`\.\w{1,4}(:|", line |\()\d+`)
)

const longestLine = 240

// Trim shortens the output of a test or a compiler to about limit bytes. It
// keeps the lines that state the failure and those near them, wherever they
// are, then the places that it names, then both ends.
func Trim(output string, limit int) string {
	output = strings.ReplaceAll(colour.ReplaceAllString(strings.ToValidUTF8(output, "?"), ""), "\r\n", "\n")
	if output = strings.TrimRight(output, " \t\n"); len(output) <= limit {
		return output
	}
	lines := strings.Split(output, "\n")
	var failures, places []int
	for i, line := range lines {
		if len(line) > longestLine {
			lines[i] = cut(line, 0, longestLine*2/3) + cut(line[len(line)-longestLine/3:], 0, longestLine)
		}
		if statesFailure.MatchString(lines[i]) {
			failures = append(failures, i)
		} else if namesPlace.MatchString(lines[i]) {
			places = append(places, i)
		}
	}
	kept, seen := make([]bool, len(lines)), map[string]bool{}
	keep := func(i int) {
		// A line is kept once, or deep recursion would fill the space.
		if 0 <= i && i < len(lines) && !seen[lines[i]] && len(lines[i])+len(gap(1000)) < limit {
			limit -= len(lines[i]) + 1
			if (i == 0 || !kept[i-1]) && (i+1 == len(lines) || !kept[i+1]) {
				limit -= len(gap(1000))
			}
			kept[i], seen[lines[i]] = true, true
		}
	}
	failures = fromBothEnds(failures)
	for _, i := range failures[:min(len(failures), 8)] {
		keep(i)
	}
	for _, i := range failures[:min(len(failures), 2)] {
		for _, offset := range []int{1, -1, 2, -2, 3} {
			keep(i + offset)
		}
	}
	for _, i := range slices.Concat(failures, fromBothEnds(places)) {
		keep(i)
	}
	for i := range min(len(lines), 8) {
		keep(len(lines) - 1 - i)
		keep(i)
	}
	return joinKept(lines, kept)
}

// fromBothEnds orders items first, last, second, and so on. A compiler's first
// message matters most, and a traceback's last.
func fromBothEnds(items []int) []int {
	ordered := make([]int, len(items))
	for i := range ordered {
		if ordered[i] = items[i/2]; i%2 == 1 {
			ordered[i] = items[len(items)-1-i/2]
		}
	}
	return ordered
}

func gap(lines int) string { return fmt.Sprintf("[%d lines left out]", lines) }

func joinKept(lines []string, kept []bool) string {
	var out []string
	for i := 0; i < len(lines); i++ {
		start := i
		for i < len(lines) && !kept[i] {
			i++
		}
		if i > start {
			out = append(out, gap(i-start))
		}
		if i < len(lines) {
			out = append(out, lines[i])
		}
	}
	return strings.Join(out, "\n")
}

// cut returns at most length bytes of text from start, and marks what it drops.
func cut(text string, start, length int) string {
	start = min(start, len(text))
	end := min(start+length, len(text))
	part := strings.ToValidUTF8(text[start:end], "")
	if start > 0 {
		part = "[...]" + part
	}
	if end < len(text) {
		part += "[...]"
	}
	return part
}

// contrast cuts two values to limit bytes around the place where they part.
func contrast(expected, actual string, limit int) (string, string) {
	same := 0
	for same < len(expected) && same < len(actual) && expected[same] == actual[same] {
		same++
	}
	start := 0
	if max(len(expected), len(actual)) > limit {
		start = max(0, same-limit/3)
	}
	return cut(expected, start, limit), cut(actual, start, limit)
}
