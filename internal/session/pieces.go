package session

import (
	"context"
	"slices"
	"sync/atomic"
	"time"

	"github.com/darn/darn/internal/lang"
)

// batchSize starts small, because the likeliest candidates come first. It grows
// once in a run, not in each stream, since every batch may cost a build.
func (v *Session) batchSize(patient bool) int {
	if !v.workers.warm() {
		return 1
	}
	if patient {
		return maxOvertime / 2
	}
	v.mu.Lock()
	defer v.mu.Unlock()
	switch full := v.subject.Runner.(lang.Warmer).BatchSize(); {
	case v.batched < full/2:
		return max(1, full/4)
	case v.batched < 2*full:
		return max(1, full/2)
	default:
		return full
	}
}

// A piece is the part of a batch that one worker screens in one call. Its batch
// has settled which tests run and in what order, so the cut changes no verdict.
type piece struct {
	batch      *batch
	candidates []*candidate
	before     *piece
	// promising counts the time-outs that deserve a second try. It is set when counted closes.
	promising int
	counted   chan struct{}
	done      chan error
	// awaited says that its verdicts are the next to be consumed, and held that one is being confirmed.
	awaited atomic.Bool
	held    chan struct{}
}

func (b *batch) cut(size int) {
	var before *piece
	for candidates := range slices.Chunk(b.candidates, size) {
		before = &piece{batch: b, candidates: candidates, before: before, counted: make(chan struct{}), done: make(chan error, 1), held: make(chan struct{}, 1)}
		b.pieces = append(b.pieces, before)
	}
}

// finish hands over the verdicts. If one is about to be confirmed, it gives the
// consumer a moment to hold back the next piece, whose build would slow that down.
func (p *piece) finish(err error) {
	confirming := err == nil && p.awaited.Load() && slices.ContainsFunc(p.candidates, func(c *candidate) bool { return c.verdict.Kind == Passes })
	if p.done <- err; confirming {
		select {
		case <-p.held:
		case <-time.After(50 * time.Millisecond):
		}
	}
}

// A piece's tests should take about pieceTime at most, or a fix would wait long
// for its verdict. But fewer candidates than leastPiece never repay a build.
const (
	pieceTime  = 5 * time.Second
	leastPiece = 8
)

// pieceSize keeps all workers busy: streams are only a few batches long, and
// the last of them, after the given number of pieces, must not be left to one.
func (v *Session) pieceSize(b *batch, earlier int, last bool) int {
	total := len(b.candidates)
	if total <= leastPiece {
		return total
	}
	jobs := v.options.Jobs
	parts := max(1, jobs/2)
	if last {
		parts = jobs - earlier%jobs
	}
	parts = max(1, min(parts, total/max(leastPiece, v.subject.Runner.(lang.Warmer).BatchSize()/8)))
	v.mu.Lock()
	defer v.mu.Unlock()
	var cost time.Duration
	for _, c := range b.candidates {
		if c.verdict.Kind == "" && len(c.plan.tests) > 0 {
			cost += c.plan.tests[0].cost()
		}
	}
	parts = max(parts, min(1+int(cost/pieceTime), total/leastPiece))
	return (total + parts - 1) / parts
}

// secondTries returns those of a piece's promising time-outs that are among the first of its batch.
func (p *piece) secondTries(ctx context.Context, promising []*candidate) []*candidate {
	p.promising = len(promising)
	close(p.counted)
	left := maxSecondTries
	for earlier := p.before; earlier != nil && len(promising) > 0 && left > 0; earlier = earlier.before {
		select {
		case <-earlier.counted:
			left -= earlier.promising
		case <-ctx.Done():
			return nil
		}
	}
	return promising[:max(0, min(left, len(promising)))]
}
