package cli

import (
	"context"
	"errors"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/darn/darn/internal/model"
	"github.com/darn/darn/internal/model/pool"
	"github.com/darn/darn/internal/strategy"
	"github.com/darn/darn/internal/strategy/spec"
)

func specFlags(cmd *cobra.Command) rungOpener {
	settings, flags := spec.Defaults, cmd.Flags()
	threshold := thresholds(strconv.FormatFloat(settings.Threshold, 'g', -1, 64))
	specBudgetFlags(cmd, &settings)
	flags.Var((*natural)(&settings.Functions), "spec-functions", "how many suspect functions share a specification")
	choiceFlag(cmd, (*string)(&settings.Reasoning), "reasoning", "when spec uses its reasoning agent", asStrings(spec.Reasonings)...)
	flags.Var((*natural)(&settings.Steps), "reasoning-steps", "the most replies of the reasoning agent in each attempt")
	flags.BoolVar(&settings.PlainTools, "reasoning-plain-tools", false, "have the agent call tools in plain text, even if the model has tool calls")
	flags.Var(&threshold, "retrieval-threshold", "the cosine that a retrieved example must exceed: a number, or a list such as 0.6,built-in=0.5")
	return func(ctx context.Context, supplies rungSupplies) (rungMaker, error) {
		settings.Temperature = supplies.temperature
		settings.Threshold, _ = threshold.of(supplies.embedder.Name())
		examples, err := supplies.examples(ctx, pool.Cause)
		return func(client *model.Client, problem string) strategy.Strategy {
			return spec.Strategy{Settings: settings, Model: client, Templates: supplies.templates, Examples: examples, Problem: problem}
		}, err
	}
}

func specBudgetFlags(cmd *cobra.Command, settings *spec.Settings) {
	cmd.Flags().Var((*natural)(&settings.Attempts), "spec-attempts", "the most specifications written in a pass")
	cmd.Flags().Var((*natural)(&settings.Rounds), "spec-rounds", "the most times that each specification is repaired")
}

// thresholds is a flag that takes a list of cosines, each for one embedder or for all others.
type thresholds string

func (t *thresholds) Type() string   { return "cosine" }
func (t *thresholds) String() string { return string(*t) }

func (t *thresholds) Set(text string) error {
	*t = thresholds(text)
	_, err := t.of("")
	return err
}

func (t *thresholds) of(embedder string) (float64, error) {
	byName := map[string]float64{"": spec.Defaults.Threshold}
	for entry := range strings.SplitSeq(string(*t), ",") {
		at := strings.LastIndexByte(entry, '=')
		value, err := strconv.ParseFloat(strings.TrimSpace(entry[at+1:]), 64)
		if err != nil || !(-1 <= value && value <= 1) {
			return 0, errors.New("it must be a number from -1 to 1, or a list such as 0.6,built-in=0.5")
		}
		byName[strings.TrimSpace(entry[:max(at, 0)])] = value
	}
	if value, ok := byName[embedder]; ok {
		return value, nil
	}
	return byName[""], nil
}
