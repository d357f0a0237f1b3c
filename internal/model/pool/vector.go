package pool

import (
	"math"
	"math/rand/v2"
	"slices"
)

type vector []float32

func (v vector) dot(other vector) float32 {
	var sum float32
	for i, x := range other[:len(v)] {
		sum += v[i] * x
	}
	return sum
}

func (v vector) length() float32 { return float32(math.Sqrt(float64(v.dot(v)))) }

func (v vector) addScaled(factor float32, other vector) {
	for i, x := range other[:len(v)] {
		v[i] += factor * x
	}
}

// unit returns a copy of length one, or of length zero if v has none.
func (v vector) unit() vector {
	u := make(vector, len(v))
	if length := v.length(); length > 0 {
		u.addScaled(1/length, v)
	}
	return u
}

func mean(vectors []vector) vector {
	m := make(vector, len(vectors[0]))
	for _, v := range vectors {
		m.addScaled(1/float32(len(vectors)), v)
	}
	return m
}

// cluster assigns unit vectors to k clusters by k-means on cosines, and keeps
// the tightest of several starts.
func cluster(points []vector, k int) []int {
	const starts = 5
	random := rand.New(rand.NewPCG(1, 1))
	var best []int
	bestFit := math.Inf(-1)
	for range starts {
		if assigned, fit := kMeans(points, spreadCentres(points, k, random)); best == nil || fit > bestFit {
			best, bestFit = assigned, fit
		}
	}
	return best
}

// spreadCentres is k-means++: each centre is drawn by its distance from the others.
func spreadCentres(points []vector, k int, random *rand.Rand) []vector {
	centres := []vector{points[random.IntN(len(points))]}
	for len(centres) < k {
		chosen, total := points[0], 0.0
		for _, p := range points {
			_, cosine := nearestCentre(p, centres)
			// Between unit vectors, the squared distance is twice this.
			distance := max(0, float64(1-cosine))
			if total += distance; random.Float64()*total < distance {
				chosen = p
			}
		}
		centres = append(centres, chosen)
	}
	return centres
}

func kMeans(points, centres []vector) (assigned []int, fit float64) {
	const mostRounds = 50
	for range mostRounds {
		next, members := make([]int, len(points)), make([][]vector, len(centres))
		fit = 0
		for i, p := range points {
			centre, cosine := nearestCentre(p, centres)
			next[i], members[centre] = centre, append(members[centre], p)
			fit += float64(cosine)
		}
		if slices.Equal(next, assigned) {
			break
		}
		assigned = next
		for c, group := range members {
			if group != nil {
				centres[c] = mean(group).unit()
			}
		}
	}
	return assigned, fit
}

func nearestCentre(p vector, centres []vector) (index int, cosine float32) {
	for i, centre := range centres {
		if c := p.dot(centre); i == 0 || c > cosine {
			index, cosine = i, c
		}
	}
	return index, cosine
}
