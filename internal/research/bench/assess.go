package bench

import (
	"context"
	"fmt"

	"github.com/darn/darn/internal/model"
	"github.com/darn/darn/internal/repair"
	"github.com/darn/darn/internal/research/runstore"
	"github.com/darn/darn/internal/source"
)

// An assessor is a strategy that can measure its own reasoning against the
// reference fix, which it is shown only when the repair is over.
type assessor interface {
	Assess(ctx context.Context, reference source.Patch) (map[string]float64, error)
}

// assess adds to the result's measures. What it spends is not the repair's cost,
// and a judgement that a cap prevents is left out.
func (c *Case) assess(ctx context.Context, rungs []repair.Rung, result *runstore.Result) error {
	for _, rung := range rungs {
		judge, ok := rung.Strategy.(assessor)
		if !ok || c.Task.Fix == nil {
			continue
		}
		measures, err := judge.Assess(ctx, referencePatch(c.Task))
		if model.FaultOf(err) == model.Fatal {
			return fmt.Errorf("%w: %w", ErrStop, err)
		}
		for name, value := range measures {
			if result.Measures == nil {
				result.Measures = map[string][]float64{}
			}
			result.Measures[name] = []float64{value}
		}
	}
	return nil
}
