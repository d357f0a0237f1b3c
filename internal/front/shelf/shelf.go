// Package shelf keeps each project's last result outside the project, and is the
// only code that writes a patch to the user's files or takes it back.
package shelf

import (
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/darn/darn/internal/base/advice"
	"github.com/darn/darn/internal/base/atomicfile"
	"github.com/darn/darn/internal/base/userdir"
	"github.com/darn/darn/internal/repair"
	"github.com/darn/darn/internal/source"
)

// formatVersion is that of every file on a shelf.
const formatVersion = 1

// The files on a shelf.
const (
	recordName  = "last.json"
	pointerName = "project.json"
	journalName = "applied.json"
)

// A Shelf is the store of one project.
type Shelf struct {
	Root string
	dir  string
}

// A Record is a stored result.
type Record struct {
	Version int            `json:"version"`
	Time    time.Time      `json:"time"`
	Result  *repair.Result `json:"result"`
	// Patches holds the exact bytes of each of the result's patches.
	Patches []Stored `json:"patches"`
	// Update holds those of its update of the tests.
	Update []File `json:"update,omitempty"`
	Terms
	// Later is nil while this is the project's last run.
	Later *Later `json:"later,omitempty"`
}

// A Stored is a patch as the whole content of its files, before and after.
type Stored struct {
	Files []File `json:"files"`
	// Tests are the new test files that belong with it.
	Tests []File `json:"tests,omitempty"`
}

// With returns the patch's files, and after them its tests if they are wanted.
func (s Stored) With(tests bool) []File {
	if tests {
		return slices.Concat(s.Files, s.Tests)
	}
	return s.Files
}

// A File is one file's part in a patch.
type File struct {
	Path   string `json:"path"`
	Before []byte `json:"before"`
	// After is nil for a file to delete.
	After []byte `json:"after"`
	// New says that the file did not exist before.
	New bool `json:"new,omitempty"`
	// Identity is the one that a deleted file had, for its undo.
	atomicfile.Identity
}

// Store returns the stored form of a patch.
func Store(patch repair.Patch) Stored {
	var stored Stored
	for _, change := range patch.Edits {
		file := File{Path: change.File.Path, Before: []byte(change.File.Text), New: change.File.Absent}
		if !change.Removes {
			file.After = []byte(change.Text())
		}
		stored.Files = append(stored.Files, file)
	}
	for _, test := range patch.Tests {
		stored.Tests = append(stored.Tests, File{Path: test.Path, After: []byte(test.Text), New: true})
	}
	return stored
}

// Diff returns the unified diff of files, with paths under prefix.
func Diff(files []File, prefix string) string { return Edits(files).Diff(prefix) }

// Edits returns the patch that files stand for.
func Edits(files []File) source.Patch {
	var patch source.Patch
	for _, f := range files {
		before := &source.File{Path: f.Path, Text: string(f.Before), Absent: f.New}
		patch = append(patch, before.Become(&source.File{Text: string(f.After), Absent: f.After == nil})...)
	}
	return patch
}

// Open returns the shelf of the project at root.
func Open(root string) (*Shelf, error) {
	state, err := userdir.State()
	if err != nil {
		return nil, err
	}
	return &Shelf{Root: root, dir: filepath.Join(state, "projects", fmt.Sprintf("%.12x", sha256.Sum256([]byte(root))))}, nil
}

// A pointer says which project darn last repaired from a folder.
type pointer struct {
	Version int    `json:"version"`
	Root    string `json:"root"`
}

// Find returns the shelf of the project that darn last repaired from dir, or
// else of the nearest project that holds dir.
func Find(dir string) (*Shelf, error) {
	for at := dir; ; at = filepath.Dir(at) {
		here, err := Open(at)
		if err != nil {
			return nil, err
		}
		var p pointer
		found, err := here.read(pointerName, &p)
		if err != nil {
			return nil, err
		}
		if inside, _ := filepath.Rel(p.Root, dir); found && (at == dir || filepath.IsLocal(inside)) {
			return Open(p.Root)
		}
		if at == filepath.Dir(at) {
			return nil, advice.Wrap(fmt.Errorf("there is no result for %s", dir), "Run darn fix first.")
		}
	}
}

// Save makes result the project's last, to be found from the project and from
// workDir. One with nothing to apply leaves earlier patches to be read, but out of date.
func (s *Shelf) Save(result *repair.Result, terms Terms, workDir string) error {
	record := &Record{Version: formatVersion, Time: time.Now(), Result: result}
	for _, patch := range result.Patches {
		record.Patches, record.Terms = append(record.Patches, Store(patch)), terms
	}
	if update := result.TestUpdate; update != nil {
		record.Update, record.Terms = Store(repair.Patch{Edits: update.Edits}).Files, terms
	}
	searched := result.Status == repair.Unfixed && result.Rejection == ""
	if len(result.Patches) == 0 && !searched || result.AlreadyApplied {
		if last, err := s.Last(); err == nil && len(last.Patches) > 0 {
			record, last.Later = last, &Later{result.Status, record.Time}
		} else if _, err := Find(workDir); err != nil {
			return nil //nolint:nilerr // Nothing is stored that this run could outdate.
		}
	}
	from, err := Open(workDir)
	if err != nil {
		return err
	}
	if err := s.write(recordName, record); err != nil {
		return err
	}
	if err := s.write(pointerName, pointer{formatVersion, s.Root}); err != nil {
		return err
	}
	return from.write(pointerName, pointer{formatVersion, s.Root})
}

// Last returns the project's last result.
func (s *Shelf) Last() (*Record, error) {
	var record Record
	found, err := s.read(recordName, &record)
	if err == nil && (!found || record.Result == nil || len(record.Patches) != len(record.Result.Patches)) {
		err = advice.Wrap(fmt.Errorf("there is no result for %s", s.Root), "Run darn fix first.")
	}
	return &record, err
}

func (s *Shelf) read(name string, into any) (found bool, err error) {
	path := filepath.Join(s.dir, name)
	data, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return false, nil
	}
	var header struct{ Version int }
	if err == nil {
		err = json.Unmarshal(data, &header)
	}
	if header.Version > formatVersion {
		return false, advice.Wrap(fmt.Errorf("%s was written by a newer darn", path), "Upgrade darn.")
	}
	if err == nil {
		err = json.Unmarshal(data, into)
	}
	if err != nil {
		return false, advice.Wrap(fmt.Errorf("cannot read %s: %w", path, err), "Remove it, and run darn fix again.")
	}
	return true, nil
}

func (s *Shelf) write(name string, value any) error {
	data, err := json.Marshal(value)
	if err == nil {
		err = os.MkdirAll(s.dir, 0o700)
	}
	if err == nil {
		err = atomicfile.Write(filepath.Join(s.dir, name), data, 0o600)
	}
	if err != nil {
		return advice.Wrap(fmt.Errorf("cannot store the result: %w", err), "Free some space, or set DARN_STATE_DIR to a folder that you can write.")
	}
	return nil
}
