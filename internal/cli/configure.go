package cli

import (
	"os"
	"path/filepath"
	"slices"

	"github.com/spf13/cobra"

	"github.com/darn/darn/internal/config"
)

// testSelectors are alternatives: giving one on the command line overrides any in a file.
var testSelectors = []string{"test", "runner", "cases", "harness"}

// configure fills the flags that were not given from variables and files.
// A flag that it fills is Changed from then on, as if it had been given.
func configure(cmd *cobra.Command, args []string) error {
	if cmd.Name() == cobra.ShellCompRequestCmd {
		return nil
	}
	user, err := config.User(func(key string) bool { return hasFlag(cmd.Root(), key) || hasFlag(newRoot(), key) })
	if err != nil {
		return err
	}
	var project *config.File
	if cmd.Annotations[readsProject] != "" {
		if cmd.Annotations[readsPatch] != "" {
			args = args[1:]
		}
		dir := pathArgument(args)
		if info, err := os.Stat(dir); err != nil || !info.IsDir() {
			dir = filepath.Dir(dir)
		}
		if project, err = config.Project(dir); err != nil {
			return err
		}
	}
	skip := []string{"help", "version"}
	if slices.ContainsFunc(testSelectors, cmd.Flags().Changed) {
		skip = append(skip, testSelectors...)
	}
	return config.Fill(cmd.Flags(), skip, project, user)
}

func hasFlag(cmd *cobra.Command, name string) bool {
	return cmd.Flag(name) != nil || slices.ContainsFunc(cmd.Commands(), func(sub *cobra.Command) bool { return hasFlag(sub, name) })
}
