package mutate

import (
	"math"
	"slices"
)

// Learn fits priors to lessons, pooled over their languages.
func Learn(lessons []*Lesson) *Priors {
	const doubt = 4
	return &Priors{factors: fit(lessons, &Priors{}, doubt)}
}

// LearnByLanguage fits pooled priors, and then what each language differs in.
func LearnByLanguage(lessons []*Lesson) *Priors {
	const doubt = 8 // a language has fewer lessons, and is mostly like the others
	pooled := Learn(lessons)
	byLanguage := map[string][]*Lesson{}
	for _, lesson := range lessons {
		byLanguage[lesson.language] = append(byLanguage[lesson.language], lesson)
	}
	priors := &Priors{factors: pooled.factors, corrections: map[string]map[trait]float64{}}
	for language, own := range byLanguage {
		if len(byLanguage) > 1 {
			priors.corrections[language] = fit(own, pooled, doubt)
		}
	}
	return priors
}

// A numberedGroup is a group with its traits numbered, and its weights under the priors that are being corrected.
type numberedGroup struct {
	traits         [aspects]int32
	weight, fixing float64
}

// fit finds a factor for each trait, on top of base, so that the fixes are as likely as can
// be among their bugs' candidates. Doubt is how many fixes' worth of belief there is that it is 1.
func fit(lessons []*Lesson, base *Priors, doubt float64) map[trait]float64 {
	const (
		passes = 6
		// negligible is the logarithm of a factor that is not worth a line of the table.
		negligible = 0.1
	)
	ids, known := map[trait]int32{}, map[kind][aspects]int32{}
	groups := make([][]numberedGroup, len(lessons))
	for i, lesson := range lessons {
		for _, g := range lesson.groups {
			numbers, ok := known[g.kind]
			if !ok {
				for aspect, t := range g.of(g.op) {
					if _, ok := ids[t]; !ok {
						ids[t] = int32(len(ids))
					}
					numbers[aspect] = ids[t]
				}
				known[g.kind] = numbers
			}
			scale := base.weigh(g.op, g.traits)
			groups[i] = append(groups[i], numberedGroup{numbers, scale * g.weight, scale * g.fixing})
		}
	}
	factors := slices.Repeat([]float64{1}, len(ids))
	for range passes {
		for aspect := range aspects {
			seen, expected := count(groups, factors, aspect)
			for id, e := range expected {
				if e > 0 {
					factors[id] = (seen[id] + doubt) / (e/factors[id] + doubt)
				}
			}
		}
	}
	fitted := map[trait]float64{}
	for t, id := range ids {
		if math.Abs(math.Log(factors[id])) > negligible {
			fitted[t] = factors[id]
		}
	}
	return fitted
}

// count returns, for the traits of one aspect, how many fixes had each and how
// many should have under the given factors.
func count(lessons [][]numberedGroup, factors []float64, aspect int) (seen, expected []float64) {
	seen, expected = make([]float64, len(factors)), make([]float64, len(factors))
	var scales []float64
	for _, groups := range lessons {
		scales = scales[:0]
		total, fixing := 0.0, 0.0
		for _, g := range groups {
			scale := 1.0
			for _, id := range g.traits {
				scale *= factors[id]
			}
			scales = append(scales, scale)
			total, fixing = total+scale*g.weight, fixing+scale*g.fixing
		}
		for i, g := range groups {
			seen[g.traits[aspect]] += scales[i] * g.fixing / fixing
			expected[g.traits[aspect]] += scales[i] * g.weight / total
		}
	}
	return seen, expected
}
