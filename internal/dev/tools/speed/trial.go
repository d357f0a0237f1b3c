package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"iter"
	"time"

	"github.com/darn/darn/internal/dev/tools/proctree"
	"github.com/darn/darn/internal/locate"
	"github.com/darn/darn/internal/project"
	"github.com/darn/darn/internal/session"
	"github.com/darn/darn/internal/source"
	"github.com/darn/darn/internal/strategy"
	"github.com/darn/darn/internal/strategy/search"
)

// A trial is the measurement of one subject.
type trial struct {
	options
	spec    project.Spec
	subject *project.Subject
}

// A measured session has its baseline.
type measured struct {
	*session.Session
	trial    *trial
	baseline *session.Baseline
	cold     bool
}

func (t *trial) open(ctx context.Context, jobs int, cold bool) (*measured, error) {
	v, err := session.New(t.subject, session.Options{Jobs: jobs, Cold: cold, LoopBudget: t.loopBudget})
	if err != nil {
		return nil, err
	}
	baseline, err := v.Baseline(ctx)
	if err == nil && !baseline.Red() {
		err = errors.New("no test fails")
	}
	if err != nil {
		return nil, errors.Join(err, v.Close())
	}
	return &measured{Session: v, trial: t, baseline: baseline, cold: cold}, nil
}

// stopwatch starts the chosen clock.
func (t *trial) stopwatch() func() time.Duration {
	if t.cpu {
		before := proctree.Now().CPU
		return func() time.Duration { return proctree.Now().CPU - before }
	}
	started := time.Now()
	return func() time.Duration { return time.Since(started) }
}

// timing is what a run of candidates cost.
type timing struct {
	// setup is part of total: starting the helpers and reproducing the baseline.
	setup, total time.Duration
	// ran leaves out the candidates that were rejected without running anything.
	ran int
}

func (t timing) rate() float64 { return float64(t.ran) / t.total.Seconds() }

func wasRun(v session.Verdict) bool { return v.Kind != session.Unreached && v.Kind != session.Refused }

// screen times the set-up and the screening of patches, and shows each verdict to see.
func (s *measured) screen(ctx context.Context, patches iter.Seq[source.Patch], see func(session.Verdict)) (timing, error) {
	var t timing
	elapsed := s.trial.stopwatch()
	s.Prewarm()
	if err := s.Calibrate(ctx); err != nil {
		return t, err
	}
	t.setup = elapsed()
	for verdict := range s.Try(ctx, patches, session.Quick) {
		if wasRun(verdict) {
			t.ran++
		}
		see(verdict)
	}
	t.total = elapsed()
	switch err := cmp.Or(s.Err(), ctx.Err()); {
	case err != nil:
		return t, err
	case !s.cold && s.ColdReason() != "":
		return t, fmt.Errorf("the fast path is off: %s", s.ColdReason())
	case t.ran == 0:
		return t, errors.New("no candidate was run")
	}
	return t, nil
}

func ignore(session.Verdict) {}

// repeated yields n patches, and starts over if there are fewer.
func repeated(patches []source.Patch, n int) iter.Seq[source.Patch] {
	return func(yield func(source.Patch) bool) {
		for i := 0; i < n && len(patches) > 0 && yield(patches[i%len(patches)]); i++ {
		}
	}
}

// propose returns the first n edits that the search would try, or all it has.
func (s *measured) propose(n int) []source.Patch {
	t := s.trial
	ranking := locate.Rank(t.subject, s.baseline, locate.Options{})
	var patches []source.Patch
	for patch := range search.Candidates(&strategy.Problem{Subject: t.subject, Baseline: s.baseline, Ranking: ranking, Seed: t.seed}) {
		if patches = append(patches, patch); len(patches) == n {
			break
		}
	}
	return patches
}
