package repair

import (
	"context"
	"sync"
	"time"
)

// stoppedBy is the cause with which proposing is cancelled.
type stoppedBy string

func (s stoppedBy) Error() string { return string(s) }

// A clock measures a run's timeout. It stands still only for the two whole runs.
type clock struct {
	// ctx ends with the time.
	ctx    context.Context
	cancel context.CancelCauseFunc
	limit  time.Duration

	mu       sync.Mutex
	timer    *time.Timer
	deadline time.Time
}

func startClock(ctx context.Context, limit time.Duration) *clock {
	c := &clock{limit: limit, deadline: time.Now().Add(limit)}
	c.ctx, c.cancel = context.WithCancelCause(ctx)
	c.timer = time.AfterFunc(limit, func() { c.cancel(stoppedBy(StoppedByTimeout)) })
	return c
}

func (c *clock) pause() (resume func()) {
	since := time.Now()
	c.timer.Stop()
	return func() {
		c.mu.Lock()
		defer c.mu.Unlock()
		c.deadline = c.deadline.Add(time.Since(since))
		c.timer.Reset(time.Until(c.deadline))
	}
}

func (c *clock) left() time.Duration {
	c.mu.Lock()
	defer c.mu.Unlock()
	return time.Until(c.deadline)
}

// share returns the time for a phase that has a part of the limit, and at least a moment even after it.
func (c *clock) share(parts time.Duration) time.Duration {
	const least = 5 * time.Second
	return max(least, min(c.limit/parts, c.left()))
}

func (c *clock) stop() {
	c.timer.Stop()
	c.cancel(nil)
}
