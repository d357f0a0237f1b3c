package project

import (
	"regexp"
	"slices"
	"strings"

	"github.com/darn/darn/internal/lang"
	"github.com/darn/darn/internal/project/testcode"
	"github.com/darn/darn/internal/syntax"
)

// What a helper does for the tests.
const (
	roleAsserts  = "it asserts"
	roleExpected = "it holds cases or expected values"
	roleSupports = "it supports them"
)

// maxReaders bounds the tests that are read to see how they use a file.
const maxReaders = 8

// roleOf returns what a file that only tests use does for them, or "" if it is what they test.
func (s *Subject) roleOf(name string, about suspect, tests []string) string {
	if about.standing == lang.Development {
		return roleSupports
	}
	o := s.offerOf(name, about)
	presumed := about.library || about.hinted && about.standing == lang.Loose
	if !presumed && !o.has(checker) && !o.has(predicate) && !o.has(data) {
		return ""
	}
	if o.has(checker) {
		// One test may load it for all.
		for _, test := range s.Tests {
			if file, err := s.File(test); err == nil && len(tests) < maxReaders && s.Language(test) != nil && o.checksIn(file.Text) {
				tests = with(tests, test)
			}
		}
	}
	var seen uses
	for _, test := range tests[:min(len(tests), maxReaders)] {
		if tree, err := s.Tree(test); err == nil {
			newReader(s, name, o, tree).read(&seen)
		}
	}
	switch {
	case seen.tested:
		return ""
	case seen.judges:
		return roleAsserts
	case seen.expected && (!o.has(logic) || about.hinted):
		return roleExpected
	case presumed && seen.otherCode:
		return roleSupports
	}
	return ""
}

// A part is what a name of a file is, by its own code.
type part int

const (
	logic     part = iota + 1
	checker        // a function that fails unless its arguments are right, and does nothing else
	predicate      // a function that only compares its arguments
	data           // a value, or a function that only returns one
	constant       // data of the product's, by its name and place
)

// An offer is the names that a file defines. The module's own name stands for its unnamed data.
type offer map[string]part

func (o offer) has(p part) bool {
	for _, own := range o {
		if own == p {
			return true
		}
	}
	return false
}

func (o offer) checksIn(text string) bool {
	for name, p := range o {
		if p == checker && strings.Contains(text, name) {
			return true
		}
	}
	return false
}

func (s *Subject) offerOf(name string, about suspect) offer {
	o := offer{}
	// Among the product's files, a name must agree with what the code suggests.
	agrees := func(defined string) bool {
		return about.standing == lang.Loose || about.hinted || about.library || helperText.MatchString(defined)
	}
	for _, file := range s.Sources {
		if !sameModule(file, name) {
			continue
		}
		tree, err := s.Tree(file)
		if err != nil {
			continue
		}
		for defined, n := range testcode.Definitions(tree) {
			switch p := partOf(tree, defined, n); {
			case p == 0 || o[defined] == checker:
			case p == data && !agrees(defined):
				o[defined] = constant
			case p == predicate && !agrees(defined), p == checker && !agrees(defined) && !comparesParameters(tree, n):
				o[defined] = logic
			default:
				o[defined] = p
			}
		}
	}
	if !o.has(logic) && !o.has(checker) && !o.has(predicate) && o[moduleName(name)] == 0 && agrees("") {
		o[moduleName(name)] = data
	}
	return o
}

var (
	checkerVerb  = regexp.MustCompile(`^(?i:assert|expect|check|verify|must|should|require|ensure)`)
	assertsText  = regexp.MustCompile(`\bassert\w*\b|Assert|\bexpect\(|\bflunk\b|\b[tb]\.(Error|Fatal|Fail)|\bFAIL`)
	failsText    = regexp.MustCompile(`\b(raise|throw|panic|exit|abort|die)\b|(?i:fail)`)
	reportsText  = regexp.MustCompile(`(?i)print|puts|echo|log|cerr|cout|helper|fail|error`)
	comparison   = regexp.MustCompile(`^([=!]==?|[<>]=?|<=>|in|not|not in|is|is not)$`)
	comparingTwo = regexp.MustCompile(`(?i)equal|eql|cmp|compare|same|close|diff|abs|match|contains|includes`)
)

