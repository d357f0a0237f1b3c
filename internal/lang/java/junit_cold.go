package java

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"time"

	"github.com/darn/darn/internal/lang"
	"github.com/darn/darn/internal/sandbox"
)

// coldTests runs compiled tests through helper/darn/ColdTests.java. A test that
// hangs or exits takes its process with it, and a new one runs the rest.
type coldTests struct {
	view    *sandbox.View
	command sandbox.Command
	folder  string
	req     lang.Request
	started time.Time
	classes []string
	exclude []string

	results results
	hung    bool
}

func (t *coldTests) run(ctx context.Context) (lang.Report, error) {
	if t.req.Tests != nil {
		known := t.classes
		t.classes = nil
		for _, id := range t.req.Tests {
			if class := classOf(id, known); class != "" {
				t.classes = append(t.classes, class)
			}
		}
		t.classes = unique(t.classes)
	}
	var output string
	for {
		before := len(t.results.list)
		t.command.Timeout = timeLeft(t.req, t.started)
		var events [][]string
		exit, err := exchange(ctx, t.view, t.command, t.folder, t.request(), func(event []string) {
			if events = append(events, event); event[0] == "done" && len(event) == doneFields {
				t.req.Announce(decodeResult(event))
			} else if event[0] == "start" && len(event) == 2 {
				t.req.AnnounceStart(event[1], "")
			}
		})
		if err != nil {
			return lang.Report{}, err
		}
		output += exit.Stdout + exit.Stderr
		ended := t.record(events, exit)
		stopped := t.req.FailFast && slices.ContainsFunc(t.results.list, func(r lang.Result) bool { return r.Outcome.Failed() })
		if ended || stopped || exit.TimedOut || len(t.results.list) == before {
			report := t.results.report()
			report.Output, report.Incomplete = lang.Clip(output), !ended && !stopped
			return report, nil
		}
	}
}

func (t *coldTests) request() []string {
	done := slices.Clone(t.exclude)
	for _, result := range t.results.list {
		done = append(done, result.ID)
	}
	return append(appendLists([]string{strconv.FormatBool(t.req.FailFast)}, t.classes, t.req.Tests, done), limits(t.req, t.hung)...)
}

// record takes one process's events, and reports whether it came to its end.
func (t *coldTests) record(events [][]string, exit sandbox.Exit) bool {
	running := ""
	for _, event := range events {
		switch {
		case event[0] == "end":
			return true
		case event[0] == "start" && len(event) == 2:
			running = event[1]
		case event[0] == "done" && len(event) == doneFields:
			result := decodeResult(event)
			t.results.add(result)
			t.hung = t.hung || result.Outcome == lang.Timeout
			running = ""
		}
	}
	if running != "" && !exit.TimedOut {
		message := fmt.Sprintf("the test ended the process with status %d %s%s\n%s", exit.Code, exit.Signal, exit.Exceeded, exit.Stderr)
		t.results.add(lang.Result{ID: running, Outcome: lang.Error, Message: lang.Clip(message)})
	}
	return false
}
