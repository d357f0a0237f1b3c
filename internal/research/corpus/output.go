package corpus

import (
	"compress/gzip"
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"syscall"

	"github.com/darn/darn/internal/base/advice"
)

// pendingFile holds the kept pairs until they have splits.
const pendingFile = "pending.jsonl.gz"

// An output is a data set being written in a hidden folder beside its destination.
type output struct {
	staging, destination string
	files                map[string]compressedFile
}

type compressedFile struct {
	*gzip.Writer
	file *os.File
}

func (f compressedFile) close() error { return errors.Join(f.Close(), f.file.Close()) }

func newOutput(destination string) (*output, error) {
	parent := filepath.Dir(destination)
	err := os.MkdirAll(parent, 0o755)
	o := &output{destination: destination, files: map[string]compressedFile{}}
	if err == nil {
		o.staging, err = os.MkdirTemp(parent, ".darn-corpus-")
	}
	if err != nil {
		return nil, advice.Wrap(err, "Name a folder that you can write.")
	}
	return o, nil
}

// write appends one line to a file.
func (o *output) write(name string, value any) error {
	if _, open := o.files[name]; !open {
		file, err := os.Create(filepath.Join(o.staging, name))
		if err != nil {
			return err
		}
		o.files[name] = compressedFile{gzip.NewWriter(file), file}
	}
	return writeLine(o.files[name], value)
}

// finishPending closes the pending pairs and returns their path.
func (o *output) finishPending() (path string, err error) {
	if f, open := o.files[pendingFile]; open {
		err = f.close()
		delete(o.files, pendingFile)
	}
	return filepath.Join(o.staging, pendingFile), err
}

func (o *output) commit(counts Counts) error {
	summary, err := json.MarshalIndent(counts, "", "  ")
	for name, f := range o.files {
		err = errors.Join(err, f.close())
		delete(o.files, name)
	}
	err = errors.Join(err, os.RemoveAll(filepath.Join(o.staging, pendingFile)),
		os.WriteFile(filepath.Join(o.staging, "curation.json"), append(summary, '\n'), 0o644), os.Chmod(o.staging, 0o755))
	if err != nil {
		return err
	}
	// os.Rename refuses a folder in its way, even an empty one.
	_ = syscall.Rmdir(o.destination)
	return os.Rename(o.staging, o.destination)
}

func (o *output) discard() {
	for _, f := range o.files {
		_ = f.close()
	}
	_ = os.RemoveAll(o.staging)
}
