package session

import (
	"context"
	"iter"
	"slices"
	"sync"

	"github.com/darn/darn/internal/source"
)

// The window is how many batches are read ahead of the verdict that is being
// consumed. It does not depend on the number of workers, so neither does what a
// strategy proposes, nor the order in which tests run.
const (
	firstWindow = 4
	maxWindow   = 16
)

// Try screens patches and yields their verdicts in order. It ends early when
// ctx does, or when tests can no longer be run; Err then says why.
func (v *Session) Try(ctx context.Context, patches iter.Seq[source.Patch], depth Depth) iter.Seq[Verdict] {
	return v.stream(ctx, patches, depth, false)
}

// Err returns the error that ended a Try, unless it was a context's.
func (v *Session) Err() error {
	v.mu.Lock()
	defer v.mu.Unlock()
	return v.err
}

func (v *Session) stream(ctx context.Context, patches iter.Seq[source.Patch], depth Depth, patient bool) iter.Seq[Verdict] {
	return func(yield func(Verdict) bool) {
		ctx, cancel := context.WithCancel(ctx)
		defer cancel()
		next, stop := iter.Pull(patches)
		defer stop()
		p := pipeline{v: v, queue: make(chan *batch, maxWindow)}
		v.workers.busy.Go(func() { p.dispatch(ctx) }) // so that no piece starts after the pool has closed

		var window []*batch
		upcoming, more := next()
		for pieces, consumed := 0, 0; ; consumed++ {
			for more && len(window) < min(firstWindow+consumed, maxWindow) && ctx.Err() == nil {
				var patches []source.Patch
				for size := v.batchSize(patient); more && len(patches) < size; upcoming, more = next() {
					patches = append(patches, upcoming)
				}
				b := v.newBatch(patches, depth, patient)
				b.cut(v.pieceSize(b, pieces, !more))
				window, pieces = append(window, b), pieces+len(b.pieces)
				p.queue <- b
			}
			if len(window) == 0 || !p.deliver(ctx, window[0], yield) {
				return
			}
			window = slices.Delete(window, 0, 1)
		}
	}
}

// A pipeline hands the pieces of one stream's batches to the workers in order.
type pipeline struct {
	v     *Session
	queue chan *batch
	// hold keeps new pieces off the cores while the consumer confirms a pass.
	hold sync.Mutex
}

func (p *pipeline) dispatch(ctx context.Context) {
	for {
		select {
		case b := <-p.queue:
			for _, next := range b.pieces {
				if !p.start(ctx, next) {
					return
				}
			}
		case <-ctx.Done():
			return
		}
	}
}

// start waits until a worker may take a piece, and reports whether one did.
func (p *pipeline) start(ctx context.Context, next *piece) bool {
	workers := p.v.workers
	for started := false; !started; {
		w, err := workers.acquire(ctx)
		if err != nil {
			return false
		}
		if started = p.hold.TryLock(); !started {
			workers.release(w)
			p.hold.Lock()
		} else {
			workers.busy.Go(func() {
				defer workers.release(w)
				next.finish(p.v.screen(ctx, w, next))
			})
		}
		p.hold.Unlock()
	}
	return true
}

// deliver waits for each piece of a batch and yields its verdicts. It reports whether to go on.
func (p *pipeline) deliver(ctx context.Context, b *batch, yield func(Verdict) bool) bool {
	for _, next := range b.pieces {
		next.awaited.Store(true)
		select {
		case err := <-next.done:
			if err != nil {
				p.v.fail(ctx, err)
				return false
			}
		case <-ctx.Done():
			return false
		}
		if !p.yieldAll(ctx, next, yield) {
			return false
		}
	}
	return true
}

func (p *pipeline) yieldAll(ctx context.Context, done *piece, yield func(Verdict) bool) bool {
	for _, c := range done.candidates {
		stale := p.v.consume(c, done.batch)
		if c.verdict.Kind == Passes {
			if !p.yieldPass(ctx, done, c.verdict, stale, yield) {
				return false
			}
		} else if ctx.Err() != nil || !yield(c.verdict) {
			return false
		}
	}
	return true
}

// yieldPass holds the workers back meanwhile, and screens a stale pass again.
func (p *pipeline) yieldPass(ctx context.Context, done *piece, verdict Verdict, stale bool, yield func(Verdict) bool) bool {
	p.hold.Lock()
	defer p.hold.Unlock()
	select {
	case done.held <- struct{}{}:
	default:
	}
	if stale {
		for verdict = range p.v.stream(ctx, slices.Values([]source.Patch{verdict.Patch}), done.batch.depth, done.batch.patient) {
		}
	}
	return ctx.Err() == nil && yield(verdict)
}

// consume learns from a candidate, and reports whether confirmation has found
// more tests since its batch was planned.
func (v *Session) consume(c *candidate, b *batch) (stale bool) {
	v.mu.Lock()
	defer v.mu.Unlock()
	if b.depth == Quick {
		v.suite.learn(c.report)
	}
	if c.verdict.Kind == TimesOut && !b.patient {
		v.keepForOvertime(c.verdict)
	}
	return b.epoch < v.suite.epoch
}

func (v *Session) fail(ctx context.Context, err error) {
	v.mu.Lock()
	defer v.mu.Unlock()
	if ctx.Err() == nil && v.err == nil {
		v.err = err
	}
}

// maxOvertime bounds the candidates that get a second, long try.
const maxOvertime = 8

// keepForOvertime remembers the earliest time-outs, and before them those that
// had already fixed something.
func (v *Session) keepForOvertime(verdict Verdict) {
	at := slices.IndexFunc(v.overtime, func(kept Verdict) bool { return len(kept.Fixed) < len(verdict.Fixed) })
	if at < 0 {
		at = len(v.overtime)
	}
	v.overtime = slices.Insert(v.overtime, at, verdict)
	v.overtime = v.overtime[:min(len(v.overtime), maxOvertime)]
}

// Overtime gives the likeliest candidates that timed out a far longer try: a fix
// may need more time than the failure did.
func (v *Session) Overtime(ctx context.Context) iter.Seq[Verdict] {
	v.mu.Lock()
	defer v.mu.Unlock()
	var patches []source.Patch
	for _, verdict := range v.overtime {
		patches = append(patches, verdict.Patch)
	}
	v.overtime = nil
	return v.stream(ctx, slices.Values(patches), Quick, true)
}
