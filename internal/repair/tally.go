package repair

import (
	"slices"
	"sync"
	"time"

	"github.com/darn/darn/internal/base/event"
	"github.com/darn/darn/internal/session"
)

// A tally keeps the parts of a result to which rungs add side by side.
type tally struct {
	mu     sync.Mutex
	result *Result
}

// keepNotes returns a sink that adds notes to the result, and passes each on only once.
func (t *tally) keepNotes(sink event.Sink) event.Sink {
	return func(e event.Event) {
		if e.Kind != event.Note || t.note(e.Text) {
			sink.Emit(e)
		}
	}
}

func (t *tally) note(text string) (fresh bool) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if fresh = !slices.Contains(t.result.Notes, text); fresh {
		t.result.Notes = append(t.result.Notes, text)
	}
	return fresh
}

// count returns the number of candidates with this one.
func (t *tally) count(rung string, kind session.Kind) int {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.result.Candidates++; t.result.Tried == nil {
		t.result.Tried, t.result.Verdicts = map[string]int{}, map[session.Kind]int{}
	}
	t.result.Tried[rung]++
	t.result.Verdicts[kind]++
	return t.result.Candidates
}

func (t *tally) candidates() int {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.result.Candidates
}

func (t *tally) measure(name string, value float64) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.result.Measures == nil {
		t.result.Measures = map[string][]float64{}
	}
	t.result.Measures[name] = append(t.result.Measures[name], value)
}

// spend adds the time until done is called to a field of the result's Timing.
func (t *tally) spend(field *float64) (done func()) {
	started := time.Now()
	return func() {
		t.mu.Lock()
		defer t.mu.Unlock()
		*field = seconds(time.Since(started) + time.Duration(*field*float64(time.Second)))
	}
}

func seconds(d time.Duration) float64 {
	return float64(d.Round(time.Millisecond).Milliseconds()) / 1000
}
