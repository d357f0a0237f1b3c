package inputs

import (
	"slices"
	"strings"

	"github.com/darn/darn/internal/syntax"
)

// column returns the literals that an argument such as n or row.n stands for:
// the one that it was set to, or one for each row of a table of cases.
func column(tree *syntax.Tree, argument *syntax.Node) []*syntax.Node {
	name, root := argument, argument
	if argument.Is(syntax.Member) {
		name, root = argument.Name(), argument.Operand()
	}
	v := tree.Resolve(root)
	if v == nil || !name.Is(syntax.Identifier) {
		return nil
	}
	if name == root && v.Value != nil && !v.Parameter && IsLiteral(tree, v.Value) && !isLoopVariable(v) {
		return []*syntax.Node{v.Value}
	}
	// The table is near: in the test or its decorator, or else in the file.
	for scope := v.Node; scope != nil; scope = scope.Parent {
		if !scope.Statement && scope.Parent != nil {
			continue
		}
		found := keyedColumn(tree, scope, tree.Text(name))
		if found == nil {
			found = positionalColumn(tree, scope, tree.Text(name))
		}
		if found = slices.DeleteFunc(found, func(n *syntax.Node) bool { return n == nil }); len(found) > 0 {
			return found
		}
	}
	return nil
}

func isLoopVariable(v *syntax.Variable) bool {
	loop := v.Node.Inside(syntax.Loop)
	return loop != nil && loop.Body() != nil && v.Node.End <= loop.Body().Start
}

// rowsOf returns the items of a list of lists, or nil.
func rowsOf(n *syntax.Node) []*syntax.Node {
	if !n.Is(syntax.List) {
		return nil
	}
	var rows []*syntax.Node
	for _, item := range n.Items() {
		if !item.Bare().Is(syntax.List) {
			return nil
		}
		rows = append(rows, item.Bare())
	}
	return rows
}

func keyedColumn(tree *syntax.Tree, scope *syntax.Node, name string) []*syntax.Node {
	for table := range scope.Walk() {
		var found []*syntax.Node
		for _, row := range rowsOf(table) {
			for _, cell := range row.Items() {
				if pair := cell.Items(); len(pair) == 2 && !cell.Is(syntax.List) && strings.Trim(tree.Text(pair[0]), `"':$`) == name {
					found = append(found, pair[1].Bare())
				}
			}
		}
		if found != nil {
			return found
		}
	}
	return nil
}

// positionalColumn finds a table whose rows are as wide as a list of names that holds the name.
func positionalColumn(tree *syntax.Tree, scope *syntax.Node, name string) []*syntax.Node {
	for _, header := range headers(tree, scope, name) {
		at := slices.Index(header, name)
		for table := range scope.Walk() {
			rows := rowsOf(table)
			if len(header) == 1 && table.Is(syntax.List) && table.Inside(syntax.List) == nil && standAlone(tree, table.Items()) {
				return table.Items()
			}
			if len(rows) == 0 || slices.ContainsFunc(rows, func(row *syntax.Node) bool { return len(row.Items()) != len(header) }) {
				continue
			}
			var found []*syntax.Node
			for _, row := range rows {
				found = append(found, row.Items()[at].Bare())
			}
			return found
		}
	}
	return nil
}

// standAlone reports whether several items would each be an expression outside their list.
func standAlone(tree *syntax.Tree, items []*syntax.Node) bool {
	return len(items) > 1 && !slices.ContainsFunc(items, func(item *syntax.Node) bool { return hasKey(item) || strings.HasPrefix(tree.Text(item), "{") })
}

// headers returns the lists of names in which a name is declared: strings such
// as "a, b", patterns, parameters and the fields of a struct.
func headers(tree *syntax.Tree, scope *syntax.Node, name string) [][]string {
	var found [][]string
	for n := range scope.Walk() {
		var names []string
		switch {
		case n.Is(syntax.String):
			names = strings.FieldsFunc(tree.Text(n), func(r rune) bool { return strings.ContainsRune(`"', `, r) })
		case n.Is(syntax.Parameters) || strings.Contains(n.Kind, "pattern") || n.Kind == "field_declaration_list":
			for part := range n.Walk() {
				if part.Is(syntax.Identifier) {
					names = append(names, tree.Text(part))
				}
			}
		}
		if slices.Contains(names, name) {
			found = append(found, names)
		}
	}
	return found
}
