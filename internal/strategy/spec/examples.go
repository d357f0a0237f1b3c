package spec

import (
	"context"

	"github.com/darn/darn/internal/model"
	"github.com/darn/darn/internal/model/pool"
	"github.com/darn/darn/internal/strategy"
	"github.com/darn/darn/internal/strategy/dialog"
)

// Collect repairs the bug, and returns its confirmed fix with the root cause
// that led to it, or nil.
func (s Strategy) Collect(ctx context.Context, lab strategy.Lab) (*pool.Example, error) {
	solved, err := s.solve(ctx, lab)
	if solved == nil || solved.cause == "" {
		return nil, err
	}
	example := pool.Pair(solved.patch)
	if example.CheckPair() != nil {
		return nil, nil
	}
	example.Failure, example.Verified = dialog.Failures(lab.Problem()), true
	return s.withCause(example, solved.cause), nil
}

// Explain asks for the root cause of a bug whose fix is known. It returns nil
// if no attempt gave one.
func (s Strategy) Explain(ctx context.Context, pair pool.Example) (*pool.Example, error) {
	for sample := range s.Attempts {
		reply, err := s.converse(stepExplain, sample).say(ctx, "explain", pair)
		if model.FaultOf(err) == model.TooLong {
			break
		} else if err != nil && !model.CostsAttempt(err) {
			return nil, err
		}
		if cause := sectionOf(reply.Text, causeHeading); cause != "" && !reply.Truncated {
			return s.withCause(pair, cause), nil
		}
	}
	return nil, nil
}

func (s Strategy) withCause(e pool.Example, cause string) *pool.Example {
	redact := s.Model.Redact
	e.Kind, e.Model, e.Explanation = pool.Cause, s.Model.Name(), redact(cause)
	e.Buggy, e.Fixed, e.Failure = redact(e.Buggy), redact(e.Fixed), redact(e.Failure)
	return &e
}
