package java

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strconv"
	"time"

	"github.com/darn/darn/internal/lang"
	"github.com/darn/darn/internal/lang/kit/wire"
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
		exit, events, err := t.attempt(ctx)
		if err != nil {
			return lang.Report{}, err
		}
		output += exit.Stdout + exit.Stderr
		ended := t.record(events, exit)
		stopped := t.req.FailFast && slices.ContainsFunc(t.results.list, func(r lang.Result) bool { return r.Outcome.Failed() })
		if ended || stopped || exit.TimedOut || len(t.results.list) == before {
			return lang.Report{Results: t.results.list, Output: lang.Clip(output), Incomplete: !ended && !stopped}, nil
		}
	}
}

func (t *coldTests) request() []string {
	done := slices.Clone(t.exclude)
	for _, result := range t.results.list {
		done = append(done, result.ID)
	}
	limits := func(id string) []string {
		budget := t.req.Budget(id, t.hung)
		return []string{micros(budget), micros(lang.WallLimit(budget))}
	}
	request := appendLists([]string{junit4, strconv.FormatBool(t.req.FailFast)}, t.classes, t.req.Tests, done)
	request = append(request, limits("")...)
	for id := range t.req.Budgets {
		request = append(append(request, id), limits(id)...)
	}
	return request
}

func (t *coldTests) attempt(ctx context.Context) (sandbox.Exit, []byte, error) {
	requestFile, eventFile := path.Join(t.folder, "request"), path.Join(t.folder, "events")
	var request bytes.Buffer
	if err := errors.Join(wire.Write(&request, t.request()...), t.view.WriteFile(requestFile, request.Bytes()), t.view.RemoveAll(eventFile)); err != nil {
		return sandbox.Exit{}, nil, err
	}
	command := t.command
	command.Argv = slices.Concat(command.Argv, []string{requestFile, eventFile})
	if t.req.Timeout > 0 {
		command.Timeout = max(t.req.Timeout-time.Since(t.started), time.Millisecond)
	}
	exit, err := run(ctx, t.view, command)
	if err != nil {
		return exit, nil, err
	}
	events, err := t.view.ReadFile(eventFile)
	if errors.Is(err, fs.ErrNotExist) {
		err = nil
	}
	return exit, events, err
}

// record takes one process's events, and reports whether it came to its end.
func (t *coldTests) record(events []byte, exit sandbox.Exit) bool {
	reader := bufio.NewReader(bytes.NewReader(events))
	running := ""
	for event, err := wire.Read(reader); err == nil; event, err = wire.Read(reader) {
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
