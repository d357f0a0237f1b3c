// Package cli is darn's command line. newRoot lists the commands, and rungKinds the
// strategies that ask a model. The commands
// of darn-cluster that share darn's flags are in submit.go and worker.go.
package cli

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"

	"charm.land/fang/v2"
	"github.com/spf13/cobra"

	"github.com/darn/darn/internal/base/advice"
	"github.com/darn/darn/internal/base/secret"
	"github.com/darn/darn/internal/base/version"
	"github.com/darn/darn/internal/front/terminal"
)

// An exitStatus is the error of a command that has already said all it has to say.
type exitStatus int

// The exit statuses besides success.
const (
	exitNegative    exitStatus = 1
	exitError       exitStatus = 2
	exitInterrupted exitStatus = 130
)

func (e exitStatus) Error() string { return fmt.Sprintf("exit status %d", int(e)) }

// Main runs the command in os.Args and returns its exit status.
func Main() int { return Execute(newRoot()) }

// Execute is Main for a root that NewRoot made.
func Execute(root *cobra.Command) int {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	defer stop()
	// A later signal ends darn at once. One that follows straight away does not,
	// since timeout(1) signals both the process and its group.
	context.AfterFunc(ctx, func() { time.AfterFunc(time.Second, stop) })

	err := fang.Execute(ctx, root, fang.WithVersion(version.String()), fang.WithErrorHandler(func(io.Writer, fang.Styles, error) {}))
	if status, ok := errors.AsType[exitStatus](err); ok {
		return int(status)
	}
	switch {
	case err == nil:
		return 0
	case ctx.Err() != nil:
		fmt.Fprintln(os.Stderr, "interrupted")
		return int(exitInterrupted)
	}
	reportError(root, err)
	return int(exitError)
}

func reportError(root *cobra.Command, err error) {
	next := advice.Next(err)
	cmd, _, unknown := root.Find(os.Args[1:])
	if unknown != nil {
		next = "See " + root.Name() + " --help."
	}
	secrets := secret.New(secretsOf(cmp.Or(cmd, root), "")...)
	terminal.NewTerminal(os.Stderr).Error(secrets.Hide(strings.TrimSpace(err.Error())), secrets.Hide(next))
	if cmd != nil && cmd.Annotations[printsResult] != "" {
		printFailure(cmd, err)
	}
}

// wantsJSON also reads the arguments, since parsing stops at a bad flag.
func wantsJSON(cmd *cobra.Command) bool {
	line := " " + strings.Join(os.Args[1:], " ") + " "
	return cmd.Flag("json").Value.String() == "true" || cmd.Flag("format").Value.String() == "json" ||
		slices.ContainsFunc([]string{" --json ", " --format json ", " --format=json "}, func(s string) bool { return strings.Contains(line, s) })
}

// Annotations of commands.
const (
	// readsProject marks a command whose last argument is a project, whose darn.toml applies.
	readsProject = "reads-project"
	// readsPatch marks one whose first argument is not that project.
	readsPatch = "reads-patch"
	// readsShelf marks a command to which the darn.toml of the last result's project applies.
	readsShelf = "reads-shelf"
	// printsResult marks a command whose output is a repair's result, even after an error.
	printsResult = "prints-result"
)

// NewRoot returns a root command with darn's configuration and errors.
func NewRoot(name, short, long string) *cobra.Command {
	root := &cobra.Command{Use: name, Short: short, Long: long, PersistentPreRunE: configure}
	root.PersistentFlags().BoolP("verbose", "v", false, "say what is going on in more detail")
	root.SetFlagErrorFunc(func(cmd *cobra.Command, err error) error {
		return advice.Wrap(err, "See %s --help.", cmd.CommandPath())
	})
	return root
}

func newRoot() *cobra.Command {
	root := NewRoot("darn", "Failing tests in, a verified patch out",
		"darn repairs programs. It runs your failing tests in a sandbox, searches for a patch that makes them pass, confirms it, and prints the diff.")
	root.AddCommand(
		newBenchCommand(), newCorpusCommand(), newDoctorCommand(), newEvalCommand(),
		newFixCommand(), newLearnCommand(), newLocateCommand(), newMCPCommand(),
		newPoolCommand(), newPromptsCommand(), newReportCommand(), newShowCommand(),
		newApplyCommand(), newUndoCommand(), newTidyCommand(), newVerifyCommand(),
		newWatchCommand(),
	)
	return root
}

func pathArgument(args []string) string {
	if len(args) == 0 {
		return "."
	}
	return args[len(args)-1]
}

// atMost is cobra.MaximumNArgs with a next step.
func atMost(n int) cobra.PositionalArgs {
	return func(cmd *cobra.Command, args []string) error {
		if len(args) > n {
			return advice.Wrap(fmt.Errorf("unexpected argument %q", args[n]), "Put a value with spaces in quotes. See %s --help.", cmd.CommandPath())
		}
		return nil
	}
}

// newProgress shows a command's events on standard error.
func newProgress(cmd *cobra.Command) *terminal.Progress {
	verbose, _ := cmd.Flags().GetBool("verbose")
	progress := terminal.NewProgress(terminal.NewTerminal(cmd.ErrOrStderr()), verbose)
	if cmd.Annotations[readsProject] != "" {
		progress.Await("reading the project")
	}
	return progress
}

func printJSON(w io.Writer, value any) error {
	encoder := json.NewEncoder(w)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	return encoder.Encode(value)
}

// workDir returns the working directory with symbolic links resolved.
func workDir() (string, error) {
	dir, err := os.Getwd()
	if err != nil {
		return "", err
	}
	return filepath.EvalSymlinks(dir)
}
