package verify

import (
	"time"

	"github.com/darn/darn/internal/lang"
)

// A Baseline is how the tests go before any patch.
type Baseline struct {
	lang.Report
	// Failing lists the tests to repair: those that fail every time, within --focus.
	// It may be empty while BuildError is set.
	Failing []lang.Result `json:"failing"`
	// Passing lists the ids of the tests that a patch must not break.
	Passing []string `json:"passing"`
	// Flaky lists tests that both passed and failed. They decide nothing.
	Flaky []string `json:"flaky,omitempty"`
	// Coverage is by test id, and nil where the runner gives none.
	Coverage map[string]lang.Coverage `json:"coverage,omitempty"`
	// Duration is the wall-clock time of the test command.
	Duration time.Duration `json:"nanoseconds"`
}

// Red reports whether there is anything to repair.
func (b *Baseline) Red() bool { return len(b.Failing) > 0 || b.BuildError != "" }
