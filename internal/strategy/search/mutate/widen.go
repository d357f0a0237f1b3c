package mutate

import (
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/darn/darn/internal/source"
	"github.com/darn/darn/internal/syntax"
)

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
