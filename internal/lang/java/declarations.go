package java

import (
	"iter"
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/charmap"

	"github.com/darn/darn/internal/lang/kit/lex"
)

// asUTF8 returns a source as javac wants it: in UTF-8, with no byte order mark.
// What is not UTF-8 is taken to be Latin-1.
func asUTF8(text string) string {
	if !utf8.ValidString(text) {
		text, _ = charmap.ISO8859_1.NewDecoder().String(text)
	}
	return strings.TrimPrefix(text, "\ufeff")
}

// declarations is what decides how a file is compiled and started. It is read
// from tokens, because a syntax tree of code that does not compile may lack it.
type declarations struct {
	pkg string
	// public is the first public top-level type, and publicAt the offset of each such modifier.
	public   string
	publicAt []int
	// mains lists the binary names, without the package, of the types with a main method.
	mains []string
}

func scan(text string) declarations {
	var d declarations
	var open []string // for each open brace, the binary name of its type, or ""
	var named, previous string
	var inPackage, isPublic bool
	for at, token := range tokens(text) {
		switch {
		case inPackage:
			if inPackage = token != ";"; inPackage {
				d.pkg += token
			}
		case token == "package":
			inPackage = true
		case token == "public" && len(open) == 0:
			d.publicAt, isPublic = append(d.publicAt, at), true
		case slices.Contains([]string{"class", "interface", "enum", "record"}, previous) && lex.IsWordByte(token[0]):
			named = token
			if len(open) > 0 {
				named = open[len(open)-1] + "$" + token
			} else if isPublic && d.public == "" {
				d.public = token
			}
		case token == "{":
			open, named = append(open, named), ""
		case token == "}" && len(open) > 0:
			open = open[:len(open)-1]
		case token == "main" && previous == "void" && len(open) > 0 && open[len(open)-1] != "":
			d.mains = append(d.mains, open[len(open)-1])
		}
		previous = token
	}
	return d
}

func (d declarations) qualify(name string) string {
	if d.pkg == "" {
		return name
	}
	return d.pkg + "." + name
}

// mainClass returns the type that a user would start.
func (d declarations) mainClass() string {
	for _, usual := range []string{d.public, "Main"} {
		if slices.Contains(d.mains, usual) {
			return usual
		}
	}
	if len(d.mains) > 0 {
		return d.mains[0]
	}
	// It may inherit its main method.
	if d.public != "" {
		return d.public
	}
	return "Main"
}

// tokens yields the words and the single symbols outside comments and literals, with their offsets.
func tokens(text string) iter.Seq2[int, string] {
	return func(yield func(int, string) bool) {
		for at := 0; at < len(text); {
			rest := text[at:]
			size := 1
			switch {
			case rest[0] <= ' ':
			case strings.HasPrefix(rest, "//"):
				size = closedBy(rest, 2, "\n", false)
			case strings.HasPrefix(rest, "/*"):
				size = closedBy(rest, 2, "*/", false)
			case strings.HasPrefix(rest, `"""`):
				size = closedBy(rest, 3, `"""`, true)
			case rest[0] == '"' || rest[0] == '\'':
				size = min(closedBy(rest, 1, rest[:1], true), closedBy(rest, 1, "\n", false))
			default:
				for lex.IsWordByte(rest[0]) && size < len(rest) && lex.IsWordByte(rest[size]) {
					size++
				}
				if !yield(at, rest[:size]) {
					return
				}
			}
			at += size
		}
	}
}

// closedBy returns the offset after the first end from the given offset on.
func closedBy(text string, from int, end string, escapes bool) int {
	for i := from; i < len(text); i++ {
		if strings.HasPrefix(text[i:], end) {
			return i + len(end)
		}
		if escapes && text[i] == '\\' {
			i++
		}
	}
	return len(text)
}
