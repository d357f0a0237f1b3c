package cpp

import (
	"github.com/darn/darn/internal/lang/kit/cc"
	"github.com/darn/darn/internal/source"
)

// Probe implements lang.Prober.
func (Language) Probe(tests *source.File, log string, calls []string) (string, []source.Edit) {
	return cc.Probe(tests, log, calls)
}
