package pool

import (
	"math"
	"math/rand/v2"
)

// Training follows SimCSE rather than ThinkRepair's R-Drop: pulling two views
// together is solved best by mapping everything to one point, so each function
// is also pushed away from the rest of its batch.
const (
	dropoutRate  = 0.1
	temperature  = 0.2
	batchSize    = 32
	trainSteps   = 60
	learningRate = 0.02
)

// A head reshapes a frozen embedder's space: it centres it and weighs each
// dimension. That is few enough parameters to train on some dozens of functions.
type head struct{ centre, weights vector }

func newHead(points []vector) head {
	h := head{centre: mean(points), weights: make(vector, len(points[0]))}
	for i := range h.weights {
		h.weights[i] = 1
	}
	return h
}

func (h head) apply(v vector) vector { return h.weigh(h.centred(v)).unit() }

func (h head) centred(v vector) vector {
	c := append(vector(nil), v...)
	c.addScaled(-1, h.centre)
	return c
}

func (h head) weigh(v vector) vector {
	w := make(vector, len(v))
	for i, x := range v {
		w[i] = x * h.weights[i]
	}
	return w
}

// train runs RMSProp on the logarithms of the weights, which keeps them positive.
func train(points []vector) head {
	const decay, epsilon = 0.9, 1e-5
	h, random := newHead(points), rand.New(rand.NewPCG(2, 2))
	meanSquare := make([]float64, len(h.weights))
	for step := 1; step <= trainSteps; step++ {
		first, second := h.views(points, random)
		_, gradient := h.loss(first, second)
		warmUp := 1 - math.Pow(decay, float64(step))
		for i, g := range gradient {
			meanSquare[i] = decay*meanSquare[i] + (1-decay)*float64(g*g)
			h.weights[i] *= float32(math.Exp(-learningRate * float64(g) / (math.Sqrt(meanSquare[i]/warmUp) + epsilon)))
		}
	}
	return h
}

// views returns two dropout views of each function in a random batch.
func (h head) views(points []vector, random *rand.Rand) (first, second []vector) {
	view := func(v vector) vector {
		v = h.centred(v)
		for i := range v {
			if random.Float32() < dropoutRate {
				v[i] = 0
			}
		}
		return v
	}
	for _, i := range random.Perm(len(points))[:min(batchSize, len(points))] {
		first, second = append(first, view(points[i])), append(second, view(points[i]))
	}
	return first, second
}

// loss returns the InfoNCE loss of picking each first view's partner among the
// second views, and its gradient in the logarithms of the weights.
func (h head) loss(first, second []vector) (float64, vector) {
	n := len(first)
	a, b := make([]vector, n), make([]vector, n)
	for i := range n {
		a[i], b[i] = h.weigh(first[i]).unit(), h.weigh(second[i]).unit()
	}
	loss, gradient := 0.0, make(vector, len(h.weights))
	cosines, odds := make([]float32, n), make([]float64, n)
	for i := range n {
		total := 0.0
		for j := range n {
			cosines[j] = a[i].dot(b[j])
			odds[j] = math.Exp(float64(cosines[j]) / temperature)
			total += odds[j]
		}
		loss -= math.Log(odds[i]/total) / float64(n)
		for j := range n {
			excess := odds[j] / total
			if i == j {
				excess--
			}
			// d cos(a, b) / d log w[k] = 2 a[k] b[k] - cos(a, b) (a[k]² + b[k]²)
			slope := float32(excess / temperature / float64(n))
			for k, x := range a[i] {
				y := b[j][k]
				gradient[k] += slope * (2*x*y - cosines[j]*(x*x+y*y))
			}
		}
	}
	return loss, gradient
}
