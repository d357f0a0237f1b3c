package lang

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/darn/darn/internal/source"
	"github.com/darn/darn/internal/syntax"
)

// A CaseCount says how a loop in a test is made to log its cases instead of checking them.
type CaseCount struct {
	// Body is a body that runs the statement $S in place of the loop's own, $B.
	// Empty means "{ $S }".
	Body string
	// Anonymous says that the cases are only counted, since not every value can be logged.
	Anonymous bool
}

func (l ValueLog) statement(number int, expression string) string {
	return strings.NewReplacer("$N", strconv.Itoa(number), "$X", expression).Replace(l.Statement)
}

// Before returns the edit that logs an expression just before a statement.
func (l ValueLog) Before(tree *syntax.Tree, statement *syntax.Node, number int, expression string) source.Edit {
	file, gap := tree.File, " "
	if before := file.Text[file.LineSpan(file.Line(statement.Start)).Start:statement.Start]; strings.Trim(before, " \t\ufeff") == "" {
		gap = "\n" + file.Indent(statement.Start)
	}
	return source.Edit{Start: statement.Start, End: statement.Start, New: l.statement(number, expression) + gap}
}

// LogCases returns the edit that makes a loop's body do nothing but log its item.
// It logs 0 where item is nil.
func (l *Language) LogCases(tree *syntax.Tree, body, item *syntax.Node, number int) source.Edit {
	expression := "0"
	if item != nil && !l.CaseCount.Anonymous {
		expression = tree.Text(item)
	}
	fill := strings.NewReplacer("$S", l.ValueLog.statement(number, expression), "$B", tree.Text(body))
	return source.Edit{Start: body.Start, End: body.End, New: fill.Replace(cmp.Or(l.CaseCount.Body, "{ $S }"))}
}

// Patch adds the prelude to edits from Before and LogCases.
func (l ValueLog) Patch(tree *syntax.Tree, edits ...source.Edit) source.Patch {
	if l.Prelude == "" || len(edits) == 0 {
		return tree.File.Edit(edits...)
	}
	// It goes before the first item that follows the imports which precede the edits.
	first := slices.MinFunc(edits, func(a, b source.Edit) int { return a.Start - b.Start })
	items := tree.Root.Items()
	at := items[0].Start
	for i, item := range items[1:] {
		if items[i].Is(syntax.Import) && item.Start <= first.Start {
			at = item.Start
		}
	}
	return tree.File.Edit(append([]source.Edit{{Start: at, End: at, New: "\n" + l.Prelude + "\n"}}, edits...)...)
}
