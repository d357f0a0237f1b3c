package bench

import (
	"context"
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/darn/darn/internal/repair"
	"github.com/darn/darn/internal/research/runstore"
	"github.com/darn/darn/internal/research/suite"
	"github.com/darn/darn/internal/sandbox"
	"github.com/darn/darn/internal/session"
	"github.com/darn/darn/internal/strategy"
)

type scripted func(context.Context, strategy.Lab) error

func (s scripted) Repair(ctx context.Context, lab strategy.Lab) error { return s(ctx, lab) }

func repairWith(t *testing.T, rig *Rig, bug suite.Bug, location Location, script scripted) runstore.Result {
	t.Helper()
	options := repair.Options{Strategy: "scripted", ModelRungs: []repair.Rung{{Name: "scripted", Strategy: script}}}
	options.Jobs = 1
	return must(rig.Attempt(t.Context(), bug, Repair(location, func(*Case) repair.Options { return options })))
}

func TestAStrategyCannotReachTheFix(t *testing.T) {
	bug, data := firstBug(t, "runbugrun", map[string]string{
		"p1-1/buggy.py": addTwo, "p1-1/fixed.py": double,
		"p1-1/input1": "5", "p1-1/output1": "10", "p1-1/input2": "7", "p1-1/output2": "14",
	})
	rig := newRig(t, Config{Sandbox: sandbox.Config{Hide: data.Secrets()}, HoldOut: 0.5})
	needNamespaces(t, rig)
	result := repairWith(t, rig, bug, NoLocation, func(ctx context.Context, lab strategy.Lab) error {
		s := lab.Problem().Subject
		equal(t, 1, len(must(os.ReadDir(s.Root))))
		equal(t, []string{"Main.py"}, s.Files)
		equal(t, 1, len(s.Program.Cases))

		file := must(s.File("Main.py"))
		probe := file.Rewrite(fmt.Sprintf("import os\nprint('the data holds', os.listdir(%q))\n", data.Path))
		seen := must(lab.Observe(ctx, session.Experiment{Patch: probe}))
		equal(t, "the data holds []\n", seen.Results[0].Actual)
		theft := file.Rewrite(fmt.Sprintf("exec(open(%q).read())\n", data.Path+"/p1-1/fixed.py"))
		if verdict := must(lab.Test(ctx, theft)); !strings.Contains(verdict.Failures[0].Message, "FileNotFoundError") {
			t.Errorf("the theft gives %+v", verdict)
		}
		_, err := lab.Confirm(ctx, strategy.Proposal{Patch: file.Rewrite(double)})
		return err
	})
	if best := result.Best(); best == nil || !best.Identical || !*best.HeldOut || result.LineRank != 1 {
		t.Errorf("the honest patch gives %+v", result)
	}
}

func TestLocationConfinesTheRanking(t *testing.T) {
	const program = "def twice(n):\n    m = n\n    return m + 2\nprint(twice(int(input())))\n"
	task := suite.SingleProgram("p.py", program, strings.Replace(program, "+", "*", 1), doubling)
	rig := newRig(t, Config{})
	for location, want := range map[Location][2]int{FileLocation: {2, 4}, FunctionLocation: {2, 3}, LineLocation: {3, 3}} {
		first, last := 99, 0
		repairWith(t, rig, bugOf("1", task), location, func(_ context.Context, lab strategy.Lab) error {
			for _, line := range lab.Problem().Ranking.Lines {
				first, last = min(first, max(line.Line, 2)), max(last, line.Line)
			}
			return nil
		})
		equal(t, want, [2]int{first, last})
	}
	task.Fix = nil
	equal(t, runstore.Invalid, repairWith(t, rig, bugOf("1", task), LineLocation, nil).Status)
}
