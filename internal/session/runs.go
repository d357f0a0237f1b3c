package session

import (
	"context"
	"sync"
	"sync/atomic"
	"time"

	"github.com/darn/darn/internal/lang"
	"github.com/darn/darn/internal/project"
	"github.com/darn/darn/internal/sandbox"
	"github.com/darn/darn/internal/source"
)

// Default limits on time.
const (
	caseTimeout  = 5 * time.Second  // the judge's rule
	quickTest    = 5 * time.Second  // a project's test; past it, the baseline suspects a hang
	quickCommand = 30 * time.Second // the same for a command that cannot time its tests
	slowTest     = 2 * time.Minute  // how long the baseline waits for either
	laterHang    = time.Second / 2  // any test after one has hung
	suiteTimeout = 30 * time.Minute
)

// runs starts a session's cold runs, each in a fresh view, and counts them.
type runs struct {
	subject *project.Subject
	options Options
	sandbox *sandbox.Sandbox
	started time.Time
	// slowest is the time of the baseline's slowest test that ended.
	slowest           atomic.Int64
	wholeRuns, builds atomic.Int64
	// turn is held by a run that may not go beside another.
	turn sync.Mutex
}

// Counts is what a session has paid for.
type Counts struct {
	// WholeRuns counts the cold runs of every test, and Builds the calls of a compiler.
	WholeRuns int `json:"whole_runs"`
	Builds    int `json:"builds"`
}

// Counts returns them so far.
func (r *runs) Counts() Counts { return Counts{int(r.wholeRuns.Load()), int(r.builds.Load())} }

func (r *runs) counting(ctx context.Context) context.Context {
	return lang.WithBuildCounter(ctx, &r.builds)
}

// Isolation reports what the sandbox enforces.
func (r *runs) Isolation() sandbox.Isolation { return r.sandbox.Isolation() }

func (r *runs) indivisible() bool {
	_, ok := r.subject.Runner.(lang.Indivisible)
	return ok
}

// Limits returns a request for all tests, with room for the baseline's slowest.
func (r *runs) Limits() lang.Request {
	room := budgetFactor * time.Duration(r.slowest.Load())
	limits := lang.Request{TestTimeout: max(quickTest, room), HangTimeout: max(laterHang, room), Timeout: suiteTimeout, Jobs: r.options.Jobs}
	switch {
	case r.options.TestTimeout > 0:
		limits.TestTimeout, limits.HangTimeout = r.options.TestTimeout, 0
	case r.indivisible():
		limits.TestTimeout = max(quickCommand, room)
	case r.subject.Program != nil:
		limits.TestTimeout, limits.HangTimeout = caseTimeout, laterHang
	}
	if r.indivisible() {
		limits.Timeout = limits.TestTimeout
	}
	return limits
}

// only returns the limits for some tests.
func (r *runs) only(tests []string) lang.Request {
	req := r.Limits()
	req.Tests = tests
	return req
}

// guessesLimits reports whether a time-out is only darn's guess, not a rule of the user's or a judge's.
func (r *runs) guessesLimits() bool { return r.options.TestTimeout == 0 && r.subject.Program == nil }

// Run runs tests cold on a fresh view with the patch applied. It needs no
// baseline, and does not ask whether the patch is permitted.
func (r *runs) Run(ctx context.Context, patch source.Patch, req lang.Request) (lang.Report, error) {
	defer r.takeTurn()()
	return r.runWith(ctx, r.subject.Runner, patch, nil, req)
}

func (r *runs) runWith(ctx context.Context, runner lang.Runner, patch source.Patch, extra []*source.File, req lang.Request) (lang.Report, error) {
	open := r.sandbox.View
	if len(patch) == 0 {
		// What the sandbox denies the baseline may be why it fails.
		open = r.sandbox.WatchedView
	}
	view, err := open(ctx)
	if err != nil {
		return lang.Report{}, err
	}
	defer view.Close()
	if err := view.Apply(patch); err != nil {
		return lang.Report{}, err
	}
	for _, file := range extra {
		if err := view.WriteFile(file.Path, []byte(file.Text)); err != nil {
			return lang.Report{}, err
		}
	}
	return r.runIn(ctx, runner, view, req)
}

func (r *runs) runIn(ctx context.Context, runner lang.Runner, view *sandbox.View, req lang.Request) (lang.Report, error) {
	if req.Tests == nil || r.indivisible() {
		r.wholeRuns.Add(1)
	}
	report, err := runner.Run(r.counting(ctx), view, req)
	if ctx.Err() != nil {
		return lang.Report{}, ctx.Err()
	}
	return report, err
}

// sharesPorts reports whether two runs could meet at a port or a database.
func (r *runs) sharesPorts() bool {
	return r.subject.Program == nil && (r.subject.Sandbox.Network || r.Isolation().Mode == sandbox.ModeCopy)
}

func (r *runs) takeTurn() (done func()) {
	if !r.sharesPorts() {
		return func() {}
	}
	r.turn.Lock()
	return r.turn.Unlock
}

func ids(results []lang.Result) []string {
	var names []string
	for _, r := range results {
		names = append(names, r.ID)
	}
	return names
}

func byID(results []lang.Result) map[string]lang.Result {
	index := make(map[string]lang.Result, len(results))
	for _, r := range results {
		index[r.ID] = r
	}
	return index
}

func timedOut(r lang.Result) bool { return r.Outcome == lang.Timeout }
