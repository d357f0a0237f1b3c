package cli

import (
	"github.com/spf13/cobra"

	"github.com/darn/darn/internal/render"
	"github.com/darn/darn/internal/repair"
)

// formatFlags choose the form of a repair's result.
type formatFlags struct {
	format string
	json   bool
}

func (f *formatFlags) register(cmd *cobra.Command) {
	choiceFlag(cmd, &f.format, "format", "what to print on standard output", "diff", "json")
	cmd.Flags().BoolVar(&f.json, "json", false, "short for --format json")
}

func (f *formatFlags) isJSON() bool { return f.json || f.format == "json" }

// printResult puts the result of the project at root on standard output, and the explanation on standard error.
func printResult(cmd *cobra.Command, output formatFlags, result *repair.Result, root string) (err error) {
	if output.isJSON() {
		err = printJSON(cmd.OutOrStdout(), result)
	} else {
		err = render.NewTerminal(cmd.OutOrStdout()).Diff(result.Patch)
	}
	render.NewTerminal(cmd.ErrOrStderr()).Summary(result)
	return err
}
