package mcp

import (
	"path/filepath"
	"strings"

	"github.com/darn/darn/internal/lang"
	"github.com/darn/darn/internal/locate"
	"github.com/darn/darn/internal/model"
	"github.com/darn/darn/internal/rate"
	"github.com/darn/darn/internal/repair"
)

// An outcome is the result of fix or verify. It has the names of the command
// line's JSON, and less of it, since an agent pays for every word.
type outcome struct {
	Status      repair.Status     `json:"status" jsonschema:"passing (nothing fails), fixed, doubtful (no fix: a patch passes, but is rated too low or takes back recent work), partial or unfixed"`
	Patch       string            `json:"patch,omitempty" jsonschema:"the unified diff, if the status is fixed"`
	PatchFolder string            `json:"patch_folder,omitempty" jsonschema:"the folder that the paths in diffs are relative to"`
	Explanation string            `json:"explanation,omitempty"`
	Confidence  repair.Confidence `json:"confidence" jsonschema:"high, medium or low; unrated without a patch"`
	Evidence    *repair.Evidence  `json:"evidence,omitempty" jsonschema:"what the tests showed of the best patch, and what they did not"`
	Applied     bool              `json:"applied" jsonschema:"whether this call wrote the patch"`
	Others      []otherPatch      `json:"other_patches,omitempty" jsonschema:"rivals, and patches that are partial or doubtful, best first"`

	Rejection      string        `json:"rejection,omitempty" jsonschema:"why a given patch is refused"`
	FailuresAfter  []failure     `json:"failures_after,omitempty" jsonschema:"the first tests that fail with a refused patch"`
	Unneeded       []repair.Hunk `json:"unneeded,omitempty" jsonschema:"hunks of a given patch that the tests do not need"`
	AlreadyApplied bool          `json:"already_applied,omitempty" jsonschema:"whether the files held a given patch already"`
	repair.GivenTests

	Baseline
	Suspects   []locate.Line      `json:"suspects,omitempty" jsonschema:"the likeliest lines, unless the status is fixed"`
	TestDoubts []rate.Doubt       `json:"test_doubts,omitempty" jsonschema:"signs that a test is wrong, and not the code"`
	TestUpdate *repair.TestUpdate `json:"test_update,omitempty" jsonschema:"the tests as they would be if the change was meant; never a fix"`
	Account    repair.Account     `json:"account,omitzero" jsonschema:"what is known of a failure that has no fix"`
	Candidates int                `json:"candidates" jsonschema:"how many patches were run"`
	Seconds    float64            `json:"seconds"`
	StoppedBy  string             `json:"stopped_by"`
	Usage      *model.Usage       `json:"usage,omitempty"`
	Next       string             `json:"next,omitempty"`
}

type otherPatch struct {
	Number      int               `json:"number" jsonschema:"the N of darn show N and darn apply N"`
	Patch       string            `json:"patch"`
	Explanation string            `json:"explanation"`
	Complete    bool              `json:"complete" jsonschema:"whether it fixes every failure"`
	Confidence  repair.Confidence `json:"confidence"`
}

// A Baseline is how the tests go without a patch.
type Baseline struct {
	Failing    []string  `json:"failing" jsonschema:"the ids of the tests that fail without a patch"`
	Failures   []failure `json:"failures,omitempty" jsonschema:"how the first of them fail, unless the status is fixed"`
	Flaky      []string  `json:"flaky,omitempty"`
	BuildError string    `json:"build_error,omitempty"`
	Notes      []string  `json:"notes,omitempty"`
}

type failure struct {
	ID       string       `json:"id"`
	Outcome  lang.Outcome `json:"outcome"`
	Message  string       `json:"message,omitempty"`
	Expected string       `json:"expected,omitempty"`
	Actual   string       `json:"actual,omitempty"`
}

// maxListed bounds failures in full, and other patches.
const maxListed = 3

func failuresOf(tests []lang.Result) (failures []failure) {
	for _, t := range tests[:min(len(tests), maxListed)] {
		failures = append(failures, failure{t.ID, t.Outcome, lang.Clip(t.Message), lang.Clip(t.Expected), lang.Clip(t.Actual)})
	}
	return failures
}

func baselineOf(r *repair.Result) Baseline {
	b := Baseline{Failing: r.Failing, Flaky: r.Flaky, BuildError: lang.Clip(r.BuildError), Notes: r.Notes}
	if r.Baseline != nil && r.Status != repair.Fixed {
		b.Failures = failuresOf(r.Baseline.Failing)
	}
	return b
}

func outcomeOf(r *repair.Result, root string) outcome {
	out := outcome{
		Status: r.Status, Patch: r.Patch, Explanation: r.Explanation, Confidence: r.Confidence, Applied: r.Applied,
		Rejection: r.Rejection, FailuresAfter: failuresOf(r.FailuresAfter), Unneeded: r.Unneeded, AlreadyApplied: r.AlreadyApplied,
		GivenTests: r.GivenTests, Baseline: baselineOf(r), TestDoubts: r.TestDoubts, TestUpdate: r.TestUpdate, Account: r.Account,
		Candidates: r.Candidates, Seconds: r.Seconds, StoppedBy: r.StoppedBy, Usage: r.Usage, Next: r.Next,
	}
	others := r.Patches
	if len(others) > 0 {
		out.Evidence, out.PatchFolder = &r.Evidence, filepath.Clean(strings.TrimSuffix(root, repair.DiffPrefix(root)))
	}
	if r.Status == repair.Fixed {
		others = others[1:]
	} else {
		out.Suspects = r.Suspects
	}
	for i, p := range others[:min(len(others), maxListed)] {
		out.Others = append(out.Others, otherPatch{len(r.Patches) - len(others) + i + 1, p.Diff, p.Explanation, p.Complete, p.Confidence})
	}
	if r.Status == repair.Doubtful && out.Next == "" {
		out.Next = "This is no fix. Read evidence.reasons and test_doubts, and decide whether the code or the test is wrong."
	}
	if r.PatchBytes != nil && !r.Applied {
		out.Next = "The file is not UTF-8, so the diff here is not exact. Ask for apply, or run darn apply."
	}
	return out
}

// A ranking is the result of locate.
type ranking struct {
	Baseline
	Functions []locate.Function `json:"functions" jsonschema:"likeliest first, with paths within the project"`
	Lines     []locate.Line     `json:"lines" jsonschema:"likeliest first, with paths within the project"`
}

func rankingOf(r *repair.Result, top int) ranking {
	functions, lines := r.Ranking.Top(top)
	return ranking{baselineOf(r), functions, lines}
}
