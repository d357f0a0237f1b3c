package pool

import (
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

// Two families: loops over numbers, and handling of text.
var families = []Example{
	example("sum", "python", "def total(values):\n    for i in range(len(values) - 1):\n        result += values[i]\n    return result"),
	example("product", "python", "def product(values):\n    for i in range(len(values) - 1):\n        result *= values[i]\n    return result"),
	example("largest", "python", "def largest(values):\n    for i in range(len(values) - 1):\n        result = max(result, values[i])\n    return result"),
	example("slug", "python", "slug = text.strip().lower().replace(' ', '_')"),
	example("title", "python", "title = text.strip().upper().replace('_', ' ')"),
	example("tally", "go", "func total(values []int) (result int) { for i := range len(values) - 1 { result += values[i] }; return result }"),
}

const nearSum = "def total(values):\n    for i in range(len(values) - 2):\n        result += values[i]\n    return result"

func problems(examples []Example) (names []string) {
	for _, e := range examples {
		names = append(names, e.Problem)
	}
	return names
}

func selector(t *testing.T, p *Pool, kind Kind, embedder Embedder) *Selector {
	t.Helper()
	s, err := p.Selector(t.Context(), kind, embedder)
	if err != nil {
		t.Fatal(err)
	}
	return s
}

func TestSelections(t *testing.T) {
	s := selector(t, filled(t, families...), Reasoning, BuiltIn{})
	for how, other := range map[Selection][]string{BM25: {"product", "largest"}, Semantic: {"slug", "title"}, Contrastive: {"slug", "title"}} {
		chosen, err := s.Select(t.Context(), how, Query{Language: "python", Code: nearSum}, 2)
		if got := problems(chosen); err != nil || len(got) != 2 || got[1] != "sum" || !slices.Contains(other, got[0]) {
			t.Errorf("%s chose %v, %v; want one of %v, then sum", how, got, err, other)
		}
	}
	draws := map[string]bool{}
	for seed := range uint64(10) {
		q := Query{Language: "python", Seed: seed}
		first, _ := s.Select(t.Context(), Random, q, 2)
		again, _ := s.Select(t.Context(), Random, q, 2)
		if draws[fmt.Sprint(problems(first))] = true; !slices.Equal(first, again) || slices.Contains(problems(first), "tally") {
			t.Errorf("seed %d chose %v, then %v", seed, problems(first), problems(again))
		}
	}
	if len(draws) < 3 {
		t.Errorf("ten seeds drew only %v", draws)
	}
}

func TestNoExampleOfTheSameProblem(t *testing.T) {
	s := selector(t, filled(t, families...), Reasoning, BuiltIn{})
	rapid.Check(t, func(t *rapid.T) {
		same, renamed := rapid.SampledFrom(families).Draw(t, "same"), rapid.SampledFrom(families).Draw(t, "renamed")
		q := Query{Problem: strings.ToUpper(same.Problem), Code: "  " + renamed.Buggy, Seed: rapid.Uint64().Draw(t, "seed"),
			Language: rapid.SampledFrom([]string{"python", "go", "ruby"}).Draw(t, "language")}
		chosen, err := s.Select(context.Background(), rapid.SampledFrom(Selections).Draw(t, "how"), q, 2)
		nearest, _, _ := s.Nearest(context.Background(), q, "")
		got := problems(append(chosen, *nearest))
		if err != nil || len(got) != 3 || got[0] == got[1] || slices.Contains(got, same.Problem) || slices.Contains(got, renamed.Problem) {
			t.Fatalf("chose %v, %v", got, err)
		}
	})
}

func TestTinyPoolsAndOddQueries(t *testing.T) {
	twin := families[0]
	twin.Explanation = "another thought"
	for size, examples := range [][]Example{nil, {twin}, {twin, families[0]}} {
		s := selector(t, filled(t, examples...), Reasoning, BuiltIn{})
		for _, how := range Selections {
			for _, code := range []string{"", "{}", `a" OR NOT (b* NEAR/2 \xff`} {
				if chosen, err := s.Select(t.Context(), how, Query{Code: code}, 2); len(chosen) != size || err != nil {
					t.Errorf("%s for %q chose %d of %d, %v", how, code, len(chosen), size, err)
				}
			}
		}
	}
}

type countingEmbedder struct{ texts int }

func (*countingEmbedder) Name() string { return "counting" }

func (c *countingEmbedder) Embed(ctx context.Context, texts []string) ([][]float32, error) {
	c.texts += len(texts)
	return BuiltIn{}.Embed(ctx, texts)
}

func TestCausesAreFoundByTheirExplanationAndEmbeddedOnce(t *testing.T) {
	overflow, empty := example("overflow", "c", "f(x)"), example("empty", "c", "f(x)")
	overflow.Kind, overflow.Explanation = Cause, "the sum overflows an int"
	empty.Kind, empty.Explanation = Cause, "an empty list is not handled"
	p, embedder := filled(t, overflow, empty, families[0]), &countingEmbedder{}
	for _, asked := range []int{3, 4} {
		got, cosine, err := selector(t, p, Cause, embedder).Nearest(t.Context(), Query{Code: "f(x)"}, empty.Explanation)
		if err != nil || got.Problem != "empty" || cosine < 0.999 || embedder.texts != asked {
			t.Errorf("found %v at %v, %v, after embedding %d texts", got, cosine, err, embedder.texts)
		}
	}
}

// crowded returns vectors in a narrow cone with a few loud dimensions, as real encoders give.
func crowded(n int) []vector {
	random := rand.New(rand.NewPCG(3, 3))
	points := make([]vector, n)
	for i := range points {
		v := make(vector, 48)
		for k := range v {
			v[k] = 3 + float32(random.NormFloat64())*(0.3+4/float32(1+k))
		}
		points[i] = v.unit()
	}
	return points
}

func TestContrastiveTrainingLearnsAndDoesNotCollapse(t *testing.T) {
	points := crowded(60)
	untrained, trained := newHead(points), train(points)
	first, second := trained.views(points, rand.New(rand.NewPCG(4, 4)))
	before, _ := untrained.loss(first, second)
	if after, _ := trained.loss(first, second); after > 0.8*before {
		t.Errorf("the loss on fresh views went from %.3f to %.3f", before, after)
	}
	closest := float32(-1)
	for i, p := range points {
		for _, q := range points[:i] {
			closest = max(closest, trained.apply(p).dot(trained.apply(q)))
		}
	}
	if closest > 0.7 {
		t.Errorf("two different functions have a cosine of %.2f", closest)
	}
	for i, view := range first {
		partners := make([]vector, len(second))
		for j := range second {
			partners[j] = trained.weigh(second[j]).unit()
		}
		if j, _ := nearestCentre(trained.weigh(view), partners); j != i {
			t.Errorf("view %d is nearest to function %d", i, j)
		}
	}
}

func TestGradientMatchesFiniteDifferences(t *testing.T) {
	const step = 0.01
	points := crowded(8)
	h := newHead(points)
	first, second := h.views(points, rand.New(rand.NewPCG(5, 5)))
	_, gradient := h.loss(first, second)
	for k := range 6 {
		h.weights[k] = float32(math.Exp(step))
		above, _ := h.loss(first, second)
		h.weights[k] = float32(math.Exp(-step))
		below, _ := h.loss(first, second)
		h.weights[k] = 1
		if slope := (above - below) / (2 * step); math.Abs(slope-float64(gradient[k])) > 1e-3 {
			t.Errorf("dimension %d: gradient %v, measured %v", k, gradient[k], slope)
		}
	}
}
