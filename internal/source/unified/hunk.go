package unified

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/darn/darn/internal/source"
)

const bom = "\ufeff"

// A fit says how well hunks matched their files.
type fit struct {
	// offset sums how many lines they lay from their stated places.
	offset int
	// matched counts their lines, and loose the hunks that matched only with white space aside.
	matched, loose int
}

func (f fit) betterThan(other fit) bool {
	return cmp.Or(f.offset-other.offset, other.matched-f.matched, f.loose-other.loose) < 0
}

// Edit returns the edit that one hunk makes to a file, nearest to a 1-based
// line. Each of its lines starts with a space, a minus or a plus.
func Edit(file *source.File, marked []string, near int) (source.Edit, error) {
	var h hunk
	for _, text := range marked {
		h.lines = append(h.lines, line{mark: text[0], text: strings.TrimPrefix(text[1:], bom)})
	}
	t := split(file.Text)
	if len(t.lines) > 0 && !slices.ContainsFunc(h.old(), func(l line) bool { return !isBlank(l.text) }) {
		return source.Edit{}, errors.New("it has no line of the file")
	}
	from, to, lines, err := t.replacement(h, max(near-1, 0), &fit{})
	if err != nil {
		return source.Edit{}, err
	}
	start := len(t.mark) + len(strings.Join(t.lines[:from], ""))
	old := strings.Join(t.lines[from:to], "")
	edit := source.Edit{Start: start, End: start + len(old), New: t.join(lines)}
	if old != "" && !isEnded(old) {
		edit.New = strings.TrimSuffix(edit.New, t.newline)
	}
	return edit, nil
}

// A text is a file's lines, each with its end, after any byte order mark.
type text struct {
	mark, newline string
	lines         []string
}

func split(content string) text {
	file := source.NewFile("", strings.TrimPrefix(content, bom))
	t := text{mark: content[:len(content)-len(file.Text)], newline: file.Newline()}
	for n := 1; file.Text != "" && n <= file.LineCount(); n++ {
		t.lines = append(t.lines, file.Slice(file.LineSpan(n)))
	}
	return t
}

func (t text) join(lines []string) string {
	var out strings.Builder
	for i, line := range lines {
		if out.WriteString(line); i+1 < len(lines) && !isEnded(line) {
			out.WriteString(t.newline)
		}
	}
	return out.String()
}

func isEnded(line string) bool { return strings.HasSuffix(line, "\n") || strings.HasSuffix(line, "\r") }
func isBlank(line string) bool { return strings.TrimSpace(line) == "" }

// applyHunks keeps every byte that the hunks do not change, and ends new lines
// as the file's are ended.
func applyHunks(content string, hunks []hunk, total *fit) (string, error) {
	t := split(content)
	growth := 0
	for n, h := range hunks {
		stated := h.before
		if stated != unplaced {
			stated = max(stated+growth, 0)
		}
		if t.newline == "\r" {
			h = h.splitAtCR(isEnded(content))
		}
		from, to, lines, err := t.replacement(h, stated, total)
		if err != nil {
			return "", fmt.Errorf("hunk %d: %w", n+1, err)
		}
		t.lines = slices.Replace(t.lines, from, to, lines...)
		growth += len(lines) - (to - from)
	}
	return t.mark + t.join(t.lines), nil
}

// splitAtCR cuts up what diff and git take for one line.
func (h hunk) splitAtCR(ended bool) hunk {
	whole := h.lines
	h.lines = nil
	for _, l := range whole {
		for text := range strings.SplitSeq(l.text, "\r") {
			h.lines = append(h.lines, line{mark: l.mark, text: text})
		}
		h.lines[len(h.lines)-1].unended = l.unended && !ended
	}
	return h
}

func (h hunk) old() []line {
	return slices.DeleteFunc(slices.Clone(h.lines), func(l line) bool { return l.mark == '+' })
}

// replacement returns what a hunk puts in place of the lines [from, to).
func (t text) replacement(h hunk, stated int, total *fit) (from, to int, lines []string, err error) {
	old := h.old()
	if from, to, err = find(t.lines, old, stated); err != nil {
		return 0, 0, nil, err
	}
	if total.matched += min(len(old), to-from); stated != unplaced {
		total.offset += distance(from, stated)
	}
	found := t.lines[from:to]
	if !slices.EqualFunc(found, old, func(a string, b line) bool { return trimmed(a) == trimmed(b.text) }) {
		total.loose++
	}
	return from, to, h.rewrite(found, t.newline), nil
}

