package mutate

import (
	"regexp"

	"github.com/darn/darn/internal/lang"
	"github.com/darn/darn/internal/source"
	"github.com/darn/darn/internal/syntax"
)

var omission = &Operator{
	Name: "omission", Doc: "Add a call's parentheses, a `return`, an initial value, an address or the use of a result.",
	prior: 0.01, inProjects: 0.2, clue: regexp.MustCompile(`(?i)function|method|segmentation|undefined|none|\bNaN\b`), alike: twinValues,
	propose: func(s *site, n *syntax.Node) {
		switch {
		case n.Is(syntax.Identifier, syntax.Member):
			s.addParentheses(n)
			s.addInitialValue(n)
		case n.Role == syntax.Call && s.scans[s.tree.Callee(n)]:
			s.addAddresses(n)
		}
		if statement := statementOf(n); core(statement) == n && isStep(statement) && isCompound(n) && !s.isPrint(n) {
			s.useResult(statement, n)
		}
	},
}

func (s *site) addParentheses(n *syntax.Node) {
	name := n
	if n.Role == syntax.Member {
		name = n.Name()
	} else if !s.tree.IsReference(n) || s.variables[n] != nil {
		return
	}
	callable := s.known[s.text(name)] || s.functions[s.text(name)] != nil
	isModule := n.Role == syntax.Identifier && n.Parent.Role == syntax.Member && s.results[s.text(n)] == lang.Any
	if callable && !isModule && n.Field != "function" && !isInert(n) && !s.ReturnsLast && (!s.Typed || s.evidence.unbuilt) {
		share := 0.5
		if core(statementOf(n)) == n {
			share = 5
		}
		s.offer(share, "parentheses", insertion(n.End, "()"))
	}
}

func (s *site) addInitialValue(n *syntax.Node) {
	v := s.variables[n]
	if !s.Uninitialised || v == nil || v.Node != n || v.Value != nil || v.Parameter || !n.Parent.Is(syntax.Declaration, syntax.Declarator) && !s.Typed {
		return
	}
	if uses := s.uses[v]; len(uses) < 2 || operatorOf(uses[1].Parent) == "&" || operatorOf(uses[1].Parent) == "=" && isTarget(uses[1]) && s.Typed && !uses[1].Inside(syntax.If, syntax.Loop).Is(syntax.If) {
		return
	}
	declarator := n
	for !declarator.Parent.Is(syntax.Declaration) && declarator.Parent.Parent != nil {
		declarator = declarator.Parent
	}
	switch {
	case !declarator.Parent.Is(syntax.Declaration):
	case s.byteAt(declarator.End-1) == ']' && s.Typed:
		s.offer(0.5, "zeroed array", insertion(declarator.End, " = {0}"))
	case declarator.Span == n.Span && s.fit(s.sortOfVariable(v), lang.Int) > 0.1:
		s.offer(0.5, "zero", insertion(n.End, " = 0"))
		s.offer(0.1, "one", insertion(n.End, " = 1"))
	}
}

func (s *site) addAddresses(call *syntax.Node) {
	var edits []source.Edit
	for _, argument := range call.Arguments() {
		if sort := s.sortOf(argument); argument.Is(syntax.Identifier, syntax.Index) && (isNumeric(sort) || sort == lang.Char) {
			edits = append(edits, insertion(argument.Start, "&"))
		}
	}
	s.offer(10, "address", edits...)
}

// useResult offers to return a discarded value, or to store it where it came from.
func (s *site) useResult(statement, value *syntax.Node) {
	if next(statement) == nil || isJump(next(statement)) {
		if function := statement.Inside(syntax.Function); function != nil && (!s.Typed || s.fit(s.sortOf(value), s.declaredResult(function)) > 0.4) {
			s.offer(0.1, "return", insertion(value.Start, "return "))
		}
	}
	subject := value.Receiver()
	if arguments := value.Arguments(); s.variables[subject] == nil && len(arguments) > 0 {
		subject = arguments[0]
	}
	if value.Role == syntax.Binary {
		subject, _ = value.Operands()
	}
	callee := s.tree.Callee(value)
	if s.variables[subject] != nil && (s.sortOf(value) != lang.Any || s.preserving[callee] || s.functions[callee] != nil && !s.Typed) {
		s.offer(0.5*s.fit(s.sortOf(value), s.sortOf(subject)), "store", insertion(value.Start, s.text(subject)+" = "))
	}
}
