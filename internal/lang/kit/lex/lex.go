// Package lex finds the words, strings and brackets of code that may not parse.
package lex

import (
	"slices"
	"strings"

	"github.com/darn/darn/internal/lang"
	"github.com/darn/darn/internal/source"
)

// A Kind is the class of a token.
type Kind uint8

// The kinds.
const (
	Word Kind = iota
	Mark      // one byte of punctuation
	Open
	Close
	String
	Unclosed // a string or a comment that does not end
)

// A Token is anything but white space and comments.
type Token struct {
	source.Span
	Kind Kind
	Text string
	// First says that it starts a line which no backslash continues.
	First bool
}

// Closer returns the bracket that closes an Open token.
func (t Token) Closer() string { return string(")]}"[strings.Index("([{", t.Text)]) }

// Scan returns the tokens of text.
func Scan(text string, lexis lang.Lexis) []Token {
	tokens := make([]Token, 0, len(text)/6)
	first := true
	for at := len(text) - len(strings.TrimPrefix(text, "\xef\xbb\xbf")); at < len(text); {
		rest, size, kind := text[at:], 1, Mark
		switch b := rest[0]; {
		case b == ' ' || b == '\t' || b == '\f' || b == '\r' || b == '\n':
			first = first || b == '\n' || b == '\r'
			at++
			continue
		case strings.HasPrefix(rest, "\\\n") || strings.HasPrefix(rest, "\\\r\n"):
			at += strings.IndexByte(rest, '\n') + 1
			continue
		case strings.HasPrefix(rest, lexis.Comment):
			if size = strings.IndexAny(rest, "\r\n"); size < 0 {
				return tokens
			}
			at += size
			continue
		case lexis.Comment == "//" && strings.HasPrefix(rest, "/*"):
			if end := strings.Index(rest[2:], "*/"); end >= 0 {
				at += end + 4
				continue
			}
			size, kind = len(rest), Unclosed
		case b == '"' || b == '\'' || b == '`' && slices.Contains(lexis.LongQuotes, "`"):
			size, kind = quoted(rest, lexis)
		case IsWordByte(b):
			for kind = Word; size < len(rest) && IsWordByte(rest[size]); {
				size++
			}
		case b == '(' || b == '[' || b == '{':
			kind = Open
		case b == ')' || b == ']' || b == '}':
			kind = Close
		}
		tokens = append(tokens, Token{source.Span{Start: at, End: at + size}, kind, rest[:size], first})
		at, first = at+size, false
	}
	return tokens
}

func quoted(text string, lexis lang.Lexis) (size int, kind Kind) {
	quote, long := text[:1], false
	for _, q := range lexis.LongQuotes {
		if strings.HasPrefix(text, q) {
			quote, long = q, true
		}
	}
	for at := len(quote); at < len(text); at++ {
		switch b := text[at]; {
		case b == '\\' && quote != lexis.RawQuote:
			if at++; strings.HasPrefix(text[at:], "\r\n") {
				at++
			}
		case b == quote[0] && strings.HasPrefix(text[at:], quote):
			return at + len(quote), String
		case !long && (b == '\n' || b == '\r'):
			return at, Unclosed
		}
	}
	return len(text), Unclosed
}

// IsWordByte reports whether b can be part of a name or a number.
func IsWordByte(b byte) bool {
	return b == '_' || b == '$' || b >= 0x80 || '0' <= b && b <= '9' || 'a' <= b|0x20 && b|0x20 <= 'z'
}

// Unmatched returns the indices of the brackets that are open at the first token
// that cannot be: an Unclosed one, or the wrong Close. Without one, bad is len(tokens).
func Unmatched(tokens []Token) (open []int, bad int) {
	for i, t := range tokens {
		switch {
		case t.Kind == Open:
			open = append(open, i)
		case t.Kind == Close && len(open) > 0 && tokens[open[len(open)-1]].Closer() == t.Text:
			open = open[:len(open)-1]
		case t.Kind == Close || t.Kind == Unclosed:
			return open, i
		}
	}
	return open, len(tokens)
}
