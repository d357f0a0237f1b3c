package mend

import (
	"slices"
	"strings"

	"github.com/darn/darn/internal/lang/kit/lex"
	"github.com/darn/darn/internal/source"
)

// Layout adds the colons that block headers lack, and makes indentation consistent.
func Layout(text string, guess bool) string {
	lines := logicalLines(text, lex.Scan(text, Lexis))
	// A sample may start in the middle of a function, whose rest is then of no use.
	if first := slices.IndexFunc(lines, func(l line) bool { return l.indent == "" }); guess && first > 0 && lines[first].keyword() == "def" && lines[0].keyword() != "import" && lines[0].keyword() != "def" {
		return Layout(text[lines[first].start():], guess)
	}
	var colons []source.Edit
	for i, l := range lines {
		if i+1 < len(lines) && l.lacksColon() && width(lines[i+1].indent, 8) > width(l.indent, 8) && l.last().Kind != lex.Mark {
			colons = append(colons, source.Edit{Start: l.last().End, End: l.last().End, New: ":"})
		}
	}
	if colons != nil {
		text = source.Apply(text, colons)
		lines = logicalLines(text, lex.Scan(text, Lexis))
	}
	if misindented(lines) == nil {
		return text
	}
	// The width of a tab is the one under which the fewest lines stand between levels.
	var best []source.Edit
	fewest := -1
	for _, tab := range []int{4, 8, 2} {
		r := reindenter{tab: tab, guess: guess, levels: []level{{}}}
		if edits, ok := r.run(lines); ok && (fewest < 0 || r.snapped < fewest) {
			best, fewest = edits, r.snapped
		}
	}
	return source.Apply(text, best)
}

// A level is an open block.
type level struct {
	// written is the width of its first line, and latest that of its last so far.
	written, latest int
	indent          string
	// keyword starts its last line so far.
	keyword string
}

type reindenter struct {
	tab     int
	guess   bool
	levels  []level
	snapped int
}

func (r *reindenter) run(lines []line) (edits []source.Edit, ok bool) {
	for i, l := range lines {
		own := width(l.indent, r.tab)
		switch top := r.levels[len(r.levels)-1]; {
		case i == 0:
			r.levels[0].written = own
		case lines[i-1].opens():
			// A block that is not indented at all has no end, unless it is one line.
			alone := i+1 == len(lines) || width(lines[i+1].indent, r.tab) < own || continues[lines[i+1].keyword()] != nil || l.keyword() == "return"
			if own <= top.latest {
				if r.snapped++; own < top.latest || !alone || slices.Contains(openers, l.keyword()) {
					return edits, r.guess
				}
				own = top.latest + r.tab
			}
			r.levels = append(r.levels, level{written: own, indent: r.deeper(top, l.indent, own)})
		default:
			depth := r.nearest(l, own)
			if depth < 0 {
				return edits, r.guess
			}
			r.levels = r.levels[:depth+1]
		}
		top := &r.levels[len(r.levels)-1]
		top.latest, top.keyword = own, l.keyword()
		if top.indent != l.indent {
			edits = append(edits, source.Edit{Start: l.start() - len(l.indent), End: l.start(), New: top.indent})
		}
	}
	return edits, true
}

// deeper returns the indentation of a block under outer: as written, where Python accepts that.
func (r *reindenter) deeper(outer level, written string, own int) string {
	tabs := strings.HasPrefix(outer.indent, "\t")
	switch step, under := strings.CutPrefix(written, outer.indent); {
	case under && step != "" && r.levels[0].written == 0 && (outer.indent == "" || tabs == strings.Contains(step, "\t")):
		return written
	case tabs:
		return outer.indent + "\t"
	}
	return outer.indent + strings.Repeat(" ", own-outer.latest)
}

// continues lists what each clause can follow.
var continues = map[string][]string{
	"elif": {"if", "elif"}, "else": {"if", "elif", "for", "while", "except"},
	"except": {"try", "except"}, "finally": {"try", "except", "else"},
}

// nearest returns the open block that a line belongs to, or -1 if that is unclear.
func (r *reindenter) nearest(l line, own int) int {
	best, least, tied, inFunction := -1, 0, false, false
	for depth, lv := range r.levels {
		follows := continues[l.keyword()]
		fits := (follows == nil || slices.Contains(follows, lv.keyword)) && (inFunction || l.keyword() != "return")
		inFunction = inFunction || lv.keyword == "def"
		distance := min(max(own-lv.written, lv.written-own), max(own-lv.latest, lv.latest-own))
		switch {
		case distance == 0 && own == lv.written:
			return depth
		case !fits:
		case best < 0 || distance < least:
			best, least, tied = depth, distance, false
		case distance == least:
			tied = true
		}
	}
	r.snapped++
	if tied && !r.guess {
		return -1
	}
	return best
}
