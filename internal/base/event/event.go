// Package event is the one stream through which a run reports its progress to
// every front end.
package event

import "fmt"

// A Kind says what an Event reports.
type Kind string

// The kinds of event.
const (
	// Phase starts a stage of the run, such as the baseline or a strategy.
	Phase Kind = "phase"
	// Progress updates the counts of the current phase.
	Progress Kind = "progress"
	// Note is something that the user should know, such as a limit that is not enforced.
	Note Kind = "note"
	// Detail is of interest only to someone who asked to see everything.
	Detail Kind = "detail"
	// Found shows a patch as soon as it is confirmed. Rating may yet doubt it.
	Found Kind = "found"
)

// An Event is one report from a run.
type Event struct {
	Kind Kind   `json:"kind"`
	Text string `json:"text,omitempty"`
	// Diff is that of the patch that was Found, which Text explains.
	Diff string `json:"diff,omitempty"`
	// Done and Total count the phase's work; Total is 0 when it is unknown.
	Done  int `json:"done,omitempty"`
	Total int `json:"total,omitempty"`
}

// A Sink receives events, possibly from several goroutines. A nil Sink drops them.
type Sink func(Event)

// Emit sends e.
func (s Sink) Emit(e Event) {
	if s != nil {
		s(e)
	}
}

// Phase announces a stage of the run.
func (s Sink) Phase(format string, args ...any) { s.emitText(Phase, format, args) }

// Note tells the user something.
func (s Sink) Note(format string, args ...any) { s.emitText(Note, format, args) }

// Detail records something for verbose output.
func (s Sink) Detail(format string, args ...any) { s.emitText(Detail, format, args) }

// Found shows a confirmed patch.
func (s Sink) Found(explanation, diff string) {
	s.Emit(Event{Kind: Found, Text: explanation, Diff: diff})
}

func (s Sink) emitText(kind Kind, format string, args []any) {
	if s != nil {
		s(Event{Kind: kind, Text: fmt.Sprintf(format, args...)})
	}
}
