package cli

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/darn/darn/internal/base/advice"
	"github.com/darn/darn/internal/base/event"
	"github.com/darn/darn/internal/repair"
	"github.com/darn/darn/internal/research/bench"
	"github.com/darn/darn/internal/research/pose"
	"github.com/darn/darn/internal/research/runstore"
	suites "github.com/darn/darn/internal/research/suite/all"
	"github.com/darn/darn/internal/research/suite/commits"
	"github.com/darn/darn/internal/strategy/search"
)

type benchCommand struct {
	suiteRun
	repair                repairFlags
	models                rungFlags
	location              bench.Location
	checkOnly, locateOnly bool
	exportCases           string
}

func newBenchCommand() *cobra.Command { return new(benchCommand).command() }

func (c *benchCommand) command() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "bench SUITE --data DIR",
		Short: "Repair the bugs of a benchmark and score the patches",
		Long: "Check that each bug of a suite fails here, repair it as darn fix would, and score the patch. " +
			"The same command resumes a run that was stopped. The suites are " + strings.Join(suites.Names(), ", ") + ".",
		Example: "darn bench quixbugs --data QuixBugs --lang python\ndarn bench runbugrun --data rbr --split test --limit 200 --out search.db\n" +
			"darn bench commits --data clones --part dev --as slip",
		Args:      suiteArguments("SUITE"),
		ValidArgs: suites.Names(),
		RunE:      c.run,
	}
	c.register(cmd)
	c.repair.register(cmd)
	c.models.register(cmd, manyBugs)
	choiceFlag(cmd, (*string)(&c.location), "location", "what the repair is told about the fault's place",
		string(bench.NoLocation), string(bench.FileLocation), string(bench.FunctionLocation), string(bench.LineLocation))
	cmd.Flags().Var((*abilities)(&c.repair.repair.Search.Without), "search-without",
		"what the search leaves out, for an ablation: any of "+strings.Join(asStrings(search.Abilities), ", "))
	cmd.Flags().BoolVar(&c.repair.repair.Unrated, "unrated", false, "stop at the first confirmed fix, with no rivals and no rating, for an ablation")
	cmd.Flags().BoolVar(&c.checkOnly, "check-only", false, "only check which bugs are valid here")
	cmd.Flags().BoolVar(&c.locateOnly, "locate-only", false, "only rank each bug's suspects, and score the ranking")
	choiceFlag(cmd, (*string)(&c.pose), "as", "how each of the commits is posed", asStrings(pose.All)...)
	cmd.Flags().StringVar(&c.exportCases, "export-cases", "", "only write each valid bug to a folder of its own in this one, as a repair would get it")
	cmd.MarkFlagsMutuallyExclusive("check-only", "locate-only", "export-cases")
	cmd.MarkFlagsMutuallyExclusive("unrated", "min-confidence")
	cmd.MarkFlagsMutuallyExclusive("location", "locate-only")
	return cmd
}

func (c *benchCommand) run(cmd *cobra.Command, args []string) error {
	data, filter, err := c.suite.open(cmd, args[0])
	if err != nil {
		return err
	}
	defer data.Close()
	if c.pose != pose.Bug && data.Suite.Name != commits.Suite.Name {
		return advice.Wrap(fmt.Errorf("the bugs of %s are not commits, and cannot be posed as %s", data.Suite.Name, c.pose), "Leave out --as, or run darn bench commits.")
	}
	progress := newProgress(cmd)
	defer progress.Close()

	job, models, err := c.job(cmd.Context(), progress.Event)
	if err != nil {
		return err
	}
	defer models.Close()
	job.data, job.filter = data, filter
	summary, err := c.perform(cmd, job, progress)
	if err != nil {
		return err
	}
	return c.print(cmd, summary, summary)
}

// job says what is done with each bug. Its models must be closed.
func (c *benchCommand) job(ctx context.Context, events event.Sink) (job suiteJob, models *rungs, err error) {
	job = suiteJob{kind: runstore.Check, tests: c.repair.runFlags, method: bench.CheckOnly}
	if c.exportCases != "" {
		job.method = bench.Export(c.exportCases)
	} else if c.locateOnly {
		options := c.repair.options(nil)
		_, options.Jobs = c.workers(runstore.Locate, options.Jobs)
		job.kind, job.method = runstore.Locate, bench.Locate(func(bug *bench.Case) repair.Options {
			own := options
			own.Events = asDetails(events, bug.ID)
			return own
		})
	} else if !c.checkOnly {
		options := c.repair.options(nil)
		_, options.Jobs = c.workers(runstore.Bench, options.Jobs)
		if models, err = c.models.open(ctx, options.Strategy, events); err != nil {
			return job, nil, err
		}
		c.models.hide(&job.tests.sandbox)
		job.kind, job.method = runstore.Bench, models.untilSpent(bench.Repair(c.location, func(bug *bench.Case) repair.Options {
			own := options
			own.Events = asDetails(events, bug.ID)
			models.equip(&own, cmp.Or(bug.Problem, bug.ID))
			return own
		}))
	}
	return job, models, nil
}

// asDetails keeps what one bug's repair says out of sight, except with --verbose.
func asDetails(events event.Sink, bug string) event.Sink {
	return func(e event.Event) {
		if e.Text != "" {
			events.Detail("%s: %s", bug, e.Text)
		}
	}
}
