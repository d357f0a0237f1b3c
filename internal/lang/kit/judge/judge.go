// Package judge compares a program's output with the expected one, by the
// rules of the RunBugRun data set.
package judge

import (
	"fmt"
	"math/big"
	"strings"
)

// DefaultTolerance is the absolute difference within which numbers match.
const DefaultTolerance = "0.0001"

const spaces = " \t\r\n\v\f"

// A Judge compares outputs. The zero Judge is not usable.
type Judge struct{ tolerance *big.Rat }

// New returns a judge with a decimal tolerance; empty means the default.
func New(tolerance string) (Judge, error) {
	if tolerance == "" {
		tolerance = DefaultTolerance
	}
	r, ok := new(big.Rat).SetString(tolerance)
	if !ok || r.Sign() < 0 {
		return Judge{}, fmt.Errorf("the tolerance %q is not a number of zero or more", tolerance)
	}
	return Judge{r}, nil
}

// Match reports whether actual is right. Both texts are trimmed and must have
// the same lines of tokens.
func (j Judge) Match(expected, actual string) bool {
	expected, actual = strings.Trim(expected, spaces), strings.Trim(actual, spaces)
	if expected == actual {
		return true
	}
	rest, ok := j.consume(expected, actual)
	return ok && rest == ""
}

// Doomed reports whether no output that starts with partial can match.
func (j Judge) Doomed(expected, partial string) bool {
	// The last word may still grow, and trailing line breaks may yet be trimmed.
	whole := partial[:strings.LastIndexAny(partial, spaces)+1]
	_, ok := j.consume(strings.Trim(expected, spaces), strings.Trim(whole, spaces))
	return !ok
}

// consume matches all of actual against the start of expected.
func (j Judge) consume(expected, actual string) (rest string, ok bool) {
	for actual != "" {
		var want, got token
		want, expected = next(expected)
		got, actual = next(actual)
		if want.text != got.text && !j.close(want, got) {
			return "", false
		}
	}
	return expected, true
}

// maxNumberLength keeps a program that prints a huge number from stalling the
// judge; longer numbers must match exactly.
const maxNumberLength = 10_000

func (j Judge) close(a, b token) bool {
	if !a.number || !b.number || max(len(a.text), len(b.text)) > maxNumberLength {
		return false
	}
	x, _ := new(big.Rat).SetString(a.text)
	y, _ := new(big.Rat).SetString(b.text)
	return x.Abs(x.Sub(x, y)).Cmp(j.tolerance) <= 0
}

// A token is a number, a run of other non-space, or one line break.
type token struct {
	text   string
	number bool
}

func next(s string) (token, string) {
	s = strings.TrimLeft(s, " \t\r\v\f")
	if s == "" {
		return token{}, ""
	}
	if n := numberLength(s); n > 0 {
		return token{s[:n], true}, s[n:]
	}
	n := strings.IndexAny(s, spaces)
	switch {
	case n < 0:
		n = len(s)
	case n == 0:
		n = 1
	}
	return token{text: s[:n]}, s[n:]
}

func numberLength(s string) int {
	digitsEnd := func(i int) int {
		for i < len(s) && '0' <= s[i] && s[i] <= '9' {
			i++
		}
		return i
	}
	start := 0
	if s[0] == '-' {
		start = 1
	}
	end := digitsEnd(start)
	if end == start {
		return 0
	}
	if end < len(s) && s[end] == '.' {
		if fraction := digitsEnd(end + 1); fraction > end+1 {
			return fraction
		}
	}
	return end
}

// Stdin returns a case's input as a program gets it: ending in a newline.
func Stdin(input string) string {
	if strings.HasSuffix(input, "\n") {
		return input
	}
	return input + "\n"
}
