package cli

import (
	"cmp"
	"errors"
	"fmt"
	"runtime"
	"strings"

	"github.com/spf13/cobra"

	"github.com/darn/darn/internal/advice"
	"github.com/darn/darn/internal/bench"
	"github.com/darn/darn/internal/event"
	"github.com/darn/darn/internal/learn"
	"github.com/darn/darn/internal/model"
	"github.com/darn/darn/internal/pool"
	"github.com/darn/darn/internal/repair"
	"github.com/darn/darn/internal/report"
	"github.com/darn/darn/internal/strategy/think"
	"github.com/darn/darn/internal/suite"
	suites "github.com/darn/darn/internal/suite/all"
)

func init() { register(newLearnCommand) }

type learnCommand struct {
	suite    suiteFlags
	tests    runFlags
	model    modelFlags
	pool     poolFlag
	think    think.Settings
	options  repair.Options
	parallel int
	json     bool
}

func newLearnCommand() *cobra.Command {
	c := learnCommand{think: think.Defaults, parallel: 1}
	cmd := &cobra.Command{
		Use:   "learn SUITE --data DIR --model PROVIDER:NAME",
		Short: "Fill the pool with solved examples",
		Long: "Ask a model to reason about each bug of a suite, and keep the reasoning whose fix passes the tests, to be shown " +
			"as examples by --strategy think. Bugs that gave an example before are skipped. The suites are " + strings.Join(suites.Names(), ", ") + ".",
		Example:   "darn learn humanevalfix --data humanevalfix --lang python --model openai:gpt-5-mini --max-cost 2",
		Args:      suiteArguments("SUITE"),
		ValidArgs: suites.Names(),
		RunE:      c.run,
	}
	c.suite.register(cmd)
	c.tests.register(cmd)
	c.model.register(cmd, manyBugs)
	c.pool.register(cmd)
	flags := cmd.Flags()
	flags.Var((*natural)(&c.think.Attempts), "think-attempts", "the most conversations about one bug")
	flags.Var((*duration)(&c.options.Timeout), "timeout", "how long to spend on one bug (default 10m)")
	flags.Var((*natural)(&c.parallel), "parallel", "run this many bugs side by side, sharing --jobs")
	flags.Uint64Var(&c.options.Seed, "seed", 0, "the seed of every random choice")
	flags.BoolVar(&c.json, "json", false, "print the summary as JSON")
	return cmd
}

func (c *learnCommand) run(cmd *cobra.Command, args []string) error {
	progress := newProgress(cmd)
	defer progress.Close()
	data, filter, err := c.suite.open(cmd, args[0])
	if err != nil {
		return err
	}
	defer data.Close()
	run := learn.Run{Suite: data.Suite.Name, Kind: pool.Reasoning, PerBug: c.model.perBug, Parallel: c.parallel}
	if run.Bugs, err = c.suite.choose(cmd, data, filter); err != nil {
		return err
	}
	if run.Collector, err = c.collector(); err != nil {
		return err
	}
	connection, err := c.model.connect(progress.Event)
	if connection == nil {
		return cmp.Or(err, needsModel("darn learn"))
	}
	defer connection.Close()
	run.Model = connection.client
	if run.Pool, err = c.pool.open(cmd.Context()); err != nil {
		return err
	}
	defer run.Pool.Close()
	summary, err := c.perform(cmd, run, data, progress.Event)
	progress.Close()
	if err != nil {
		event.Sink(progress.Event).Note("%d new examples are in the pool; the same command goes on from there", summary.Learned)
		return err
	}
	return c.print(cmd, summary)
}

func (c *learnCommand) collector() (func(*model.Client) learn.Collector, error) {
	c.think.Temperature = c.model.temperature
	templates, err := c.model.prompts.load(think.Prompts)
	return func(client *model.Client) learn.Collector {
		return think.Strategy{Settings: c.think, Model: client, Templates: templates}
	}, err
}

func (c *learnCommand) perform(cmd *cobra.Command, run learn.Run, data *suite.Data, events event.Sink) (_ learn.Summary, err error) {
	c.options.Options = c.tests.verify
	// Every candidate runs cold, so a fast path would be set up for nothing.
	c.options.Cold = true
	c.options.Jobs = max(cmp.Or(c.options.Jobs, runtime.NumCPU())/c.parallel, 1)
	config := bench.Config{Sandbox: c.tests.sandbox, TestTimeout: c.options.TestTimeout, Jobs: c.options.Jobs, Events: events}
	config.Sandbox.Hide = data.Secrets()
	if run.Rig, err = bench.NewRig(config); err != nil {
		return learn.Summary{}, err
	}
	defer run.Rig.Close()
	run.Options = func(bug suite.Info) repair.Options {
		own := c.options
		own.Events = asDetails(events, bug.ID)
		return own
	}
	done := 0
	run.OnBug = func(o learn.Outcome) {
		done++
		line := fmt.Sprintf("[%d/%d] %s: %s", done, run.Bugs.Len(), o.ID, o.Status)
		if o.Reason != "" {
			line += " (" + o.Reason + ")"
		}
		events.Phase("%s", report.Printable(line))
	}
	return run.Do(cmd.Context())
}

func (c *learnCommand) print(cmd *cobra.Command, s learn.Summary) (err error) {
	if c.json {
		err = printJSON(cmd.OutOrStdout(), s)
	} else {
		text := fmt.Sprintf("%d bugs: %d learned, %d known already, %d unsolved, %d skipped, %d errors\n%d model calls, %d tokens",
			s.Total, s.Learned, s.Known, s.Unsolved, s.Skipped, s.Errors, s.Usage.Calls, s.Usage.Total())
		if s.Usage.Cost > 0 {
			text += fmt.Sprintf(", %.4f USD", s.Usage.Cost)
		}
		if s.StoppedBy != "" {
			text += fmt.Sprintf("\n--%s was reached; the same command goes on from there", strings.ReplaceAll(s.StoppedBy, "_", "-"))
		}
		_, err = fmt.Fprintln(cmd.OutOrStdout(), text)
	}
	if s.Errors > 0 && s.Errors+s.Skipped == s.Total {
		return advice.Wrap(errors.New("no bug could be run"), "Mend the cause that is listed; the same command then tries again.")
	}
	return err
}
