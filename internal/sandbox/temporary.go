package sandbox

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"time"

	"github.com/darn/darn/internal/base/advice"
)

const (
	temporaryPrefix = "darn-view-"
	// lockFile proves that a folder is darn's, and its lock that it is in use.
	lockFile = "darn.lock"
	// staleAge covers the moment between making the lock file and locking it.
	staleAge = time.Minute
)

// A temporaryFolder is locked for as long as the darn that made it lives.
type temporaryFolder struct {
	path string
	lock *os.File
}

func newTemporaryFolder() (*temporaryFolder, error) {
	path, err := os.MkdirTemp("", temporaryPrefix)
	if err == nil {
		path, err = filepath.Abs(path)
	}
	if err == nil {
		path, err = filepath.EvalSymlinks(path)
	}
	if err != nil {
		return nil, advice.Wrap(err, "Set TMPDIR to a folder that you can write to.")
	}
	t := &temporaryFolder{path: path}
	if t.lock, err = os.Create(filepath.Join(path, lockFile)); err != nil {
		return nil, errors.Join(err, t.remove())
	}
	_ = tryLock(t.lock) // Where locks do not work, no sweep gets one either.
	return t, nil
}

// supervise hands the folder to a new supervisor, which removes it at its end.
func (t *temporaryFolder) supervise(ctx context.Context, rules *policy) (*supervisorLink, error) {
	link, err := startSupervisor(ctx, syscall.SysProcAttr{}, setup{Temporary: t.path, Policy: rules})
	if err != nil {
		return nil, errors.Join(err, t.remove())
	}
	link.folder = t
	return link, nil
}

func (t *temporaryFolder) remove() error {
	defer t.lock.Close()
	return removeTree(t.path)
}

func tryLock(file *os.File) error {
	return syscall.Flock(int(file.Fd()), syscall.LOCK_EX|syscall.LOCK_NB)
}

// sweepStaleFolders removes the copies that outlived both darn and their
// supervisor, as after a power cut.
func sweepStaleFolders() {
	entries, _ := os.ReadDir(os.TempDir())
	for _, entry := range entries {
		if entry.IsDir() && strings.HasPrefix(entry.Name(), temporaryPrefix) {
			sweepIfStale(filepath.Join(os.TempDir(), entry.Name()))
		}
	}
}

func sweepIfStale(folder string) {
	lock, err := os.OpenFile(filepath.Join(folder, lockFile), os.O_RDWR|syscall.O_NOFOLLOW|syscall.O_NONBLOCK, 0)
	if err != nil {
		return
	}
	defer lock.Close()
	info, err := lock.Stat()
	if err != nil || time.Since(info.ModTime()) < staleAge {
		return
	}
	if owner, ok := info.Sys().(*syscall.Stat_t); ok && int(owner.Uid) == os.Geteuid() && tryLock(lock) == nil {
		_ = removeTree(folder)
	}
}

// removeTree also removes the read-only folders that tests and Go's module cache leave.
func removeTree(path string) error {
	if os.RemoveAll(path) == nil {
		return nil
	}
	_ = filepath.WalkDir(path, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.IsDir() {
			_ = os.Chmod(path, 0o700)
		}
		return nil
	})
	return os.RemoveAll(path)
}
