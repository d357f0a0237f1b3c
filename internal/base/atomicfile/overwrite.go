package atomicfile

import (
	"bytes"
	"errors"
	"os"
	"path/filepath"
)

// An overwrite writes into the file itself, which is not atomic. So while it
// lasts, both contents lie beside the file under names that Sweep knows.
type overwrite struct {
	before, after []byte
	// backup is a temporary file that holds before.
	backup string
}

func witnesses(path string) (before, after string) {
	stem := filepath.Join(filepath.Dir(path), prefix(path))
	return stem + "before", stem + "after"
}

func prepareOverwrite(path string, data []byte) (*overwrite, error) {
	// A file that cannot be written is found out before anything is committed.
	file, err := os.OpenFile(path, os.O_WRONLY, 0)
	if err != nil {
		return nil, err
	}
	_ = file.Close()
	o := &overwrite{after: data}
	if o.before, err = os.ReadFile(path); err == nil {
		o.backup, err = writeBeside(path, o.before)
	}
	return o, err
}

func (o *overwrite) commit(temporary, path string) error {
	before, after := witnesses(path)
	err := errors.Join(os.Rename(o.backup, before), os.Rename(temporary, after))
	if err == nil {
		if err = writeInto(path, o.after); err != nil && writeInto(path, o.before) != nil {
			return err // The witnesses stay for Sweep.
		}
	}
	_, _ = os.Remove(after), os.Remove(before)
	return err
}

// writeInto truncates last, so that going back needs no free space.
func writeInto(path string, data []byte) error {
	file, err := os.OpenFile(path, os.O_WRONLY, 0)
	if err != nil {
		return err
	}
	info, err := file.Stat()
	if err == nil {
		_, err = file.Write(data)
	}
	if err == nil {
		err = file.Truncate(int64(len(data)))
		// Writing clears the set-user-id bit.
		_ = file.Chmod(info.Mode())
	}
	return errors.Join(err, file.Sync(), file.Close())
}

// mendOverwrite takes back an overwrite that was cut short. A file that somebody
// has edited since is no mixture, and stays.
func mendOverwrite(path string) error {
	var contents [3][]byte
	before, after := witnesses(path)
	for i, name := range []string{before, after, path} {
		var err error
		if contents[i], err = os.ReadFile(name); errors.Is(err, os.ErrNotExist) {
			return nil
		} else if err != nil {
			return err
		}
	}
	if !isMixture(contents[2], contents[0], contents[1]) {
		return nil
	}
	return writeInto(path, contents[0])
}

func isMixture(data, a, b []byte) bool {
	for i, c := range data {
		if (i >= len(a) || a[i] != c) && (i >= len(b) || b[i] != c) {
			return false
		}
	}
	return len(data) >= min(len(a), len(b)) && !bytes.Equal(data, a) && !bytes.Equal(data, b)
}
