package bench

import (
	"fmt"
	"strings"
	"testing"

	"github.com/darn/darn/internal/research/runstore"
	"github.com/darn/darn/internal/research/suite"
)

const twoFunctions = `def f(a):
    b = a
    c = b
    d = c
    return d

def g(e):
    if e:
        print(e)
        e = 0
    return e
`

func TestFault(t *testing.T) {
	for name, c := range map[string]struct {
		replace          []string
		scope            string
		hunks, functions string
	}{
		"layout and comments": {[]string{"b = a", "b=a  # why", "\n", "\r\n"}, "", "", ""},
		"a token":             {[]string{"c = b", "c = 7"}, runstore.ScopeLine, "3-3 ", "1-5 "},
		"at a line's end":     {[]string{"return d", "return d + 1"}, runstore.ScopeLine, "5-5 ", "1-5 "},
		"a new line":          {[]string{"c = b\n", "c = b\n    stop()\n"}, runstore.ScopeLine, "3-4 ", "1-5 "},
		"indentation":         {[]string{"        e = 0", "    e = 0"}, runstore.ScopeLine, "10-10 ", "7-11 "},
		"adjacent lines":      {[]string{"b = a", "b = 1", "c = b", "c = 2"}, runstore.ScopeHunk, "2-3 ", "1-5 "},
		"apart":               {[]string{"b = a", "b = 1", "return d", "return 2"}, runstore.ScopeFunction, "2-2 5-5 ", "1-5 "},
		"two functions":       {[]string{"b = a", "b = 1", "e = 0", "e = 2"}, runstore.ScopeFunctions, "2-2 10-10 ", "1-5 7-11 "},
	} {
		fixed := strings.NewReplacer(c.replace...).Replace(twoFunctions)
		f := faultOf(suite.SingleProgram("p.py", twoFunctions, fixed, nil))
		if f.scope() != c.scope || ranges(f.hunks) != c.hunks || ranges(f.functions) != c.functions {
			t.Errorf("%s: %q at %sin %s", name, f.scope(), ranges(f.hunks), ranges(f.functions))
		}
		if sameTokens("p.py", twoFunctions, fixed) != (c.scope == "") {
			t.Errorf("%s: sameTokens is wrong", name)
		}
	}
}

func ranges(places []place) (text string) {
	for _, p := range places {
		text += fmt.Sprintf("%d-%d ", p.first, p.last)
	}
	return text
}
