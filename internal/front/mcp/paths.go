package mcp

import (
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"

	"github.com/darn/darn/internal/base/advice"
)

// confine returns the real path of a name, which need not exist, if that is in
// the server's folder. A relative name starts from there.
func (s *Server) confine(name string) (string, error) {
	path := filepath.Clean(name)
	if !filepath.IsAbs(path) {
		path = filepath.Join(s.Root, path)
	}
	existing, rest := path, ""
	resolved, err := filepath.EvalSymlinks(existing)
	for err != nil && existing != filepath.Dir(existing) {
		existing, rest = filepath.Dir(existing), filepath.Join(filepath.Base(existing), rest)
		resolved, err = filepath.EvalSymlinks(existing)
	}
	if inside, _ := filepath.Rel(s.Root, resolved); err != nil || !filepath.IsLocal(inside) {
		return "", advice.Wrap(fmt.Errorf("%s is outside %s, or is a link that leads out of it", name, s.Root),
			"This server works only in the folder where it was started.")
	}
	return filepath.Join(resolved, rest), nil
}

// confineTree also follows the links in a folder whose every file is read.
func (s *Server) confineTree(name string) (string, error) {
	top, err := s.confine(name)
	if err != nil {
		return "", err
	}
	seen := map[string]bool{top: true}
	var visit fs.WalkDirFunc
	visit = func(path string, entry fs.DirEntry, err error) error {
		// Whoever reads the folder reports what is missing from it.
		if errors.Is(err, fs.ErrNotExist) {
			return nil
		} else if err != nil || entry.Type()&fs.ModeSymlink == 0 {
			return err
		}
		target, err := s.confine(path)
		if err != nil || seen[target] {
			return err
		}
		seen[target] = true
		return filepath.WalkDir(target, visit)
	}
	return top, filepath.WalkDir(top, visit)
}
