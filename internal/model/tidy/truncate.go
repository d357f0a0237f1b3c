package tidy

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/darn/darn/internal/lang/kit/lex"
	"github.com/darn/darn/internal/source"
	"github.com/darn/darn/internal/syntax"
)

var (
	// precious matches what someone's own file never loses.
	precious  = regexp.MustCompile(`\bassert|__name__|\bmain\s*\(|__FILE__|require\.main`)
	classHead = regexp.MustCompile(`^\s*(?:class|module|struct)\b`)
)

// truncate drops the code at the end that was cut off.
func (c *cleaner) truncate() {
	if c.now.problem != nil {
		if l := c.ledger(); len(l.tokens) > 0 && (c.Generated || c.endsAbruptly(l)) && !c.dropTail(l, false) {
			c.balance(true)
			if c.now.problem != nil && c.Generated && !c.dropTail(l, true) && c.rules.Pass != "" && c.endsAbruptly(l) {
				c.leaveEmpty(l)
			}
		}
	}
	if c.now.problem == nil && c.Generated {
		c.edit(Truncate, "drop a repeated function that stops short", c.now.deletions(c.shortRepeats()))
	}
}

// endsAbruptly tells a cut from the errors that a grammar finds in healthy code, such as C with macros.
func (c *cleaner) endsAbruptly(l ledger) bool {
	last := l.tokens[len(l.tokens)-1]
	if l.bad < len(l.tokens) {
		return l.bad == len(l.tokens)-1 && last.Kind == lex.Unclosed
	}
	lastLine := strings.TrimSpace(l.LineText(l.Line(last.Start)))
	if c.rules.Offside {
		return len(l.open) > 0 || c.now.problem.Offset >= l.LineSpan(l.Line(last.Start)).Start || c.now.code != nil && c.failsAtEnd(last)
	}
	if last.First && (last.Text == "}" || last.Text == c.rules.End) && l.Indent(last.Start) == "" || strings.HasPrefix(lastLine, "#") {
		return false
	}
	mayBeMacro := last.Text == ";" || last.Text == ")" && strings.HasSuffix(l.Text, "\n") || lastLine == strings.ToUpper(lastLine)
	return len(l.open) > 0 || c.failsAtEnd(last) && (!mayBeMacro || c.rules.End != "")
}

func (c *cleaner) failsAtEnd(last lex.Token) bool {
	return c.now.code != nil && slices.ContainsFunc(c.now.Errors(), func(n *syntax.Node) bool { return n.End >= last.Start })
}

// dropTail cuts the text before one of its lines, the last first, until it parses.
// The cut falls between definitions, or else with inside set between any statements.
func (c *cleaner) dropTail(l ledger, inside bool) bool {
	least, tries, heads := len(l.Text), 0, 0
	for i, t := range slices.Backward(l.tokens) {
		margin := columns(l.Indent(t.Start))
		if !t.First || i == 0 || i > l.bad || margin > least && !inside || t.Start < len(c.Prompt) {
			continue
		}
		least = min(least, margin)
		// Only a class is closed, so where nothing else can be there is no need to parse.
		if c.rules.Offside && margin > 0 && !inside && !classHead.MatchString(l.enclosing(i)) {
			continue
		}
		kept, closers, ok := c.cut(l, i)
		if !ok {
			continue
		}
		dropped := l.Text[t.Start:]
		if !c.Generated && (precious.MatchString(dropped) || heads > 1) {
			return false
		}
		if margin == 0 && t.Kind == lex.Word {
			heads++
		}
		v := c.examine(kept + closers)
		if v.code != nil {
			if tries++; tries > maxTries {
				return false
			}
		}
		if v.problem != nil || !inside && (v.splits(len(kept)) || !c.startsDefinition(l, i) && margin > 0) {
			continue
		}
		if !inside && !c.spares(v, l.tokens[i:], margin, l) {
			return false
		}
		c.advance(Truncate, "drop the cut-off code from line "+strconv.Itoa(l.Line(t.Start)), v)
		return true
	}
	return false
}

// leaveEmpty ends code that was cut off before its first whole statement: after a
// block's header if there is one, and otherwise with nothing left.
func (c *cleaner) leaveEmpty(l ledger) {
	tries := 0
	for i, t := range slices.Backward(l.tokens) {
		if t.Text != ":" || i+1 < len(l.tokens) && !l.tokens[i+1].First || t.End < len(c.Prompt) {
			continue
		}
		if v := c.examine(l.Text[:t.End] + l.Newline() + l.Indent(t.Start) + "    " + c.rules.Pass + l.Newline()); v.problem == nil {
			c.advance(Truncate, "empty the block that was cut off after line "+strconv.Itoa(l.Line(t.Start)), v)
			return
		} else if tries++; tries > maxTries {
			return
		}
	}
	if l.Line(l.tokens[0].Start) == l.Line(l.tokens[len(l.tokens)-1].Start) && c.Prompt == "" {
		c.advance(Truncate, "drop the only line, which was cut off", c.examine(""))
	}
}

// enclosing returns the nearest line above token i that is indented less.
func (l ledger) enclosing(i int) string {
	margin := columns(l.Indent(l.tokens[i].Start))
	for _, t := range slices.Backward(l.tokens[:i]) {
		if t.First && columns(l.Indent(t.Start)) < margin {
			return l.LineText(l.Line(t.Start))
		}
	}
	return ""
}

