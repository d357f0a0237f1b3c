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

// applyHunks keeps every byte that the hunks do not change, and ends new lines
// as the file's are ended.
func applyHunks(text string, hunks []hunk, total *fit) (string, error) {
	body := strings.TrimPrefix(text, bom)
	lines := slices.Collect(strings.Lines(body))
	newline := source.NewFile("", body).Newline()
	growth := 0
	for n, h := range hunks {
		old := slices.DeleteFunc(slices.Clone(h.lines), func(l line) bool { return l.mark == '+' })
		stated := h.before
		if stated != unplaced {
			stated = max(stated+growth, 0)
		}
		at, err := find(lines, old, stated)
		if err != nil {
			return "", fmt.Errorf("hunk %d: %w", n+1, err)
		}
		if total.matched += len(old); stated != unplaced {
			total.offset += distance(at, stated)
		}
		if !alike(lines[at:at+len(old)], old, likenesses[0]) {
			total.loose++
		}
		replacement := h.rewrite(lines[at:at+len(old)], old, newline)
		lines = slices.Replace(lines, at, at+len(old), replacement...)
		growth += len(replacement) - len(old)
	}
	var out strings.Builder
	out.WriteString(text[:len(text)-len(body)])
	for i, text := range lines {
		if out.WriteString(text); i+1 < len(lines) && !strings.HasSuffix(text, "\n") {
			out.WriteString(newline)
		}
	}
	return out.String(), nil
}

func distance(a, b int) int { return max(a-b, b-a) }

// likenesses are the ways to compare lines, strictest first.
var likenesses = []func(string) string{
	func(text string) string { return strings.TrimRight(text, " \t\r\n") },
	func(text string) string { return strings.Join(strings.Fields(text), "") },
}

func alike(lines []string, old []line, like func(string) string) bool {
	return slices.EqualFunc(lines, old, func(a string, b line) bool { return like(a) == like(b.text) })
}

// find returns where old occurs in lines, nearest to the stated place.
func find(lines []string, old []line, stated int) (int, error) {
	if len(old) == 0 && (stated != unplaced || len(lines) == 0) {
		return min(max(stated, 0), len(lines)), nil
	}
	for _, like := range likenesses {
		best := unplaced
		for at := 0; at+len(old) <= len(lines); at++ {
			if !alike(lines[at:at+len(old)], old, like) {
				continue
			}
			if best != unplaced && stated == unplaced {
				return 0, errors.New("it has no line numbers, and fits in several places")
			}
			if best == unplaced || distance(at, stated) < distance(best, stated) {
				best = at
			}
			if stated != unplaced && at >= stated {
				break
			}
		}
		if best != unplaced {
			return best, nil
		}
	}
	return 0, missing(lines, old)
}

func missing(lines []string, old []line) error {
	loosest := likenesses[len(likenesses)-1]
	present := map[string]bool{}
	for _, text := range lines {
		present[loosest(text)] = true
	}
	for _, l := range old {
		if key := loosest(l.text); key != "" && !present[key] {
			return fmt.Errorf("the file has no line %.80q", strings.TrimSpace(l.text))
		}
	}
	return errors.New("the file does not have its lines in that order")
}

// rewrite returns what takes the place of found, the file's own form of old.
func (h hunk) rewrite(found []string, old []line, newline string) []string {
	reindent := reindenter(found, old)
	var out []string
	for _, l := range h.lines {
		if l.mark != '+' {
			if l.mark == ' ' {
				out = append(out, found[0])
			}
			found = found[1:]
			continue
		}
		text := l.text
		if strings.TrimSpace(text) != "" {
			text = reindent(indent(text)) + text[len(indent(text)):]
		}
		if !l.unended {
			text += newline
		}
		out = append(out, text)
	}
	return out
}

// reindenter returns what turns the diff's indentation into the file's, since a
// diff that was copied from a screen has spaces where the file has tabs.
func reindenter(found []string, old []line) func(string) string {
	known, tab := map[string]string{}, "\t"
	for i, l := range old {
		if strings.TrimSpace(l.text) == "" {
			continue
		}
		given, own := indent(l.text), indent(found[i])
		known[given] = own
		for _, spaces := range []string{"  ", "    ", "        "} {
			if given != own && given == strings.ReplaceAll(own, "\t", spaces) {
				tab = spaces
			}
		}
	}
	return func(given string) string {
		if own, ok := known[given]; ok {
			return own
		}
		return strings.ReplaceAll(given, tab, "\t")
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
