package tidy

import (
	"cmp"
	"slices"
	"strings"

	"github.com/darn/darn/internal/lang/kit/lex"
	"github.com/darn/darn/internal/source"
	"github.com/darn/darn/internal/syntax"
)

// A style converts a reply's layout to a file's.
type style struct{ fromUnit, toUnit, newline string }

func styleOf(reply, file *code) style {
	from := cmp.Or(reply.unit(), "    ")
	return style{fromUnit: from, toUnit: cmp.Or(file.unit(), from), newline: file.File.Newline()}
}

// move returns a span of c with its later lines indented from to instead of from.
// Lines inside a string are its content, and stay as they are.
func (s style) move(c *code, span source.Span, from, to string) string {
	var out strings.Builder
	at := span.Start
	for line := range strings.Lines(c.File.Slice(span)) {
		start := at
		at += len(line)
		if start > span.Start && !c.insideString(start) {
			indent := indentOf(line)
			line = line[len(indent):]
			if line != "\n" {
				extra, unit := max(0, columns(indent)-columns(from)), columns(s.fromUnit)
				line = to + strings.Repeat(s.toUnit, extra/unit) + strings.Repeat(" ", extra%unit) + line
			}
		}
		out.WriteString(strings.Replace(line, "\n", s.newline, 1))
	}
	return out.String()
}

func (c *code) insideString(offset int) bool {
	for n := c.Enclosing(source.Span{Start: offset - 1, End: offset + 1}); n != nil; n = n.Parent {
		if n.Role == syntax.String {
			return !c.isDocstring(n.Parent)
		}
	}
	return false
}

// A blend writes the new piece's code with the old piece's layout and comments.
type blend struct {
	style
	old, new *piece
	// keep lists old code that stays although the new piece lacks it.
	keep []source.Span
	// reindent takes all indentation from the new piece, because the old may be what is wrong.
	reindent bool
	// shift is how much deeper the old piece stands than the new.
	shift int

	out strings.Builder
	// levels maps the columns of the new piece's open blocks to what was written for them.
	levels []level
	// carried holds the comments of dropped segments, for the next line.
	carried string
}

type level struct {
	columns int
	indent  string
}

func (b *blend) kept(s segment) bool {
	return slices.ContainsFunc(b.keep, func(span source.Span) bool { return span.Contains(s.Span) })
}

func (b *blend) pairs() []pair {
	old := slices.Clone(b.old.segments)
	for i := range old {
		if b.kept(old[i]) {
			old[i].key, old[i].words = "", nil
		}
	}
	return pairUp(old, b.new.segments, b.shift)
}

func (b *blend) write(pairs []pair) string {
	old, new := b.old.segments, b.new.segments
	from := pair{}
	for _, to := range append(pairs, pair{len(old), len(new)}) {
		gone, added := old[from.old:to.old], new[from.new:to.new]
		// What the reply left out goes where it said so.
		gap := slices.IndexFunc(added, func(s segment) bool { return s.afterElision })
		if gap < 0 && (to.new < len(new) && new[to.new].afterElision || to.new == len(new) && b.new.endsElided) {
			gap = len(added)
		}
		if len(b.levels) == 0 && len(old) > 0 && len(new) > 0 {
			first := pair{}
			if gap >= 0 && len(pairs) > 0 {
				first = to
			}
			b.levels = []level{{columns(b.new.File.Indent(new[first.new].Start)), b.old.File.Indent(old[first.old].Start)}}
		}
		var next segment
		if to.old < len(old) {
			if next = old[to.old]; to.old > 0 && len(gone) == 0 && len(added) > 0 {
				next.lead = b.carryDocstring(next.lead)
			}
		}
		for _, s := range added[:max(gap, 0)] {
			b.insert(s)
		}
		for _, s := range gone {
			if gap >= 0 || b.kept(s) {
				b.line(s.lead, b.old.File.Indent(s.Start), b.old.startsLine(s.Start))
				b.out.WriteString(b.old.File.Slice(s.Span) + s.tail)
			} else {
				b.drop(s, len(added) > 0)
			}
		}
		for _, s := range added[max(gap, 0):] {
			b.insert(s)
		}
		if to.old < len(old) {
			b.update(next, new[to.new])
		}
		from = pair{to.old + 1, to.new + 1}
	}
	return b.out.String() + b.old.rest
}

// carryDocstring keeps a docstring in a lead above the code that is about to be
// inserted, since it is one only while it comes first. It returns what is left.
func (b *blend) carryDocstring(lead string) string {
	if text := strings.TrimLeft(lead, " \t\r\nru"); !strings.HasPrefix(text, `"`) && !strings.HasPrefix(text, "'") {
		return lead
	}
	end := strings.LastIndexByte(lead, '\n') + 1
	b.carried = joinLeads(b.carried, lead[:end])
	return b.newline + lead[end:]
}

// drop leaves a segment out. Its comments stay if other code takes its place.
func (b *blend) drop(s segment, replaced bool) {
	above := s.lead[:strings.LastIndexByte(s.lead, '\n')+1]
	comment := strings.TrimSpace(above)
	documents := strings.HasSuffix(comment, `"`) || strings.HasSuffix(comment, "'")
	if s.Start == b.old.segments[0].Start {
		b.carried = s.lead[:len(s.lead)-len(indentOf(s.lead[len(above):]))]
	} else if comment != "" && (replaced || documents || strings.Contains(b.new.File.Text, comment)) {
		b.carried = joinLeads(b.carried, above)
	}
}

