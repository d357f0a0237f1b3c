package mutate

import (
	"slices"
	"strconv"
	"strings"

	"github.com/darn/darn/internal/lang"
	"github.com/darn/darn/internal/strategy/search/synth"
	"github.com/darn/darn/internal/syntax"
)

// The operators of synthesis. They propose nothing blindly, so Operators leaves them out.
var (
	solveCondition = &Operator{Name: "solve-condition", Doc: "Replace or extend a condition.", prior: 1}
	solveGuard     = &Operator{Name: "solve-guard", Doc: "Skip a statement, or insert a jump, a throw, an answer or an update, under a new condition.", prior: 1}
	solveNumber    = &Operator{Name: "solve-number", Doc: "Replace a number that is stored, returned or printed.", prior: 1}
)

// Solvers lists them.
var Solvers = []*Operator{solveCondition, solveGuard, solveNumber}

// An Effect is what a synthesised expression does at its hole.
type Effect uint8

// The effects.
const (
	Replaces Effect = iota // it is asked in place of the condition
	Allows                 // where it is false, the condition is false or the statement does not run
	Triggers               // where it is true, the condition is true or something more runs
	Computes               // it is the number
)

// A Way is one use of a synthesised expression at a hole.
type Way struct {
	Effect Effect
	// Share says how usual it is, up to about 1.
	Share float64
	// Forced has the effect at every visit, or is nil. Where it makes the failing
	// tests pass, only the expression remains to be found.
	Forced *Candidate
	// Speculative says that it is worth solving for only if Forced succeeds.
	Speculative bool
	// Leads says that the expression is evaluated before the hole's own condition.
	Leads bool
	// Answer is the line that it prints, if any.
	Answer string
	// Input is the index of the number that it computes, and Shift what Forced adds to that.
	Input int
	Shift float64

	hole  *Hole
	op    *Operator
	write func(*site, term)
}

// Fill returns the candidate that uses e in this way, or nil if the language cannot say it.
func (w *Way) Fill(e *synth.Expr) *Candidate {
	if t, ok := w.hole.spell(e); ok {
		return w.with(t)
	}
	return nil
}

func (w *Way) with(t term) *Candidate {
	s := site{File: w.hole.file, op: w.op, node: w.hole.node}
	if w.write(&s, t); len(s.found) == 0 {
		return nil
	}
	return s.found[0]
}

// Compilers refuse code that a literal truth makes unreachable more readily than these.
var (
	always = term{text: "1 == 1", binds: comparison}
	never  = term{text: "1 == 0", binds: comparison}
)

