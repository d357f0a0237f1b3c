// Package atomicfile replaces the content of files and nothing else about them,
// so that a crash leaves the old content or the new.
package atomicfile

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

// A Staged is new content that is on disk but not yet in its place.
type Staged struct {
	temporary, path string
	// inPlace is nil where the temporary file can take the file's place.
	inPlace *overwrite
}

// Stage writes data beside the file that path leads to. A new file gets perm.
func Stage(path string, data []byte, perm fs.FileMode) (*Staged, error) {
	return StageAs(path, data, Identity{Mode: perm})
}

// StageAs is Stage with the identity for a new file. An existing one keeps its own.
func StageAs(path string, data []byte, identity Identity) (*Staged, error) {
	path, exists, err := follow(path)
	if err == nil && exists {
		identity, err = IdentityOf(path)
	}
	if err != nil {
		return nil, err
	}
	staged := &Staged{path: path}
	if staged.temporary, err = writeBeside(path, data); err != nil {
		return nil, err
	}
	identity.giveTo(staged.temporary)
	// A rename would part the file from its other names, or from what could not be copied.
	if exists && (Links(path) > 1 || !identity.isOf(staged.temporary)) {
		if staged.inPlace, err = prepareOverwrite(path, data); err != nil {
			staged.Discard()
			return nil, err
		}
	}
	return staged, nil
}

// follow resolves symbolic links, and fails on one that leads nowhere.
func follow(path string) (target string, exists bool, err error) {
	if _, err := os.Lstat(path); errors.Is(err, fs.ErrNotExist) {
		return path, false, nil
	}
	target, err = filepath.EvalSymlinks(path)
	return target, true, err
}

func writeBeside(path string, data []byte) (string, error) {
	file, err := os.CreateTemp(filepath.Dir(path), prefix(path)+"*")
	if err != nil {
		return "", err
	}
	_, err = file.Write(data)
	if err = errors.Join(err, file.Sync(), file.Close()); err != nil {
		_ = os.Remove(file.Name())
	}
	return file.Name(), err
}

// prefix starts the name of all that is staged for path. A digest keeps it short enough for any name.
func prefix(path string) string {
	return fmt.Sprintf(".darn-%.6x-", sha256.Sum256([]byte(filepath.Base(path))))
}

// Sweep mends what a killed process had half written to path, and removes what it
// had staged. A live one that is writing path just then fails to commit.
func Sweep(path string) {
	path, _, err := follow(path)
	if err != nil || mendOverwrite(path) != nil {
		return
	}
	dir, staged := filepath.Dir(path), prefix(path)
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		if strings.HasPrefix(entry.Name(), staged) {
			_ = os.Remove(filepath.Join(dir, entry.Name()))
		}
	}
}

// Commit puts the content in its place.
func (s *Staged) Commit() error {
	if s.inPlace != nil {
		return s.inPlace.commit(s.temporary, s.path)
	}
	return os.Rename(s.temporary, s.path)
}

// Discard removes the content, unless it was committed.
func (s *Staged) Discard() {
	_ = os.Remove(s.temporary)
	if s.inPlace != nil {
		_ = os.Remove(s.inPlace.backup)
	}
}

// Write replaces the file at path.
func Write(path string, data []byte, perm fs.FileMode) error {
	staged, err := Stage(path, data, perm)
	if err != nil {
		return err
	}
	defer staged.Discard()
	return staged.Commit()
}
