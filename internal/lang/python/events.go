package python

import (
	"bytes"
	"encoding/json"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/darn/darn/internal/lang"
	"github.com/darn/darn/internal/sandbox"
)

// An event is one line of the helper's log.
type event struct {
	Start      string
	File       string
	Result     *lang.Result
	Coverage   lang.Coverage
	Shared     lang.Coverage
	BuildError string `json:"build_error"`
	Missing    *missingModule
	NoRunner   bool `json:"no_runner"`
	BadUsage   bool `json:"bad_usage"`
	Finished   bool
	Explained  bool
}

// A missingModule is an import that looks like a package that is not installed.
type missingModule struct{ Name, Importer string }

// A transcript gathers the events of the processes that served one request.
type transcript struct {
	results     []lang.Result
	index       map[string]int
	coverage    map[string]lang.Coverage
	shared      lang.Coverage
	buildErrors []string
	missing     []missingModule
	output      string
	incomplete  bool
	noRunner    bool
	badUsage    bool
}

func newTranscript() *transcript {
	return &transcript{index: map[string]int{}, coverage: map[string]lang.Coverage{}, shared: lang.Coverage{}}
}

// record keeps one result a test. A later one counts only if it is a failure.
func (t *transcript) record(result lang.Result) {
	i, seen := t.index[result.ID]
	switch {
	case !seen:
		t.index[result.ID] = len(t.results)
		t.results = append(t.results, result)
	case result.Outcome.Failed() && !t.results[i].Outcome.Failed():
		t.results[i] = result
	}
}

func (t *transcript) addBuildError(text string) {
	if !slices.Contains(t.buildErrors, text) {
		t.buildErrors = append(t.buildErrors, text)
	}
}

// read takes in the log of a process that has ended. It reports whether a test
// ended that process, so that another is needed for the remaining tests.
func (t *transcript) read(view *sandbox.View, log string, exit sandbox.Exit, budget func(id string) time.Duration) bool {
	// A candidate may have removed these files, which then tell of a crash.
	events, _ := view.ReadFile(log)
	dump, _ := view.ReadFile(log + ".stack")
	return t.absorb(events, traceback(string(dump), view.Root()), exit, budget)
}

// absorb is read, given the log and the stack at which the process ended.
func (t *transcript) absorb(events []byte, stack string, exit sandbox.Exit, budget func(id string) time.Duration) bool {
	t.output = lang.Clip(exit.Stdout + exit.Stderr)
	var running, last event
	for line := range bytes.Lines(events) {
		var e event
		if json.Unmarshal(line, &e) != nil {
			continue
		}
		switch last = e; {
		case e.Start != "":
			running = e
		case e.Result != nil:
			running = event{}
			t.record(*e.Result)
			if e.Coverage != nil {
				t.coverage[e.Result.ID] = e.Coverage
			}
		case e.BuildError != "":
			t.addBuildError(e.BuildError)
			if e.Missing != nil && !slices.Contains(t.missing, *e.Missing) {
				t.missing = append(t.missing, *e.Missing)
			}
		}
		t.shared = union(t.shared, e.Shared)
		t.noRunner, t.badUsage = t.noRunner || e.NoRunner, t.badUsage || e.BadUsage
	}
	outcome, cause := death(exit)
	message := stack + cause
	switch {
	case running.Start != "":
		result := lang.Result{ID: running.Start, File: running.File, Outcome: outcome, Message: message}
		if outcome == lang.Timeout {
			result.Duration = budget(running.Start)
		}
		t.record(result)
		t.incomplete = t.incomplete || exit.TimedOut
		return !exit.TimedOut
	case last.Finished:
		t.incomplete = t.incomplete || !last.Explained
	case len(t.results) == 0 && !exit.TimedOut:
		t.addBuildError(strings.TrimSpace("The tests did not load.\n" + message + "\n" + lang.Clip(exit.Stderr)))
	default:
		t.incomplete = true
	}
	return false
}

// hardTimer is the signal with which the helper ends code that ignores its exceptions.
const hardTimer = "SIGVTALRM"

func death(exit sandbox.Exit) (lang.Outcome, string) {
	switch {
	case exit.TimedOut || exit.Signal == hardTimer:
		return lang.Timeout, "Timeout: still running when its process was ended"
	case exit.Exceeded != "":
		return lang.Error, "the process exceeded the limit on " + exit.Exceeded
	case exit.Signal != "":
		return lang.Error, "the process was ended by " + exit.Signal
	}
	return lang.Error, fmt.Sprintf("the process ended early, with status %d", exit.Code)
}

var dumpedFrame = regexp.MustCompile(`(?m)^  File "(.*)", line (\d+) in (.*)$`)

// traceback rewrites the project's frames of a faulthandler dump as Python usually prints them.
func traceback(dump, root string) string {
	var frames []string
	for _, m := range slices.Backward(dumpedFrame.FindAllStringSubmatch(dump, -1)) {
		if file, ok := strings.CutPrefix(path.Clean(m[1]), root+"/"); ok && !strings.Contains(file, "site-packages/") {
			frames = append(frames, fmt.Sprintf("  File \"%s\", line %s, in %s\n", file, m[2], m[3]))
		}
	}
	if len(frames) == 0 {
		return ""
	}
	return "Traceback (most recent call last):\n" + strings.Join(frames, "")
}

// union adds the lines of more to into, and shares the slices that need no merging.
func union(into, more lang.Coverage) lang.Coverage {
	for file, lines := range more {
		if own := into[file]; own != nil {
			lines = slices.Concat(own, lines)
			slices.Sort(lines)
			lines = slices.Compact(lines)
		}
		into[file] = lines
	}
	return into
}

func (t *transcript) report() lang.Report {
	return lang.Report{
		Results: t.results, Output: t.output, Incomplete: t.incomplete,
		BuildError: lang.Clip(strings.Join(t.buildErrors, "\n\n")),
	}
}
