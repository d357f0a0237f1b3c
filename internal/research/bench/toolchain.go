package bench

import (
	"context"
	"fmt"
	"sync"

	"github.com/darn/darn/internal/base/advice"
	"github.com/darn/darn/internal/front/doctor"
	"github.com/darn/darn/internal/lang/all"
)

// Toolchain returns the version of a language's tools, or says how to get one
// that is missing. It asks them once.
func (r *Rig) Toolchain(name string) (string, error) {
	ask, _ := r.toolchains.LoadOrStore(name, sync.OnceValues(func() (string, error) {
		language, err := all.Named(name)
		if err != nil {
			return "", err
		}
		found := doctor.Probe(context.Background(), language)
		if found.Missing != "" {
			return "", advice.Wrap(fmt.Errorf("%s cannot be run", found.Missing), "%s", found.Next)
		}
		return found.Version, nil
	}))
	return ask.(func() (string, error))()
}