func distance(a, b int) int { return max(a-b, b-a) }

func trimmed(line string) string  { return strings.TrimRight(line, " \t\r\n") }
func squeezed(line string) string { return strings.Join(strings.Fields(line), "") }

// A likeness is a way to compare lines.
type likeness struct {
	key        func(string) string
	skipsBlank bool
}

// likenesses has the strictest first.
var likenesses = []likeness{{key: trimmed}, {key: squeezed}, {key: squeezed, skipsBlank: true}}

// keys returns what is compared of the lines, and which line each is from.
func (like likeness) keys(lines []string) (keys []string, numbers []int) {
	for n, line := range lines {
		if key := like.key(line); key != "" || !like.skipsBlank {
			keys, numbers = append(keys, key), append(numbers, n)
		}
	}
	return keys, numbers
}

// find returns where old occurs in lines, nearest to the stated place.
func find(lines []string, old []line, stated int) (from, to int, err error) {
	if len(old) == 0 && (stated != unplaced || len(lines) == 0) {
		from = min(max(stated, 0), len(lines))
		return from, from, nil
	}
	var wanted []string
	for _, l := range old {
		wanted = append(wanted, l.text)
	}
	var want, have []string
	for _, like := range likenesses {
		var numbers []int
		want, _ = like.keys(wanted)
		have, numbers = like.keys(lines)
		from = unplaced
		for at := 0; len(want) > 0 && at+len(want) <= len(have); at++ {
			if !slices.Equal(have[at:at+len(want)], want) {
				continue
			}
			if from != unplaced && stated == unplaced {
				return 0, 0, errors.New("it has no line numbers, and fits in several places")
			}
			if from == unplaced || distance(numbers[at], stated) < distance(from, stated) {
				from, to = numbers[at], numbers[at+len(want)-1]+1
			}
		}
		if from != unplaced {
			return from, to, nil
		}
	}
	for _, text := range wanted {
		if !isBlank(text) && !slices.Contains(have, squeezed(text)) {
			return 0, 0, fmt.Errorf("the file has no line %.80q", strings.TrimSpace(text))
		}
	}
	return 0, 0, errors.New("the file does not have its lines in that order")
}

// rewrite returns what takes the place of found, the file's own form of the
// hunk's old lines. Either may have blank lines that the other lacks.
func (h hunk) rewrite(found []string, newline string) (out []string) {
	reindent := reindenter(found, h.old())
	for _, l := range h.lines {
		if l.mark == '+' {
			text := l.text
			if !isBlank(text) {
				text = reindent(indent(text)) + text[len(indent(text)):]
			}
			if !l.unended {
				text += newline
			}
			out = append(out, text)
			continue
		}
		for !isBlank(l.text) && isBlank(found[0]) {
			out, found = append(out, found[0]), found[1:]
		}
		if len(found) > 0 && isBlank(found[0]) == isBlank(l.text) {
			if l.mark == ' ' {
				out = append(out, found[0])
			}
			found = found[1:]
		}
	}
	return out
}

// reindenter returns what turns the diff's indentation into the file's, since a
// diff that was copied from a screen has spaces where the file has tabs, and a
// model may leave out the margin.
func reindenter(found []string, old []line) func(string) string {
	found = slices.DeleteFunc(slices.Clone(found), isBlank)
	known, tab := map[string]string{}, "\t"
	for i, l := range slices.DeleteFunc(old, func(l line) bool { return isBlank(l.text) }) {
		given, own := indent(l.text), indent(found[i])
		known[given] = own
		if tab == "\t" && strings.Contains(own, "\t") && !strings.Contains(given, "\t") {
			tab = "    "
		}
		for _, spaces := range []string{"  ", "    ", "        "} {
			if given != own && given == strings.ReplaceAll(own, "\t", spaces) {
				tab = spaces
			}
		}
	}
	return func(given string) string {
		n := len(given)
		for ; n > 0; n-- {
			if _, ok := known[given[:n]]; ok {
				break
			}
		}
		return known[given[:n]] + strings.ReplaceAll(given[n:], tab, "\t")
	}
}

func indent(text string) string { return text[:len(text)-len(strings.TrimLeft(text, " \t"))] }

func (h hunk) reversed() hunk {
	back := hunk{before: h.after, after: h.before}
	for _, l := range h.lines {
		switch l.mark {
		case '+':
			l.mark = '-'
		case '-':
			l.mark = '+'
		}
		back.lines = append(back.lines, l)
	}
	return back
}
