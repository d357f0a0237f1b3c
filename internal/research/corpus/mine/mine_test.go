package mine

import (
	"context"
	"errors"
	"testing"

	"github.com/darn/darn/internal/lang"
	"github.com/darn/darn/internal/research/suite"
	"github.com/darn/darn/internal/research/suite/commits"
)

func verdict(reason string, err error) string {
	switch {
	case err != nil:
		return "undecided"
	case reason != "":
		return "rejected"
	}
	return "kept"
}

func TestOnlyTheCommitsOwnFaultRejectsIt(t *testing.T) {
	for cause, want := range map[error]string{commits.ErrUnmodified: "rejected", errors.New("git was killed"): "undecided"} {
		bug := suite.Bug{Load: func(context.Context) (suite.Task, error) { return suite.Task{}, cause }}
		if got := verdict(whyNoFix(t.Context(), nil, bug)); got != want {
			t.Errorf("%v: %s, want %s", cause, got, want)
		}
	}
}

func TestEachTargetMustRepeatItsResult(t *testing.T) {
	with := func(outcome lang.Outcome) lang.Report {
		return lang.Report{Results: []lang.Result{{ID: "target", Outcome: outcome}}}
	}
	for _, c := range []struct {
		report      lang.Report
		bug, theFix string
	}{
		{with(lang.Pass), "rejected", "kept"},
		{with(lang.Fail), "kept", "rejected"},
		{with(lang.Skip), "rejected", "rejected"},
		{lang.Report{}, "rejected", "rejected"},
		{lang.Report{Incomplete: true}, "undecided", "undecided"},
	} {
		for fixed, want := range map[bool]string{false: c.bug, true: c.theFix} {
			if got := verdict(whyUnsteady([]string{"target"}, c.report, fixed)); got != want {
				t.Errorf("%+v, fixed %t: %s, want %s", c.report, fixed, got, want)
			}
		}
	}
}
