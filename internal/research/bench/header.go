package bench

import (
	"fmt"
	"runtime"
	"time"

	"github.com/darn/darn/internal/base/advice"
	"github.com/darn/darn/internal/base/version"
	"github.com/darn/darn/internal/research/runstore"
	"github.com/darn/darn/internal/research/suite"
	"github.com/darn/darn/internal/sandbox"
)

// Header describes a run on this machine, and notes what the machine lacks for it.
func (r *Rig) Header(kind string, data *suite.Data, languages []string, settings map[string]string) (runstore.Header, error) {
	isolation, err := r.Isolation()
	if err != nil {
		return runstore.Header{}, err
	}
	if isolation.Mode != sandbox.ModeNamespaces {
		r.config.Events.Note("without namespaces (%s), code under test could read the fixes in %s", isolation.Reason, data.Path)
	}
	header := runstore.Header{
		Kind: kind, Suite: data.Suite.Name, Data: data.Path, Settings: settings,
		Version: version.String(), Build: version.Build(), Toolchains: map[string]string{}, Isolation: isolation.Mode,
		Machine: fmt.Sprintf("%s/%s, %d cores", runtime.GOOS, runtime.GOARCH, runtime.NumCPU()),
		Started: time.Now().UTC().Truncate(time.Second),
	}
	for _, language := range languages {
		if toolchain, err := r.Toolchain(language); err != nil {
			r.config.Events.Note("the bugs in %s will count as errors: %s", language, advice.Full(err))
		} else {
			header.Toolchains[language] = toolchain
		}
	}
	return header, nil
}
