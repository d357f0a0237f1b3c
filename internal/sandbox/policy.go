package sandbox

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/darn/darn/internal/base/advice"
)

// A policy says what a view's commands may change and reach. All paths are real.
type policy struct {
	// Own are the view's folders, and Granted those of Config.Writable.
	Own, Granted []string
	// Original is the project's own folder.
	Original string
	// Temporary is the view's TMPDIR.
	Temporary string
	Network   bool
	// Unconfined lets through what cannot be judged.
	Unconfined bool
	// Namespaced says that namespaces do the denying, so that denials are only recorded.
	Namespaced bool
	// Trace also records the files in Original that are read.
	Trace  bool
	Layers layers
}

func (p *policy) owns(path string) bool {
	return slices.ContainsFunc(p.Own, func(folder string) bool { return within(folder, path) })
}

// grants keeps the project out of a grant of a folder above it, such as /tmp.
func (p *policy) grants(path string) bool {
	return slices.ContainsFunc(p.Granted, func(folder string) bool {
		return within(folder, path) && (within(p.Original, folder) || !within(p.Original, path))
	})
}

// within is contains for paths that are clean and absolute, and allocates nothing.
func within(folder, path string) bool {
	rest, ok := strings.CutPrefix(path, folder)
	return ok && (rest == "" || rest[0] == '/' || folder == "/")
}

// grantedPaths resolves Config.Writable.
func grantedPaths(paths []string) ([]string, error) {
	var granted []string
	for _, given := range paths {
		path, err := filepath.Abs(given)
		if err == nil {
			path, err = filepath.EvalSymlinks(path)
		}
		if err != nil {
			return nil, advice.Wrap(fmt.Errorf("--writable %s: %w", given, err), "Name a file or folder that exists, such as the one that will hold it.")
		}
		if given == "" || path == "/" {
			return nil, advice.Wrap(fmt.Errorf("--writable %q names no single file or folder", given), "Name what the tests write to.")
		}
		granted = append(granted, path)
	}
	return granted, nil
}

// nearestFolder returns the closest folder above path that exists.
func nearestFolder(path string) string {
	for {
		path = filepath.Dir(path)
		if info, err := os.Stat(path); err == nil && info.IsDir() || path == filepath.Dir(path) {
			return path
		}
	}
}
