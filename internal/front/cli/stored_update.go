package cli

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/darn/darn/internal/front/shelf"
)

// applyUpdate writes the update of the tests that the user's change left behind.
func applyUpdate(cmd *cobra.Command, store *shelf.Shelf, record *shelf.Record) error {
	if err := record.StaleUpdate(cmd.Context()); err != nil {
		return fmt.Errorf("%w, so nothing was written", err)
	}
	if err := store.Apply(record.Update); err != nil {
		return err
	}
	cmd.PrintErrf("Updated %s. darn undo takes it back.\n", fileNames(record.Update))
	return nil
}
