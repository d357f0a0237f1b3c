package tidy

import (
	"slices"
	"strings"

	"github.com/darn/darn/internal/source"
	"github.com/darn/darn/internal/syntax"
)

// A segment is a simple statement, the head of a compound one, or a brace.
// Segments compare equal however their lines are broken or commented.
type segment struct {
	source.Span
	tokens []*syntax.Node
	words  []string
	key    string
	// lead is the comments and white space before it, and tail the comment after it on its line.
	lead, tail string
	// depth counts the statements around it.
	depth int
	// afterElision says that code was left out just before it.
	afterElision bool
}

// A piece is a part of some code, cut into segments.
type piece struct {
	*code
	source.Span
	segments []segment
	// rest follows the last segment's tail.
	rest string
	// endsElided says that code was left out at its end.
	endsElided bool
}

func (c *code) piece(span source.Span) *piece {
	p := &piece{code: c, Span: span}
	tokens := c.tokensIn(span)
	for i, token := range tokens {
		if i == 0 || bounds(token, true) || bounds(tokens[i-1], false) {
			s := segment{Span: c.tight(token.Span)}
			for n := token; n != nil; n = n.Parent {
				if n.Statement {
					s.depth++
				}
			}
			p.segments = append(p.segments, s)
		}
		s := &p.segments[len(p.segments)-1]
		s.End, s.tokens, s.words = c.tight(token.Span).End, append(s.tokens, token), append(s.words, c.word(token))
	}
	at := span.Start
	for i := range p.segments {
		s := &p.segments[i]
		s.key, s.lead, at = strings.Join(s.words, "\x00"), c.File.Text[min(at, s.Start):s.Start], s.End
		end := min(c.lineEnd(s.End), max(span.End, s.End))
		if i+1 == len(p.segments) || end < p.segments[i+1].Start {
			if tail := c.File.Text[s.End:end]; strings.Count(tail, "/*") <= strings.Count(tail, "*/") {
				s.tail, at = tail, end
			}
		}
	}
	p.rest = c.File.Text[min(at, span.End):span.End]
	return p
}

// bounds reports whether token is a block's brace, or a statement's first or last token.
func bounds(token *syntax.Node, first bool) bool {
	if (token.Kind == "{" || token.Kind == "}") && token.Parent.Is(syntax.Block) {
		return true
	}
	for n := token; n.Parent != nil; n = n.Parent {
		if n.Statement {
			return true
		}
		if first && n.Parent.Start != n.Start || !first && !isLast(n) {
			return false
		}
	}
	return false
}

func isLast(n *syntax.Node) bool {
	for _, sibling := range slices.Backward(n.Parent.Children) {
		if sibling.Role != syntax.Comment && sibling.Kind != "\n" {
			return sibling == n
		}
	}
	return false
}

// findElisions marks where p has a comment that stands for code and that own does not have.
func (p *piece) findElisions(own string) (found bool) {
	elides := func(text string) bool {
		for line := range strings.Lines(text) {
			if line = strings.TrimSpace(line); elision.MatchString(line) && (strings.HasSuffix(line, " ...") || !strings.Contains(own, line)) {
				found = true
				return true
			}
		}
		return false
	}
	for i := range p.segments {
		p.segments[i].afterElision = elides(p.segments[i].lead)
	}
	p.endsElided = p.endsElided || elides(p.rest)
	return found || p.endsElided
}

// A pair is the indices of an old segment and of the new one that it became.
type pair struct{ old, new int }

// maxCells bounds the table of one alignment; past it, nothing more is paired.
const maxCells = 4 << 20

// pairUp pairs equal segments, and then similar ones between those.
func pairUp(old, new []segment, shift int) []pair {
	equal := func(a, b *segment) float64 {
		switch {
		case a.key != b.key:
			return 0
		case a.depth == b.depth+shift:
			return float64(len(a.words)) + 0.5
		}
		return float64(len(a.words))
	}
	similar := func(a, b *segment) float64 {
		if like := likeness(a.words, b.words); like >= 0.5 {
			return like
		}
		return 0
	}
	var pairs []pair
	from := pair{}
	for _, to := range append(align(old, new, pair{}, pair{len(old), len(new)}, equal), pair{len(old), len(new)}) {
		pairs = append(append(pairs, align(old, new, from, to, similar)...), to)
		from = pair{to.old + 1, to.new + 1}
	}
	return pairs[:len(pairs)-1]
}

// align returns the ordered pairs in [from, to) with the highest total score.
func align(old, new []segment, from, to pair, score func(a, b *segment) float64) []pair {
	var head, tail []pair
	same := func(i, j int) bool { return old[i].key == new[j].key && old[i].depth == new[j].depth }
	for ; from.old < to.old && from.new < to.new && same(from.old, from.new); from = (pair{from.old + 1, from.new + 1}) {
		head = append(head, from)
	}
	for from.old < to.old && from.new < to.new && same(to.old-1, to.new-1) {
		to = pair{to.old - 1, to.new - 1}
		tail = append(tail, to)
	}
	slices.Reverse(tail)
	rows, width := to.old-from.old, to.new-from.new+1
	if rows*width > maxCells {
		return append(head, tail...)
	}
	best := make([]float64, (rows+1)*width)
	for i := rows - 1; i >= 0; i-- {
		for j := width - 2; j >= 0; j-- {
			at := i*width + j
			best[at] = max(best[at+1], best[at+width], best[at+width+1]+score(&old[from.old+i], &new[from.new+j]))
		}
	}
	for i, j := 0, 0; i < rows && j < width-1; {
		at := i*width + j
		switch gain := score(&old[from.old+i], &new[from.new+j]); {
		case gain > 0 && best[at] == best[at+width+1]+gain:
			head = append(head, pair{from.old + i, from.new + j})
			i, j = i+1, j+1
		case best[at] == best[at+width]:
			i++
		default:
			j++
		}
	}
	return append(head, tail...)
}
