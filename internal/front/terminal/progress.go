package terminal

import (
	"fmt"
	"sync"
	"time"

	"golang.org/x/term"

	"github.com/darn/darn/internal/base/event"
)

// A Progress prints a run's events: on a terminal as one live line with the
// notes above it, and elsewhere as plain lines.
type Progress struct {
	out     Terminal
	verbose bool
	started time.Time
	stop    func()

	mu     sync.Mutex
	phase  string
	counts event.Event
	closed bool
}

// NewProgress starts showing progress on out.
func NewProgress(out Terminal, verbose bool) *Progress {
	p := &Progress{out: out, verbose: verbose, started: time.Now(), stop: func() {}}
	if out.fancy {
		done := make(chan struct{})
		p.stop = func() { close(done) }
		go p.animate(done)
	}
	return p
}

// Event is the event.Sink that feeds p.
func (p *Progress) Event(e event.Event) {
	p.mu.Lock()
	defer p.mu.Unlock()
	switch e.Kind {
	case event.Progress:
		p.counts = e
	case event.Phase:
		if p.phase = e.Text; !p.out.fancy || p.verbose {
			p.erase()
			p.out.line(faint, "%s", e.Text)
		}
	case event.Note:
		p.erase()
		p.out.line(yellow, "note: %s", e.Text)
	case event.Detail:
		if p.verbose {
			p.erase()
			p.out.line(faint, "%5.2fs %s", time.Since(p.started).Seconds(), e.Text)
		}
	}
}

// Close removes the live line. It may be called again.
func (p *Progress) Close() {
	p.mu.Lock()
	defer p.mu.Unlock()
	if !p.closed {
		p.erase()
		p.stop()
	}
	p.closed = true
}

func (p *Progress) erase() {
	if p.out.fancy && !p.closed {
		fmt.Fprint(p.out, "\r\x1b[K")
	}
}

func (p *Progress) animate(done <-chan struct{}) {
	spinner := []rune("⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏")
	ticker := time.NewTicker(100 * time.Millisecond)
	defer ticker.Stop()
	for frame := 0; ; frame++ {
		select {
		case <-done:
			return
		case <-ticker.C:
			p.draw(spinner[frame%len(spinner)])
		}
	}
}

func (p *Progress) draw(spinner rune) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.closed || p.phase == "" {
		return
	}
	text := fmt.Sprintf("%.0fs  %s", time.Since(p.started).Seconds(), p.phase)
	switch {
	case p.counts.Total > 0:
		text += fmt.Sprintf("  %d of %d", p.counts.Done, p.counts.Total)
	case p.counts.Done > 0:
		text += "  " + count(p.counts.Done, "candidate")
	}
	// A line that wraps could not be erased.
	style := plain.Inline(true)
	if width, _, err := term.GetSize(p.out.fd); err == nil && width > 3 {
		style = style.MaxWidth(width - 3)
	}
	fmt.Fprintf(p.out, "\r%s %s\x1b[K", p.out.paint(cyan, string(spinner)), p.out.paint(style, text))
}
