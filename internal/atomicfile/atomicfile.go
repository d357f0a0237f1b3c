// Package atomicfile replaces files so that a crash leaves the old content or
// the new, never a mixture.
package atomicfile

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"
)

// A Staged is new content that is on disk but not yet in its place.
type Staged struct{ temporary, path string }

// Stage writes data beside path. An existing file lends its mode and owner; a
// new one gets perm.
func Stage(path string, data []byte, perm fs.FileMode) (*Staged, error) {
	file, err := os.CreateTemp(filepath.Dir(path), ".darn-*")
	if err != nil {
		return nil, err
	}
	if info, err := os.Stat(path); err == nil {
		perm = info.Mode()
		if owner, ok := info.Sys().(*syscall.Stat_t); ok {
			// Only root may give a file away, and only root needs to.
			_ = file.Chown(int(owner.Uid), int(owner.Gid))
		}
	}
	_, err = file.Write(data)
	staged := &Staged{file.Name(), path}
	if err = errors.Join(err, file.Chmod(perm), file.Sync(), file.Close()); err != nil {
		staged.Discard()
		return nil, err
	}
	return staged, nil
}

// Commit puts the content in its place.
func (s *Staged) Commit() error { return os.Rename(s.temporary, s.path) }

// Discard removes the content, unless it was committed.
func (s *Staged) Discard() { _ = os.Remove(s.temporary) }

// Write replaces the file at path.
func Write(path string, data []byte, perm fs.FileMode) error {
	staged, err := Stage(path, data, perm)
	if err != nil {
		return err
	}
	defer staged.Discard()
	return staged.Commit()
}
