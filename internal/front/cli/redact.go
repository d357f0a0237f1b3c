package cli

import (
	"os"
	"slices"

	"github.com/spf13/cobra"

	"github.com/darn/darn/internal/lang"
	"github.com/darn/darn/internal/model"
	"github.com/darn/darn/internal/repair"
)

// secretsOf returns the secrets of the environment and of --env.
func secretsOf(cmd *cobra.Command) []string {
	given, _ := cmd.Flags().GetStringArray("env")
	return model.SecretsIn(append(os.Environ(), given...))
}

// redactor hides a command's secrets, and all that looks like a key.
func redactor(cmd *cobra.Command) func(string) string {
	secrets := secretsOf(cmd)
	return func(text string) string { return model.Redact(text, secrets) }
}

// withRedactedOutput hides secrets in what the tests printed. A CI service masks
// them in its log, but not in a comment or a report.
func withRedactedOutput(result *repair.Result, redact func(string) string) *repair.Result {
	redactAll := func(tests []lang.Result) []lang.Result {
		tests = slices.Clone(tests)
		for i, t := range tests {
			tests[i].Message, tests[i].Expected, tests[i].Actual = redact(t.Message), redact(t.Expected), redact(t.Actual)
		}
		return tests
	}
	clean := *result
	clean.BuildError, clean.Error, clean.Rejection = redact(result.BuildError), redact(result.Error), redact(result.Rejection)
	clean.FailuresAfter = redactAll(result.FailuresAfter)
	clean.Patches = slices.Clone(result.Patches)
	for i, patch := range clean.Patches {
		if d := patch.Evidence.Difference; d != nil {
			d = new(*d)
			d.Output, d.RivalOutput, d.OriginalOutput = redact(d.Output), redact(d.RivalOutput), redact(d.OriginalOutput)
			clean.Patches[i].Evidence.Difference = d
		}
	}
	if len(clean.Patches) > 0 {
		clean.Evidence.Difference = clean.Patches[0].Evidence.Difference
	}
	if result.Baseline != nil {
		clean.Baseline = new(*result.Baseline)
		clean.Baseline.Results, clean.Baseline.Failing = redactAll(result.Baseline.Results), redactAll(result.Baseline.Failing)
	}
	return &clean
}
