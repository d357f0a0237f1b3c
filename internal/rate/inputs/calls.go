package inputs

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/darn/darn/internal/syntax"
)

// A Site is a call in a test, before which the same function can be called with other arguments.
type Site struct {
	Tree *syntax.Tree
	Call *syntax.Node
	// Statement holds Call.
	Statement *syntax.Node
}

// Sites returns the calls in a file of tests whose value is used, and that have arguments.
func Sites(tree *syntax.Tree) []Site {
	var sites []Site
	for call := range tree.Root.Walk() {
		if !call.Is(syntax.Call) || len(call.Arguments()) == 0 || strings.Contains(call.Parent.Kind, "await") {
			continue
		}
		statement := call
		for statement.Parent != nil && !statement.Statement {
			statement = statement.Parent
		}
		alone := strings.TrimRight(tree.Text(statement), "; ") == tree.Text(call)
		if statement.Statement && !alone && !statement.Is(syntax.Function, syntax.Class) && (statement.Inside(syntax.Function, syntax.Class) == nil || statement.Inside(syntax.Function, syntax.Class).Is(syntax.Function)) {
			sites = append(sites, Site{tree, call, statement})
		}
	}
	return sites
}

// Callee is all of the call before its arguments.
func (s Site) Callee() string { return s.Tree.File.Text[s.Call.Start:s.Call.Arguments()[0].Start] }

// Indirect reports whether the test was handed the function that it calls.
func (s Site) Indirect() bool {
	v := s.Tree.Resolve(s.Call.CalleeName())
	return v != nil && v.Parameter
}

// sees reports whether code from the same file means the same before the site's statement.
func (s Site) sees(code *syntax.Node) bool {
	return !slices.ContainsFunc(variables(s.Tree, code), func(v *syntax.Variable) bool {
		return !v.Scope.Contains(s.Statement.Span) || v.Scope != s.Tree.Root && v.Node.Start >= s.Statement.Start
	})
}

// FromCalls returns a maker of calls for a site, which learns from all of among
// that call the same function. It is nil if they give nothing to go by.
func FromCalls(site Site, among []Site, seed uint64) *Maker {
	if receiver := site.Call.Receiver(); receiver != nil && !site.sees(receiver) {
		return nil
	}
	var own []Input
	for _, other := range among {
		if other.Tree != site.Tree || strings.TrimSpace(other.Callee()) != strings.TrimSpace(site.Callee()) {
			continue
		}
		for _, row := range other.rows() {
			if slices.ContainsFunc(row, func(argument *syntax.Node) bool { return !site.sees(argument) }) {
				continue
			}
			var arguments []*value
			for _, argument := range row {
				arguments = append(arguments, read(site.Tree, argument))
			}
			root := joined(arguments, ", ")
			root.glue[0], root.glue[len(row)] = strings.TrimSpace(site.Callee()), ")"
			if !strings.HasSuffix(root.glue[0], "(") {
				root.glue[0] += "("
			}
			if in := (Input{Text: root.String(), root: root}); len(in.Text) <= longestOwn && !strings.Contains(in.Text, "\n") {
				own = append(own, in)
			}
		}
	}
	return newMaker(own, seed)
}

// rows returns the arguments of the call: once, or for each row of its table.
func (s Site) rows() [][]*syntax.Node {
	arguments := s.Call.Arguments()
	columns, height := make([][]*syntax.Node, len(arguments)), 1
	for i, argument := range arguments {
		if columns[i] = column(s.Tree, argument); columns[i] == nil {
			columns[i] = arguments[i : i+1]
		}
		height = max(height, len(columns[i]))
	}
	rows := make([][]*syntax.Node, height)
	for r := range rows {
		for _, cells := range columns {
			rows[r] = append(rows[r], cells[min(r, len(cells)-1)])
		}
	}
	return rows
}

// Expected returns the literal that the test says the call is equal to, or nil.
func (s Site) Expected() *syntax.Node {
	holder := s.Call.Parent
	for holder.Parent != nil && (holder.Span == s.Call.Span || holder.Is(syntax.Group) || holder.Field == "arguments") {
		holder = holder.Parent
	}
	var others []*syntax.Node
	switch name := strings.ToLower(s.Tree.Callee(holder)); {
	case holder.Is(syntax.Binary) && slices.Contains([]string{"==", "===", "is"}, s.Tree.Text(holder.Operator())):
		// In an if statement or under "not", it would not be what is asserted.
		if before := s.Tree.File.Text[s.Statement.Start:holder.Start]; strings.Contains(before, "assert") && !negation.MatchString(before) {
			others = holder.Items()
		}
	case name == "expect":
		if before := s.Tree.File.Text[holder.End:s.Statement.End]; !negation.MatchString(before) {
			for n := range s.Statement.Walk() {
				if equality.MatchString(s.Tree.Callee(n)) {
					others = n.Arguments()
				}
			}
		}
	case equality.MatchString(name):
		others = holder.Arguments()
	}
	others = slices.DeleteFunc(others, func(n *syntax.Node) bool { return n.Contains(s.Call.Span) || !IsLiteral(s.Tree, n) })
	return cmp.Or(others...)
}

var (
	equality = regexp.MustCompile(`(?i)^(assert_?(equals?|same)|(deep)?(strict)?equal|toBe|to(strict)?Equal|eql?)$`)
	negation = regexp.MustCompile(`(?i)\bnot|_not|false|!|\bor\b|\|\|`)
)

// Literal returns the call in one spelling, or "" if it uses a variable, whose state may differ.
func (s Site) Literal() string {
	parts := []string{strings.TrimSpace(s.Callee())}
	for _, argument := range s.Call.Arguments() {
		if !IsLiteral(s.Tree, argument) {
			return ""
		}
		parts = append(parts, Spelling(s.Tree, argument))
	}
	// What a test has made for itself is not the same thing in another.
	if slices.ContainsFunc(variables(s.Tree, s.Call), func(v *syntax.Variable) bool { return v.Scope != s.Tree.Root }) {
		return ""
	}
	return strings.Join(parts, "\x00")
}

// Spelling returns a literal without what does not bear on its value: spaces and the kind of quotes.
func Spelling(tree *syntax.Tree, n *syntax.Node) string {
	v := read(tree, n)
	v.walk("", func(part *value, _ place) {
		for part.places > 0 && part.number%10 == 0 {
			part.number, part.places = part.number/10, part.places-1
		}
		for i, glue := range part.glue {
			part.glue[i] = strings.Join(strings.Fields(strings.ReplaceAll(glue, "'", `"`)), "")
		}
	})
	return v.String()
}
