package bench

import (
	"context"
	"fmt"
	"os/exec"
	"strings"
	"sync"
	"time"

	"github.com/darn/darn/internal/advice"
	"github.com/darn/darn/internal/lang/all"
)

// Toolchain returns the versions of a language's tools, or says how to get one
// that is missing.
func (r *Rig) Toolchain(language string) (string, error) {
	ask, _ := r.toolchains.LoadOrStore(language, sync.OnceValues(func() (string, error) { return askToolchain(language) }))
	return ask.(func() (string, error))()
}

func askToolchain(name string) (string, error) {
	language, err := all.Named(name)
	if err != nil {
		return "", err
	}
	ctx, cancel := context.WithTimeout(context.Background(), time.Minute)
	defer cancel()
	var versions []string
	for _, tool := range language.Tools() {
		output, err := exec.CommandContext(ctx, tool.Command, tool.VersionArgs...).CombinedOutput()
		if err != nil {
			return "", advice.Wrap(fmt.Errorf("%s cannot be run: %w", tool.Command, err), "%s", tool.Install)
		}
		versions = append(versions, firstLine(string(output)))
	}
	return strings.Join(versions, "; "), nil
}

func firstLine(text string) string {
	line, _, _ := strings.Cut(strings.TrimSpace(text), "\n")
	return strings.TrimSpace(line)
}
