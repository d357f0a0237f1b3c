package cli

import (
	"os"

	"github.com/spf13/cobra"

	"github.com/darn/darn/internal/front/shelf"
	"github.com/darn/darn/internal/front/watch"
	"github.com/darn/darn/internal/project"
	"github.com/darn/darn/internal/repair"
)

type watchCommand struct{ resident }

func newWatchCommand() *cobra.Command {
	var c watchCommand
	cmd := &cobra.Command{
		Use:   "watch [PATH]",
		Short: "Repair on every save, and apply a patch with one key",
		Long: "Run the tests whenever a file is saved, and look for a patch while any fails. Press a to apply it, u to take it back, " +
			"r to run again and q to quit. Your files are not changed until you press a.",
		Example:     "darn watch\ndarn watch --timeout 10s\ndarn watch Main.java --cases tests/",
		Args:        atMost(1),
		Annotations: map[string]string{readsProject: "yes"},
		RunE:        c.run,
	}
	c.register(cmd)
	return cmd
}

func (c *watchCommand) run(cmd *cobra.Command, args []string) error {
	notes := newProgress(cmd)
	err := c.connect(notes.Event)
	notes.Close()
	if err != nil {
		return err
	}
	defer c.rungs.Close()
	verbose, _ := cmd.Flags().GetBool("verbose")
	return watch.Run(cmd.Context(), watch.Config{
		Settings: func() (project.Spec, repair.Options, error) { return c.Settings(pathArgument(args)) },
		Keep:     func(root string, result *repair.Result) error { return c.keep(pathArgument(args), root, result) },
		Own:      []string{"/dev/stdout", "/dev/stderr", c.models.record},
		Keys:     os.Stdin, Out: cmd.OutOrStdout(), Verbose: verbose,
	})
}

// keep is called while the files are still as the run found them.
func (c *watchCommand) keep(path, root string, result *repair.Result) error {
	var terms shelf.Terms
	if len(result.Patches) > 0 {
		spec, options, err := c.Settings(path)
		if err != nil {
			return err
		}
		s, err := project.Open(c.cmd.Context(), spec)
		if err != nil {
			return err
		}
		terms = shelf.TermsOf(s, spec, options)
	}
	return c.Keep(root, result, terms, false)
}
