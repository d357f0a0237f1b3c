package search

import (
	"context"

	"github.com/darn/darn/internal/session"
	"github.com/darn/darn/internal/strategy"
)

// settle confirms an attempt that passes or, once one has held, hands it over
// as a rival. It returns the verdict to learn from, and whether the search is over.
func (r *run) settle(ctx context.Context, a *attempt, verdict session.Verdict) (_ session.Verdict, over bool, err error) {
	collector, collects := r.lab.(strategy.Collector)
	// Nothing is built on a fix: the further edit would only be shrunk away.
	done := session.Verdict{Patch: a.patch, Kind: session.Passes}
	switch passes := verdict.Kind == session.Passes; {
	case r.further > 0:
		if r.further--; passes {
			return done, !collector.Rival(a.proposal()) || r.further == 0, nil
		}
		return verdict, r.further == 0, nil
	case !passes:
		return verdict, false, nil
	}
	if verdict, err = r.lab.Confirm(ctx, a.proposal()); err != nil || verdict.Kind != session.Passes {
		return verdict, false, err
	}
	if collects {
		r.further = collector.Further()
	}
	return done, r.further == 0, nil
}
