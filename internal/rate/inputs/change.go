package inputs

import (
	"math"
	"slices"
	"strings"
)

// change alters one part of an input. Each place is as likely as any other, so
// that a long list does not crowd out its count.
func (m *Maker) change(root *value) {
	var places []place
	parts := map[place][]*value{}
	root.walk("", func(v *value, at place) {
		if v.kind == record || v.kind == opaque && len(m.values[at]) < 2 {
			return
		}
		if parts[at] == nil {
			places = append(places, at)
		}
		parts[at] = append(parts[at], v)
	})
	if len(places) == 0 {
		return
	}
	at := pick(m, places)
	chosen := parts[at]
	if m.random.IntN(4) > 0 {
		chosen = []*value{pick(m, chosen)}
	}
	for _, v := range chosen {
		m.alter(v, at, root)
	}
}

func (m *Maker) alter(v *value, at place, root *value) {
	switch p := m.profiles[slot{at, v.kind}]; {
	case p == nil:
	case v.numeric():
		m.alterNumber(v, p, root)
	case v.kind == opaque, v.kind == text && (p.vocabulary() || m.random.IntN(8) == 0):
		*v = *pick(m, p.seen).clone()
	default:
		m.alterSequence(v, at, p)
	}
}

// vocabulary reports whether the texts seem to be drawn from a few words, such as commands.
func (p *profile) vocabulary() bool {
	words := map[string]bool{}
	for _, v := range p.seen {
		words[v.String()] = true
	}
	return p.high > 1 && 3*len(words) <= len(p.seen)
}

// limits widens what the tests show a little: down to 1, and up towards the
// next round number, which is where a stated limit would be.
func (m *Maker) limits(p *profile) (low, high float64) {
	if p.low == p.high && len(p.seen) > 1 && m.keepConstants {
		return p.low, p.high
	}
	const widenedUpTo = 1e6
	low, high = min(p.low, 1), p.high
	if high > 1 && high < widenedUpTo {
		high = min(2*high+2, math.Pow(10, math.Ceil(math.Log10(high))))
	} else if len(p.seen) < 4 {
		high = max(high, 4)
	}
	return low, high
}

func (m *Maker) between(low, high int64) int64 {
	if high <= low {
		return high
	}
	return low + m.random.Int64N(high-low+1)
}

func (m *Maker) alterNumber(v *value, p *profile, root *value) {
	const usualCount, largest = 12, 1e18
	from, to := m.limits(p)
	low, high := int64(max(math.Ceil(from*v.scale()), -largest)), int64(min(to*v.scale(), largest))
	if p.counts {
		high = min(high, max(v.number, low+usualCount))
	}
	n, near := v.number, m.between(-1, 1)
	switch m.random.IntN(9) {
	case 0, 1:
		n += pick(m, []int64{-2, -1, -1, 1, 1, 2})
	case 2:
		n = pick(m, []int64{low, low + 1, 0, high})
	case 3:
		n = m.between(max(low, -10), max(low, 0)+10)
	case 4:
		n = int64(pick(m, p.seen).amount()*v.scale()) + near
	case 5:
		// Equal values are the commonest case that tests leave out.
		var others []int64
		root.walk("", func(other *value, _ place) {
			if other.numeric() {
				others = append(others, int64(other.amount()*v.scale()))
			}
		})
		n = pick(m, others) + near*m.between(0, 1)
	case 6:
		if len(m.numbers) > 0 {
			n = pick(m, m.numbers)*int64(v.scale())*pick(m, []int64{1, 1, 1, 2, 3}) + near
			break
		}
		fallthrough
	case 7:
		n = m.between(low, high) / (1 << m.random.IntN(1+int(math.Log2(float64(max(high, -low, 1))))))
	default:
		n = m.between(low, high)
	}
	if n < low || n > high {
		n = m.between(low, high)
	}
	v.number = n
}

func (m *Maker) alterSequence(v *value, at place, p *profile) {
	const growth = 3
	size := len(v.items)
	shortest, longest := int(min(p.low, 1)), int(p.high)+growth
	if v.rigid || p.length != nil || p.low == p.high && len(p.seen) > 1 {
		shortest, longest = size, size
	}
	i, j := m.random.IntN(max(size, 1)), m.random.IntN(max(size, 1))
	switch op := m.random.IntN(8); {
	case op <= 1 && size > shortest:
		v.items = slices.Delete(v.items, i, i+1+op*m.random.IntN(min(size-i, size-shortest)))
	case op <= 3 && size < longest:
		m.resize(v, at, p, size+1)
	case size == 0:
	case op == 4:
		v.items[i], v.items[j] = v.items[j], v.items[i]
	case op == 5:
		v.items[i] = v.items[j].clone()
	case op == 6 && shortest < longest:
		m.resize(v, at, p, min(size, shortest+m.random.IntN(growth)))
	default:
		v.items[i] = m.newItem(v, at, p)
	}
}

func (m *Maker) resize(v *value, at place, p *profile, size int) {
	for len(v.items) > size {
		i := m.random.IntN(len(v.items))
		v.items = slices.Delete(v.items, i, i+1)
	}
	for len(v.items) < size && p.high > 0 {
		v.items = slices.Insert(v.items, m.random.IntN(len(v.items)+1), m.newItem(v, at, p))
	}
}

// newItem makes an item for v. Some test must have one in that place.
func (m *Maker) newItem(v *value, at place, p *profile) *value {
	if v.kind == text {
		return verbatim(m.newCharacter(p))
	}
	item := pick(m, m.values[at.element()]).clone()
	if len(v.items) > 0 && m.random.IntN(3) == 0 {
		item = pick(m, v.items).clone()
	}
	if item.kind != opaque && item.kind != record && m.random.IntN(3) > 0 {
		m.alter(item, at.element(), item)
	}
	return item
}

var characterClasses = []string{"abcdefghijklmnopqrstuvwxyz", "ABCDEFGHIJKLMNOPQRSTUVWXYZ", "0123456789"}

// newCharacter takes one that the tests use. If they use many of its class, the
// text seems free, so it may take any of that class, or one from the code.
func (m *Maker) newCharacter(p *profile) string {
	const many = 5
	one := pick(m, p.characters)
	i := slices.IndexFunc(characterClasses, func(class string) bool { return strings.Contains(class, one) })
	if i < 0 || m.random.IntN(3) == 0 {
		return one
	}
	members := strings.Split(characterClasses[i], "")
	if used := slices.DeleteFunc(slices.Clone(members), func(c string) bool { return !slices.Contains(p.characters, c) }); len(used) < many {
		return one
	}
	if len(m.letters) > 0 && m.random.IntN(3) > 0 {
		// Where the tests have only one class, the others may be out of bounds.
		mixed := slices.ContainsFunc(p.characters, func(c string) bool { return !slices.Contains(members, c) })
		if heard := pick(m, m.letters); mixed || slices.Contains(members, heard) {
			return heard
		}
	}
	return pick(m, members)
}
