package cli

import (
	"github.com/spf13/cobra"

	"github.com/darn/darn/internal/front/terminal"
	"github.com/darn/darn/internal/locate"
	"github.com/darn/darn/internal/repair"
)

type locateCommand struct {
	subject subjectFlags
	run     runFlags
	top     int
	json    bool
}

// located is the JSON of darn locate.
type located struct {
	Failing    []string          `json:"failing"`
	Flaky      []string          `json:"flaky,omitempty"`
	BuildError string            `json:"build_error,omitempty"`
	Functions  []locate.Function `json:"functions"`
	Lines      []locate.Line     `json:"lines"`
	Notes      []string          `json:"notes,omitempty"`
}

func newLocateCommand() *cobra.Command {
	c := locateCommand{top: 10}
	cmd := &cobra.Command{
		Use:         "locate [PATH]",
		Short:       "Rank the functions and lines that may hold the fault",
		Args:        atMost(1),
		Annotations: map[string]string{readsProject: "yes"},
		RunE:        c.locate,
	}
	c.subject.register(cmd)
	c.run.register(cmd)
	cmd.Flags().Var((*natural)(&c.top), "top", "how many functions and lines to print")
	cmd.Flags().BoolVar(&c.json, "json", false, "print one JSON object")
	return cmd
}

func (c *locateCommand) locate(cmd *cobra.Command, args []string) error {
	progress := newProgress(cmd)
	defer progress.Close()
	options := repair.Options{Options: c.run.verify}
	options.Events = progress.Event
	s, err := c.subject.open(cmd, args, c.run.sandbox, &options)
	if err != nil {
		return err
	}
	result, err := repair.Locate(cmd.Context(), s, options)
	progress.Close()
	if err != nil {
		return err
	}
	functions, lines := result.Ranking.Top(c.top)
	found := located{result.Failing, result.Flaky, result.BuildError, functions, lines, result.Notes}
	out := terminal.NewTerminal(cmd.OutOrStdout())
	switch {
	case c.json:
		return printJSON(out, found)
	case result.Status == repair.Passing:
		terminal.NewTerminal(cmd.ErrOrStderr()).Summary(result)
	default:
		out.Failures(result)
		out.Ranking(found.Functions, found.Lines)
	}
	return nil
}
