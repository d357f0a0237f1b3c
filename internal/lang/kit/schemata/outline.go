package schemata

import "strings"

// outline returns code without comments and with its brackets and strings
// emptied, and reports whether they all close. Parsing each variant instead
// would cost as much as compiling it.
func outline(code string) (string, bool) {
	var out, closers []byte
	for i := 0; i < len(code); i++ {
		c := code[i]
		switch {
		case strings.HasPrefix(code[i:], "//"):
			end := strings.IndexByte(code[i:], '\n')
			if end < 0 {
				// It would swallow whatever is woven after it.
				return "", false
			}
			i += end - 1
			continue
		case strings.HasPrefix(code[i:], "/*"):
			end := strings.Index(code[i+2:], "*/")
			if end < 0 {
				return "", false
			}
			i += end + 3
			c = ' '
		case c == '"' || c == '\'' || c == '`':
			if i = closingQuote(code, i); i < 0 {
				return "", false
			}
		case c == ')' || c == ']' || c == '}':
			if len(closers) == 0 || closers[len(closers)-1] != c {
				return "", false
			}
			closers = closers[:len(closers)-1]
		}
		if len(closers) == 0 {
			out = append(out, c)
		}
		if k := strings.IndexByte("([{", c); k >= 0 {
			closers = append(closers, ")]}"[k])
		}
	}
	return string(out), len(closers) == 0
}

func closingQuote(code string, open int) int {
	quote := code[open]
	for i := open + 1; i < len(code); i++ {
		switch {
		case code[i] == quote:
			return i
		case code[i] == '\\' && quote != '`':
			i++
		}
	}
	return -1
}

// sameShape reports whether the outline after is still one expression or one
// statement, given that before was.
func sameShape(before, after string) bool {
	if strings.TrimSpace(after) == "" || strings.Count(after, "\n") > strings.Count(before, "\n") {
		return false
	}
	for _, mark := range []string{";", ",", "{", "if", "else"} {
		if strings.Count(before, mark) != strings.Count(after, mark) {
			return false
		}
	}
	return true
}
