package shelf

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"syscall"
	"time"

	"github.com/darn/darn/internal/base/advice"
	"github.com/darn/darn/internal/base/atomicfile"
)

// A journal lists the applied patches, oldest first. An entry is written before
// its files are, so that an apply which was cut short can be finished or undone.
type journal struct {
	Version int      `json:"version"`
	Applied [][]File `json:"applied"`
}

const maxUndos = 20

// Apply writes all the files or none. It refuses if one has changed since the
// patch was made.
func (s *Shelf) Apply(files []File) error {
	return s.withJournal(func(j *journal) error {
		files, err := s.withIdentities(files)
		if err != nil {
			return err
		}
		pending, err := s.pending(files, "the patch was made", "Run darn fix again.")
		if err != nil {
			return err
		}
		if len(pending) == 0 {
			return advice.Wrap(errors.New("the patch is already applied"), "darn undo takes it back.")
		}
		earlier := *j
		if n := len(j.Applied); n == 0 || !slices.EqualFunc(j.Applied[n-1], files, sameChange) {
			j.Applied = append(j.Applied[max(0, n+1-maxUndos):], files)
		}
		if err := s.write(journalName, j); err != nil {
			return err
		}
		if err = s.replace(pending); err != nil {
			_ = s.write(journalName, earlier) // An entry that stays is harmless: its undo changes nothing.
		}
		return err
	})
}

// withIdentities notes what undo must give back to the files that are about to be deleted.
func (s *Shelf) withIdentities(files []File) ([]File, error) {
	files = slices.Clone(files)
	for i, f := range files {
		path := filepath.Join(s.Root, f.Path)
		info, err := os.Lstat(path)
		if err != nil || f.After != nil {
			continue
		}
		if info.Mode()&fs.ModeSymlink != 0 || atomicfile.Links(path) > 1 {
			return nil, advice.Wrap(fmt.Errorf("the patch deletes %s, a link that undo could not bring back, so nothing was written", f.Path),
				"Remove it yourself, and run darn apply again.")
		}
		if files[i].Identity, err = atomicfile.IdentityOf(path); err != nil {
			return nil, err
		}
	}
	return files, nil
}

// sameChange ignores identities, since an apply that was cut short may have deleted the file already.
func sameChange(a, b File) bool {
	a.Identity = b.Identity
	return reflect.DeepEqual(a, b)
}

// Undo takes back the last applied patch and returns its files. It refuses if
// one has changed since.
func (s *Shelf) Undo() (files []File, err error) {
	err = s.withJournal(func(j *journal) error {
		if len(j.Applied) == 0 {
			return advice.Wrap(errors.New("there is nothing to undo"), "Only a patch that darn applied can be taken back.")
		}
		files = j.Applied[len(j.Applied)-1]
		pending, err := s.pending(reversed(files), "the patch was applied", "Undoing would lose that work. Take the patch back by hand.")
		if err == nil {
			err = s.replace(pending)
		}
		if err != nil {
			return err
		}
		j.Applied = j.Applied[:len(j.Applied)-1]
		return s.write(journalName, j)
	})
	return files, err
}

// reversed returns the files that take files back. One to remove has no After.
func reversed(files []File) []File {
	var back []File
	for _, f := range files {
		undo := File{Path: f.Path, Before: f.After, New: f.After == nil, Identity: f.Identity}
		if !f.New {
			undo.After = append([]byte{}, f.Before...)
		}
		back = append(back, undo)
	}
	return back
}

// withJournal runs change under a lock that keeps a second darn out.
func (s *Shelf) withJournal(change func(*journal) error) error {
	if err := os.MkdirAll(s.dir, 0o700); err != nil {
		return advice.Wrap(err, "Set DARN_STATE_DIR to a folder that you can write.")
	}
	lock, err := os.Open(s.dir)
	if err != nil {
		return err
	}
	defer lock.Close()
	if err := syscall.Flock(int(lock.Fd()), syscall.LOCK_EX); err != nil {
		return err
	}
	j := journal{Version: formatVersion}
	if _, err := s.read(journalName, &j); err != nil {
		return err
	}
	s.sweep(j)
	return change(&j)
}

// sweep clears up after an apply or an undo that was killed, whose entry is always the last.
func (s *Shelf) sweep(j journal) {
	atomicfile.Sweep(filepath.Join(s.dir, journalName))
	if n := len(j.Applied); n > 0 {
		for _, f := range j.Applied[n-1] {
			atomicfile.Sweep(filepath.Join(s.Root, f.Path))
		}
	}
}

// pending returns the files that still have their Before, and fails on one that
// has neither that nor its After.
func (s *Shelf) pending(files []File, since, next string) ([]File, error) {
	var pending []File
	for _, f := range files {
		if !filepath.IsLocal(f.Path) {
			return nil, advice.Wrap(fmt.Errorf("%s is outside the project", f.Path), "The stored patch is damaged. Run darn fix again.")
		}
		now, err := os.ReadFile(filepath.Join(s.Root, f.Path))
		absent := errors.Is(err, fs.ErrNotExist)
		switch {
		case err != nil && !absent:
			return nil, advice.Wrap(err, "Check that you have permission to read it.")
		case absent == f.New && bytes.Equal(now, f.Before):
			pending = append(pending, f)
		case absent != (f.After == nil) || !bytes.Equal(now, f.After):
			return nil, advice.Wrap(fmt.Errorf("%s has changed since %s, so nothing was written", f.Path, since), "%s", next)
		}
	}
	return pending, nil
}

// replace puts all new content on disk before it moves any into place, so that
// a full disk or a folder that cannot be written changes nothing.
func (s *Shelf) replace(files []File) error {
	s.outwait(files)
	steps := make([]func() error, len(files))
	for i, f := range files {
		path := filepath.Join(s.Root, f.Path)
		if f.After == nil {
			steps[i] = func() error { return os.Remove(path) }
			continue
		}
		staged, err := stage(path, f)
		if err != nil {
			return advice.Wrap(fmt.Errorf("cannot write %s, so nothing was written: %w", f.Path, err), "Check its permissions and its folder's, and the free space.")
		}
		defer staged.Discard()
		steps[i] = staged.Commit
	}
	for i, step := range steps {
		if err := step(); err != nil {
			if i > 0 {
				err = errors.Join(err, s.replace(reversed(slices.Clone(files[:i]))))
			}
			return advice.Wrap(err, "Check the file's permissions.")
		}
	}
	return nil
}

func stage(path string, f File) (*atomicfile.Staged, error) {
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return nil, err
	}
	f.Mode = cmp.Or(f.Mode, 0o644)
	return atomicfile.StageAs(path, f.After, f.Identity)
}

// outwait lets the second pass in which any of the files last changed. Python's
// bytecode knows its source only by that second and its size.
func (s *Shelf) outwait(files []File) {
	const tick = 20 * time.Millisecond // File times come from a coarser clock.
	var wait time.Duration
	for _, f := range files {
		if info, err := os.Stat(filepath.Join(s.Root, f.Path)); err == nil {
			wait = max(wait, time.Until(info.ModTime().Truncate(time.Second).Add(time.Second+tick)))
		}
	}
	time.Sleep(min(wait, time.Second+tick))
}
