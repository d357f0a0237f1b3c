package cli

import (
	"bufio"
	"os"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/darn/darn/internal/front/terminal"
	"github.com/darn/darn/internal/repair"
)

// offersChoice reports whether several intents survive, and somebody is there to choose.
func offersChoice(cmd *cobra.Command, result *repair.Result) bool {
	in, ok := cmd.InOrStdin().(*os.File)
	return len(terminal.Intents(result)) > 1 && ok && term.IsTerminal(int(in.Fd())) && terminal.NewTerminal(cmd.ErrOrStderr()).Interactive()
}

// chooseIntent asks which intent is meant, and returns the index of its patch.
// If none is, the error is only an exit status.
func chooseIntent(cmd *cobra.Command, result *repair.Result) (int, error) {
	out, indexes := terminal.NewTerminal(cmd.ErrOrStderr()), terminal.Intents(result)
	var numbers []string
	for _, i := range indexes {
		cmd.PrintErrln()
		out.Choice(i+1, result.Patches[i])
		if err := out.Diff(result.Patches[i].Diff); err != nil {
			return 0, err
		}
		numbers = append(numbers, strconv.Itoa(i+1))
	}
	in := bufio.NewReader(cmd.InOrStdin())
	for {
		cmd.PrintErrf("\nWhich is meant? Type %s, or nothing to leave your files alone: ", strings.Join(numbers, " or "))
		// A read cannot be interrupted, so it is left behind.
		answers := make(chan string, 1)
		go func() {
			line, _ := in.ReadString('\n')
			answers <- strings.TrimSpace(line)
		}()
		select {
		case <-cmd.Context().Done():
			return 0, exitInterrupted
		case answer := <-answers:
			if at := slices.Index(numbers, answer); at >= 0 {
				return indexes[at], nil
			} else if answer == "" {
				cmd.PrintErrln("Nothing was written. darn apply N writes a patch later.")
				return 0, exitNegative
			}
		}
	}
}
