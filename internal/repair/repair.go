// Package repair runs one repair from baseline to result: it holds the ladder
// of strategies, their budgets, and the evidence for what they find.
package repair

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"time"
	"unicode/utf8"

	"github.com/darn/darn/internal/base/advice"
	"github.com/darn/darn/internal/base/event"
	"github.com/darn/darn/internal/locate"
	"github.com/darn/darn/internal/model"
	"github.com/darn/darn/internal/project"
	"github.com/darn/darn/internal/project/git"
	"github.com/darn/darn/internal/project/history"
	"github.com/darn/darn/internal/session"
	"github.com/darn/darn/internal/strategy"
	"github.com/darn/darn/internal/strategy/revert"
	"github.com/darn/darn/internal/strategy/search"
)

// Default limits on proposing and screening.
const (
	DefaultTimeout      = time.Minute
	DefaultModelTimeout = 10 * time.Minute
)

// Options are the settings of a repair. The zero value is the default.
type Options struct {
	session.Options
	// Strategy is Auto, Search or the name of one of ModelRungs.
	Strategy string
	// Model is the client that ModelRungs use, or nil. They are in the order in
	// which Auto climbs them.
	Model      *model.Client
	ModelRungs []Rung
	Search     search.Settings
	// At lists where the fault is, each as FILE[:A[-B]].
	At []string
	// Timeout bounds proposing and screening, not the baseline or confirmation.
	Timeout       time.Duration
	MaxCandidates int
	MinConfidence Confidence
	Seed          uint64
	// Unrated ends at the first confirmed fix, with no rivals and no rating.
	Unrated bool
	// Standalone ignores the surroundings of the subject's folder: no history is
	// read, and the paths of diffs are relative to it.
	Standalone bool
}

// A run is the state of one repair.
type run struct {
	options  Options
	subject  *project.Subject
	verifier *session.Session
	baseline *session.Baseline
	recent   revert.Strategy
	problem  *strategy.Problem
	// outer is the caller's context. Confirmation runs under it, past any budget.
	outer context.Context
	clock *clock
	// stop ends the proposing, with a stoppedBy as the cause.
	stop context.CancelCauseFunc
	// rating is held while rivals are collected or patches are rated.
	rating     sync.Mutex
	collection collection

	// mu guards all below.
	mu     sync.Mutex
	result *Result
	// lead is the screened candidate that fixed most and broke nothing.
	lead     session.Verdict
	leadRung string
	shared   cooperation
	// rivals passed the screen after the search had a fix.
	rivals []strategy.Proposal
	// clash is of a patch that takes back recent work, and so trades one test for another.
	clash *session.Verdict
}

// Run repairs s. It never writes to the subject's files. The result is never
// nil; the error is that of the status Error or Interrupted.
func Run(ctx context.Context, s *project.Subject, options Options) (*Result, error) {
	return conduct(ctx, s, options, func(r *run) error {
		if err := r.checkStrategy(); err != nil {
			return err
		}
		if err := r.prepare(ctx, true); err != nil || !r.baseline.Red() {
			return err
		}
		err := r.climb(ctx)
		r.result.ColdReason = r.verifier.ColdReason()
		return err
	})
}

// Locate runs the baseline and ranks the suspects, and proposes nothing.
func Locate(ctx context.Context, s *project.Subject, options Options) (*Result, error) {
	return conduct(ctx, s, options, func(r *run) error { return r.prepare(ctx, false) })
}

func conduct(ctx context.Context, s *project.Subject, options Options, perform func(*run) error) (*Result, error) {
	started := time.Now()
	r := &run{options: options, subject: s, outer: ctx, result: newResult()}
	r.options.Events = r.keepNotes(options.Events)
	r.result.Strategy = cmp.Or(options.Strategy, Auto)
	r.result.Evidence.Command = s.Runner.Command()
	err := perform(r)
	if r.verifier != nil {
		_ = r.verifier.Close()
	}
	r.finish()
	switch {
	case ctx.Err() != nil:
		err = ctx.Err()
		r.result.Status, r.result.StoppedBy, r.result.Patch, r.result.PatchBytes = Interrupted, StoppedBySignal, "", nil
	case err != nil && len(r.result.Patches) == 0:
		r.result.Fail(err)
	case err != nil:
		r.options.Events.Note("the run ended early: %s", advice.Full(err))
		err = nil
	}
	r.result.Seconds = seconds(time.Since(started))
	return r.result, err
}

func seconds(d time.Duration) float64 { return float64(d.Milliseconds()) / 1000 }

func (r *run) keepNotes(sink event.Sink) event.Sink {
	return func(e event.Event) {
		if e.Kind == event.Note {
			r.mu.Lock()
			r.result.Notes = append(r.result.Notes, e.Text)
			r.mu.Unlock()
		}
		sink.Emit(e)
	}
}

