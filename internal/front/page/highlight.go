package page

import (
	"html/template"
	"regexp"
	"strings"

	"github.com/darn/darn/internal/front/terminal"
	"github.com/darn/darn/internal/lang/all"
	"github.com/darn/darn/internal/source"
	"github.com/darn/darn/internal/syntax"
)

// A listing is a file without its secrets, with a color for each byte.
type listing struct {
	*source.File
	// colors holds the one-letter names of classes in repair.css, or zeros.
	colors []byte
}

func newListing(path, text string, redact func(string) string) listing {
	l := listing{File: source.NewFile(path, redactLines(text, redact))}
	l.colors = make([]byte, len(l.Text))
	language := all.ForFile(path)
	if language == nil {
		return l
	}
	tree, err := syntax.Parse(language.Grammar(path), l.File)
	if err != nil {
		return l
	}
	for node := range tree.Root.Walk() {
		if span, color := colorOf(tree, node); color != 0 {
			for i := span.Start; i < span.End; i++ {
				l.colors[i] = color
			}
		}
	}
	return l
}

var keyword = regexp.MustCompile(`^#?[a-z_]+$`)

func colorOf(tree *syntax.Tree, n *syntax.Node) (source.Span, byte) {
	switch {
	case n.Is(syntax.Comment):
		return n.Span, 'c'
	case n.Is(syntax.String, syntax.Character):
		return n.Span, 's'
	case n.Is(syntax.Number, syntax.Boolean, syntax.Null):
		return n.Span, 'n'
	case n.Is(syntax.Function, syntax.Class) && n.Name() != nil:
		return n.Name().Span, 'f'
	case n.Is(syntax.Call) && n.CalleeName() != nil:
		return n.CalleeName().Span, 'f'
	case len(n.Children) == 0 && (n.Is(syntax.Type) || !n.Named && keyword.MatchString(tree.Text(n))):
		return n.Span, 'k'
	}
	return source.Span{}, 0
}

// redactLines keeps the number of lines, although a private key spans many.
func redactLines(text string, redact func(string) string) string {
	clean := redact(text)
	if strings.Count(clean, "\n") == strings.Count(text, "\n") {
		return clean
	}
	lines := strings.Split(text, "\n")
	for i, line := range lines {
		if !strings.Contains(clean, line) {
			lines[i] = "REDACTED"
		}
	}
	return strings.Join(lines, "\n")
}

// maxLine bounds a line of code, such as one of a minified file.
const maxLine = 2_000

// html returns a line, with the bytes of mark set off. Those count from its start.
func (l listing) html(line int, mark source.Span) template.HTML {
	text, colors := l.LineText(line), l.colors[l.LineSpan(line).Start:]
	tail := ""
	if len(text) > maxLine {
		text, tail = text[:maxLine], "…"
	}
	var out strings.Builder
	paint := func(start, end int) {
		for end = min(end, len(text)); start < end; {
			stop := start
			for stop < end && colors[stop] == colors[start] {
				stop++
			}
			run := template.HTMLEscapeString(terminal.Printable(strings.TrimPrefix(text[start:stop], "\uFEFF")))
			if colors[start] != 0 {
				run = `<span class="` + string(colors[start]) + `">` + run + "</span>"
			}
			out.WriteString(run)
			start = stop
		}
	}
	paint(0, mark.Start)
	if mark.Start < mark.End {
		out.WriteString("<mark>")
		paint(mark.Start, mark.End)
		out.WriteString("</mark>")
	}
	paint(mark.End, len(text))
	return template.HTML(out.String() + tail)
}