// startsDefinition reports whether token i can start a member, which a closing brace cannot.
func (c *cleaner) startsDefinition(l ledger, i int) bool {
	return l.tokens[i].Kind != lex.Close && l.tokens[i].Kind != lex.Open && l.tokens[i].Text != c.rules.End
}

// cut returns the text before token i's line, and the lines that close what is open there.
func (c *cleaner) cut(l ledger, i int) (kept, closers string, ok bool) {
	// The comments between the two lines introduce what is dropped.
	kept = l.Text[:l.LineSpan(l.Line(l.tokens[i-1].End-1)).End]
	open, _ := lex.Unmatched(l.tokens[:i])
	for _, at := range slices.Backward(open) {
		brace := l.tokens[at]
		if brace.Text != "{" || c.rules.Offside {
			return "", "", false
		}
		closers += l.Indent(brace.Start) + "}"
		if classHead.MatchString(l.LineText(l.Line(l.tokens[max(at-1, 0)].Start))) {
			closers += c.rules.AfterClass
		}
		closers += l.Newline()
	}
	if c.rules.End != "" {
		margin := columns(l.Indent(l.tokens[i].Start))
		for _, t := range slices.Backward(l.tokens[:i]) {
			if indent := l.Indent(t.Start); t.First && columns(indent) < margin {
				closers, margin = closers+indent+c.rules.End+l.Newline(), columns(indent)
			}
		}
	}
	return kept, closers, true
}

// splits reports whether a cut at offset left half of a function or of another statement.
func (v version) splits(offset int) bool {
	if v.rules.Offside {
		return false
	}
	for n := v.Enclosing(source.Span{Start: offset - 1, End: min(offset+1, len(v.text))}); n != nil && offset < len(v.text); n = n.Parent {
		if n.Is(syntax.Function, syntax.If, syntax.Loop, syntax.List) {
			return true
		}
	}
	return false
}

// spares reports whether the kept code can do without the dropped tokens.
func (c *cleaner) spares(kept version, dropped []lex.Token, margin int, l ledger) bool {
	defined, used := map[string]bool{}, map[string]bool{c.Entry: true}
	for _, it := range flatten(kept.outline()) {
		if it.kind == function && (it.name != c.Entry || kept.hasBody(it)) {
			defined[it.name] = true
		}
	}
	kept.mentions(kept.Root, used)
	heads := 0
	for i, t := range dropped {
		if !t.First || columns(l.Indent(t.Start)) > margin || t.Kind != lex.Word {
			continue
		}
		name := definedName(dropped[i:])
		if name != "" {
			heads++
		}
		if name != "" && used[name] && !defined[name] {
			return false
		}
		// In someone's own file, a statement that does not parse is a slip and no overflow.
		if !c.Generated && (heads > 1 || i == 0 && name == "" && strings.HasSuffix(l.Text, "\n")) {
			return false
		}
	}
	return len(defined) > 0 || c.Generated && len(kept.outline()) > 0 && c.Entry == "" && heads == 0
}

var (
	definers = strings.Fields("def class function func")
	commands = strings.Fields("if elif while for switch catch return print assert with")
)

// definedName returns the function or class that a line starts to define, or "".
func definedName(tokens []lex.Token) string {
	for i := 1; i < len(tokens) && !tokens[i].First; i++ {
		before := tokens[i-1].Text
		switch t := tokens[i]; {
		case t.Text == "=" || t.Text == "." && tokens[0].Text != "def" || slices.Contains(commands, tokens[0].Text):
			if i > 1 && slices.Contains([]string{"const", "let", "var"}, tokens[i-2].Text) {
				return before
			}
			return ""
		case t.Kind == lex.Word && slices.Contains(definers, before) && t.Text != "self":
			return t.Text
		case t.Text == "(" && tokens[i-1].Kind == lex.Word && !slices.Contains(definers, before):
			if i > 1 || opensBlock(tokens) {
				return before
			}
			return ""
		}
	}
	return ""
}

func opensBlock(tokens []lex.Token) bool {
	end := 1
	for end < len(tokens) && !tokens[end].First {
		end++
	}
	return tokens[end-1].Text == "{"
}

func (c *code) hasBody(it *item) bool {
	body := it.definition.Body()
	if body == nil {
		return false
	}
	words := c.words(body.Span)
	return len(words) > 2 || len(words) == 2 && words[0] != "{"
}

// shortRepeats returns the last function if it defines a name again and was cut off
// where it happens to parse: it repeats the start of an earlier version, or
// returns nothing where that did.
func (c *cleaner) shortRepeats() []source.Span {
	items := c.now.outline()
	returns := func(it *item) bool {
		return slices.ContainsFunc(it.tokensIn(it.span()), func(n *syntax.Node) bool { return n.Kind == "return" && len(n.Parent.Children) > 1 })
	}
	if len(items) == 0 || items[len(items)-1].kind != function {
		return nil
	}
	last := items[len(items)-1]
	for _, earlier := range items[:len(items)-1] {
		if earlier.kind != function || earlier.name != last.name || earlier.owner != last.owner || !c.rules.Offside && !slices.Equal(earlier.parameters(), last.parameters()) {
			continue
		}
		was, is := strings.Join(earlier.words(earlier.span()), " "), strings.Join(last.words(last.span()), " ")
		if len(is) < len(was) && strings.HasPrefix(was, is) && !strings.HasSuffix(c.now.text, "\n") || returns(earlier) && !returns(last) {
			return []source.Span{last.span()}
		}
	}
	return nil
}
