package search

import (
	"context"

	"github.com/darn/darn/internal/strategy"
	"github.com/darn/darn/internal/verify"
)

// settle confirms an attempt that passes or, once one has held, hands it over
// as a rival. It returns the verdict to learn from, and whether the search is over.
func (r *run) settle(ctx context.Context, a *attempt, verdict verify.Verdict) (_ verify.Verdict, over bool, err error) {
	collector, collects := r.lab.(strategy.Collector)
	// Nothing is built on a fix: the further edit would only be shrunk away.
	done := verify.Verdict{Patch: a.patch, Kind: verify.Passes}
	switch passes := verdict.Kind == verify.Passes; {
	case r.further > 0:
		if r.further--; passes {
			return done, !collector.Rival(a.proposal()) || r.further == 0, nil
		}
		return verdict, r.further == 0, nil
	case !passes:
		return verdict, false, nil
	}
	if verdict, err = r.lab.Confirm(ctx, a.proposal()); err != nil || verdict.Kind != verify.Passes {
		return verdict, false, err
	}
	if collects {
		r.further = collector.Further()
	}
	return done, r.further == 0, nil
}
