package bench

import (
	"errors"
	"os"
	"path/filepath"
	"syscall"
)

const workspacePrefix = "darn-bench-"

// An area is one of a workspace's two folders of exported tasks.
type area string

const (
	// open holds bugs and candidates.
	open area = "subjects"
	// secret holds references and held-out tests, and is hidden from what runs in open.
	secret area = "scoring"
)

// A workspace is a temporary folder. Its owner holds a lock on it, which lets a
// later run tell the leftovers of a killed one from a folder in use.
type workspace struct {
	root string
	lock *os.File
}

func newWorkspace() (*workspace, error) {
	sweepWorkspaces()
	made, err := os.MkdirTemp("", workspacePrefix)
	if err != nil {
		return nil, err
	}
	w := &workspace{}
	if w.root, err = filepath.EvalSymlinks(made); err == nil {
		w.lock, err = lockFolder(w.root)
	}
	if err == nil {
		// The areas come last: the sweep leaves alone a folder that lacks them.
		err = errors.Join(os.Mkdir(w.path(open), 0o755), os.Mkdir(w.path(secret), 0o755))
	}
	if err != nil {
		os.RemoveAll(made)
		return nil, err
	}
	return w, nil
}

func (w *workspace) path(a area) string { return filepath.Join(w.root, string(a)) }

func (w *workspace) close() error { return errors.Join(os.RemoveAll(w.root), w.lock.Close()) }

// secretAreas lists the secret areas of all of this user's runs on the machine.
func secretAreas() []string {
	temp, _ := filepath.EvalSymlinks(os.TempDir())
	areas, _ := filepath.Glob(filepath.Join(temp, workspacePrefix+"*", string(secret)))
	return areas
}

func sweepWorkspaces() {
	for _, area := range secretAreas() {
		if lock, err := lockFolder(filepath.Dir(area)); err == nil {
			os.RemoveAll(filepath.Dir(area))
			lock.Close()
		}
	}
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
