package cli

import (
	"os"
	"path/filepath"
	"slices"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/darn/darn/internal/front/config"
)

// testSelectors are alternatives: giving one on the command line overrides any in a file.
var testSelectors = []string{"test", "runner", "cases", "harness"}

// configure fills the flags that were not given from variables and files.
// A flag that it fills is Changed from then on, but not typed.
func configure(cmd *cobra.Command, args []string) error {
	if cmd.Name() == cobra.ShellCompRequestCmd {
		return nil
	}
	user, err := config.User(func(key string) bool { return hasFlag(cmd.Root(), key) || hasFlag(newRoot(), key) })
	if err != nil {
		return err
	}
	project, err := projectConfig(cmd, args)
	if err != nil {
		return err
	}
	skip := []string{"help", "version"}
	if typed(cmd.Flags(), testSelectors...) {
		skip = append(skip, testSelectors...)
	}
	return config.Fill(cmd.Flags(), skip, project, user)
}

// projectConfig returns the darn.toml of the project that a command works on, or nil.
func projectConfig(cmd *cobra.Command, args []string) (*config.File, error) {
	switch {
	case cmd.Annotations[readsShelf] != "":
		store, err := findShelf()
		if err != nil {
			return nil, err
		}
		return config.Project(store.Root)
	case cmd.Annotations[readsProject] == "":
		return nil, nil
	case cmd.Annotations[readsPatch] != "":
		args = args[1:]
	}
	dir := pathArgument(args)
	if info, err := os.Stat(dir); err != nil || !info.IsDir() {
		dir = filepath.Dir(dir)
	}
	return config.Project(dir)
}

// typed reports whether the command line itself has any of the flags.
func typed(flags *pflag.FlagSet, names ...string) bool {
	return slices.ContainsFunc(names, func(name string) bool { return config.Typed(flags, name) })
}

func hasFlag(cmd *cobra.Command, name string) bool {
	return cmd.Flag(name) != nil || slices.ContainsFunc(cmd.Commands(), func(sub *cobra.Command) bool { return hasFlag(sub, name) })
}
