package cli

import (
	"github.com/spf13/cobra"

	"github.com/darn/darn/internal/advice"
	"github.com/darn/darn/internal/repair"
	"github.com/darn/darn/internal/shelf"
)

func init() { register(newFixCommand) }

type fixCommand struct {
	subject      subjectFlags
	repair       repairFlags
	models       rungFlags
	output       formatFlags
	apply, check bool
}

func newFixCommand() *cobra.Command {
	var c fixCommand
	cmd := &cobra.Command{
		Use:   "fix [PATH]",
		Short: "Find a patch that makes the failing tests pass",
		Long: "Find a patch that makes the failing tests pass, and print it as a diff. PATH is a project " +
			"(default: this folder) or, with --cases or --harness, one source file. Your files are not changed without --apply.",
		Example:     "darn fix\ndarn fix | git apply\ndarn fix --test 'make check'\ndarn fix main.c --cases tests/",
		Args:        atMost(1),
		Annotations: map[string]string{readsProject: "yes", printsResult: "yes"},
		RunE:        c.run,
	}
	c.subject.register(cmd)
	c.repair.register(cmd)
	c.models.register(cmd, oneBug)
	c.output.register(cmd)
	cmd.Flags().BoolVar(&c.apply, "apply", false, "write the patch to your files if it fixes every failure")
	cmd.Flags().BoolVar(&c.check, "check", false, "exit with 1 even if a patch is found, for CI")
	return cmd
}

func (c *fixCommand) run(cmd *cobra.Command, args []string) error {
	progress := newProgress(cmd)
	defer progress.Close()
	options := c.repair.options(progress.Event)
	s, err := c.subject.open(cmd, args, c.repair.sandbox, &options)
	if err != nil {
		return err
	}
	models, err := c.models.open(cmd.Context(), options.Strategy, options.Events)
	if err != nil {
		return err
	}
	defer models.Close()
	models.equip(&options, "")
	// The error is in the result too.
	result, _ := repair.Run(cmd.Context(), s, options)
	progress.Close()

	if err := c.keep(s.Root, result); err != nil && c.apply && result.Status == repair.Fixed {
		result.Fail(err)
	} else if err != nil {
		options.Events.Note("%s", advice.Full(err))
	}
	if err := printResult(cmd, c.output, result, s.Root); err != nil {
		return err
	}
	return statusError(result.Status, c.check)
}

// keep stores the result and, if asked, applies its patch.
func (c *fixCommand) keep(root string, result *repair.Result) error {
	// A run that came to nothing must not displace a result that did.
	if len(result.Patches) == 0 && result.Status != repair.Unfixed {
		return nil
	}
	store, err := shelf.Open(root)
	if err != nil {
		return err
	}
	here, err := workDir()
	if err != nil {
		return err
	}
	if err := store.Save(result, here); err != nil || !c.apply || result.Status != repair.Fixed {
		return err
	}
	err = store.Apply(shelf.Store(result.Patches[0]).Files)
	result.Applied = err == nil
	return err
}

func statusError(status repair.Status, check bool) error {
	switch {
	case status == repair.Passing, status == repair.Fixed && !check:
		return nil
	case status == repair.Error:
		return exitError
	case status == repair.Interrupted:
		return exitInterrupted
	}
	return exitNegative
}
