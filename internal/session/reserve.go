package session

import (
	"context"
	"sync"

	"github.com/darn/darn/internal/lang"
	"github.com/darn/darn/internal/project"
	"github.com/darn/darn/internal/sandbox"
)

// A Reserve keeps warm workers from one verifier to the next, for runners that
// are a lang.Renewer. Only code may have changed in between: after any other
// change, the workers are replaced.
type Reserve struct {
	ctx  context.Context
	stop context.CancelFunc

	mu     sync.Mutex
	parked []*parked
}

// A parked worker is made ready in the background, while nobody waits for it.
type parked struct {
	worker worker
	// surroundings is that of the subject for which it was started.
	surroundings string
	cancel       context.CancelFunc
	ready        chan struct{}
}

// maxRenewals bounds what a helper can pile up from the versions that it has seen.
const maxRenewals = 100

// NewReserve returns an empty reserve.
func NewReserve() *Reserve {
	r := &Reserve{}
	r.ctx, r.stop = context.WithCancel(context.Background())
	return r
}

// Clear ends every helper that is kept.
func (r *Reserve) Clear() {
	for p := r.pop(); p != nil; p = r.pop() {
		p.discard()
	}
}

// Close ends the reserve, after the last verifier that uses it.
func (r *Reserve) Close() {
	r.stop()
	r.Clear()
}

func (r *Reserve) push(p *parked) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.parked = append(r.parked, p)
}

func (r *Reserve) pop() (p *parked) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if len(r.parked) > 0 {
		p, r.parked = r.parked[0], r.parked[1:]
	}
	return p
}

func (p *parked) discard() {
	p.cancel()
	<-p.ready
	p.worker.close()
}

// A lease is one verifier's use of a reserve.
type lease struct {
	*Reserve
	v            *Session
	surroundings string
}

// leaseFor returns nil if no worker can be kept.
func leaseFor(v *Session) *lease {
	reserve := v.options.Reserve
	if reserve == nil {
		return nil
	}
	if _, ok := v.subject.Runner.(lang.Renewer); !ok || v.options.Cold {
		reserve.Clear()
		return nil
	}
	return &lease{reserve, v, v.subject.Surroundings()}
}

// start gives w a warm screen: a kept one, if that can be brought up to date.
func (l *lease) start(ctx context.Context, w *worker) error {
	for p := l.pop(); p != nil; p = l.pop() {
		if p.surroundings != l.surroundings {
			p.discard()
			continue
		}
		select {
		case <-p.ready:
		case <-ctx.Done():
			l.push(p)
			return ctx.Err()
		}
		p.cancel()
		// Renewing is quick, and a helper that is interrupted is lost.
		if *w = p.worker; w.renew(l.ctx, l.v.subject) {
			l.v.options.Events.Detail("a helper is still warm from the last run")
			return nil
		}
	}
	return w.startAlone(ctx, l.v.subject)
}

// park takes w over. The end of a search kills the helpers that are at work, so it starts those again.
func (l *lease) park(w *worker) {
	l.mu.Lock()
	full := len(l.parked) >= l.v.options.Jobs
	l.mu.Unlock()
	if full {
		w.close()
		return
	}
	ctx, cancel := context.WithCancel(l.ctx)
	p := &parked{worker: *w, surroundings: l.surroundings, cancel: cancel, ready: make(chan struct{})}
	l.push(p)
	go func() {
		defer close(p.ready)
		if !p.worker.renew(ctx, l.v.subject) {
			_ = p.worker.startAlone(ctx, l.v.subject) // The next run fails in the same way, and reports it.
		}
	}()
}

// startAlone gives w a sandbox of its own, which can outlive the verifier's.
func (w *worker) startAlone(ctx context.Context, s *project.Subject) (err error) {
	w.warm = true
	if w.box, err = sandbox.New(s.Sandbox); err != nil {
		return err
	}
	if w.view, err = w.box.View(ctx); err != nil {
		return err
	}
	screen, err := s.Runner.(lang.Warmer).Warm(ctx, w.view)
	if err == nil {
		w.screen = screen
	}
	return err
}

// renew brings w's view and screen up to date with s, or else closes w.
func (w *worker) renew(ctx context.Context, s *project.Subject) bool {
	if w.renewals++; w.screen != nil && w.renewals <= maxRenewals && refresh(w.view, s) == nil {
		if screen, err := s.Runner.(lang.Renewer).Renew(ctx, w.view, w.screen); err == nil {
			w.screen = screen
			return true
		}
	}
	w.close()
	return false
}

// refresh writes the subject's code into a view wherever that shows other text.
// What a view shows of a file that changed beneath it is not defined.
func refresh(view *sandbox.View, s *project.Subject) error {
	if err := view.Apply(nil); err != nil {
		return err
	}
	for _, path := range s.Files {
		if s.Language(path) == nil {
			continue
		}
		file, err := s.File(path)
		if err != nil {
			return err
		}
		if shown, err := view.ReadFile(path); err == nil && string(shown) == file.Text {
			continue
		}
		if err := view.WriteFile(path, []byte(file.Text)); err != nil {
			return err
		}
	}
	return nil
}
