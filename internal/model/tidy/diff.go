package tidy

import (
	"cmp"
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"github.com/darn/darn/internal/source"
	"github.com/darn/darn/internal/source/unified"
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
	diffStart  = regexp.MustCompile(`(?m)^(?:[ \t]*@@ -\d|@@ |@@$|--- .*\n\+\+\+ |<{5,} SEARCH)`)
)

func (b block) isDiff() bool {
	return b.info == "diff" || b.info == "patch" || diffStart.MatchString(b.text)
}

// hunksOf reads a unified diff, or pairs of text to search for and to put in its place.
func hunksOf(text string) []hunk {
	hunks := []hunk{{}}
	start := func(path string, line int) { hunks = append(hunks, hunk{path: path, line: line}) }
	lines, sign := strings.Split(strings.TrimRight(text, "\n"), "\n"), ""
	for i := range lines {
		unified.Unindent(lines[i:])
		line := lines[i]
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

// edit returns the hunk as an edit to file. Without a line number, it goes nearest to the focus.
func (h hunk) edit(file *source.File, focus source.Span) (source.Edit, error) {
	if file.Text == "" {
		return source.Edit{New: strings.Join(h.side('-'), "\n") + "\n"}, nil
	}
	edit, err := unified.Edit(file, h.lines, cmp.Or(h.line, file.Line(focus.Start)))
	if err != nil {
		return edit, fmt.Errorf("%w: the lines that its diff changes are not in %s", ErrMisfit, file.Path)
	}
	return edit, nil
}
