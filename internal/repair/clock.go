package repair

import (
	"sync"
	"time"
)

// A clock measures the time spent proposing and screening. It stands still
// during confirmation, though never for longer in all than its own limit.
type clock struct {
	mu      sync.Mutex
	limit   time.Duration
	started time.Time
	timer   *time.Timer
	// pauses counts the confirmations under way, the first of which began at since.
	pauses int
	since  time.Time
	paused time.Duration
}

func startClock(limit time.Duration, expire func()) *clock {
	return &clock{limit: limit, started: time.Now(), timer: time.AfterFunc(limit, expire)}
}

func (c *clock) pause() (resume func()) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.pauses++; c.pauses == 1 {
		c.since = time.Now()
		c.timer.Reset(2*c.limit - time.Since(c.started))
	}
	return func() {
		c.mu.Lock()
		defer c.mu.Unlock()
		if c.pauses--; c.pauses == 0 {
			c.paused += time.Since(c.since)
			c.timer.Reset(c.limit + min(c.paused, c.limit) - time.Since(c.started))
		}
	}
}

// left returns the time until the limit.
func (c *clock) left() time.Duration {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.limit + min(c.paused, c.limit) - time.Since(c.started)
}

// stop returns how long the clock ran, and how long it stood still.
func (c *clock) stop() (running, paused time.Duration) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.timer.Stop()
	return time.Since(c.started) - c.paused, c.paused
}
