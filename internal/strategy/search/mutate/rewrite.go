package mutate

import (
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/darn/darn/internal/lang"
	"github.com/darn/darn/internal/source"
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

var widen = &Operator{
	Name: "widen", Doc: "Use a roomier number type, with its input and output, in one declaration or a whole function or file.",
	prior: 0.004, clue: regexp.MustCompile(`(?i)overflow|lossy|InputMismatch|NumberFormat`),
	propose: func(s *site, n *syntax.Node) {
		if n.Role != syntax.Type || n.Parent.Role != syntax.Declaration {
			return
		}
		for i, widening := range s.Widenings {
			wider := widening[s.text(n)]
			if wider == "" {
				continue
			}
			s.say("use %s for %s", wider, s.text(n))
			s.offer(0.3*fading(3*i), "declaration to "+wider, s.widenedDeclaration(n.Parent, widening)...)
			for _, region := range []*syntax.Node{routineOf(n), s.tree.Root} {
				if s.firstDeclared(region, s.text(n)) == n {
					s.offer(fading(6*i), "all to "+wider, s.widened(region, widening)...)
				}
			}
		}
	},
}

func (f *File) firstDeclared(region *syntax.Node, typeName string) *syntax.Node {
	types := f.byRole[syntax.Type]
	for _, n := range types[indexAt(types, region.Start):indexAt(types, region.End)] {
		if n.Parent.Role == syntax.Declaration && f.text(n) == typeName {
			return n
		}
	}
	return nil
}

// widenedDeclaration widens a declaration, and the formats of the calls that its variables are passed to.
func (f *File) widenedDeclaration(declaration *syntax.Node, widening map[string]string) []source.Edit {
	edits := f.widened(declaration, widening)
	for n := range declaration.Walk() {
		if v := f.variables[n]; v == nil || v.Node != n {
			continue
		}
		for _, use := range f.uses[f.variables[n]] {
			call := use.Inside(syntax.Call)
			if call == nil || len(call.Arguments()) == 0 || call.Arguments()[0].Role != syntax.String {
				continue
			}
			format := call.Arguments()[0]
			verbs := formatVerb.FindAllStringIndex(f.text(format), -1)
			i := slices.IndexFunc(call.Arguments(), func(a *syntax.Node) bool { return a.Contains(use.Span) }) - 1
			if i < 0 || i >= len(verbs) {
				continue
			}
			e := source.Edit{Start: format.Start + verbs[i][0], End: format.Start + verbs[i][1]}
			if e.New = widening[f.tree.File.Slice(e.Span())]; e.New != "" && !slices.Contains(edits, e) {
				edits = append(edits, e)
			}
		}
	}
	return edits
}

func (f *File) widened(region *syntax.Node, widening map[string]string) []source.Edit {
	var edits []source.Edit
	for n := range region.Walk() {
		old := f.text(n)
		switch {
		case n.Role == syntax.String:
			for _, verb := range slices.Sorted(maps.Keys(widening)) {
				if verb[0] == '%' {
					old = strings.ReplaceAll(old, verb, widening[verb])
				}
			}
			if old != f.text(n) {
				edits = append(edits, replacement(n, old))
			}
		case !n.Is(syntax.Type, syntax.Identifier) || widening[old] == "" || n.Parent.Role == syntax.Type && n.Parent.Child("type") == n:
		case n.Role == syntax.Type && f.staysNarrow(n):
		default:
			edits = append(edits, replacement(n, widening[old]))
		}
	}
	return edits
}

// staysNarrow reports whether a type belongs to a loop's counter or to the program's entry point.
func (f *File) staysNarrow(n *syntax.Node) bool {
	function := n.Inside(syntax.Function)
	entry := function != nil && f.text(function.Name()) == "main" && function.Body() != nil && n.End <= function.Body().Start
	return entry || n.Parent.Parent.Is(syntax.Loop)
}
