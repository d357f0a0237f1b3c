package rate

import (
	"cmp"
	"math"
	"slices"
)

// A conduct counts what a patch did with the new inputs.
type conduct struct {
	answered int
	// broke counts crashes and hangs where the original has none, and lagged those where only a rival has none.
	broke, lagged int
	// away counts the inputs made from passing tests, and strayed those on which it departs from the original.
	away, strayed int
}

func (c *Contest) conductOf(e *entry) (k conduct) {
	for q := c.own; q < len(e.answers); q++ {
		a := e.answers[q]
		if a.ending == unknown || c.void[q] {
			continue
		}
		k.answered++
		// What the tests' own inputs throw is an answer like any other.
		failed := a.failed() && !slices.Contains(e.answers[:c.own], a)
		switch answers := func(other *entry) bool { return other.answers != nil && other.answers[q].ending == gave }; {
		case failed && c.original != nil && c.original[q].ending == gave:
			k.broke++
		case failed && slices.ContainsFunc(c.entries, answers):
			k.lagged++
		}
		if c.original != nil && c.original[q].ending == gave && !c.nearFailure(q) {
			if k.away++; differ(a, c.original[q], c.judge) {
				k.strayed++
			}
		}
	}
	return k
}

// weight is how likely a patch is to be right, against others.
func (c *Contest) weight(e *entry) float64 {
	k := c.conductOf(e)
	weight := e.Chance * math.Exp(-strayCost*float64(k.strayed)/float64(k.away+1))
	if k.broke > 0 {
		weight *= brokeFactor
	} else if k.lagged > 0 {
		weight *= laggedFactor
	}
	changes := func(other *entry) bool { return len(c.differences(other.answers, c.original)) > 0 }
	if !changes(e) && slices.ContainsFunc(c.entries, changes) {
		weight *= narrowFactor
	}
	for _, trick := range e.tricks {
		if trick.blatant {
			weight *= blatantFactor
		} else {
			weight *= trickFactor
		}
	}
	return weight
}

// What each sign does to a patch's weight.
const (
	strayCost     = 3
	brokeFactor   = 0.1
	laggedFactor  = 0.3
	narrowFactor  = 0.3 // it mends the failing test, and no input like it
	trickFactor   = 0.5
	blatantFactor = 0.001
)

// agreementShare is how much of its weight a patch lends to a likelier one that
// behaves alike. It is small because wrong patches agree too: there are many
// ways to switch the same code off.
const agreementShare = 0.25

// A camp is the candidates that answer every input alike, the likeliest first.
type camp struct {
	members []int
	weight  float64
}

// camps returns them from the weightiest. Without answers, all are one camp.
func (c *Contest) camps() []camp {
	var order []int
	weights := make([]float64, len(c.entries))
	for i, e := range c.entries {
		if !e.withdrawn && (e.answers != nil || c.entries[0].answers == nil) {
			order, weights[i] = append(order, i), c.weight(e)
		}
	}
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(weights[b], weights[a]) })
	var camps []camp
	for _, i := range order {
		at := slices.IndexFunc(camps, func(k camp) bool {
			return len(c.differences(c.entries[k.members[0]].answers, c.entries[i].answers)) == 0
		})
		if at < 0 {
			camps = append(camps, camp{[]int{i}, weights[i]})
		} else {
			camps[at].members, camps[at].weight = append(camps[at].members, i), camps[at].weight+agreementShare*weights[i]
		}
	}
	slices.SortStableFunc(camps, func(a, b camp) int { return cmp.Compare(b.weight, a.weight) })
	return camps
}

// Order returns the candidates, the best first.
func (c *Contest) Order() []int {
	var order []int
	for _, k := range c.camps() {
		order = append(order, k.members...)
	}
	for i, e := range c.entries {
		if !e.withdrawn && !slices.Contains(order, i) {
			order = append(order, i)
		}
	}
	return order
}

// share is the part of all weight that candidate i's camp has.
func (c *Contest) share(i int) float64 {
	var own, all float64
	for _, k := range c.camps() {
		if all += k.weight; slices.Contains(k.members, i) {
			own = k.weight
		}
	}
	return own / all
}

// Opponent returns the best candidate that disagrees with candidate i, if that
// is good enough for the user to weigh, or else -1.
func (c *Contest) Opponent(i int) int {
	const leastShare = 0.01
	camps := c.camps()
	for _, k := range camps {
		leader := c.entries[k.members[0]]
		if k.weight >= leastShare*camps[0].weight && len(c.differences(leader.answers, c.entries[i].answers)) > 0 && !slices.Contains(k.members, i) {
			return k.members[0]
		}
	}
	return -1
}
