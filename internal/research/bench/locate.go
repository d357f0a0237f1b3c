package bench

import (
	"context"

	"github.com/darn/darn/internal/repair"
	"github.com/darn/darn/internal/research/runstore"
)

// Locate returns the Method that runs what darn locate does, and notes where
// the reference fix lies among the suspects.
func Locate(optionsFor func(*Case) repair.Options) Method {
	return func(ctx context.Context, c *Case, result *runstore.Result) error {
		outcome, err := c.conduct(ctx, NoLocation, optionsFor(c), repair.Locate)
		if err != nil {
			return err
		}
		c.record(outcome, result)
		result.Status = runstore.Valid
		return nil
	}
}
