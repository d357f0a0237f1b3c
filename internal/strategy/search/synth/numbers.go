package synth

import (
	"math"
	"slices"
)

// An operation gives NaN wherever languages disagree, as they do on dividing a negative number.
type operation struct {
	op       Op
	cost     float64
	commutes bool
	of       func(a, b float64) float64
}

var operations = []operation{
	{"+", 2, true, func(a, b float64) float64 { return a + b }},
	{"-", 2, false, func(a, b float64) float64 { return a - b }},
	{"*", 2.5, true, func(a, b float64) float64 { return a * b }},
	{"%", 2.5, false, func(a, b float64) float64 { return a - b*quotient(a, b) }},
	{Quotient, 2.5, false, quotient},
	{Least, 3.5, true, func(a, b float64) float64 { return min(a, b) }},
	{Greatest, 3.5, true, func(a, b float64) float64 { return max(a, b) }},
}

func quotient(a, b float64) float64 {
	if a < 0 || b <= 0 || a != math.Trunc(a) || b != math.Trunc(b) {
		return math.NaN()
	}
	return math.Floor(a / b)
}

// pairs visits the operations on one number of each list, in either order, that
// cost at most budget. The lists are ordered by cost.
func pairs(left, right []number, budget float64, visit func(o operation, a, b number)) {
	for _, a := range left {
		for _, b := range right {
			if a.Cost+b.Cost > budget {
				break
			}
			for _, o := range operations {
				if a.Cost+b.Cost+o.cost > budget || a.Op == Constant && b.Op == Constant {
					continue
				}
				if !o.commutes || a.Op != Constant {
					visit(o, a, b)
				}
				if !o.commutes {
					visit(o, b, a)
				}
			}
		}
	}
}

// grow returns the cheapest numbers that join one of some to a leaf, and whose values no known number has.
func (t *Table) grow(some, known []number, most int) []number {
	type plan struct {
		operation
		a, b number
	}
	cost := func(p plan) float64 { return p.cost + p.a.Cost + p.b.Cost }
	var plans []plan
	pairs(some, t.leaves, math.Inf(1), func(o operation, a, b number) { plans = append(plans, plan{o, a, b}) })
	slices.SortStableFunc(plans, func(p, q plan) int { return int(math.Round(64*cost(p)) - math.Round(64*cost(q))) })
	seen := map[uint64]bool{}
	for _, n := range known {
		seen[signature(n.values)] = true
	}
	var grown []number
	values := make([]float64, t.rows)
	keep := func(e func() *Expr) {
		if key := signature(values); !seen[key] {
			seen[key], grown = true, append(grown, number{e(), slices.Clone(values)})
		}
	}
	for _, p := range plans {
		if len(grown) >= most {
			break
		}
		for r := range values {
			values[r] = p.of(p.a.values[r], p.b.values[r])
		}
		keep(func() *Expr { return apply(p.op, p.cost, p.a.Expr, p.b.Expr) })
		if p.op == "-" {
			for r := range values {
				values[r] = math.Abs(values[r])
			}
			keep(func() *Expr { return apply(Magnitude, 2, apply(p.op, p.cost, p.a.Expr, p.b.Expr), nil) })
		}
	}
	slices.SortStableFunc(grown, byCost)
	return grown
}

func signature(values []float64) uint64 {
	hash := uint64(1)
	for _, v := range values {
		if math.IsNaN(v) {
			v = math.MaxFloat64
		}
		hash = mix(hash, math.Float64bits(v+0)) // adding zero turns -0 into 0
	}
	return hash
}

func (t *Table) withOneOperation() []number {
	const most = 600
	if t.compounds == nil {
		t.compounds = t.grow(t.leaves, t.leaves, most)
	}
	return t.compounds
}

// Numbers returns the cheapest expressions, of up to three operations and within
// budget, that have the wanted value in each row. NaN wants any.
func (t *Table) Numbers(want []float64, budget float64, most int) []*Expr {
	const mostWithTwo, mostPaired = 3000, 200
	var found []*Expr
	fits := func(value func(r int) float64) bool {
		for r, w := range want {
			if v := value(r); math.IsNaN(v) || math.Abs(v-w) > 1e-9 {
				return false
			}
		}
		return true
	}
	try := func(o operation, a, b number) {
		if fits(func(r int) float64 { return o.of(a.values[r], b.values[r]) }) {
			found = append(found, apply(o.op, o.cost, a.Expr, b.Expr))
		}
	}
	one := t.withOneOperation()
	known := slices.Concat(t.leaves, one)
	for _, n := range known {
		if n.Cost <= budget && fits(func(r int) float64 { return n.values[r] }) {
			found = append(found, n.Expr)
		}
	}
	// A longer expression with the same values mostly adds a part that does nothing.
	if len(found) == 0 {
		pairs(one, t.leaves, budget, try)
	}
	if len(found) == 0 {
		paired := one[:min(len(one), mostPaired)]
		pairs(paired, paired, budget, try)
		pairs(t.grow(paired, known, mostWithTwo), t.leaves, budget, try)
	}
	return cheapest(found, most)
}
