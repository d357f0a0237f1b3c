package learn

import (
	"cmp"
	"errors"

	"github.com/darn/darn/internal/model/pool"
	"github.com/darn/darn/internal/project"
	"github.com/darn/darn/internal/repair"
	"github.com/darn/darn/internal/strategy"
	"github.com/darn/darn/internal/strategy/dialog"
)

// FromRepair returns the example that a user's own repair gives: with the
// model's reasoning where there is some, and else with the cause or the edit.
func FromRepair(s *project.Subject, result *repair.Result) (pool.Example, error) {
	if result.Status != repair.Fixed || result.Confidence.Below(repair.Medium) {
		return pool.Example{}, errors.New("only a fix that is rated above low is kept")
	}
	patch := result.Patches[0]
	e := pool.Pair(patch.Edits)
	detail := func(name string) string { text, _ := patch.Details[name].(string); return text }
	e.Kind, e.Verified = pool.Cause, true
	e.Failure = dialog.Failures(&strategy.Problem{Subject: s, Baseline: result.Baseline})
	e.Explanation = cmp.Or(detail("reasoning"), detail("root_cause"), patch.Explanation)
	if detail("reasoning") != "" {
		e.Kind = pool.Reasoning
	}
	if e.Explanation != patch.Explanation && result.Usage != nil {
		e.Model = result.Usage.Model
	}
	return e, e.CheckPair()
}
