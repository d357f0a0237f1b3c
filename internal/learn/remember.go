package learn

import (
	"cmp"

	"github.com/darn/darn/internal/locate"
	"github.com/darn/darn/internal/pool"
	"github.com/darn/darn/internal/repair"
	"github.com/darn/darn/internal/strategy"
	"github.com/darn/darn/internal/strategy/dialog"
	"github.com/darn/darn/internal/subject"
)

// FromRepair returns the example that a user's own repair gives: with the
// model's reasoning where there is some, and else with the cause or the edit.
// It reports false unless the repair is complete and rated above low.
func FromRepair(s *subject.Subject, result *repair.Result) (pool.Example, bool) {
	if result.Status != repair.Fixed || result.Confidence.Below(repair.Medium) {
		return pool.Example{}, false
	}
	patch := result.Patches[0]
	problem := &strategy.Problem{Subject: s, Baseline: result.Baseline, Ranking: result.Ranking}
	file := patch.Edits[0].File
	line := file.Line(patch.Edits[0].Edits[0].Start)
	place := locate.Function{Path: file.Path, FirstLine: line}
	for _, f := range result.Ranking.Functions {
		if f.Path == file.Path && f.Name != "" && f.FirstLine <= line && line <= f.LastLine {
			place = f
			break
		}
	}
	suspect, err := dialog.SuspectOf(problem, place)
	if err != nil {
		return pool.Example{}, false
	}
	detail := func(name string) string { text, _ := patch.Details[name].(string); return text }
	e := pool.Example{
		Kind: pool.Cause, Language: suspect.Language.Name(), Failure: dialog.Failures(problem), Verified: true,
		Explanation: cmp.Or(detail("reasoning"), detail("root_cause"), patch.Explanation),
	}
	if detail("reasoning") != "" {
		e.Kind = pool.Reasoning
	}
	if e.Explanation != patch.Explanation && result.Usage != nil {
		e.Model = result.Usage.Model
	}
	e.Buggy, e.Fixed = suspect.Change(patch.Edits)
	return e, true
}
