package bench

import (
	"context"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/darn/darn/internal/base/advice"
	"github.com/darn/darn/internal/project"
	"github.com/darn/darn/internal/rate"
	"github.com/darn/darn/internal/research/runstore"
	"github.com/darn/darn/internal/research/suite"
	"github.com/darn/darn/internal/sandbox"
	"github.com/darn/darn/internal/source"
)

// referencePatch returns the patch from a task's files to its reference.
func referencePatch(task suite.Task) (patch source.Patch) {
	version := func(files suite.Files, path string) *source.File {
		text, exists := files[path]
		file := source.NewFile(path, text)
		file.Absent = !exists
		return file
	}
	for _, path := range task.Changed() {
		patch = append(patch, version(task.Files, path).Become(version(task.Fix, path))...)
	}
	return patch
}

// timePlainRun times the project's own command, typed into a shell, on the
// reference: a red run may end early, or never. Like the repair, it starts from a fresh export.
func (c *Case) timePlainRun(ctx context.Context, posed *runstore.Posed) error {
	return c.rig.withView(ctx, c.Task.Reference(), func(s *project.Subject, view *sandbox.View) error {
		exit, err := view.Run(ctx, sandbox.Command{Argv: []string{"sh", "-c", s.Runner.Command()}, Timeout: runTimeout})
		// A command that fails for a reason of its own has not run the suite.
		if err == nil && (exit.OK() || exit.Code == 1 && c.setAside != nil) {
			posed.PlainSeconds, posed.PlainCPU = exit.Wall.Seconds(), exit.CPU.Seconds()
		} else if err == nil {
			c.rig.config.Events.Note("%s: no plain run was timed, since %s fails with the fix: %s", c.ID, s.Runner.Command(), gist(exit.Stderr+exit.Stdout))
		}
		return err
	})
}

// namesStaleTest reports whether a doubt names a test that fails, by its id or
// that of a test around it, or names a test file that the commit changes.
func namesStaleTest(doubts []rate.Doubt, failing, changed []string) bool {
	within := func(id, outer string) bool {
		rest, ok := strings.CutPrefix(id, outer)
		return ok && (rest == "" || strings.ContainsAny(rest[:1], "/["))
	}
	for _, doubt := range doubts {
		for _, name := range doubt.Tests {
			file, line, _ := strings.Cut(name, ":")
			if slices.ContainsFunc(failing, func(id string) bool { return within(id, name) }) ||
				slices.Contains(changed, file) && strings.Trim(line, "0123456789") == "" {
				return true
			}
		}
	}
	return false
}

// Export returns the Method that writes each case to a folder of its own under
// dir, as a repair would get it, and repairs nothing.
func Export(dir string) Method {
	return func(_ context.Context, c *Case, result *runstore.Result) error {
		folder := filepath.Join(dir, url.PathEscape(strings.ReplaceAll(c.ID, "/", "-")))
		err := os.MkdirAll(dir, 0o755)
		if err == nil {
			err = os.Mkdir(folder, 0o755)
		}
		if err != nil {
			return advice.Wrap(fmt.Errorf("cannot export the case: %w", err), "Name a new folder with --export-cases.")
		}
		if _, err := c.Task.Export(folder); err != nil {
			_ = os.RemoveAll(folder)
			return err
		}
		result.Status = runstore.Valid
		return nil
	}
}
