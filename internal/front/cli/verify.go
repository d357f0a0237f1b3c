package cli

import (
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/darn/darn/internal/base/advice"
	"github.com/darn/darn/internal/front/shelf"
	"github.com/darn/darn/internal/repair"
	"github.com/darn/darn/internal/source/unified"
)

type verifyCommand struct {
	fixCommand
	allow []string
}

func newVerifyCommand() *cobra.Command {
	var c verifyCommand
	cmd := &cobra.Command{
		Use:   "verify PATCH [PATH]",
		Short: "Confirm and rate someone else's patch",
		Long: "Test a patch as darn tests its own: rate it, and name the hunks that the fix does not need. PATCH is a " +
			"unified diff, or - for standard input. It may be in your files already. Its code is judged by the old tests " +
			"first; then the tests that it adds should fail without that code and pass with it. Edited and deleted tests are " +
			"shown, and never count. A patch that skips a test or breaks one is refused.",
		Example:     "darn verify agent.patch\ngit diff HEAD | darn verify -\ndarn verify fix.diff main.c --cases tests/",
		Args:        cobra.MatchAll(atMost(2), needsPatch),
		Annotations: map[string]string{readsProject: "yes", readsPatch: "yes", printsResult: "yes"},
		RunE:        c.run,
	}
	c.subject.register(cmd)
	c.repair.registerJudging(cmd)
	c.output.register(cmd)
	c.registerOutcome(cmd)
	cmd.Flags().Var((*duration)(&c.repair.repair.Timeout), "timeout", "how long to look for hunks that are not needed (default 60s)")
	cmd.Flags().StringArrayVar(&c.allow, "allow", nil, "judge changes to files that are not code and match this .gitignore pattern as part of the fix (repeatable)")
	return cmd
}

func needsPatch(_ *cobra.Command, args []string) error {
	if len(args) == 0 {
		return advice.Wrap(errors.New("no patch was named"), "Give a file, or - for standard input: git diff HEAD | darn verify -")
	}
	return nil
}

func (c *verifyCommand) run(cmd *cobra.Command, args []string) error {
	diff, err := readPatch(args[0])
	if err != nil {
		return err
	}
	progress := newProgress(cmd)
	defer progress.Close()
	options := c.repair.options(progress.Event)
	s, err := c.subject.open(cmd, args[1:], c.repair.sandbox, &options)
	if err != nil {
		return err
	}
	c.terms = shelf.TermsOf(s, c.subject.spec, options)
	// The error is in the result too.
	result, _ := repair.Verify(cmd.Context(), s, repair.Submission{Diff: diff, Allow: c.allow}, options)
	progress.Close()
	return c.conclude(cmd, s.Root, result, options.Events)
}

func readPatch(name string) (diff []byte, err error) {
	file := os.Stdin
	if name != "-" {
		if file, err = os.Open(name); err == nil {
			defer file.Close()
		}
	} else if term.IsTerminal(int(file.Fd())) {
		fmt.Fprintln(os.Stderr, "Paste the patch, then press Ctrl-D.")
	}
	if err == nil {
		diff, err = io.ReadAll(io.LimitReader(file, unified.MaxSize+1))
	}
	if err != nil {
		return nil, advice.Wrap(fmt.Errorf("cannot read the patch: %w", err), "The patch comes first, then the project: darn verify PATCH [PATH].")
	}
	return diff, nil
}
