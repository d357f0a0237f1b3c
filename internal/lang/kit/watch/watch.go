// Package watch follows a test process as it announces its tests, so that a
// hang or a crash is charged to one test and the others still run. It has no
// part in the command darn watch, which is internal/front/watch.
package watch

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"time"

	"github.com/darn/darn/internal/lang"
	"github.com/darn/darn/internal/sandbox"
)

// A Pace remembers, across one runner's runs, the longest time spent outside
// any test. It tells a slow start from a hang while loading.
type Pace struct{ longest atomic.Int64 }

// A Session gathers the Report of one Request from any number of processes.
type Session struct {
	lang.Report
	view    *sandbox.View
	req     lang.Request
	pace    *Pace
	started time.Time
	index   map[string]int
	running []string
	// changed is when a test last began or ended.
	changed time.Time
	// suspects outlasted their budget without using it, and get one long try.
	suspects     map[string]bool
	failed, hung bool
	// recent is the output since a test last began.
	output, recent Log
}

// NewSession starts the clock of req.
func NewSession(view *sandbox.View, req lang.Request, pace *Pace) *Session {
	return &Session{view: view, req: req, pace: pace, started: time.Now(), index: map[string]int{}, suspects: map[string]bool{}}
}

// Branch returns a session on the same clock, for a process that runs beside others.
func (s *Session) Branch() *Session {
	branch := NewSession(s.view, s.req, s.pace)
	branch.started = s.started
	return branch
}

// Merge adds what a branch has found, which shares no test with s.
func (s *Session) Merge(branch *Session) {
	for _, result := range branch.Results {
		s.index[result.ID], s.Results = len(s.Results), append(s.Results, result)
	}
	s.BuildError += branch.BuildError
	s.Incomplete, s.failed = s.Incomplete || branch.Incomplete, s.failed || branch.failed
	s.output.Add(branch.output.String())
}

// Begin notes that a test starts or resumes.
func (s *Session) Begin(id string) {
	if gap := int64(time.Since(s.changed)); len(s.running) == 0 && gap > s.pace.longest.Load() {
		s.pace.longest.Store(gap)
	}
	s.running, s.changed, s.recent = append(s.running, id), time.Now(), Log{}
	s.req.AnnounceStart(id, "")
}

// Pause notes that a test waits for its turn.
func (s *Session) Pause(id string) {
	s.running = slices.DeleteFunc(s.running, func(other string) bool { return other == id })
	s.changed = time.Now()
}

// End records a result. A test that runs repeatedly keeps its first failure.
func (s *Session) End(result lang.Result) {
	s.Pause(result.ID)
	s.failed = s.failed || result.Outcome.Failed()
	if earlier := s.Result(result.ID); earlier == nil {
		s.index[result.ID] = len(s.Results)
		s.Results = append(s.Results, result)
		s.req.Announce(result)
	} else if !earlier.Outcome.Failed() {
		*earlier = result
	}
}

// Result returns a test's result so far, or nil. It is valid until the next End.
func (s *Session) Result(id string) *lang.Result {
	if i, ok := s.index[id]; ok {
		return &s.Results[i]
	}
	return nil
}

// Print records output that is meant for people.
func (s *Session) Print(text string) {
	s.output.Add(text)
	s.recent.Add(text)
}

// Remaining is the time left for the whole run, or zero if there is no bound.
func (s *Session) Remaining() time.Duration {
	if s.req.Timeout == 0 {
		return 0
	}
	return max(s.req.Timeout-time.Since(s.started), time.Nanosecond)
}

func (s *Session) expired() bool { return s.req.Timeout > 0 && time.Since(s.started) >= s.req.Timeout }

// Over reports whether no further process should start.
func (s *Session) Over() bool {
	s.Incomplete = s.Incomplete || s.expired()
	return s.expired() || s.req.FailFast && s.failed
}

// Finish returns the report, with each test's file.
func (s *Session) Finish(fileOf func(id string) string) lang.Report {
	for i, result := range s.Results {
		s.Results[i].File, s.Results[i].Message = fileOf(result.ID), lang.Clip(result.Message)
	}
	s.Output, s.BuildError = s.output.String(), lang.Clip(s.BuildError)
	return s.Report
}

// An Ending is how a watched process ended.
type Ending struct {
	// Code is the exit status as a shell gives it, or -1 if the process was stopped.
	Code int
	// InTest says that it ended during a test, and the remaining tests need another process.
	InTest bool
	// Failures says that one of its tests failed.
	Failures bool
	// Output is what it printed since a test last began.
	Output string
}

// The shell announces the exit, because a child may keep the pipe open.
const (
	exitMark = "\x16darn-exit "
	wrapper  = `"$@" 2>&1 </dev/null; printf '\026darn-exit %d\n' $?`
)

