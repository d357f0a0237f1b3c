package cli

import (
	"cmp"
	"errors"
	"fmt"
	"runtime"
	"time"

	"github.com/spf13/cobra"

	"github.com/darn/darn/internal/base/advice"
	"github.com/darn/darn/internal/base/event"
	"github.com/darn/darn/internal/research/bench"
	"github.com/darn/darn/internal/research/corpus/mine"
	"github.com/darn/darn/internal/research/report"
)

type mineCommand struct {
	options    mine.Options
	tests      runFlags
	out, since string
	json       bool
}

func newCorpusMineCommand() *cobra.Command {
	c := mineCommand{options: mine.Options{MaxFiles: 8, MaxLines: 120}}
	cmd := &cobra.Command{
		Use:   "mine REPO",
		Short: "List a repository's fix commits for darn bench commits",
		Long: "Find the commits whose tests fail, or do not build, without their change to the source code and pass with it, newest first. " +
			"The same command resumes a run that was stopped.",
		Example: "darn corpus mine pflag --since 2025-01-01 --out commits.tsv\ndarn bench commits --data commits.tsv",
		Args:    atMost(1),
		RunE:    c.run,
	}
	c.tests.register(cmd)
	flags := cmd.Flags()
	flags.StringVar(&c.out, "out", "commits.tsv", "the list to write or add to")
	flags.StringVar(&c.since, "since", "", "only commits from this day on, as YYYY-MM-DD in UTC")
	flags.StringVar(&c.options.Revisions, "revisions", "HEAD", "the branch or range to read, such as v1.0..main")
	flags.Var((*natural)(&c.options.MaxFiles), "max-files", "how many source files a fix may change")
	flags.Var((*natural)(&c.options.MaxLines), "max-lines", "how many lines of source code a fix may add and remove")
	flags.Var((*natural)(&c.options.Limit), "limit", "stop once the list has this many of the repository's commits")
	flags.BoolVar(&c.json, "json", false, "print one JSON object")
	return cmd
}

func (c *mineCommand) run(cmd *cobra.Command, args []string) (err error) {
	if len(args) == 0 {
		return advice.Wrap(errors.New("REPO is missing"), "Name the folder of a clone, as in darn corpus mine .")
	}
	if c.since != "" {
		if c.options.Since, err = time.Parse(time.DateOnly, c.since); err != nil {
			return advice.Wrap(fmt.Errorf("--since %q is not a day", c.since), "Write it as YYYY-MM-DD.")
		}
	}
	progress := newProgress(cmd)
	c.options.Rig = bench.Config{
		Sandbox: c.tests.sandbox, TestTimeout: c.tests.verify.TestTimeout, Jobs: cmp.Or(c.tests.verify.Jobs, runtime.NumCPU()),
		Events: func(e event.Event) {
			e.Text = report.Printable(e.Text)
			progress.Event(e)
		},
	}
	counts, err := mine.Run(cmd.Context(), args[0], c.out, c.options)
	if progress.Close(); err != nil {
		return err
	}
	return printFigures(cmd, c.json, counts, figures("Commits", "read", counts.Commits, "small, with a test", counts.Candidates,
		"kept in "+c.out, counts.Kept, "rejected", counts.Rejected, "undecided", counts.Undecided))
}
