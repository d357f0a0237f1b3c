package cli

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/darn/darn/internal/model"
	"github.com/darn/darn/internal/model/pool"
	"github.com/darn/darn/internal/strategy"
	"github.com/darn/darn/internal/strategy/think"
)

func thinkFlags(cmd *cobra.Command) rungOpener {
	settings := think.Defaults
	cmd.Flags().Var((*natural)(&settings.Attempts), "think-attempts", "the most conversations about one bug")
	cmd.Flags().Var((*natural)(&settings.Turns), "think-turns", "the most replies in each conversation")
	choiceFlag(cmd, (*string)(&settings.Selection), "think-selection", "how think chooses examples", asStrings(pool.Selections)...)
	choiceFlag(cmd, (*string)(&settings.Ablation), "think-ablation", "what think leaves out", asStrings(think.Ablations)...)
	return func(ctx context.Context, supplies rungSupplies) (rungMaker, error) {
		settings.Temperature = supplies.temperature
		examples, err := supplies.examples(ctx, pool.Reasoning)
		return func(client *model.Client, problem string) strategy.Strategy {
			return think.Strategy{Settings: settings, Model: client, Templates: supplies.templates, Examples: examples, Problem: problem}
		}, err
	}
}
