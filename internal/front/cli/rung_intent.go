package cli

import (
	"context"
	"math"

	"github.com/spf13/cobra"

	"github.com/darn/darn/internal/model"
	"github.com/darn/darn/internal/strategy"
	"github.com/darn/darn/internal/strategy/intent"
)

func intentFlags(cmd *cobra.Command) rungOpener {
	settings, flags := intent.Defaults, cmd.Flags()
	count := func(value *int) bounded { return bounded{value, 0, math.MaxInt} }
	flags.Var((*natural)(&settings.Functions), "intent-functions", "the faulty functions that the model names")
	flags.Var(count(&settings.Alternatives), "intent-alternatives", "the places that it names besides those")
	flags.Var((*natural)(&settings.Intents), "intent-count", "the rival intents to infer")
	flags.Var((*natural)(&settings.Tests), "intent-tests", "the inputs to generate tests for")
	flags.Var(bounded{&settings.Keep, 1, 100}, "intent-keep", "the percentage of each intent's tests to keep, surest first")
	flags.Var(bounded{&settings.Threshold, 1, 100}, "intent-threshold", "the percentage of tests on which a rival must differ (default 100/--intent-count)")
	flags.Var(count(&settings.Regenerations), "intent-regenerations", "how often a rival below the threshold is replaced")
	flags.Var(count(&settings.Mends), "intent-mends", "the tries to make generated tests compile")
	flags.Var((*natural)(&settings.Causes), "intent-causes", "the root causes to patch for each intent")
	flags.Var(count(&settings.Refinements), "intent-refinements", "how often a failed patch is revised")
	flags.Var(count(&settings.Retries), "intent-retries", "how often a question is put again after a reply of no use")
	if cmd.Name() == "bench" {
		flags.BoolVar(&settings.Alignment, "intent-alignment", false, "after each repair, have the model judge the intents against the reference fix")
	}
	return func(_ context.Context, supplies rungSupplies) (rungMaker, error) {
		settings.Temperature = supplies.temperature
		return func(client *model.Client, _ string) strategy.Strategy {
			return &intent.Strategy{Settings: settings, Model: client, Templates: supplies.templates}
		}, nil
	}
}
