package inputs

import (
	"cmp"
	"slices"
)

// A slot is the values of one kind in one place.
type slot struct {
	at   place
	kind kind
}

// A profile is what all the tests' values in a slot have in common. New inputs
// keep to it, since code owes nothing to input outside its domain.
type profile struct {
	seen []*value
	// low and high bound a number, or the length of a sequence.
	low, high float64
	// order is 1 or -1 for items that are always sorted, up or down.
	order    int
	distinct bool
	// length, if set, gives that of a sequence. ceilings bound a whole number.
	length   *formula
	ceilings []formula
	// characters holds those of the texts, as often as they occur.
	characters []string
	// counts says that some length depends on it.
	counts bool
}

// A formula is a number that follows from another part of the same input.
type formula struct {
	of          slot
	times, plus int64
}

// sizes holds, for each slot of one input, its first number or length.
type sizes map[slot]int64

func (f formula) in(s sizes) (int64, bool) {
	n, ok := s[f.of]
	return n*f.times + f.plus, ok
}

func sizesOf(root *value) sizes {
	s := sizes{}
	root.walk("", func(v *value, at place) {
		if _, known := s[slot{at, v.kind}]; !known && (v.kind == integer || v.sequence()) {
			s[slot{at, v.kind}] = v.size()
		}
	})
	return s
}

func (v *value) size() int64 {
	if v.sequence() {
		return int64(len(v.items))
	}
	return v.number
}

// A domain is the profiles of some inputs.
type domain struct {
	profiles map[slot]*profile
	// slots is in the order of first appearance, and values holds all kinds by place.
	slots  []slot
	values map[place][]*value
}

// An occurrence is a value with the sizes of the input that holds it.
type occurrence struct {
	*value
	sizes sizes
}

// maxRelated bounds the slots that are compared in pairs.
const maxRelated = 40

func learn(roots []*value) *domain {
	d := &domain{profiles: map[slot]*profile{}, values: map[place][]*value{}}
	found := map[slot][]occurrence{}
	for _, root := range roots {
		s := sizesOf(root)
		root.walk("", func(v *value, at place) {
			key := slot{at, v.kind}
			if d.profiles[key] == nil {
				d.profiles[key], d.slots = &profile{}, append(d.slots, key)
			}
			d.profiles[key].seen = append(d.profiles[key].seen, v)
			d.values[at], found[key] = append(d.values[at], v), append(found[key], occurrence{v, s})
		})
	}
	for _, key := range d.slots {
		d.profiles[key].measure()
	}
	related := d.slots[:min(len(d.slots), maxRelated)]
	for i, key := range related {
		if key.kind == list || key.kind == text {
			d.findLength(i, found[key])
		}
	}
	for _, key := range related {
		if key.kind == integer {
			d.findCeilings(key, found[key], len(roots))
		}
	}
	return d
}

func (p *profile) measure() {
	up, down, distinct, pairs := true, true, true, 0
	for i, v := range p.seen {
		amount := v.amount()
		if v.sequence() {
			amount = float64(len(v.items))
		}
		if i == 0 {
			p.low, p.high = amount, amount
		}
		p.low, p.high = min(p.low, amount), max(p.high, amount)
		if v.kind == text {
			for _, item := range v.items {
				p.characters = append(p.characters, item.glue[0])
			}
			continue
		}
		distinct = distinct && repeated(v.items) < 0
		for j := 1; j < len(v.items); j++ {
			a, b := v.items[j-1], v.items[j]
			numbers := a.numeric() && b.numeric()
			up, down = up && numbers && byAmount(a, b) <= 0, down && numbers && byAmount(a, b) >= 0
			pairs++
		}
	}
	// People write 1, 2, 3 by habit, so it takes more than that to show a rule.
	const enough = 8
	if pairs < enough {
		return
	}
	if p.distinct = distinct && p.seen[0].kind == list; up && !down {
		p.order = 1
	} else if down && !up {
		p.order = -1
	}
}

func byAmount(a, b *value) int { return cmp.Compare(a.amount(), b.amount()) }

// repeated returns the index of an item that equals an earlier one, or -1.
func repeated(items []*value) int {
	seen := map[string]bool{}
	for i, item := range items {
		written := item.String()
		if seen[written] {
			return i
		}
		seen[written] = true
	}
	return -1
}

func always(found []occurrence, f formula, holds func(size, bound int64) bool) bool {
	return !slices.ContainsFunc(found, func(o occurrence) bool {
		bound, ok := f.in(o.sizes)
		return !ok || !holds(o.size(), bound)
	})
}

// findLength ties a sequence to a count, to the length of an earlier sequence,
// or to that of the first of its kind, as the rows of a matrix are.
func (d *domain) findLength(index int, found []occurrence) {
	key := d.slots[index]
	p := d.profiles[key]
	for _, f := range []formula{{times: 1}, {times: 1, plus: -1}, {times: 1, plus: 1}, {times: 2}} {
		exact, varies := f.times == 1 && f.plus == 0, p.low < p.high
		for i, other := range d.slots[:min(len(d.slots), maxRelated)] {
			isCount := other.kind == integer && !other.at.inList() && (varies || exact && p.high > 1)
			isLength := other.kind != integer && exact && varies && (i < index && !other.at.inList() || i == index && key.at.inList())
			if f.of = other; (isCount || isLength) && always(found, f, func(size, n int64) bool { return size == n }) {
				p.length, d.profiles[other].counts = &f, true
				return
			}
		}
	}
}

// findCeilings notes the sizes that a number never passes, as an index never passes a count.
func (d *domain) findCeilings(key slot, found []occurrence, inputs int) {
	const enough = 3
	if len(found) < enough && inputs > 1 {
		return
	}
	for _, other := range d.slots[:min(len(d.slots), maxRelated)] {
		if length := d.profiles[other].length; other == key || other.at.inList() || length != nil && length.of == key {
			continue
		}
		for _, f := range []formula{{other, 1, -1}, {other, 1, 0}} {
			// Only a length makes "less than" a likelier rule than "at most".
			if (f.plus == 0 || other.kind != integer) && always(found, f, func(n, bound int64) bool { return n <= bound }) {
				d.profiles[key].ceilings = append(d.profiles[key].ceilings, f)
				break
			}
		}
	}
}
