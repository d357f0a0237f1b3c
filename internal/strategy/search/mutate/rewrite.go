package mutate

import (
	"strings"

	"github.com/darn/darn/internal/lang"
	"github.com/darn/darn/internal/syntax"
)

var rewrite = &Operator{
	Name: "rewrite", Doc: "Apply one of the language's own rewrites, such as a sort order or a rounded-up division.",
	prior: 0.0012, alike: twinValues,
	propose: func(s *site, n *syntax.Node) {
		if !isCompound(n) && !n.Is(syntax.Assignment, syntax.Return, syntax.Slice) && !s.isPrint(n) || isInert(n) || isTarget(n) {
			return
		}
		if left, right := n.Operands(); n.Role == syntax.Assignment && (right == nil || s.numeric(right) == 0 || s.variables[left] != nil && s.variables[left].Node == left) {
			return
		}
		for _, rule := range s.Rewrites {
			var parts [3]*syntax.Node
			if !s.matches(rule[0], n, n.Start, &parts) {
				continue
			}
			var terms [3]term
			for i, part := range parts {
				if terms[i].share = 1; part != nil {
					terms[i] = s.termOf(part)
				}
			}
			if s.Typed && parts[0] != nil && !s.takes(rule, terms[0].sort) {
				continue
			}
			share := 1.0
			if n.Role == syntax.Member && !s.evidence.blamed[s.text(n.Name())] {
				share = 0.02
			} else if n.Role == syntax.Other || n.Role == syntax.Call && s.evidence.blamed[s.tree.Callee(n)] {
				share = 10
			} else if n.Is(syntax.Index, syntax.Return) || strings.HasPrefix(rule[0], "$X(") {
				share = 0.15 // these patterns match nearly everywhere
			}
			for _, t := range s.scopeAt(n).expand(rule[1], terms[0], terms[1:]...) {
				if t.binds > loosest || s.binding(n) == loosest || core(statementOf(n)) == n {
					s.replace(share*t.share, rule[0]+" to "+rule[1], n, t)
				}
			}
		}
	},
}

// takes reports whether a rewrite could compile where its $X has a sort: a number
// has no methods, and what rewrites an operator in any other way is for numbers.
func (f *File) takes(rule [2]string, sort lang.Sort) bool {
	switch {
	case strings.ContainsAny(rule[0], "(.[") || sort == lang.Any:
		return true
	case strings.Contains(rule[1], "$X."):
		return !isNumeric(sort) && sort != lang.Char && sort != lang.Bool
	}
	return !isContainer(sort) && sort != lang.Bool
}

// matches reports whether the rest of n, from offset at, is written as pattern.
// It records what stands in the holes $X, $Y and $Z.
func (f *File) matches(pattern string, n *syntax.Node, at int, parts *[3]*syntax.Node) bool {
	text := f.tree.File.Text[:n.End]
	for {
		pattern = strings.TrimLeft(pattern, " ")
		for at < len(text) && text[at] <= ' ' {
			at++
		}
		if pattern == "" || at == len(text) {
			return pattern == "" && at == len(text)
		}
		if pattern[0] == '$' {
			break
		}
		if pattern[0] != text[at] {
			return false
		}
		pattern, at = pattern[1:], at+1
	}
	for part := childAt(n, at); part != nil; part = childAt(part, at) {
		whole := part.Start == at && part.Named && part.Field != "arguments" && (part.Role != syntax.Slice || part.Parent.Role != syntax.Index)
		if whole && (part.Role != syntax.Other || len(part.Children) > 1) && f.matches(pattern[2:], n, part.End, parts) {
			parts[pattern[1]-'X'] = part
			return true
		}
	}
	return false
}

func childAt(n *syntax.Node, offset int) *syntax.Node {
	if i := indexAt(n.Children, offset+1) - 1; i >= 0 && offset < n.Children[i].End {
		return n.Children[i]
	}
	return nil
}