// Watch runs command and hands each line of its output to read, which calls
// Begin, End and Print.
func (s *Session) Watch(ctx context.Context, command sandbox.Command, read func(line string)) (Ending, error) {
	command.Argv = append([]string{"/bin/sh", "-c", wrapper, "sh"}, command.Argv...)
	process, err := s.view.Start(command)
	if err != nil {
		return Ending{}, err
	}
	defer process.Kill()
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	lines := readLines(ctx, process.Stdout)
	began, known := time.Now(), len(s.Results)
	s.running, s.changed, s.recent = nil, began, Log{}
	ending := func(code int, inTest bool) Ending {
		failures := slices.ContainsFunc(s.Results[known:], func(r lang.Result) bool { return r.Outcome.Failed() })
		return Ending{Code: code, InTest: inTest, Failures: failures, Output: s.recent.String()}
	}
	timer := time.NewTimer(0)
	defer timer.Stop()
	for {
		timer.Reset(s.patience())
		select {
		case <-ctx.Done():
			return Ending{}, ctx.Err()
		case <-timer.C:
			exit := process.Kill()
			return ending(-1, s.overdue(exit.CPU-s.changed.Sub(began))), nil
		case line, open := <-lines:
			if !open {
				return ending(-1, s.Blame(lang.Error, "the test process was killed")), nil
			}
			line, status, exited := strings.Cut(line, exitMark)
			read(line)
			if exited {
				code, _ := strconv.Atoi(strings.TrimSpace(status))
				return ending(code, s.Blame(lang.Error, fmt.Sprintf("the test process ended with status %d", code))), nil
			}
		}
	}
}

func readLines(ctx context.Context, from io.Reader) <-chan string {
	lines := make(chan string, 64)
	go func() {
		defer close(lines)
		reader := bufio.NewReaderSize(from, 1<<20)
		for {
			line, err := reader.ReadSlice('\n')
			if len(line) == 0 && err != nil {
				return
			}
			select {
			case lines <- string(line):
			case <-ctx.Done():
				return
			}
		}
	}()
	return lines
}

// budget is the most CPU time that a running test may use.
func (s *Session) budget() (budget time.Duration, secondTry bool) {
	for _, id := range s.running {
		budget, secondTry = max(budget, s.req.Budget(id, s.hung)), secondTry || s.suspects[id]
	}
	return budget, secondTry
}

// patience is how much longer to wait for a test to begin or end.
func (s *Session) patience() time.Duration {
	limit, secondTry := s.budget()
	switch longest := time.Duration(s.pace.longest.Load()); {
	case len(s.running) == 0 && s.req.FailFast && longest > 0:
		limit = lang.WallLimit(longest + s.req.TestTimeout)
	case len(s.running) == 0:
		limit = max(time.Minute, lang.WallLimit(longest+s.req.TestTimeout))
	case limit == 0:
		limit = 24 * time.Hour
	case secondTry:
		limit = lang.WallLimit(limit)
	default:
		limit += limit/2 + 100*time.Millisecond
	}
	limit -= time.Since(s.changed)
	if s.req.Timeout > 0 {
		return min(limit, s.Remaining())
	}
	return limit
}

// overdue deals with a process that was stopped after its running tests had
// used about this much CPU time. It reports whether to go on.
func (s *Session) overdue(used time.Duration) bool {
	if s.expired() || len(s.running) == 0 {
		s.Incomplete = true
		s.Print("timed out\n")
		return false
	}
	budget, secondTry := s.budget()
	if used < budget && !secondTry {
		for _, id := range s.running {
			s.suspects[id] = true
		}
		return true
	}
	s.hung = true
	return s.Blame(lang.Timeout, "timed out after "+budget.String())
}

// Blame ends the running tests, and reports whether one of them had no result
// yet, without which another process would make no progress.
func (s *Session) Blame(outcome lang.Outcome, why string) bool {
	known, took := len(s.Results), time.Since(s.changed)
	for _, id := range slices.Clone(s.running) {
		s.End(lang.Result{ID: id, Outcome: outcome, Duration: took, Message: why + "\n" + s.recent.String()})
	}
	return len(s.Results) > known
}

// Explain accounts for a failed process in which no test failed: as code that
// did not load if no test ran in it, and otherwise as an incomplete run.
func (s *Session) Explain(ending Ending, ranTests bool) {
	switch {
	case ending.Code == 0 || ending.Code > 0 && ending.Failures || ending.InTest:
	case !ranTests && ending.Code > 0:
		s.BuildError += fmt.Sprintf("%s\nexit status %d before any test ran\n", strings.TrimSpace(ending.Output), ending.Code)
	default:
		s.Incomplete = true
	}
}
