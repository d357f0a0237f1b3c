package terminal

import (
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/darn/darn/internal/base/event"
)

// play shows a long phase and a patch, on a fake clock.
func play(t *testing.T, out Terminal) string {
	var shown strings.Builder
	out.Writer = &shown
	synctest.Test(t, func(*testing.T) {
		p := NewProgress(out, false)
		defer p.Close()
		events := event.Sink(p.Event)
		events.Phase("running the tests")
		time.Sleep(15 * time.Second)
		events.Emit(event.Event{Kind: event.Progress, Done: 3, Total: 9})
		time.Sleep(30 * time.Second)
		events.Found("a.py:1: add", "@@ -1 +1 @@\n-a\n+b\n")
	})
	return shown.String()
}

func TestAPipeIsRemindedOfALongPhase(t *testing.T) {
	const want = "running the tests\nstill running the tests (10 s)\nstill running the tests (40 s, 3 of 9)\n" +
		"passes the tests, not yet rated: a.py:1: add\n    @@ -1 +1 @@\n    -a\n    +b\n"
	if got := play(t, Terminal{fd: -1}); got != want {
		t.Errorf("got:\n%s", got)
	}
}

func TestEveryTerminalShowsThePhasesClock(t *testing.T) {
	const closedFile = 1 << 20
	for _, fancy := range []bool{true, false} {
		got := play(t, Terminal{fd: closedFile, fancy: fancy})
		if !strings.Contains(got, "running the tests (2 s)") || !strings.Contains(got, "(44 s, 3 of 9)") || strings.Contains(got, "\x1b") != fancy {
			t.Errorf("fancy %v: got %.400q", fancy, got)
		}
	}
}
