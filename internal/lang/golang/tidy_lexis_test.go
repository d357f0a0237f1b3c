package golang

import (
	"testing"

	"github.com/darn/darn/internal/lang/kit/lex"
)

func TestABackslashEndsARawString(t *testing.T) {
	tokens := lex.Scan("strings.Split(p, `\\`)", tidying.Lexis)
	if open, bad := lex.Unmatched(tokens); len(open) > 0 || bad < len(tokens) {
		t.Errorf("the call is not whole: %v", tokens)
	}
}
