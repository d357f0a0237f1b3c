package cli

import (
	"github.com/spf13/cobra"

	"github.com/darn/darn/internal/base/event"
	"github.com/darn/darn/internal/project"
	"github.com/darn/darn/internal/repair"
	"github.com/darn/darn/internal/sandbox"
	"github.com/darn/darn/internal/session"
)

// subjectFlags say what is to be repaired and how it is tested.
type subjectFlags struct {
	spec      project.Spec
	focus, at []string
}

func (f *subjectFlags) register(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.StringVar(&f.spec.TestCommand, "test", "", "the test command (default: detected)")
	flags.StringVar(&f.spec.Runner, "runner", "", "which of several detected test runners to use")
	flags.StringVar(&f.spec.CasesDir, "cases", "", "a folder of inputs and expected outputs for one program")
	flags.StringVar(&f.spec.Harness, "harness", "", "a file of test code that follows one program")
	flags.StringVar(&f.spec.Tolerance, "tolerance", "", "how far a number in a case's output may be off (default 0.0001)")
	flags.StringArrayVar(&f.focus, "focus", nil, "repair only this failing test, by the runner's id (repeatable)")
	flags.StringArrayVar(&f.at, "at", nil, "where the fault is, as FILE[:A[-B]] (repeatable)")
	flags.StringArrayVar(&f.spec.Protect, "protect", nil, "never edit files that match this .gitignore pattern (repeatable)")
	_ = cmd.MarkFlagDirname("cases")
}

// open opens the subject that the command's last argument names, and narrows options to it.
func (f *subjectFlags) open(cmd *cobra.Command, args []string, box sandbox.Config, options *repair.Options) (*project.Subject, error) {
	f.spec.Path, f.spec.Sandbox = pathArgument(args), box
	options.Focus, options.At = f.focus, f.at
	return project.Open(cmd.Context(), f.spec)
}

// runFlags say how tests are run.
type runFlags struct {
	sandbox sandbox.Config
	verify  session.Options
}

func (f *runFlags) register(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.Var((*duration)(&f.verify.TestTimeout), "test-timeout", "how long one test may take, such as 10s")
	flags.StringArrayVar(&f.sandbox.Env, "env", nil, "let a variable into the sandbox, as NAME or NAME=VALUE (repeatable)")
	flags.BoolVar(&f.sandbox.Network, "network", false, "let tests use the host's network")
	flags.StringArrayVar(&f.sandbox.Writable, "writable", nil, "let tests write to this file or folder outside the project (repeatable)")
	flags.BoolVar(&f.sandbox.Unconfined, "unconfined", false, "run altered code even where darn cannot confine it")
	flags.Var((*natural)(&f.verify.Jobs), "jobs", "the number of workers (default: one for each core)")
}

// repairFlags are the settings that fix and bench share.
type repairFlags struct {
	runFlags
	repair repair.Options
}

func (f *repairFlags) register(cmd *cobra.Command) {
	f.registerJudging(cmd)
	flags := cmd.Flags()
	choiceFlag(cmd, &f.repair.Strategy, "strategy", "how to propose patches", strategyNames()...)
	flags.Var((*duration)(&f.repair.Timeout), "timeout", "how long to propose and screen patches (default 60s, or 10m with a model)")
	flags.Var((*natural)(&f.repair.MaxCandidates), "max-candidates", "stop after running this many patches")
	flags.Var(&priorsFile{priors: &f.repair.Search.Priors}, "priors", "order the search by this table from darn corpus priors")
}

// registerJudging adds the flags that also matter where the patch is given.
func (f *repairFlags) registerJudging(cmd *cobra.Command) {
	f.runFlags.register(cmd)
	flags := cmd.Flags()
	confidenceFlag(cmd, &f.repair.MinConfidence, repair.Medium, "the lowest rating that counts as fixed")
	flags.Uint64Var(&f.repair.Seed, "seed", 0, "the seed of every random choice")
	flags.BoolVar(&f.verify.Cold, "cold", false, "run each candidate in a fresh process, with no fast path")
}

func confidenceFlag(cmd *cobra.Command, value *repair.Confidence, preset repair.Confidence, usage string) {
	choiceFlag(cmd, (*string)(value), "min-confidence", usage, "low", "medium", "high")
	*value, cmd.Flag("min-confidence").DefValue = preset, string(preset)
}

func (f *repairFlags) options(events event.Sink) repair.Options {
	options := f.repair
	options.Options = f.verify
	options.Events = events
	return options
}
