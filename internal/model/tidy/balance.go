package tidy

import (
	"slices"
	"strings"

	"github.com/darn/darn/internal/lang/kit/lex"
	"github.com/darn/darn/internal/source"
)

// maxTries bounds the texts that one repair parses.
const maxTries = 60

// A ledger is the tokens of a text whose delimiters do not match.
type ledger struct {
	*source.File
	tokens []lex.Token
	open   []int
	bad    int
}

func (c *cleaner) ledger() ledger {
	l := ledger{File: source.NewFile("", c.now.text), tokens: lex.Scan(c.now.text, c.rules.Lexis)}
	l.open, l.bad = lex.Unmatched(l.tokens)
	return l
}

// balance mends one missing, surplus or wrong delimiter, if only one repair makes
// sense. What is missing at the very end was more likely cut off, and waits for atEnd.
func (c *cleaner) balance(atEnd bool) {
	l := c.ledger()
	if len(l.open) == 0 && l.bad == len(l.tokens) || strings.Contains(l.Text, "\n#else") || strings.Contains(l.Text, "\n#elif") {
		return
	}
	edits := l.repairs(c.rules.Offside)
	var sound []version
	for _, e := range edits[:min(len(edits), maxTries)] {
		rest := l.Text[e.End:]
		if last := strings.TrimSpace(rest) == "" && e.Start == e.End; last && !atEnd && (rest == "" || c.Generated || strings.Contains(e.New, "\n")) {
			return
		}
		text := source.Apply(l.Text, []source.Edit{e})
		if !slices.ContainsFunc(sound, func(v version) bool { return v.text == text }) {
			if v := c.examine(text); v.problem == nil {
				sound = append(sound, v)
			}
		}
	}
	if len(sound) == 1 || len(sound) > 1 && c.Generated {
		step := Balance
		if atEnd {
			step = Truncate
		}
		c.advance(step, "balance a delimiter", sound[0])
	}
}

// repairs lists the edits that could balance the text, likeliest first.
func (l ledger) repairs(offside bool) []source.Edit {
	insert := func(at int, text string) source.Edit { return source.Edit{Start: at, End: at, New: text} }
	var edits []source.Edit
	if l.bad < len(l.tokens) && l.tokens[l.bad].Kind == lex.Unclosed {
		t := l.tokens[l.bad]
		if strings.Contains(t.Text, "\n") {
			return nil
		}
		// The quote goes before whatever closes the statement.
		for end := t.Start + len(strings.TrimRight(t.Text, " \t")); end > t.Start; end-- {
			if edits = append(edits, insert(end, t.Text[:1])); !strings.Contains(")]};:", l.Text[end-1:end]) {
				break
			}
		}
		return edits
	}
	if e, ok := l.missingBrace(); ok && !offside {
		return []source.Edit{e}
	}
	if len(l.open) > 0 {
		if opener := l.tokens[l.open[len(l.open)-1]]; offside || opener.Text != "{" {
			for _, at := range l.closingPlaces(l.open[len(l.open)-1]) {
				edits = append(edits, insert(at, opener.Closer()))
			}
			if l.bad < len(l.tokens) {
				edits = append(edits, source.Edit{Start: l.tokens[l.bad].Start, End: l.tokens[l.bad].End, New: opener.Closer()})
			}
		}
	}
	if l.bad < len(l.tokens) {
		// A surplus bracket is only certain beside its like: "a + b) * c" may lack an opening one.
		t := l.tokens[l.bad]
		if l.bad > 0 && l.tokens[l.bad-1].Kind == lex.Close && (l.endsStatement(l.bad) || len(l.open) > 0) && (offside || t.Text != "}" || l.bad == len(l.tokens)-1) {
			edits = append(edits, source.Edit{Start: t.Start, End: t.End})
		}
	}
	return edits
}

func (l ledger) endsStatement(i int) bool {
	return i+1 == len(l.tokens) || l.tokens[i+1].First || slices.Contains([]string{":", ";", "{"}, l.tokens[i+1].Text)
}

// closingPlaces lists where the bracket at index open could close, last place first.
func (l ledger) closingPlaces(open int) []int {
	var places []int
	opener, margin, depth := l.tokens[open], columns(l.Indent(l.tokens[open].Start)), 0
	line := l.Text[l.LineSpan(l.Line(opener.Start)).Start:opener.Start]
	// "print(a) + b" parses, but nobody means it.
	isStatement := strings.TrimSpace(line) != "" && !strings.ContainsAny(strings.TrimSpace(line), " =(")
	for i := open; i < l.bad; i++ {
		switch t := l.tokens[i]; {
		case i > open && t.First && t.Kind != lex.Close && columns(l.Indent(t.Start)) <= margin:
			i = l.bad
			continue
		case i > open && t.Kind == lex.Open:
			depth++
		case t.Kind == lex.Close:
			depth--
		}
		next := ""
		if i+1 < len(l.tokens) {
			next = l.tokens[i+1].Text
		}
		continues := i == open || next == "(" || next == "[" || next == "." || depth == 0 && (isStatement || next == "," || next == "for")
		if l.tokens[i].Kind != lex.Mark && (l.endsStatement(i) || i+1 == l.bad || !continues) {
			places = append(places, l.tokens[i].End)
		}
	}
	slices.Reverse(places)
	return places
}

// missingBrace closes the first block that the indentation leaves without its brace.
func (l ledger) missingBrace() (source.Edit, bool) {
	if l.bad < len(l.tokens) || len(l.open) != 1 || l.tokens[l.open[0]].Text != "{" {
		return source.Edit{}, false
	}
	var margins []string
	closing := func(after lex.Token) (source.Edit, bool) {
		at := after.End + len(strings.TrimRight(l.Text[after.End:l.LineSpan(l.Line(after.End-1)).End], "\r\n"))
		return source.Edit{Start: at, End: at, New: l.Newline() + margins[len(margins)-1] + "}"}, true
	}
	margin, parentheses := "", 0
	for i, t := range l.tokens {
		if t.First && parentheses == 0 {
			margin = l.Indent(t.Start)
			isLabel := t.Text == "#" || t.Text == "case" || i+1 < len(l.tokens) && l.tokens[i+1].Text == ":"
			if len(margins) > 0 && !isLabel && l.tokens[i-1].Text != "{" {
				if outer := columns(margins[len(margins)-1]); columns(margin) < outer || columns(margin) == outer && t.Text != "}" {
					return closing(l.tokens[i-1])
				}
			}
		}
		switch t.Text {
		case "{":
			margins = append(margins, margin)
		case "}":
			margins = margins[:len(margins)-1]
		case "(":
			parentheses++
		case ")":
			parentheses--
		}
	}
	return closing(l.tokens[len(l.tokens)-1])
}
