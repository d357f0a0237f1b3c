package javascript

import (
	"context"
	"errors"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/darn/darn/internal/lang"
	"github.com/darn/darn/internal/sandbox"
)

// Renew implements lang.Renewer. A runner loads the project's modules anew for each run, so it
// stays unless its configuration has changed, or a file that it loads only once.
func (r *projectRunner) Renew(ctx context.Context, view *sandbox.View, earlier lang.Screen) (lang.Screen, error) {
	s, old := r.newScreen(view), earlier.(*screen)
	var changed []string
	for file, modified := range s.modified {
		if !modified.Equal(old.modified[file]) {
			changed = append(changed, file)
		}
	}
	if !slices.ContainsFunc(changed, isConfiguration) {
		old.servers = slices.DeleteFunc(old.servers, func(sv *server) bool {
			kept := sv.forgets(ctx, changed)
			if kept {
				s.servers = append(s.servers, sv)
			}
			return kept
		})
	}
	// The first trial then starts a new build, as it would after a patch.
	s.builds, s.edited = old.builds, []string{""}
	return s, errors.Join(old.Close(), s.start(ctx))
}

func isConfiguration(file string) bool {
	return strings.Contains(path.Base(file), ".config.") || strings.HasPrefix(path.Base(file), ".")
}

// forgets reports whether the runner is alive, and can load all the files again.
func (s *server) forgets(ctx context.Context, files []string) bool {
	if !s.helper.Running() {
		return false
	}
	pinned, err := s.helper.Call(ctx, lang.WallLimit(time.Second), "pinned")
	return err == nil && !slices.ContainsFunc(pinned[1:], func(file string) bool { return slices.Contains(files, file) })
}

// modificationTimes returns those of the project's code.
func modificationTimes(project lang.Project) map[string]time.Time {
	times := map[string]time.Time{}
	for _, file := range project.Files {
		if !isCode(file) {
			continue
		}
		if info, err := os.Stat(filepath.Join(project.Root, file)); err == nil {
			times[file] = info.ModTime()
		}
	}
	return times
}
