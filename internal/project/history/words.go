package history

import (
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// A hunk is seldom a whole node of syntax, so it is read by tokens alone.
const tokenPattern = `|"""(?s:.*?)"""|"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'|` + "`[^`]*`" + `|\d[\w.]*|[\pL_$@][\pL\pN_]*|[-+*/%<>=!&|^~]+|\S`

var lexers = map[string]*regexp.Regexp{
	"#":  regexp.MustCompile(`(#[^\r\n]*|(?m:^)[ \t]*"""(?s:.*?)""")` + tokenPattern),
	"//": regexp.MustCompile(`(//[^\r\n]*|/\*(?s:.*?)\*/)` + tokenPattern),
}

// tokens returns those of some code in the hunk's language, without comments.
func (h Hunk) tokens(code string) []string {
	var tokens []string
	for _, match := range lexers[h.comment].FindAllStringSubmatch(code, -1) {
		if match[1] == "" {
			tokens = append(tokens, match[0])
		}
	}
	return tokens
}

// These are spelt as words, but are literals or operators.
var signWords = strings.Fields("true false none null nil undefined not and or is pass")

// isWord reports whether a token is a name or a keyword.
func isWord(token string) bool {
	first, _ := utf8.DecodeRuneInString(token)
	return (unicode.IsLetter(first) || strings.ContainsRune("_$@", first)) && !slices.Contains(signWords, strings.ToLower(token))
}

func isText(token string) bool { return len(token) > 1 && strings.ContainsRune("\"'`", rune(token[0])) }

func isNumber(token string) bool { return unicode.IsDigit(rune(token[0])) }

var deciders = strings.Fields("if elif elsif elseif else unless case when while catch except rescue raise throw panic and or && || ?")

func decides(token string) bool { return slices.Contains(deciders, token) }

// within reports whether all of a's tokens are in b, in their order.
func within(a, b []string) bool {
	for _, token := range b {
		if len(a) > 0 && a[0] == token {
			a = a[1:]
		}
	}
	return len(a) == 0
}

func only(tokens []string, keep func(string) bool) []string {
	return slices.DeleteFunc(slices.Clone(tokens), func(token string) bool { return !keep(token) })
}

// surplus returns the tokens that a has more often than b.
func surplus(a, b []string) []string {
	counts := map[string]int{}
	for _, token := range b {
		counts[token]++
	}
	return slices.DeleteFunc(slices.Clone(a), func(token string) bool {
		counts[token]--
		return counts[token] >= 0
	})
}

// strangers returns the tokens of a that b lacks altogether.
func strangers(a, b []string) []string {
	known := map[string]bool{}
	for _, token := range b {
		known[token] = true
	}
	return only(a, func(token string) bool { return !known[token] })
}