func partOf(tree *syntax.Tree, name string, n *syntax.Node) part {
	text := tree.Text(n)
	switch {
	case n.Is(syntax.Class), strings.HasPrefix(text, "require("):
		return 0
	case n.Child("parameters") != nil && n.Body() == nil:
		// The body of a macro is plain text.
		if checkerVerb.MatchString(name) && (assertsText.MatchString(text) || failsText.MatchString(text)) {
			return checker
		}
		return logic
	case !n.Is(syntax.Function):
		return data
	}
	body := n.Body()
	result := soleResult(body)
	switch text = tree.Text(body); {
	case len(body.Items()) == 0:
		return 0
	case len(n.ParameterList().Items()) == 0 && testcode.Length(result) >= 0 && testcode.OriginOf(tree, result) != testcode.Computed || result.Is(syntax.String):
		return data
	case assertsText.MatchString(text) && (onlyChecks(tree, body) || helperText.MatchString(name)),
		failsText.MatchString(text) && (comparesParameters(tree, n) || helperText.MatchString(name)) && (onlyChecks(tree, body) || checkerVerb.MatchString(name)):
		return checker
	case result != nil && compares(tree, result.Bare()):
		return predicate
	}
	return logic
}

// soleResult returns the expression of a body that does nothing but give it, or nil.
func soleResult(body *syntax.Node) *syntax.Node {
	for body.Is(syntax.Block, syntax.Return) || body.Is(syntax.Other) && strings.HasSuffix(body.Kind, "_list") {
		items := slices.DeleteFunc(body.Items(), isDocString)
		if len(items) != 1 {
			return nil
		}
		body = items[0]
	}
	return body
}

func isDocString(n *syntax.Node) bool {
	return n.Statement && !n.Is(syntax.Return) && len(n.Children) == 1 && n.Children[0].Is(syntax.String) && n.End < n.Parent.End
}

// onlyChecks reports whether a body gives no result and changes nothing, unlike
// a function with a precondition.
func onlyChecks(tree *syntax.Tree, body *syntax.Node) bool {
	for n := range body.Walk() {
		if n.Is(syntax.Return) && n.Operand() != nil && !n.Operand().Is(syntax.Null) {
			return false
		}
		if !n.Statement || !n.Named || isDocString(n) || n.Is(syntax.If, syntax.Loop, syntax.Return, syntax.Declaration, syntax.Continue, syntax.Block) {
			continue
		}
		if inner := n.Bare(); inner.Is(syntax.Assignment) {
			if left, _ := inner.Operands(); tree.Resolve(left) != nil && n.End < body.End {
				continue
			}
		}
		if !testcode.Asserts(tree, n) && !testcode.OnlyFails(tree, n) && !reportsText.MatchString(tree.Text(n)) {
			return false
		}
	}
	return true
}

func comparesParameters(tree *syntax.Tree, function *syntax.Node) bool {
	for n := range function.Walk() {
		if compares(tree, n) {
			return true
		}
	}
	return false
}

// compares reports whether an expression weighs one parameter against another.
func compares(tree *syntax.Tree, n *syntax.Node) bool {
	weighs := n.Is(syntax.Binary) && comparison.MatchString(tree.Text(n.Operator())) || n.Is(syntax.Call) && comparingTwo.MatchString(tree.Callee(n))
	if !weighs {
		return false
	}
	parameters := map[*syntax.Variable]bool{}
	for inner := range n.Walk() {
		if variable := tree.Resolve(inner); variable != nil && variable.Parameter && variable.Name != "self" {
			parameters[variable] = true
		}
	}
	return len(parameters) > 1
}
