package cli

import (
	"github.com/spf13/cobra"

	"github.com/darn/darn/internal/base/secret"
)

// secretsOf returns a command's secrets, for text that has not come out of a
// repair, which hides its own. Root is the project's folder, or empty.
func secretsOf(cmd *cobra.Command, root string) []string {
	granted, _ := cmd.Flags().GetStringArray("env")
	return secret.Around(root, granted)
}