// prepare takes the baseline and ranks the suspects; with propose, it readies the screen too.
func (r *run) prepare(ctx context.Context, propose bool) (err error) {
	started := time.Now()
	places, err := r.places()
	if err != nil {
		return err
	}
	if r.verifier, err = session.New(r.subject, r.options.Options); err != nil {
		return err
	}
	r.announce()
	if propose {
		r.verifier.Prewarm()
	}
	if r.baseline, err = r.verifier.Baseline(ctx); err != nil {
		return err
	}
	if propose && r.baseline.Red() {
		if err := r.verifier.Calibrate(ctx); err != nil {
			return err
		}
	}
	r.recordBaseline()
	if r.baseline.Red() {
		err = r.rank(ctx, places)
	}
	r.result.Timing.Baseline = seconds(time.Since(started))
	return err
}

func (r *run) places() ([]locate.Place, error) {
	var places []locate.Place
	for _, text := range r.options.At {
		place, err := locate.ParsePlace(r.subject, text)
		if err != nil {
			return nil, err
		}
		places = append(places, place)
	}
	return places, nil
}

func (r *run) announce() {
	for _, note := range r.subject.Notes {
		r.options.Events.Note("%s", note)
	}
	isolation := r.verifier.Isolation()
	r.result.Sandbox = isolation
	if isolation.Reason != "" {
		r.options.Events.Note("tests run in a private copy, without namespaces: %s", isolation.Reason)
	}
	for _, promise := range isolation.NotEnforced {
		r.options.Events.Note("not enforced: %s", promise)
	}
}

func (r *run) recordBaseline() {
	b := r.baseline
	r.result.Baseline, r.result.Flaky, r.result.BuildError = b, b.Flaky, b.BuildError
	for _, failure := range b.Failing {
		r.result.Failing = append(r.result.Failing, failure.ID)
	}
	if len(b.Flaky) > 0 {
		r.options.Events.Note("flaky, since they both passed and failed: %s", List(b.Flaky))
	}
	for _, hint := range r.verifier.Hints() {
		r.options.Events.Note("%s", hint)
	}
	if !b.Red() {
		r.result.Status, r.result.StoppedBy = Passing, StoppedByNoFailure
		r.result.Evidence.OthersPassed = len(b.Passing)
	}
}

// maxSuspects is how many lines a result names.
const maxSuspects = 10

func (r *run) rank(ctx context.Context, places []locate.Place) error {
	if len(r.subject.Sources) == 0 {
		return advice.Wrap(fmt.Errorf("the tests fail, but %s holds no source file that darn may edit", r.subject.Root),
			"Tests, generated, vendored and ignored files are never edited. Run darn in the folder that holds the code too.")
	}
	if !r.options.Standalone && !r.result.AlreadyApplied {
		r.recent = locate.Recent(ctx, r.subject)
	}
	if len(places) > 0 {
		r.recent = slices.DeleteFunc(r.recent, func(hunk locate.Revert) bool { return !hunk.Within(places) })
	}
	ranking := locate.Rank(r.subject, r.baseline, locate.Options{At: places, Recent: r.recent})
	if len(ranking.Lines) == 0 && len(places) > 0 {
		return advice.Wrap(errors.New("--at names no line of code"), "Check the line numbers.")
	}
	r.result.Ranking = ranking
	for _, line := range ranking.Lines[:min(len(ranking.Lines), maxSuspects)] {
		if line.Score > 0 {
			r.result.Suspects = append(r.result.Suspects, line)
		}
	}
	r.problem = &strategy.Problem{Subject: r.subject, Baseline: r.baseline, Ranking: ranking, History: history.Read(ctx, r.subject), Seed: r.options.Seed, Events: r.options.Events}
	return nil
}

// finish puts the best patch at the top of the result.
func (r *run) finish() {
	result := r.result
	if r.options.Model != nil {
		result.Usage = new(r.options.Model.Usage())
	}
	result.TestDoubts = r.testDoubts()
	if len(result.Patches) == 0 {
		return
	}
	best := result.Patches[0]
	result.Strategy, result.Confidence, result.Explanation, result.Evidence = best.Strategy, best.Confidence, best.Explanation, best.Evidence
	switch {
	case !best.Complete:
		result.Status = Partial
	case best.Confidence.Below(r.options.MinConfidence):
		result.Status = Doubtful
	default:
		result.Status, result.Patch = Fixed, best.Diff
		if !utf8.ValidString(best.Diff) {
			result.PatchBytes = []byte(best.Diff)
		}
	}
}

// DiffPrefix returns what goes before the paths of a project's diffs: they are
// relative to the git root; without git, to the working directory if it holds
// the project; else to the project.
func DiffPrefix(root string) string {
	base := git.Root(root)
	if base == "" {
		here, _ := os.Getwd()
		base, _ = filepath.EvalSymlinks(here)
	}
	if prefix, err := filepath.Rel(base, root); err == nil && filepath.IsLocal(prefix) {
		return filepath.ToSlash(prefix)
	}
	return ""
}