// joinLeads puts two leads one after the other. Each but a piece's first starts by ending a line.
func joinLeads(first, second string) string {
	if first == "" {
		return second
	}
	return first + strings.TrimPrefix(strings.TrimPrefix(second, "\r"), "\n")
}

// line writes what goes before a segment: its lead, ending in indent if it starts a line.
func (b *blend) line(lead, indent string, starts bool) {
	if !starts {
		b.out.WriteString(lead)
		return
	}
	lead = joinLeads(b.carried, strings.TrimRight(lead, " \t"))
	b.carried = ""
	switch opens := strings.HasPrefix(lead, "\n") || strings.HasPrefix(lead, "\r\n"); {
	case b.out.Len() == 0 && opens && !strings.HasPrefix(b.old.File.Slice(b.old.Span), b.newline):
		lead = strings.TrimLeft(lead, "\r\n")
	case b.out.Len() > 0 && !opens && !strings.HasPrefix(strings.TrimSpace(lead), "/*"):
		lead = b.newline + lead
	}
	b.out.WriteString(lead)
	if b.out.Len() > 0 && strings.TrimPrefix(b.out.String(), byteOrderMark) != "" || b.old.Start == b.old.lineStart(b.old.Start) {
		b.out.WriteString(indent)
	}
}

// place returns the indentation for a new segment, which is forced unless nil.
func (b *blend) place(s segment, forced *string) string {
	own := columns(b.new.File.Indent(s.Start))
	for len(b.levels) > 1 && b.levels[len(b.levels)-1].columns > own {
		b.levels = b.levels[:len(b.levels)-1]
	}
	if len(b.levels) == 0 {
		b.levels = []level{{own, ""}}
	}
	switch top := b.levels[len(b.levels)-1]; {
	case top.columns < own:
		b.levels = append(b.levels, level{own, top.indent + b.toUnit})
	case top.columns > own:
		b.levels[0] = level{own, strings.TrimSuffix(top.indent, b.toUnit)}
	}
	top := &b.levels[len(b.levels)-1]
	if forced != nil {
		top.indent = *forced
	}
	return top.indent
}

func (b *blend) insert(s segment) {
	starts, lead := b.new.startsLine(s.Start), " "
	// A brace goes where the file puts its braces.
	if i := slices.IndexFunc(b.old.segments, func(o segment) bool { return o.key == "{" }); s.key == "{" && i >= 0 {
		starts = b.old.startsLine(b.old.segments[i].Start)
	}
	if s.lead == "" {
		lead = ""
	}
	if starts {
		lead = b.newline
		if strings.HasPrefix(s.lead, "\n\n") && b.carried == "" {
			lead += b.newline
		}
	}
	indent := b.place(s, nil)
	b.line(lead, indent, starts)
	b.out.WriteString(b.move(b.new.code, s.Span, b.new.File.Indent(s.Start), indent))
}

// update writes an old segment with the tokens that differ taken from the new one.
func (b *blend) update(old, new segment) {
	was, starts := b.old.File.Indent(old.Start), b.old.startsLine(old.Start)
	moved := b.reindent || old.depth != new.depth+b.shift
	indent, lead := was, old.lead
	switch {
	case moved && b.new.startsLine(new.Start) && (starts || old.key != "{"):
		indent, starts = b.place(new, nil), true
		lead = strings.ReplaceAll(lead, "\n"+was, "\n"+indent)
	case starts && b.new.startsLine(new.Start):
		b.place(new, &was)
	}
	b.line(lead, indent, starts)

	head, tail, most := 0, 0, min(len(old.words), len(new.words))
	for head < most && old.words[head] == new.words[head] {
		head++
	}
	for tail < most-head && old.words[len(old.words)-1-tail] == new.words[len(new.words)-1-tail] {
		tail++
	}
	own := func(start, end int) string {
		span := source.Span{Start: start, End: end}
		if indent == was {
			return b.old.File.Slice(span)
		}
		return style{b.toUnit, b.toUnit, "\n"}.move(b.old.code, span, was, indent)
	}
	if head == len(old.words) && head == len(new.words) {
		b.out.WriteString(own(old.Start, old.End) + old.tail)
		return
	}
	if len(old.words) == len(new.words) && b.swapsWords(old, new) {
		at := old.Start
		for i, token := range old.tokens {
			if old.words[i] != new.words[i] {
				b.out.WriteString(own(at, token.Start) + b.new.Text(new.tokens[i]))
				at = token.End
			}
		}
		b.out.WriteString(own(min(at, old.End), old.End) + old.tail)
		return
	}
	before, now := between(old, head, tail), between(new, head, tail)
	b.out.WriteString(own(old.Start, before.Start) + b.move(b.new.code, now, b.new.File.Indent(new.Start), indent) + own(before.End, old.End) + old.tail)
}

// swapsWords reports whether each token that differs can take the other's place without new spacing.
func (b *blend) swapsWords(old, new segment) bool {
	for i, word := range new.words {
		if word != old.words[i] && (lex.IsWordByte(word[0]) != lex.IsWordByte(old.words[i][0]) || strings.Contains(word, "\n")) {
			return false
		}
	}
	return true
}

// between returns what lies after a segment's first head tokens and before its last tail tokens.
func between(s segment, head, tail int) source.Span {
	span := s.Span
	if head > 0 {
		span.Start = min(s.tokens[head-1].End, s.End)
	}
	if tail > 0 {
		span.End = max(span.Start, s.tokens[len(s.tokens)-tail].Start)
	}
	return span
}
