package session

import (
	"context"
	"runtime"
	"sync"
	"time"

	"github.com/darn/darn/internal/base/event"
	"github.com/darn/darn/internal/lang"
	"github.com/darn/darn/internal/project"
	"github.com/darn/darn/internal/sandbox"
	"github.com/darn/darn/internal/source"
)

// Options are the settings of a Session. The zero value is the default.
type Options struct {
	// Focus narrows the failures to repair, by the runner's own ids.
	Focus []string
	// TestTimeout bounds one test, or the whole of a command that reports none.
	TestTimeout time.Duration
	// Jobs is the number of workers; zero means one for each core, or only one
	// for a project on the host's network.
	Jobs int
	// Cold turns the fast path off.
	Cold bool
	// LoopBudget, if set, is every test's time in screening beyond twice what it
	// took at baseline, with no second tries, so that two paths can be compared.
	LoopBudget time.Duration
	// NoCache neither reads nor stores a baseline.
	NoCache bool
	// Reserve, if set, keeps warm helpers for the next verifier.
	Reserve *Reserve
	Events  event.Sink
}

// Default limits on time.
const (
	caseTimeout    = 5 * time.Second  // the judge's rule
	firstHang      = 3 * time.Second  // a project's test, until one has hung
	secondLook     = 3 * firstHang    // the same, where taking a slow test for a failure would mislead
	laterHang      = time.Second / 2  // any test after that
	slowTest       = 2 * time.Minute  // once a test that seemed to hang has ended
	commandTimeout = 30 * time.Second // a command that cannot time its tests
	suiteTimeout   = 30 * time.Minute
)

// A Session tests one subject. Call Baseline, then Calibrate, before any method
// that gives a Verdict; those may then be called concurrently.
type Session struct {
	subject *project.Subject
	options Options
	sandbox *sandbox.Sandbox
	workers *pool
	// limits are those under which the baseline ran.
	limits   lang.Request
	baseline *Baseline
	// confinementDoubt is set by SetAsideConfined.
	confinementDoubt string
	// turn is held by a cold run that may not go beside another.
	turn sync.Mutex

	// mu guards all below.
	mu    sync.Mutex
	suite *suite
	// batched counts the candidates so far.
	batched  int
	overtime []Verdict
	err      error
}

// New returns a verifier for s. It runs nothing yet.
func New(s *project.Subject, options Options) (*Session, error) {
	box, err := sandbox.New(s.Sandbox)
	if err != nil {
		return nil, err
	}
	if options.Jobs <= 0 && s.Sandbox.Network && s.Program == nil {
		options.Jobs = 1
	} else if options.Jobs <= 0 {
		options.Jobs = runtime.GOMAXPROCS(0)
	}
	options.Jobs = min(options.Jobs, maxWindow)
	v := &Session{subject: s, options: options, sandbox: box}
	v.limits = v.defaultLimits()
	v.workers = newPool(v)
	return v, nil
}

func (v *Session) defaultLimits() lang.Request {
	limits := lang.Request{TestTimeout: firstHang, HangTimeout: laterHang, Timeout: suiteTimeout, Jobs: v.options.Jobs}
	switch {
	case v.options.TestTimeout > 0:
		limits.TestTimeout, limits.HangTimeout = v.options.TestTimeout, 0
	case v.indivisible():
		limits.TestTimeout = commandTimeout
	case v.subject.Program != nil:
		limits.TestTimeout = caseTimeout
	}
	if v.indivisible() {
		limits.Timeout = limits.TestTimeout
	}
	return limits
}

func (v *Session) indivisible() bool {
	_, ok := v.subject.Runner.(lang.Indivisible)
	return ok
}

// Isolation reports what the sandbox enforces.
func (v *Session) Isolation() sandbox.Isolation { return v.sandbox.Isolation() }

// Close ends every process that the verifier started.
func (v *Session) Close() error {
	v.workers.close()
	return v.sandbox.Close()
}

// Limits returns a request for all tests under the verifier's limits on time.
func (v *Session) Limits() lang.Request { return v.limits }

// Run runs tests cold on a fresh view with the patch applied. It needs no
// baseline, and does not ask whether the patch is permitted.
func (v *Session) Run(ctx context.Context, patch source.Patch, req lang.Request) (lang.Report, error) {
	return v.runWith(ctx, v.subject.Runner, patch, nil, req)
}

func (v *Session) runWith(ctx context.Context, runner lang.Runner, patch source.Patch, extra []*source.File, req lang.Request) (lang.Report, error) {
	defer v.takeTurn()()
	view, err := v.sandbox.View(ctx)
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
	report, err := runner.Run(ctx, view, req)
	if ctx.Err() != nil {
		return lang.Report{}, ctx.Err()
	}
	return report, err
}

// takeTurn keeps a project's cold runs apart where they share a network, and so
// could meet at a port or a database.
func (v *Session) takeTurn() (done func()) {
	if v.subject.Program != nil || !v.subject.Sandbox.Network && v.Isolation().Mode != sandbox.ModeCopy {
		return func() {}
	}
	v.turn.Lock()
	return v.turn.Unlock
}

// only returns the verifier's limits for some tests.
func (v *Session) only(tests []string) lang.Request {
	req := v.limits
	req.Tests = tests
	return req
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
