package javascript

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/darn/darn/internal/lang"
	"github.com/darn/darn/internal/sandbox"
)

// A logEvent is a line that helper/project/record.js wrote.
type logEvent struct {
	lang.Result
	Kind string `json:"kind"`
	// Writer is the process or thread that runs the test.
	Writer string `json:"writer"`
	// Parent is the test that declared this one. What it ran counts for both.
	Parent string `json:"parent"`
	// Hits lists the probes reached since the writer's last event.
	Hits []int `json:"hits"`
	// SeeOutput says that the runner printed more about the error than Message holds.
	SeeOutput bool `json:"seeOutput"`
}

// A tally gathers what all launches of one request found.
type tally struct {
	results     []lang.Result
	index       map[string]int
	buildErrors []string
	output      string
	incomplete  bool
	hung        bool
	// startedOthers says that the tests started another process or thread of Node.js.
	startedOthers bool
	// broken lists the test files that did not load.
	broken []string
	// hits holds the probes that each test reached, if they are all known.
	hits map[string][]int
}

func newTally() *tally { return &tally{index: map[string]int{}, hits: map[string][]int{}} }

func (t *tally) has(id string) bool {
	_, ok := t.index[id]
	return ok
}

func (t *tally) failed() bool {
	return slices.ContainsFunc(t.results, func(r lang.Result) bool { return r.Outcome.Failed() })
}

// add replaces an earlier result, as a runner does when it retries a test.
func (t *tally) add(r lang.Result) {
	r.Message, r.Expected, r.Actual = lang.Clip(r.Message), lang.Clip(r.Expected), lang.Clip(r.Actual)
	if !t.has(r.ID) {
		t.index[r.ID], t.results = len(t.results), append(t.results, r)
	}
	t.results[t.index[r.ID]] = r
}

func (t *tally) addBuildError(message string) {
	if !slices.Contains(t.buildErrors, message) {
		t.buildErrors = append(t.buildErrors, message)
	}
}

// report orders the files by name, whichever order the runner's workers took.
func (t *tally) report() lang.Report {
	results := slices.Clone(t.results)
	slices.SortStableFunc(results, func(a, b lang.Result) int { return cmp.Compare(a.File, b.File) })
	return lang.Report{Results: results, BuildError: lang.Clip(strings.Join(t.buildErrors, "\n\n")), Output: t.output, Incomplete: t.incomplete}
}

// A worker is the state of one writer of the log.
type worker struct {
	// outside holds the probes reached while no test ran, which count for all later ones.
	outside []int
	running map[string]*runningTest
}

type runningTest struct {
	file    string
	hits    []int
	spawned bool
}

func (w *worker) credit(hits []int) {
	if len(w.running) == 0 && len(hits) > 0 {
		w.outside = append(w.outside, hits...)
		slices.Sort(w.outside)
		w.outside = slices.Compact(w.outside)
	}
	for _, test := range w.running {
		test.hits = append(test.hits, hits...)
	}
}

// A launchLog is the reading of one launch's log.
type launchLog struct {
	*tally
	workers map[string]*worker
	// killed says that the helper ended the runner; explained, that something accounts for a bad exit status.
	killed, explained bool
	ended             int
	resumable         bool
}

// absorb reads one launch, and reports whether a test cut it short.
func (t *tally) absorb(log []byte, exit sandbox.Exit, suffix string) (interrupted bool) {
	l := launchLog{tally: t, workers: map[string]*worker{}}
	known := len(t.results)
	for line := range bytes.Lines(log) {
		var e logEvent
		// A kill may cut the last line.
		if json.Unmarshal(line, &e) != nil {
			continue
		}
		if e.ID != "" {
			e.ID += suffix
		}
		l.read(e)
	}
	if !l.killed {
		l.blameRunning(exit)
	}
	switch {
	case exit.TimedOut:
		t.incomplete = true
		return false
	case exit.OK() || l.explained:
	case l.ended == 0:
		t.addBuildError(cmp.Or(strings.TrimSpace(t.output), "the test runner "+ending(exit)))
	default:
		t.incomplete = true
	}
	return l.resumable && len(t.results) > known
}

func (l *launchLog) read(e logEvent) {
	w := l.workers[e.Writer]
	if w == nil {
		w = &worker{running: map[string]*runningTest{}}
		l.workers[e.Writer] = w
	}
	w.credit(e.Hits)
	switch e.Kind {
	case "load":
		w.outside = nil
	case "begin":
		w.running[e.ID] = &runningTest{file: e.File, hits: slices.Clone(l.hits[e.Parent])}
	case "child":
		l.startedOthers = true
		for _, test := range w.running {
			test.spawned = true
		}
	case "end":
		l.end(w, e.Result)
	case "broken":
		l.explained, l.broken = true, append(l.broken, e.File)
		l.addBuildError(strings.TrimPrefix(e.File+": "+e.Message, ": "))
		if e.SeeOutput {
			l.addBuildError(l.output)
		}
	case "stop":
		l.killed = true
	case "hang":
		l.killed, l.explained = true, true
		if e.ID == "" {
			l.incomplete = true
			l.addBuildError(cmp.Or(e.File, "a test file") + " hangs outside any test: as it loads, or in a hook")
			return
		}
		l.resumable = true
		e.Outcome, e.Message = lang.Timeout, fmt.Sprintf("timed out after %s", e.Duration.Round(time.Millisecond))
		l.end(w, e.Result)
	}
}

func (l *launchLog) end(w *worker, r lang.Result) {
	l.add(r)
	l.ended++
	l.explained = l.explained || r.Outcome.Failed()
	l.hung = l.hung || r.Outcome == lang.Timeout
	if test := w.running[r.ID]; test == nil {
		l.hits[r.ID] = slices.Concat(l.hits[r.ID], w.outside)
	} else if !test.spawned {
		l.hits[r.ID] = slices.Concat(test.hits, w.outside)
	}
	delete(w.running, r.ID)
}

// blameRunning fails the tests that were running when their process ended.
func (l *launchLog) blameRunning(exit sandbox.Exit) {
	for _, writer := range slices.Sorted(maps.Keys(l.workers)) {
		running := l.workers[writer].running
		for _, id := range slices.Sorted(maps.Keys(running)) {
			r := lang.Result{ID: id, File: running[id].file, Outcome: lang.Error}
			r.Message = "the process ended during this test, and the test runner " + ending(exit) + "\n" + l.output
			if exit.TimedOut {
				r.Outcome, r.Message = lang.Timeout, "the whole run timed out during this test"
			}
			l.add(r)
			l.explained, l.resumable = true, true
		}
	}
}

func ending(exit sandbox.Exit) string {
	switch {
	case exit.Exceeded != "":
		return "exceeded the limit on " + exit.Exceeded
	case exit.Signal != "":
		return "was ended by " + exit.Signal
	}
	return fmt.Sprintf("exited with status %d", exit.Code)
}
