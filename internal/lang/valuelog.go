package lang

import (
	"strconv"
	"strings"

	"github.com/darn/darn/internal/source"
	"github.com/darn/darn/internal/syntax"
)

// A ValueLog is the code with which Offers append records to the file at
// ValueLogPath. A record is a number, a colon, a text, and the byte 0x1e.
type ValueLog struct {
	// Prelude follows the file's imports. It may be empty.
	Prelude string
	// Statement logs the expression $X under the number $N.
	Statement string
}

// Before returns the edit that logs an expression just before a statement.
func (l ValueLog) Before(tree *syntax.Tree, statement *syntax.Node, number int, expression string) source.Edit {
	return before(tree.File, statement, strings.NewReplacer("$N", strconv.Itoa(number), "$X", expression).Replace(l.Statement))
}

// Patch adds the prelude to edits from Before.
func (l ValueLog) Patch(tree *syntax.Tree, edits ...source.Edit) source.Patch {
	if l.Prelude == "" {
		return tree.File.Edit(edits...)
	}
	return withHelper(tree, l.Prelude, true, edits)
}
