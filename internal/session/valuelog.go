package session

import (
	"context"
	"errors"
	"io/fs"
	"path/filepath"
	"strings"

	"github.com/darn/darn/internal/lang"
	"github.com/darn/darn/internal/sandbox"
	"github.com/darn/darn/internal/source"
)

// valueLogging gives a patch's probes a file to write to, and reads it after the
// run. Printing would not do: runners swallow output, and cases are judged by it.
type valueLogging struct {
	lang.Runner
	patch source.Patch
}

func (r valueLogging) Run(ctx context.Context, view *sandbox.View, req lang.Request) (lang.Report, error) {
	path := filepath.Join(view.Scratch(), "values.log")
	var placed source.Patch
	for _, change := range r.patch {
		placed = append(placed, change.File.Rewrite(strings.ReplaceAll(change.Text(), lang.ValueLogPath, path))...)
	}
	if err := view.Apply(placed); err != nil {
		return lang.Report{}, err
	}
	report, err := r.Runner.Run(ctx, view, req)
	if err != nil {
		return report, err
	}
	log, err := view.ReadFile(path)
	if report.ValueLog = string(log); errors.Is(err, fs.ErrNotExist) {
		err = nil
	}
	return report, err
}
