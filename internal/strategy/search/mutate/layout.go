package mutate

import (
	"strings"

	"github.com/darn/darn/internal/source"
	"github.com/darn/darn/internal/syntax"
)

// New statements are built with "\n" between their lines and no indentation of
// their own, and get the file's when they are placed.

const byteOrderMark = "\ufeff"

func (f *File) startsLine(n *syntax.Node) bool {
	before := f.tree.File.Text[f.tree.File.LineSpan(f.line(n)).Start:n.Start]
	return strings.Trim(before, " \t"+byteOrderMark) == ""
}

// lineEnd returns where n's last line ends, if only a comment follows n on it.
func (f *File) lineEnd(n *syntax.Node) (end int, ok bool) {
	file := f.tree.File
	_, last := file.Lines(n.Span)
	end = file.LineSpan(last).Start + len(file.LineText(last))
	rest := strings.TrimLeft(file.Text[min(n.End, end):end], " \t")
	return end, rest == "" || rest[0] == '#' || strings.HasPrefix(rest, "//")
}

// lifted returns a statement without the indentation of its place.
func (f *File) lifted(n *syntax.Node) string {
	code := strings.ReplaceAll(f.text(n), "\r\n", "\n")
	return strings.ReplaceAll(code, "\n"+f.tree.File.Indent(n.Start), "\n")
}

// placed gives code the indentation and line ends of the place where n is.
func (f *File) placed(code string, n *syntax.Node) string {
	return strings.ReplaceAll(code, "\n", f.tree.File.Newline()+f.tree.File.Indent(n.Start))
}

// nested fills a template such as If with a condition and a body.
func (f *File) nested(template, condition, body string) string {
	top, bottom, _ := strings.Cut(template, "\t$Y")
	opening, rest, _ := strings.Cut(top, "$X")
	return opening + condition + rest + f.indentUnit + strings.ReplaceAll(body, "\n", "\n"+f.indentUnit) + bottom
}

// inline returns code as it must be to share a line, or "" if it cannot.
func (f *File) inline(code string) string {
	switch {
	case f.terminator != "":
		return strings.ReplaceAll(strings.ReplaceAll(code, "\n"+f.indentUnit, " "), "\n", " ")
	case strings.Contains(code, "\n"):
		return ""
	}
	return code
}

func (f *File) separator() string {
	if f.terminator == "" {
		return "; "
	}
	return " "
}

// before returns the edit that puts code ahead of a statement, if there is one.
func (f *File) before(n *syntax.Node, code string) []source.Edit {
	if f.startsLine(n) {
		return []source.Edit{insertion(n.Start, f.placed(code+"\n", n))}
	}
	if code = f.inline(code); code == "" {
		return nil
	}
	return []source.Edit{insertion(n.Start, code+f.separator())}
}

// after returns the edit that puts code behind a statement, if there is one.
func (f *File) after(n *syntax.Node, code string) []source.Edit {
	if end, ok := f.lineEnd(n); ok && f.startsLine(n) {
		return []source.Edit{insertion(end, f.placed("\n"+code, n))}
	}
	if code = f.inline(code); code == "" {
		return nil
	}
	return []source.Edit{insertion(n.End, f.separator()+code)}
}

// removal returns the edit that takes a statement away, with its lines if it
// has them to itself.
func (f *File) removal(n *syntax.Node) source.Edit {
	file := f.tree.File
	if f.Pass != "" && n.Parent.Parent != nil && previous(n) == nil && next(n) == nil {
		return replacement(n, f.Pass)
	}
	end, _ := f.lineEnd(n)
	if !f.startsLine(n) || end < n.End || strings.Trim(file.Text[n.End:end], " \t;") != "" {
		rest := strings.TrimLeft(file.Text[n.End:], " \t;")
		return source.Edit{Start: n.Start, End: len(file.Text) - len(rest)}
	}
	first, last := file.Lines(n.Span)
	if first == 1 {
		return source.Edit{Start: n.Start, End: file.LineSpan(last).End}
	}
	return source.Edit{Start: file.LineSpan(first-1).Start + len(file.LineText(first-1)), End: end}
}

// movable reports whether a statement can be indented anew without changing a string in it.
func (f *File) movable(n *syntax.Node) bool {
	const longest = 1500
	if n.End-n.Start > longest {
		return false
	}
	for part := range n.Walk() {
		if part.Role == syntax.String && strings.Contains(f.text(part), "\n") {
			return false
		}
	}
	return true
}
