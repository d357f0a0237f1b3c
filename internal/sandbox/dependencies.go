package sandbox

import (
	"context"
	"os"
	"path/filepath"
	"sync"
)

// A dependencyStore spares each view a copy of folders such as node_modules.
type dependencyStore struct {
	mu      sync.Mutex
	janitor *supervisorLink
	copies  map[string]string
}

// share returns a folder with the content of the given one, to which views may
// link: itself if commands cannot write there, else a copy that is made once.
func (s *Sandbox) share(ctx context.Context, folder string) (string, error) {
	if s.proof.stopsWrites() {
		return folder, nil
	}
	return s.dependencies.copyOnce(ctx, folder)
}

func (d *dependencyStore) copyOnce(ctx context.Context, folder string) (string, error) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if shared, ok := d.copies[folder]; ok {
		return shared, nil
	}
	if d.janitor == nil {
		store, err := newTemporaryFolder()
		if err != nil {
			return "", err
		}
		if d.janitor, err = store.supervise(ctx, nil); err != nil {
			return "", err
		}
		d.copies = map[string]string{}
	}
	parent, err := os.MkdirTemp(d.janitor.folder.path, "")
	if err != nil {
		return "", err
	}
	// Node finds a package's siblings only in a folder that is named node_modules.
	shared := filepath.Join(parent, filepath.Base(folder))
	if err := (&copier{from: folder, to: shared}).tree(ctx, folder, shared); err != nil {
		return "", err
	}
	d.copies[folder] = shared
	return shared, nil
}

func (d *dependencyStore) close() error {
	d.mu.Lock()
	defer d.mu.Unlock()
	janitor := d.janitor
	if janitor == nil {
		return nil
	}
	d.janitor, d.copies = nil, nil
	return janitor.close()
}
