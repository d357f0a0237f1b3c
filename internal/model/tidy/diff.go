package tidy

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"github.com/darn/darn/internal/source"
)

// A hunk is a part of a diff. Models miscount lines, so it is placed by its text.
type hunk struct {
	path string
	line int
	// Each line starts with a space, a minus or a plus.
	lines []string
}

var (
	hunkHeader = regexp.MustCompile(`^@@(?: -(\d+))?`)
	diffStart  = regexp.MustCompile(`(?m)^(?:@@ |@@$|--- .*\n\+\+\+ |<{5,} SEARCH)`)
)

func (b block) isDiff() bool {
	return b.info == "diff" || b.info == "patch" || diffStart.MatchString(b.text)
}

// hunksOf reads a unified diff, or pairs of text to search for and to put in its place.
func hunksOf(text string) []hunk {
	hunks := []hunk{{}}
	start := func(path string, line int) { hunks = append(hunks, hunk{path: path, line: line}) }
	lines, sign := strings.Split(strings.TrimRight(text, "\n"), "\n"), ""
	for i, line := range lines {
		h := &hunks[len(hunks)-1]
		switch header := hunkHeader.FindStringSubmatch(line); {
		case strings.HasPrefix(line, "<<<<<"):
			start(h.path, 0)
			sign = "-"
		case sign == "-" && strings.HasPrefix(line, "====="):
			sign = "+"
		case strings.HasPrefix(line, ">>>>>"):
			start(h.path, 0)
			sign = ""
		case sign != "":
			h.lines = append(h.lines, sign+line)
		case strings.HasPrefix(line, "+++ ") && i > 0 && strings.HasPrefix(lines[i-1], "--- "):
			path, _, _ := strings.Cut(line[4:], "\t")
			start(strings.Trim(path, `" `), 0)
		case strings.HasPrefix(line, "--- ") && i+1 < len(lines) && strings.HasPrefix(lines[i+1], "+++ "),
			strings.HasPrefix(line, "diff --git "), strings.HasPrefix(line, `\ `):
			if line[0] == 'd' {
				start(h.path, 0)
			}
		case header != nil:
			number, _ := strconv.Atoi(header[1])
			start(h.path, number)
		case line == "" || !strings.Contains("+- ", line[:1]):
			h.lines = append(h.lines, " "+line)
		default:
			h.lines = append(h.lines, line)
		}
	}
	var changing []hunk
	for _, h := range hunks {
		if len(h.side('+')) != len(h.lines) || len(h.side('-')) != len(h.lines) {
			changing = append(changing, h)
		}
	}
	return changing
}

// side returns the hunk's lines other than those with the given sign.
func (h hunk) side(without byte) []string {
	var lines []string
	for _, line := range h.lines {
		if line[0] != without {
			lines = append(lines, line[1:])
		}
	}
	return lines
}

func squeezed(line string) string {
	return strings.Join(strings.Fields(strings.TrimPrefix(line, byteOrderMark)), "")
}

// place returns the file's line for each old line of the hunk that is not blank.
// Of several places it takes the one nearest to the line near.
func (h hunk) place(file *source.File, near int) []int {
	var want []string
	for _, line := range h.side('+') {
		if line = squeezed(line); line != "" {
			want = append(want, line)
		}
	}
	var numbers, best []int
	var have []string
	for n := 1; n <= file.LineCount(); n++ {
		if line := squeezed(file.LineText(n)); line != "" {
			numbers, have = append(numbers, n), append(have, line)
		}
	}
	distance := func(line int) int { return max(line-near, near-line) }
	for i := 0; len(want) > 0 && i+len(want) <= len(have); i++ {
		j := 0
		for j < len(want) && have[i+j] == want[j] {
			j++
		}
		if j == len(want) && (best == nil || distance(numbers[i]) < distance(best[0])) {
			best = numbers[i : i+j]
		}
	}
	return best
}

// edit returns the hunk as an edit to file, indented as the file is.
func (h hunk) edit(file *source.File, focus source.Span) (source.Edit, error) {
	newline := file.Newline()
	if file.Text == "" {
		return source.Edit{New: strings.Join(h.side('-'), newline) + newline}, nil
	}
	if h.line == 0 {
		h.line = file.Line(focus.Start)
	}
	numbers := h.place(file, h.line)
	if numbers == nil {
		return source.Edit{}, fmt.Errorf("%w: the lines that its diff changes are not in %s", ErrMisfit, file.Path)
	}
	indents := indentMap{}
	at := 0
	for _, line := range h.side('+') {
		if squeezed(line) != "" {
			indents[indentOf(line)] = indentOf(file.LineText(numbers[at]))
			at++
		}
	}
	var out strings.Builder
	next, rest := numbers[0], numbers
	for _, line := range h.lines {
		sign, text := line[0], line[1:]
		switch {
		case sign == '+':
			out.WriteString(indents.convert(text) + newline)
		case squeezed(text) != "":
			for ; next <= rest[0]; next++ {
				if sign == ' ' || next < rest[0] {
					out.WriteString(file.LineText(next) + newline)
				}
			}
			rest = rest[1:]
		case len(rest) > 0 && next < rest[0]:
			if next++; sign == ' ' {
				out.WriteString(file.LineText(next-1) + newline)
			}
		}
	}
	edit := source.Edit{Start: file.LineSpan(numbers[0]).Start, End: file.LineSpan(next - 1).End, New: out.String()}
	if !strings.HasSuffix(file.Slice(edit.Span()), "\n") {
		edit.New = strings.TrimSuffix(edit.New, newline)
	}
	if edit.Start == 0 && strings.HasPrefix(file.Text, byteOrderMark) {
		edit.New = byteOrderMark + strings.ReplaceAll(edit.New, byteOrderMark, "")
	}
	return edit, nil
}

// An indentMap gives the file's indentation for that of a diff's old lines.
type indentMap map[string]string

func (m indentMap) convert(line string) string {
	if strings.TrimSpace(line) == "" {
		return ""
	}
	indent := indentOf(line)
	for n := len(indent); n >= 0; n-- {
		if base, ok := m[indent[:n]]; ok {
			extra := indent[n:]
			if strings.HasPrefix(base, "\t") {
				extra = strings.ReplaceAll(extra, "    ", "\t")
			}
			return base + extra + line[len(indent):]
		}
	}
	return line
}
