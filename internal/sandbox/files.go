package sandbox

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"
	"time"

	"github.com/darn/darn/internal/base/advice"
	"github.com/darn/darn/internal/source"
)

// maxRead keeps a runaway command's file from exhausting darn's memory.
const maxRead = 256 << 20

// Apply makes the project's files the originals plus patch, taking back the
// previous patch. Each file that it writes gets a modification time later, in
// whole seconds, than any it had before, so that no build or bytecode is stale.
func (v *View) Apply(patch source.Patch) error {
	if err := v.sandbox.MayRunAltered(); err != nil && len(patch) > 0 {
		return err
	}
	v.patching.Lock()
	defer v.patching.Unlock()
	changed := map[string]bool{}
	for _, change := range patch {
		changed[change.File.Path] = true
	}
	for path, original := range v.applied {
		if changed[path] {
			continue
		}
		if err := v.set(path, original.Text, original.Absent); err != nil {
			return fmt.Errorf("restoring %s in the sandbox: %w", path, err)
		}
		delete(v.applied, path)
	}
	for _, change := range patch {
		path := change.File.Path
		if !filepath.IsLocal(path) {
			return fmt.Errorf("%s is outside the project", path)
		}
		v.applied[path] = change.File
		if err := v.set(path, change.Text(), change.Removes); errors.Is(err, syscall.EOVERFLOW) {
			return advice.Wrap(fmt.Errorf("%s or its folder belongs to another user or group, so the sandbox cannot patch it", path),
				"Change its owner, or set DARN_SANDBOX=copy.")
		} else if err != nil {
			return fmt.Errorf("patching %s in the sandbox: %w", path, err)
		}
	}
	return nil
}

func (v *View) set(path, text string, absent bool) error {
	if absent {
		return v.project.files.RemoveAll(path)
	}
	return v.writeNewer(path, text)
}

func (v *View) writeNewer(path, text string) error {
	latest := v.stamps[path]
	if info, err := v.project.files.Stat(path); err == nil && info.ModTime().After(latest) {
		latest = info.ModTime()
	}
	if err := v.project.write(path, []byte(text)); err != nil {
		return err
	}
	stamp := time.Now()
	if stamp.Unix() <= latest.Unix() {
		stamp = time.Unix(latest.Unix()+1, 0)
	}
	v.stamps[path] = stamp
	return v.project.files.Chtimes(path, stamp, stamp)
}

// WriteFile writes a file and its folders. Here and in the other file methods,
// path is as commands see it: relative to Root, or absolute under Root, Scratch
// or a Cache.
func (v *View) WriteFile(path string, data []byte) error {
	a, name, err := v.resolve(path)
	if err != nil {
		return err
	}
	return a.write(name, data)
}

// ReadFile reads a file of the view.
func (v *View) ReadFile(path string) ([]byte, error) {
	a, name, err := v.resolve(path)
	if err != nil {
		return nil, err
	}
	file, size, err := a.openRegular(name, os.O_RDONLY)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	if size > maxRead {
		return nil, fmt.Errorf("%s is larger than %d MiB", path, maxRead>>20)
	}
	data := make([]byte, size)
	_, err = io.ReadFull(file, data)
	return data, err
}

// Glob lists the files of the view that match pattern. They are absolute if it is.
func (v *View) Glob(pattern string) ([]string, error) {
	a, name, err := v.resolve(pattern)
	if err != nil {
		return nil, err
	}
	matches, err := fs.Glob(a.files.FS(), name)
	if filepath.IsAbs(pattern) {
		for i, match := range matches {
			matches[i] = filepath.Join(a.path, match)
		}
	}
	return matches, err
}

// RemoveAll removes a file or folder of the view.
func (v *View) RemoveAll(path string) error {
	a, name, err := v.resolve(path)
	if err != nil {
		return err
	}
	return a.files.RemoveAll(name)
}

func (v *View) resolve(path string) (*area, string, error) {
	if v.closed.Load() {
		return nil, "", ErrClosed
	}
	for _, a := range v.areas() {
		if name, inside := relativeTo(a.path, v.absolute(path)); inside {
			return a, name, nil
		}
	}
	return nil, "", fmt.Errorf("%s is outside the project and its scratch folder", path)
}

func (v *View) absolute(path string) string {
	if filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(v.Root(), path)
}

// write keeps the mode of a file that exists, even a read-only one.
func (a *area) write(name string, data []byte) error {
	if err := a.files.MkdirAll(filepath.Dir(name), 0o755); err != nil {
		return err
	}
	if info, err := a.files.Stat(name); err == nil && info.Mode()&0o200 == 0 {
		if err := a.files.Chmod(name, info.Mode()|0o200); err != nil {
			return err
		}
		defer func() { _ = a.files.Chmod(name, info.Mode()) }()
	}
	file, _, err := a.openRegular(name, os.O_WRONLY|os.O_CREATE|os.O_TRUNC)
	if err != nil {
		return err
	}
	_, err = file.Write(data)
	return errors.Join(err, file.Close())
}

// openRegular does not hang on a named pipe that a command left in a file's place.
func (a *area) openRegular(name string, flag int) (file *os.File, size int64, err error) {
	if file, err = a.files.OpenFile(name, flag|syscall.O_NONBLOCK, 0o644); err != nil {
		return nil, 0, err
	}
	info, err := file.Stat()
	if err == nil && !info.Mode().IsRegular() {
		err = fmt.Errorf("%s is not a regular file", name)
	}
	if err != nil {
		file.Close()
		return nil, 0, err
	}
	return file, info.Size(), nil
}