// Ways returns the ways to use the hole. The answer, if not empty, is a line that every failure lacks.
func (h *Hole) Ways(answer string) []*Way {
	f, n := h.file, h.node
	var ways []*Way
	add := func(op *Operator, w Way, forcing term, write func(*site, term)) {
		w.hole, w.op, w.write = h, op, write
		if forcing.text != "" {
			if w.Forced = w.with(forcing); w.Forced == nil {
				return
			}
		}
		ways = append(ways, &w)
	}
	if !n.Statement {
		old, leads := f.termOf(n), f.evidence.crashed // in front, a test protects the rest
		extend := func(operator string) func(*site, term) {
			return func(s *site, t term) {
				if leads {
					s.replace(1, "", n, s.join(t, operator, old))
				} else {
					s.replace(1, "", n, s.join(old, operator, t))
				}
			}
		}
		add(solveCondition, Way{Effect: Replaces, Share: 1, Leads: true}, f.negation(old), func(s *site, t term) { s.replace(1, "", n, t) })
		add(solveCondition, Way{Effect: Allows, Share: 1, Leads: leads}, never, extend(f.And))
		add(solveCondition, Way{Effect: Triggers, Share: 1, Leads: leads}, always, extend(f.Or))
		return ways
	}
	if !f.declaresUsed(n) && n.Role != syntax.If && f.startsLine(n) && f.movable(n) {
		add(solveGuard, Way{Effect: Allows, Share: 0.4, Leads: true}, never, func(s *site, t term) {
			s.say("run %s only if %s", s.lifted(n), t.text)
			s.retext(1, "", n, s.placed(s.nested(s.If, t.text, s.lifted(n)), n))
		})
	}
	insert := func(w Way, action string) {
		w.Effect, w.Leads = Triggers, true
		add(solveGuard, w, always, func(s *site, t term) {
			code := s.nested(s.If, t.text, action)
			s.say("insert %s", code)
			s.offer(1, "", s.before(n, code)...)
		})
	}
	const mostJumps, mostSteps = 8, 16
	scope := f.scopeAt(n)
	jumps := scope.jumps()
	for _, jump := range jumps[:min(len(jumps), mostJumps)] {
		insert(Way{Share: 0.3 * jump.share}, jump.text)
	}
	if isPlain(answer) {
		for _, jump := range scope.departures(jumps) {
			insert(Way{Share: 0.15, Answer: answer}, f.printing(answer)+"\n"+jump)
		}
	}
	steps := scope.steps()
	for _, step := range steps[:min(len(steps), mostSteps)] {
		insert(Way{Share: 0.3 * step.share, Speculative: true}, step.text)
	}
	for _, result := range h.results {
		index := h.indexOf(f.text(result))
		if index < 0 {
			continue
		}
		compute := func(s *site, t term) { s.node = result; s.replace(1, "", result, t) }
		add(solveNumber, Way{Effect: Computes, Share: 1, Input: index}, term{}, compute)
		for _, shift := range []struct {
			operator string
			by       float64
		}{{"+", 1}, {"-", -1}} {
			add(solveNumber, Way{Effect: Computes, Share: 0.5, Input: index, Shift: shift.by, Speculative: true},
				f.join(f.termOf(result), shift.operator, literalTerm("1")), compute)
		}
	}
	return ways
}

// departures returns the jumps that may follow an answer: on to the next question, and out of the program.
func (s *scope) departures(jumps []term) []string {
	var found []string
	for _, origins := range [][]string{{"continue"}, {"exit", "return", "return 0", "copied return"}} {
		if i := slices.IndexFunc(jumps, func(t term) bool { return slices.Contains(origins, t.origin) }); i >= 0 {
			found = append(found, jumps[i].text)
		}
	}
	return found
}

func (f *File) printing(line string) string {
	if _, err := strconv.ParseInt(line, 10, 32); err != nil || f.Recorder.NumbersOnly || line[0] == '0' && line != "0" {
		line = `"` + line + `"`
	}
	return strings.Replace(f.Terms.Print, "$X", line, 1) + f.terminator
}

// spell writes e in the file's language and style.
func (h *Hole) spell(e *synth.Expr) (term, bool) {
	f := h.file
	switch e.Op {
	case synth.Input:
		return h.inputs[e.N].term, !h.inputs[e.N].refused
	case synth.Constant:
		literal := strconv.Itoa(e.N)
		return term{text: literal, binds: bindingOfTemplate(literal)}, true
	}
	left, ok := h.spell(e.Left)
	right := left
	if ok && e.Right != nil {
		right, ok = h.spell(e.Right)
	}
	if !ok {
		return term{}, false
	}
	t := &f.Terms
	templates := map[synth.Op]string{
		synth.Size: f.Length[e.Sort], synth.Not: f.Not, synth.IsNull: t.IsNull, synth.NotNull: t.NotNull,
		synth.SameText: t.SameText, synth.OtherText: t.OtherText,
		synth.Quotient: t.Quotient, synth.Least: t.Least, synth.Greatest: t.Greatest, synth.Magnitude: t.Magnitude,
	}
	if template, ok := templates[e.Op]; ok {
		if template == "" || e.Op == synth.Not && left.sort == lang.Bool && left.binds < primary {
			return term{}, false // the opposite of a whole test is better said another way
		}
		return fill(template, "XY", left, right), true
	}
	operator := string(e.Op)
	if own, ok := map[synth.Op]string{synth.And: f.And, synth.Or: f.Or, "==": f.comparisons[0], "!=": f.comparisons[1]}[e.Op]; ok {
		operator = own
	}
	return f.join(left, operator, right), true
}
