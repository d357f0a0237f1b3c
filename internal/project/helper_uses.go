package project

import (
	"regexp"
	"slices"
	"strings"

	"github.com/darn/darn/internal/project/testcode"
	"github.com/darn/darn/internal/syntax"
)

// uses is how the tests use a file.
type uses struct {
	// tested says that its own behaviour is what some test checks.
	tested bool
	// judges and expected say that it checks what other code does, or gives what that is compared with.
	judges, expected bool
	// otherCode says that the tests run other code of the project too.
	otherCode bool
}

// A reader finds the uses of one file in one test.
type reader struct {
	subject *Subject
	file    string
	offer   offer
	test    *syntax.Tree
	// others caches whether a name occurs in another source.
	others map[string]bool
}

var importedAs = regexp.MustCompile(`(\w+)\s*(?:=\s*require|from\s*["'])|\bas (\w+)`)

func newReader(s *Subject, file string, o offer, test *syntax.Tree) *reader {
	r := &reader{subject: s, file: file, offer: offer{}, test: test, others: map[string]bool{}}
	for name, p := range o {
		r.offer[name] = p
	}
	module := moduleName(file)
	for _, line := range importLines(test.File, s.Language(test.File.Path)) {
		if match := importedAs.FindStringSubmatch(line); match != nil && o[module] == data && strings.Contains(line, module) {
			r.offer[match[1]+match[2]] = data
		}
	}
	return r
}

func (r *reader) read(seen *uses) {
	tables := testcode.Tables(r.test)
	for n := range r.test.Root.Walk() {
		seen.otherCode = seen.otherCode || r.callsOther(n)
		p, statement := r.partAt(n), testcode.StatementOf(n)
		if p == 0 || statement == nil || n.Inside(syntax.Import) != nil {
			continue
		}
		isTable := slices.ContainsFunc(tables, func(t testcode.Table) bool { return t.Source.Contains(n.Span) && r.holdsOther(t.Test, nil) })
		switch asserts := testcode.Asserts(r.test, statement); {
		case p == checker && testcode.AwaitsError(r.test, n):
			seen.tested = true
		case p == checker, p == predicate && asserts:
			// It may call the other code itself.
			seen.judges = seen.judges || r.holdsOther(statement, nil) || p == checker && r.subject.usesSource(r.file)
		case isTable:
			seen.expected = seen.expected || p == data
		case !asserts && r.offersChecker(statement), asserts && r.holdsOther(weighed(statement), operandAround(r.test, n, statement)):
			seen.expected = seen.expected || p == data && operandAround(r.test, n, statement) == n
		case asserts && !r.holdsOther(weighed(statement), nil):
			seen.tested = seen.tested || p == logic
		}
	}
}

// partAt returns what of the file a name stands for, itself or through a variable.
func (r *reader) partAt(n *syntax.Node) part {
	if !n.Is(syntax.Identifier, syntax.Type) || len(n.Children) > 0 && !strings.HasPrefix(r.test.Text(n), "$") {
		return 0
	}
	variable := r.test.Resolve(n)
	if variable == nil || variable.Value == nil || r.test.Callee(variable.Value) == "require" {
		if variable != nil && variable.Parameter {
			return 0
		}
		return r.offer[r.test.Text(n)]
	}
	if variable.Node == n || r.holdsOther(variable.Value, nil) {
		return 0
	}
	var found part
	for inner := range variable.Value.Walk() {
		if p := r.offer[r.test.Text(inner)]; p == logic || p == data && found == 0 {
			found = p
		}
	}
	return found
}

func (r *reader) offersChecker(statement *syntax.Node) bool {
	return r.offer[r.test.Callee(statement.Operand())] == checker || r.offer[r.test.Callee(statement)] == checker
}

// weighed returns the part of an assertion that decides it.
func weighed(assertion *syntax.Node) *syntax.Node {
	if assertion.Is(syntax.If) {
		return assertion.Child("condition")
	}
	return assertion
}

var matcher = regexp.MustCompile(`(?i)^(assert|expect|check|must|should|to|be|is|approx)|equal|eql?$|same|match|diff|cmp`)

// operandAround returns the outermost call that takes n as an input, short of the assertion's own, or else n.
func operandAround(test *syntax.Tree, n, assertion *syntax.Node) *syntax.Node {
	operand := n
	for at := n; at != assertion; at = at.Parent {
		if name := test.Callee(at); name != "" && at.CalleeName() != n && !matcher.MatchString(name) && !testcode.Builtin(name) {
			operand = at
		}
	}
	return operand
}

// holdsOther reports whether code, but for one part, uses what another source computes.
func (r *reader) holdsOther(code, but *syntax.Node) bool {
	return r.reaches(code, but, map[*syntax.Variable]bool{})
}

func (r *reader) reaches(n, but *syntax.Node, seen map[*syntax.Variable]bool) bool {
	if n == nil || n == but {
		return false
	}
	if variable := r.test.Resolve(n); variable != nil && !seen[variable] {
		seen[variable] = true
		// Where several variables are set at once, each has no value of its own.
		if variable.Value == nil && !variable.Parameter {
			return r.reaches(variable.Node.Inside(syntax.Assignment, syntax.Declarator), but, seen)
		}
		return r.reaches(variable.Value, but, seen)
	}
	return r.callsOther(n) || slices.ContainsFunc(n.Children, func(child *syntax.Node) bool { return r.reaches(child, but, seen) })
}

var framework = regexp.MustCompile(`^(?i:assert|expect|require|describe$|it$|test$|to[A-Z_]|to$|printf$|main$)|(?i:equals?)$`)

// callsOther reports whether n calls something that another source names.
func (r *reader) callsOther(n *syntax.Node) bool {
	name := r.test.Callee(n)
	if name == "" || r.offer[name] != 0 || testcode.Builtin(name) || framework.MatchString(name) {
		return false
	}
	found, known := r.others[name]
	if !known {
		found = slices.ContainsFunc(r.subject.Sources, func(other string) bool {
			file, _ := r.subject.File(other)
			return !sameModule(other, r.file) && (stem(other) == name || hasWord(file.Text, name))
		})
		r.others[name] = found
	}
	return found
}

func hasWord(text, word string) bool {
	if !strings.Contains(text, word) {
		return false
	}
	for other := range words(text, '?') {
		if other == word {
			return true
		}
	}
	return false
}

// usesSource reports whether a file imports another source.
func (s *Subject) usesSource(name string) bool {
	file, _ := s.File(name)
	imports := strings.Join(importLines(file, s.Language(name)), "\n")
	return slices.ContainsFunc(s.Sources, func(other string) bool { return !sameModule(name, other) && hasWord(imports, moduleName(other)) })
}
