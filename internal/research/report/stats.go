package report

import (
	"math"
	"slices"
)

// A Rate is a share with its 95% Wilson score interval.
type Rate struct {
	Value float64 `json:"value"`
	Low   float64 `json:"low"`
	High  float64 `json:"high"`
}

func wilson(successes, trials int) Rate {
	if trials == 0 {
		return Rate{High: 1}
	}
	const z = 1.959963984540054
	n := float64(trials)
	p := float64(successes) / n
	centre := (p + z*z/(2*n)) / (1 + z*z/n)
	radius := z / (1 + z*z/n) * math.Sqrt(p*(1-p)/n+z*z/(4*n*n))
	return Rate{Value: p, Low: min(max(centre-radius, 0), p), High: max(min(centre+radius, 1), p)}
}

// mcNemar is the exact two-sided p-value for two methods that each fix some
// bugs which the other does not.
func mcNemar(onlyA, onlyB int) float64 {
	n := onlyA + onlyB
	logFactorial := func(k int) float64 {
		value, _ := math.Lgamma(float64(k + 1))
		return value
	}
	tail := 0.0
	for k := range min(onlyA, onlyB) + 1 {
		tail += math.Exp(logFactorial(n) - logFactorial(k) - logFactorial(n-k) - float64(n)*math.Ln2)
	}
	return min(2*tail, 1)
}

// median sorts its argument.
func median(values []float64) float64 {
	if len(values) == 0 {
		return 0
	}
	slices.Sort(values)
	return (values[(len(values)-1)/2] + values[len(values)/2]) / 2
}

func sum(values []float64) (total float64) {
	for _, value := range values {
		total += value
	}
	return total
}

func oneIf(holds bool) int {
	if holds {
		return 1
	}
	return 0
}
