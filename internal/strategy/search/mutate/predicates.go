package mutate

import (
	"regexp"
	"slices"
	"strings"

	"github.com/darn/darn/internal/lang"
	"github.com/darn/darn/internal/syntax"
)

var predicateName = regexp.MustCompile(`^_?([iI]s|[hH]as|[cC]an)[A-Z_]|\?$`)

// predicates returns the questions that the file itself defines or asks, such as
// isEmpty(), put to the object or the variables at hand.
func (s *scope) predicates() []term {
	const most = 6
	var found []term
	add := func(code string, share float64) {
		if !slices.ContainsFunc(found, func(t term) bool { return t.text == code }) {
			found = append(found, term{code, primary, lang.Bool, share, "predicate"})
		}
	}
	self := s.self()
	for _, function := range s.around(s.at, syntax.Function, 4*mostVariables) {
		name := s.text(function.Name())
		if !predicateName.MatchString(name) || function == routineOf(s.at) {
			continue
		}
		parameters := slices.DeleteFunc(function.ParameterList().Items(), func(p *syntax.Node) bool { return s.text(p) == self })
		method := function.Inside(syntax.Class) != nil || function.Child("receiver") != nil
		if method && self != "" {
			name = self + s.Dot + name
		}
		switch {
		case len(parameters) == 0:
			add(name+"()", 1)
		case len(parameters) == 1:
			for _, v := range s.fitting(s.variables, s.declared(s.text(parameters[0].Child("type"))), mostFillers/2) {
				add(name+"("+v.text+")", v.share)
			}
		}
	}
	for _, call := range s.around(s.at, syntax.Call, 8*mostVariables) {
		receiver := call.Receiver()
		if receiver == nil || len(call.Arguments()) > 0 || !predicateName.MatchString(s.tree.Callee(call)) {
			continue
		}
		asked := s.tree.File.Text[receiver.End:call.End]
		if s.text(receiver) == self {
			add(self+asked, 1)
		}
		for _, v := range s.fitting(s.variables, s.sortOf(receiver), 2) {
			add(v.text+asked, v.share/2)
		}
	}
	return best(found, most)
}

// self returns what the code here calls its own object, or "".
func (s *scope) self() string {
	routine := routineOf(s.at)
	if receivers := routine.Child("receiver").Items(); len(receivers) > 0 {
		return s.text(receivers[0].Child("name"))
	}
	if strings.Contains(s.text(routine), s.Self) && routine.Parent != nil {
		return s.Self
	}
	return ""
}

// fragments returns the short texts that the function at hand looks for, as strings.
func (s *scope) fragments() []term {
	const longest, most = 6, 3
	var found []term
	for _, role := range []syntax.Role{syntax.Character, syntax.String} {
		for _, n := range s.around(s.at, role, mostTested) {
			span, ok := s.contentOf(n)
			if content := s.tree.File.Slice(span); ok && routineOf(n) == routineOf(s.at) && isPlain(content) && len(content) <= longest && !s.isPrint(statementOf(n)) {
				if text := `"` + content + `"`; !slices.ContainsFunc(found, func(t term) bool { return t.text == text }) {
					found = append(found, term{text, primary, lang.Text, 2 * s.nearness(n, s.at), "literal"})
				}
			}
		}
	}
	return best(found, most)
}
