package cli

import (
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/darn/darn/internal/base/advice"
	"github.com/darn/darn/internal/base/userdir"
	"github.com/darn/darn/internal/model/prompt"
	"github.com/darn/darn/internal/research/generation"
)

// promptSets lists every template that darn has.
func promptSets() (sets []prompt.Set) {
	for _, kind := range rungKinds {
		sets = append(sets, kind.prompts)
	}
	return append(sets, generation.Prompts)
}

// A promptFlag is the folder of a user's own templates.
type promptFlag string

func (f *promptFlag) register(cmd *cobra.Command) {
	cmd.Flags().StringVar((*string)(f), "prompts", "", "a folder of templates that replace the built-in ones (default: prompts in your configuration folder)")
	_ = cmd.MarkFlagDirname("prompts")
}

func (f promptFlag) dir() (string, error) {
	if f == "" {
		if dir, err := userdir.Config(); err == nil {
			return filepath.Join(dir, "prompts"), nil
		}
		return "", nil
	}
	for _, set := range promptSets() {
		if _, err := os.Stat(filepath.Join(string(f), set.Name)); err == nil {
			return string(f), nil
		}
	}
	return "", advice.Wrap(fmt.Errorf("%s holds no templates", f), "Give --prompts a folder with files such as think/fix.tmpl; darn prompts lists them.")
}

func (f promptFlag) load(set prompt.Set) (*prompt.Templates, error) {
	dir, err := f.dir()
	if err != nil {
		return nil, err
	}
	return set.Load(dir)
}

func newPromptsCommand() *cobra.Command {
	var folder promptFlag
	var builtIn bool
	cmd := &cobra.Command{
		Use:   "prompts [NAME]",
		Short: "List the prompt templates, or print one",
		Long: "List the templates from which prompts are written, or print one. " +
			"A file NAME" + prompt.Ending + " in the prompts folder replaces the built-in template.",
		Example: "darn prompts\ndarn prompts think/fix",
		Args:    atMost(1),
		RunE: func(cmd *cobra.Command, args []string) (err error) {
			dir := ""
			if !builtIn {
				if dir, err = folder.dir(); err != nil {
					return err
				}
			}
			if len(args) == 0 {
				return listPrompts(cmd.OutOrStdout(), dir)
			}
			return printPrompt(cmd.OutOrStdout(), dir, strings.TrimSuffix(args[0], prompt.Ending))
		},
	}
	folder.register(cmd)
	cmd.Flags().BoolVar(&builtIn, "built-in", false, "ignore your own templates")
	return cmd
}

func listPrompts(out io.Writer, dir string) error {
	for _, set := range promptSets() {
		if _, err := set.Load(dir); err != nil {
			return err
		}
		for _, name := range set.Names() {
			line := set.Name + "/" + name
			if _, replaced, _ := set.Text(dir, name); replaced {
				line += "\t" + filepath.Join(dir, line+prompt.Ending)
			}
			if _, err := fmt.Fprintln(out, line); err != nil {
				return err
			}
		}
	}
	return nil
}

func printPrompt(out io.Writer, dir, wanted string) error {
	for _, set := range promptSets() {
		for _, name := range set.Names() {
			if set.Name+"/"+name == wanted {
				text, _, err := set.Text(dir, name)
				if err == nil {
					_, err = io.WriteString(out, text)
				}
				return err
			}
		}
	}
	return advice.Wrap(fmt.Errorf("there is no prompt called %q", wanted), "darn prompts lists them.")
}
