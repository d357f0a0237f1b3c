package shelf

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/darn/darn/internal/base/advice"
	"github.com/darn/darn/internal/project"
	"github.com/darn/darn/internal/repair"
)

// Terms are those on which a result's patches are offered. An older darn stored none.
type Terms struct {
	// Snapshot is what the patches were tested on.
	Snapshot *project.Snapshot `json:"snapshot,omitempty"`
	// Minimum is the lowest rating that the run took for a fix.
	Minimum repair.Confidence `json:"minimum,omitempty"`
}

// TermsOf returns the terms of a run that is about to start.
func TermsOf(s *project.Subject, spec project.Spec, options repair.Options) Terms {
	return Terms{s.Snapshot(spec), cmp.Or(options.MinConfidence, repair.Medium)}
}

// A Later is a run that came after a stored one, and had no patch to take its place.
type Later struct {
	Status repair.Status `json:"status"`
	Time   time.Time     `json:"time"`
}

// Stale says why the ith patch no longer answers for the project, or is nil.
func (r *Record) Stale(ctx context.Context, i int) error { return r.stale(ctx, r.Patches[i]) }

// StaleUpdate is Stale for the update of the tests.
func (r *Record) StaleUpdate(ctx context.Context) error { return r.stale(ctx, Stored{Files: r.Update}) }

func (r *Record) stale(ctx context.Context, patch Stored) error {
	if r.Later != nil {
		return advice.Wrap(fmt.Errorf("the patch is out of date: a later run, on %s, ended as %s", When(r.Later.Time), r.Later.Status),
			"Run darn fix again if a test still fails.")
	}
	return r.Terms.Stale(ctx, patch)
}

// Stale says what has changed since a patch was tested, or is nil. The patch's
// own files are left to Apply, which knows their content.
func (t Terms) Stale(ctx context.Context, patch Stored) error {
	if t.Snapshot == nil {
		return nil
	}
	own := patch.With(true)
	changed := slices.DeleteFunc(t.Snapshot.Changed(ctx), func(name string) bool {
		return slices.ContainsFunc(own, func(f File) bool { return f.Path == name })
	})
	if len(changed) == 0 {
		return nil
	}
	return advice.Wrap(fmt.Errorf("the patch is out of date: %s changed since it was tested", repair.List(changed)), "Run darn fix again.")
}

// Status returns how the run would have ended with its ith patch alone.
func (r *Record) Status(i int) repair.Status {
	switch patch := r.Result.Patches[i]; {
	case !patch.Complete:
		return repair.Partial
	case r.Result.Status == repair.Doubtful, patch.Confidence.Below(cmp.Or(r.Minimum, repair.Medium)):
		return repair.Doubtful
	}
	return repair.Fixed
}

// OffersRival reports whether the ith patch is a fair rival of a fix. It may be rated
// low only for being the less likely, which the user settles by choosing it.
func (r *Record) OffersRival(i int) bool {
	patch := r.Result.Patches[i]
	return i > 0 && r.Result.Status == repair.Fixed && r.Minimum != repair.High &&
		patch.Complete && patch.Evidence.Rivals.Disagreeing > 0 && len(patch.Evidence.Tricks) == 0
}

// When words the time of a run.
func When(t time.Time) string { return t.Local().Format("2 Jan 2006 at 15:04") }
