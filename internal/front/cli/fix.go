package cli

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/darn/darn/internal/base/advice"
	"github.com/darn/darn/internal/base/event"
	"github.com/darn/darn/internal/front/shelf"
	"github.com/darn/darn/internal/front/terminal"
	"github.com/darn/darn/internal/repair"
)

type fixCommand struct {
	subject      subjectFlags
	repair       repairFlags
	models       rungFlags
	output       formatFlags
	apply, check bool
	remember     bool
	withTests    bool
	// terms are those of the run that is to be concluded.
	terms shelf.Terms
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
	c.registerOutcome(cmd)
	withTestsFlag(cmd, &c.withTests)
	cmd.Flags().BoolVar(&c.remember, "remember", false, "add a fix that is rated above low to your pool, as an example for models")
	return cmd
}

func (c *fixCommand) registerOutcome(cmd *cobra.Command) {
	cmd.Flags().BoolVar(&c.apply, "apply", false, "write the patch to your files if it fixes every failure")
	cmd.Flags().BoolVar(&c.check, "check", false, "exit with 1 even if a patch is found, for CI")
}

func (c *fixCommand) run(cmd *cobra.Command, args []string) error {
	progress := newProgress(cmd)
	defer progress.Close()
	options := c.repair.options(progress.Event)
	s, err := c.subject.open(cmd, args, c.repair.sandbox, &options)
	if err != nil {
		return err
	}
	c.terms = shelf.TermsOf(s, c.subject.spec, options)
	models, err := c.models.open(cmd.Context(), options.Strategy, options.Events)
	if err != nil {
		return err
	}
	defer models.Close()
	models.equip(&options, "")
	c.output.listen(options.Model)
	// The error is in the result too.
	result, _ := repair.Run(cmd.Context(), s, options)
	progress.Close()
	if c.remember && len(result.Patches) > 0 {
		if err := c.models.pool.remember(cmd.Context(), s, result, options.Events); err != nil {
			options.Events.Note("the patch did not join the pool: %s", advice.Full(err))
		}
	}
	return c.conclude(cmd, s.Root, result, options.Events)
}

// conclude stores, applies and prints a result, and returns its exit status.
func (c *fixCommand) conclude(cmd *cobra.Command, root string, result *repair.Result, events event.Sink) error {
	// The user's choice of intent comes after the explanation, and decides what is applied.
	asks := c.apply && result.Status == repair.Fixed && !c.output.isJSON() && offersChoice(cmd, result)
	c.apply = c.apply && !asks
	if err := c.keep(cmd.Context(), root, result); err != nil && (c.apply || asks) && result.Status == repair.Fixed {
		// An error has no patch on standard output, and this may be the only copy.
		_ = terminal.NewTerminal(cmd.ErrOrStderr()).Diff(result.Patch)
		result.Fail(err)
	} else if err != nil {
		events.Note("%s", advice.Full(err))
	}
	if c.withTests && result.Status == repair.Fixed {
		addTests(result, root, events)
	}
	if err := printResult(cmd, c.output, result, root); err != nil {
		return err
	}
	if asks && result.Status == repair.Fixed {
		if err := applyLast(cmd, nil, c.withTests, ""); err != nil {
			return err
		}
	}
	return statusError(result.Status, c.check)
}

// addTests extends the result's diff by the tests that belong with its patch.
func addTests(result *repair.Result, root string, events event.Sink) {
	tests := shelf.Store(result.Patches[0]).Tests
	if len(tests) == 0 {
		events.Note(noTests)
	}
	if result.Patch += shelf.Diff(tests, repair.DiffPrefix(root)); result.PatchBytes != nil {
		result.PatchBytes = []byte(result.Patch)
	}
}

// keep stores the result and, if asked, applies its patch.
func (c *fixCommand) keep(ctx context.Context, root string, result *repair.Result) error {
	store, err := shelf.Open(root)
	if err != nil {
		return err
	}
	here, err := workDir()
	if err != nil {
		return err
	}
	if err := store.Save(result, c.terms, here); err != nil || !c.apply || result.Status != repair.Fixed || result.AlreadyApplied {
		return err
	}
	patch := shelf.Store(result.Patches[0])
	// The user may have worked on while darn ran.
	if err = c.terms.Stale(ctx, patch); err == nil {
		err = store.Apply(patch.With(c.withTests))
	}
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
