// Package atomicfile replaces files so that a crash leaves the old content or
// the new, never a mixture.
package atomicfile

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"
)

// A Staged is new content that is on disk but not yet in its place.
type Staged struct{ temporary, path string }

// Stage writes data beside path. An existing file lends its mode and owner; a
// new one gets perm.
func Stage(path string, data []byte, perm fs.FileMode) (*Staged, error) {
	file, err := os.CreateTemp(filepath.Dir(path), prefix(path)+"*")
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

// prefix starts the name of all that is staged for path. A digest keeps it short enough for any name.
func prefix(path string) string {
	return fmt.Sprintf(".darn-%.6x-", sha256.Sum256([]byte(filepath.Base(path))))
}

// Sweep removes what a killed process had staged for path. A live one that is
// writing path just then fails to commit.
func Sweep(path string) {
	dir, staged := filepath.Dir(path), prefix(path)
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		if strings.HasPrefix(entry.Name(), staged) {
			_ = os.Remove(filepath.Join(dir, entry.Name()))
		}
	}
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
