package mutate

import (
	"regexp"
	"strconv"

	"github.com/darn/darn/internal/syntax"
)

var recount = &Operator{
	Name: "recount", Doc: "Make a loop count from one and not from zero, or the reverse, or make it count the other way.",
	prior: 0.002, clue: outOfBounds,
	propose: func(s *site, n *syntax.Node) {
		start, test, step := s.countingLoop(n)
		if start == nil {
			return
		}
		counter, bound := test.Operands()
		from, to, operator := s.termOf(start), s.termOf(bound), operatorOf(test)
		if other := inclusives[operator] + exclusives[operator]; other != "" {
			shift := -1
			if operator == "<" || operator == ">=" {
				shift = 1
			}
			s.offer(1, "shift "+operator, replacement(start, s.plus(from, shift).text), replacement(test.Operator(), other))
		}
		up, down := s.text(counter)+"++", s.text(counter)+"--"
		turn := func(first term, operator string, last term, stepping string) {
			s.offer(0.3, "turn", replacement(start, first.text), replacement(test.Operator(), operator),
				replacement(bound, last.atLeast(additive)), replacement(step, stepping))
		}
		switch operator {
		case "<":
			turn(s.plus(to, -1), ">=", from, down)
		case "<=":
			turn(to, ">=", from, down)
		case ">":
			turn(s.plus(to, 1), "<=", from, up)
		case ">=":
			turn(to, "<=", from, up)
		}
	},
}

// countingLoop returns the first value, test and step of a loop in three parts, or nils.
func (f *File) countingLoop(n *syntax.Node) (start, test, step *syntax.Node) {
	if test = n.Condition(); n.Role != syntax.Loop || !isComparison(test) || n.Body() == nil {
		return nil, nil, nil
	}
	counter, _ := test.Operands()
	for part := range n.Walk() {
		if part.Start >= n.Body().Start || counter == nil {
			break
		}
		left, right := part.Operands()
		switch {
		case part.Is(syntax.Assignment, syntax.Declarator) && part.End <= test.Start && f.text(left) == f.text(counter):
			start = right
		case part.Start >= test.End && (part.Role == syntax.Update || part.Role == syntax.Assignment && f.text(right) == "1"):
			step = part
		}
	}
	if step == nil {
		return nil, nil, nil
	}
	return start, test, step
}

// plus adds one or takes it away, and does the sum where it can.
func (f *File) plus(t term, one int) term {
	sign, opposite := "+", "-"
	if one < 0 {
		sign, opposite = opposite, sign
	}
	if value, err := strconv.Atoi(t.text); err == nil {
		return term{text: strconv.Itoa(value + one), binds: prefix}
	}
	if rest := endsInOne.FindStringSubmatch(t.text); t.binds == additive && rest != nil && rest[2] == opposite {
		return term{text: rest[1], binds: additive}
	}
	return f.join(t, sign, literalTerm("1"))
}

var endsInOne = regexp.MustCompile(`^(.*?) *([-+]) *1$`)
