package terminal

import (
	"fmt"
	"strings"
	"sync"
	"time"

	"golang.org/x/term"

	"github.com/darn/darn/internal/base/event"
)

const (
	frameTime = 100 * time.Millisecond
	// Without a terminal, a phase is recalled after firstReminder, and then after each laterReminder.
	firstReminder, laterReminder = 10 * time.Second, 30 * time.Second
)

// A Progress prints a run's events: on a terminal as one live line with the
// notes above it, and elsewhere as plain lines.
type Progress struct {
	out     Terminal
	verbose bool
	started time.Time
	done    chan struct{}

	mu    sync.Mutex
	phase string
	// since is when the phase began, and due when it is next recalled.
	since, due time.Time
	counts     event.Event
	// drawn is the width of the live line, or 0.
	drawn  int
	closed bool
}

// NewProgress starts showing progress on out.
func NewProgress(out Terminal, verbose bool) *Progress {
	p := &Progress{out: out, verbose: verbose, started: time.Now(), done: make(chan struct{})}
	go p.animate()
	return p
}

// Await starts a phase that is usually too short to be worth a line of its own.
func (p *Progress) Await(phase string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.begin(phase)
}

func (p *Progress) begin(phase string) {
	p.phase, p.counts, p.since = phase, event.Event{}, time.Now()
	p.due = p.since.Add(firstReminder)
}

// Event is the event.Sink that feeds p.
func (p *Progress) Event(e event.Event) {
	p.mu.Lock()
	defer p.mu.Unlock()
	switch e.Kind {
	case event.Progress:
		p.counts = e
	case event.Phase:
		if p.begin(e.Text); p.verbose {
			p.timed(e.Text)
		} else if !p.out.fancy {
			p.erase()
			p.out.line(faint, "%s", e.Text)
		}
	case event.Note:
		p.erase()
		p.out.line(yellow, "note: %s", e.Text)
	case event.Found:
		p.erase()
		p.out.line(bold, "passes the tests, not yet rated: %s", e.Text)
		// The margin keeps git apply from taking it for the answer, where both streams are joined.
		p.out.paintDiff("    ", e.Diff)
	case event.Detail:
		if p.verbose {
			p.timed(e.Text)
		}
	}
}

func (p *Progress) timed(text string) {
	p.erase()
	p.out.line(faint, "%5.2fs %s", time.Since(p.started).Seconds(), text)
}

// Close removes the live line. It may be called again.
func (p *Progress) Close() {
	p.mu.Lock()
	defer p.mu.Unlock()
	if !p.closed {
		p.erase()
		close(p.done)
	}
	p.closed = true
}

func (p *Progress) erase() {
	switch {
	case p.drawn == 0:
	case p.out.fancy:
		fmt.Fprint(p.out, "\r\x1b[K")
	default:
		fmt.Fprintf(p.out, "\r%s\r", strings.Repeat(" ", p.drawn))
	}
	p.drawn = 0
}

func (p *Progress) animate() {
	ticker := time.NewTicker(frameTime)
	defer ticker.Stop()
	for {
		select {
		case <-p.done:
			return
		case now := <-ticker.C:
			p.tick(now)
		}
	}
}

func (p *Progress) tick(now time.Time) {
	p.mu.Lock()
	defer p.mu.Unlock()
	switch {
	case p.closed || p.phase == "":
	case p.out.fancy:
		spinner := []rune("⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏")
		frame := string(spinner[int(now.Sub(p.started)/frameTime)%len(spinner)])
		fmt.Fprintf(p.out, "\r%s %s\x1b[K", p.out.paint(cyan, frame), p.liveLine(now))
	case !p.out.Interactive():
		if !now.Before(p.due) {
			p.due = now.Add(laterReminder)
			p.out.line(faint, "still %s (%s)", p.phase, p.extent(now))
		}
	case now.Sub(p.since) >= time.Second:
		// A plain terminal has just had the phase's own line, and takes no escape codes.
		p.erase()
		fmt.Fprint(p.out, p.liveLine(now))
	}
}

// extent says how long the phase has taken, and how far it has come.
func (p *Progress) extent(now time.Time) string {
	text := fmt.Sprintf("%.0f s", max(now.Sub(p.since), 0).Seconds())
	switch {
	case p.counts.Total > 0:
		text += fmt.Sprintf(", %d of %d", p.counts.Done, p.counts.Total)
	case p.counts.Done > 0:
		text += ", " + count(p.counts.Done, "candidate")
	}
	return text
}

// liveLine shortens the phase rather than its clock, since a line that wraps could not be erased.
func (p *Progress) liveLine(now time.Time) string {
	width, _, err := term.GetSize(p.out.fd)
	if err != nil || width <= 3 {
		width = 80
	}
	extent := " (" + p.extent(now) + ")"
	phase := plain.Inline(true).MaxWidth(max(width-3-len(extent), 1)).Render(Printable(p.phase))
	line := plain.MaxWidth(width - 3).Render(phase + extent)
	p.drawn = min(len(line), width-1)
	return line
}
