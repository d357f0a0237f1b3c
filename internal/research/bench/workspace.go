package bench

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"syscall"

	"github.com/darn/darn/internal/base/advice"
	"github.com/darn/darn/internal/research/suite"
)

const (
	workspacePrefix = "darn-exports-"
	// workspaceMark proves that a folder is darn's. It is made once the folder is locked.
	workspaceMark = "darn-exports.mark"
)

// A workspace is the temporary folder of exported tasks. Its owner holds a lock
// on it, which tells a folder in use from the leftovers of a killed run.
type workspace struct {
	path string
	lock *os.File
}

func newWorkspace() (*workspace, error) {
	for _, path := range workspaces() {
		if lock, err := lockFolder(path); err == nil {
			_ = removeWorkspace(path)
			lock.Close()
		}
	}
	made, err := os.MkdirTemp(tempFolder(), workspacePrefix)
	if err != nil {
		return nil, advice.Wrap(err, "Set TMPDIR to a folder that you can write to.")
	}
	w := &workspace{path: made}
	w.lock, _ = lockFolder(made) // Where locks do not work, no other run gets one either.
	if err := os.WriteFile(filepath.Join(made, workspaceMark), nil, 0o600); err != nil {
		return nil, errors.Join(err, w.close())
	}
	return w, nil
}

func (w *workspace) close() error {
	defer w.lock.Close()
	return removeWorkspace(w.path)
}

// removeWorkspace removes the mark last, so that the next run can finish the job after a kill.
func removeWorkspace(path string) error {
	entries, _ := os.ReadDir(path)
	for _, entry := range entries {
		if entry.Name() != workspaceMark {
			_ = os.RemoveAll(filepath.Join(path, entry.Name()))
		}
	}
	return os.RemoveAll(path)
}

func tempFolder() string {
	absolute, _ := filepath.Abs(os.TempDir())
	if resolved, err := filepath.EvalSymlinks(absolute); err == nil {
		return resolved
	}
	return absolute
}

// workspaces lists those of all of this user's runs on the machine.
func workspaces() []string {
	var paths []string
	temp := tempFolder()
	for _, name := range suite.Names(temp) {
		if strings.HasPrefix(name, workspacePrefix) && suite.Exists(temp, name, workspaceMark) {
			paths = append(paths, filepath.Join(temp, name))
		}
	}
	return paths
}

func lockFolder(path string) (*os.File, error) {
	folder, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	if err := syscall.Flock(int(folder.Fd()), syscall.LOCK_EX|syscall.LOCK_NB); err != nil {
		folder.Close()
		return nil, err
	}
	return folder, nil
}
