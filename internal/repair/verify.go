package repair

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/darn/darn/internal/base/advice"
	"github.com/darn/darn/internal/lang"
	"github.com/darn/darn/internal/project"
	"github.com/darn/darn/internal/session"
	"github.com/darn/darn/internal/source"
	"github.com/darn/darn/internal/source/unified"
	"github.com/darn/darn/internal/strategy"
)

// Given is the strategy of a patch that came from outside.
const Given = "given"

// A Submission is someone else's patch.
type Submission struct {
	// Diff is a unified diff, however it was saved.
	Diff []byte
	// Allow lists patterns of files, besides code and documentation, that it may change.
	Allow []string
}

// Verify confirms and rates a patch as Run does its own, and changes s to suit
// it. If the subject's files hold the patch already, the baseline is taken without it.
func Verify(ctx context.Context, s *project.Subject, given Submission, options Options) (*Result, error) {
	options.Strategy = Given
	return conduct(ctx, s, options, func(r *run) error { return r.verify(ctx, given) })
}

func (r *run) verify(ctx context.Context, given Submission) error {
	r.result.StoppedBy = StoppedByExhaustion
	patch, err := r.read(given.Diff)
	if err != nil {
		return err
	}
	if err := r.subject.Admit(patch, given.Allow); err != nil {
		r.result.Rejection, r.result.Next = err.Error(), advice.Next(err)
		return nil
	}
	// The fast paths know only the sources that are on disk.
	foreign := func(c source.Change) bool { return c.Removes || !slices.Contains(r.subject.Sources, c.File.Path) }
	r.options.Cold = r.options.Cold || r.result.AlreadyApplied || slices.ContainsFunc(patch, foreign)
	if err := r.prepare(ctx, true); err != nil {
		return err
	}
	r.clock = startClock(r.timeout(), func() {})
	defer r.stopClock()
	r.result.Candidates = 1
	if !r.baseline.Red() {
		verdict, err := r.verifier.Test(ctx, patch)
		if err == nil && verdict.Kind != session.Passes {
			r.reject(verdict)
		}
		return err
	}
	verdict, err := (&lab{run: r, rung: Given}).confirm(strategy.Proposal{Patch: patch})
	if err != nil {
		return err
	}
	if verdict.Kind != session.Passes && (verdict.Kind != session.Improves || len(r.vanished(verdict)) > 0) {
		r.reject(verdict)
		return nil
	}
	if verdict.Kind == session.Passes {
		r.result.StoppedBy = StoppedByFix
	}
	if err := r.rate(); err != nil {
		return err
	}
	return r.findUnneeded(ctx, verdict)
}

func (r *run) read(text []byte) (source.Patch, error) {
	diff, err := unified.Parse(text)
	if err != nil {
		return nil, err
	}
	s := r.subject
	patch, applied, err := diff.Apply(unified.Project{Root: s.Root, Prefix: DiffPrefix(s.Root), Open: s.AnyFile})
	switch {
	case err != nil:
		return nil, err
	case len(patch) == 0:
		return nil, advice.Wrap(errors.New("the patch changes no text"), "Modes and line ends alone are not tested. Check that it is the right patch.")
	case applied:
		r.result.AlreadyApplied = true
		r.options.Events.Note("your files hold this patch already, so it is taken back in the sandbox to see what it fixes")
		err = s.Rewind(patch)
	}
	return patch, err
}

// vanished lists the tests that the patch keeps from running.
func (r *run) vanished(verdict session.Verdict) []string {
	return slices.DeleteFunc(slices.Concat(r.result.Failing, verdict.Broke), func(id string) bool {
		return slices.Contains(verdict.Fixed, id) || slices.ContainsFunc(verdict.Failures, func(f lang.Result) bool { return f.ID == id })
	})
}

func (r *run) reject(verdict session.Verdict) {
	result := r.result
	result.Status, result.StoppedBy, result.Patches = Unfixed, StoppedByExhaustion, []Patch{}
	result.FailuresAfter = verdict.Failures[:min(len(verdict.Failures), maxFailuresAfter)]
	vanished := r.vanished(verdict)
	broke := slices.DeleteFunc(slices.Clone(verdict.Broke), func(id string) bool { return slices.Contains(vanished, id) })
	switch {
	case verdict.Kind == session.Unbuildable:
		result.Rejection = "the code does not build with it:\n" + strings.TrimSpace(verdict.Reason)
	case verdict.Reason != "":
		result.Rejection = verdict.Reason
	case len(broke) > 0:
		result.Rejection = "it breaks " + List(broke)
	case len(vanished) > 0:
		result.Rejection = fmt.Sprintf("it skips %s, or keeps that from running", List(vanished))
	case len(verdict.Fixed) == 0 && r.baseline.Red():
		result.Rejection = "it makes no failing test pass"
	default:
		result.Rejection = "the test command does not end normally with it"
	}
}

const maxFailuresAfter = 10
