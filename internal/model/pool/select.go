package pool

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"sync"

	"github.com/darn/darn/internal/base/advice"
)

// A Selection is a way to choose examples.
type Selection string

// The selections of ThinkRepair.
const (
	Random      Selection = "random"
	BM25        Selection = "bm25"
	Semantic    Selection = "semantic"
	Contrastive Selection = "contrastive"
)

// Selections lists them.
var Selections = []Selection{Contrastive, Semantic, BM25, Random}

// A Selector chooses among the examples of one kind that its pool held when it
// was made. It embeds, trains and clusters once, and is safe for concurrent use.
type Selector struct {
	pool     *Pool
	embedder Embedder
	examples []Example

	mu     sync.Mutex
	spaces map[spaceKey]*space
}

const replaceDamaged = "If its file is damaged, remove it or name another with --pool."

// Selector reads the examples of one kind.
func (p *Pool) Selector(ctx context.Context, kind Kind, embedder Embedder) (*Selector, error) {
	examples, err := p.Examples(ctx, kind)
	if err != nil {
		return nil, advice.Wrap(fmt.Errorf("reading the pool: %w", err), replaceDamaged)
	}
	return &Selector{pool: p, embedder: embedder, examples: examples, spaces: map[spaceKey]*space{}}, nil
}

// Select returns at most shots examples, the most alike last, where it is
// nearest to the question. They are in the query's language if there are enough.
func (s *Selector) Select(ctx context.Context, how Selection, q Query, shots int) ([]Example, error) {
	language := q.Language
	if len(admitted(s.in(language), q)) < shots {
		language = ""
	}
	examples := s.in(language)
	order := admitted(examples, q)
	if len(order) == 0 {
		return nil, nil
	}
	switch how {
	case Random:
		rand.New(rand.NewPCG(q.Seed, 0)).Shuffle(len(order), func(i, j int) { order[i], order[j] = order[j], order[i] })
	case BM25:
		scores, err := s.pool.bm25(ctx, q.Code)
		if err != nil {
			return nil, advice.Wrap(fmt.Errorf("searching the pool: %w", err), replaceDamaged)
		}
		slices.SortStableFunc(order, func(i, j int) int { return cmp.Compare(scores[examples[j].ID], scores[examples[i].ID]) })
	case Semantic, Contrastive:
		space, cosines, err := s.compare(ctx, spaceKey{language, how == Contrastive, shots}, q.Code)
		if err != nil {
			return nil, err
		}
		slices.SortStableFunc(order, func(i, j int) int { return cmp.Compare(cosines[j], cosines[i]) })
		order = clusterLeadersFirst(order, space.clusters)
	default:
		return nil, fmt.Errorf("unknown selection %q", how)
	}
	var chosen []Example
	for _, i := range slices.Backward(order[:min(shots, len(order))]) {
		chosen = append(chosen, examples[i])
	}
	return chosen, nil
}

// Nearest returns the example, in any language, most like the query's code with
// the given explanation, and their cosine. It returns nil if none is admitted.
func (s *Selector) Nearest(ctx context.Context, q Query, explanation string) (*Example, float64, error) {
	order := admitted(s.examples, q)
	if len(order) == 0 {
		return nil, 0, nil
	}
	text := Example{Kind: s.examples[0].Kind, Buggy: q.Code, Explanation: explanation}.embedded()
	_, cosines, err := s.compare(ctx, spaceKey{clusters: 1}, text)
	if err != nil {
		return nil, 0, err
	}
	best := slices.MaxFunc(order, func(i, j int) int { return cmp.Compare(cosines[i], cosines[j]) })
	return new(s.examples[best]), float64(cosines[best]), nil
}

// in returns the examples in a language, or all if it is empty.
func (s *Selector) in(language string) []Example {
	return slices.DeleteFunc(slices.Clone(s.examples), func(e Example) bool { return language != "" && e.Language != language })
}

func admitted(examples []Example, q Query) []int {
	var indexes []int
	for i, e := range examples {
		if q.Admits(e) {
			indexes = append(indexes, i)
		}
	}
	return indexes
}

// clusterLeadersFirst moves the first member of each cluster to the front.
func clusterLeadersFirst(order, clusters []int) []int {
	var leaders, rest []int
	led := map[int]bool{}
	for _, i := range order {
		if led[clusters[i]] {
			rest = append(rest, i)
		} else {
			led[clusters[i]], leaders = true, append(leaders, i)
		}
	}
	return append(leaders, rest...)
}

type spaceKey struct {
	language string
	trained  bool
	clusters int
}

// A space is the embedded examples of one language, or of all.
type space struct {
	project  func(vector) vector
	points   []vector
	clusters []int
}

// compare returns the cosine between text and each example of a space.
func (s *Selector) compare(ctx context.Context, key spaceKey, text string) (*space, []float32, error) {
	space, err := s.space(ctx, key)
	if err != nil {
		return nil, nil, err
	}
	// Not through the pool's cache: a pool may be shared, and this is the user's code.
	embedded, err := s.embedder.Embed(ctx, []string{text})
	if err != nil {
		return nil, nil, err
	}
	if len(embedded[0]) != len(space.points[0]) {
		return nil, nil, s.changedModel()
	}
	query := space.project(vector(embedded[0]).unit())
	cosines := make([]float32, len(space.points))
	for i, p := range space.points {
		cosines[i] = p.dot(query)
	}
	return space, cosines, nil
}

func (s *Selector) space(ctx context.Context, key spaceKey) (*space, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if made, ok := s.spaces[key]; ok {
		return made, nil
	}
	var texts []string
	for _, e := range s.in(key.language) {
		texts = append(texts, e.embedded())
	}
	points, err := s.pool.embed(ctx, s.embedder, texts)
	if err != nil {
		return nil, err
	}
	if slices.ContainsFunc(points, func(p vector) bool { return len(p) != len(points[0]) }) {
		return nil, s.changedModel()
	}
	made := &space{project: func(v vector) vector { return v }, points: points}
	if key.trained {
		made.project = train(points).apply
		for i, p := range points {
			points[i] = made.project(p)
		}
	}
	made.clusters = cluster(points, key.clusters)
	s.spaces[key] = made
	return made, nil
}

func (s *Selector) changedModel() error {
	return advice.Wrap(errors.New("the pool holds vectors of another length from "+s.embedder.Name()),
		"Give each embedding model its own name in --embeddings.")
}
