package mine

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"strings"

	"github.com/darn/darn/internal/base/advice"
	"github.com/darn/darn/internal/research/suite/commits"
	"github.com/darn/darn/internal/source"
)

const rejectedHeader = "commit\treason\n"

// A table is a file of tab-separated rows that grows by a whole line at a time,
// so that a run may be killed at any moment.
type table struct {
	path string
	// pending goes before the next row: the header, or a final newline that is missing.
	pending string
	text    string
}

func openTable(path, header string) (*table, error) {
	data, err := os.ReadFile(path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, advice.Wrap(err, "Name another file with --out.")
	}
	t := &table{path: path, text: source.Decode(data)}
	switch {
	case len(data) == 0:
		t.pending = header
	case !strings.HasPrefix(t.text+"\n", header) || strings.Contains(string(data), "\x00"):
		return nil, advice.Wrap(fmt.Errorf("%s is there, but is not a list as darn corpus mine writes it", path), "Name another file with --out.")
	case !strings.HasSuffix(t.text, "\n"):
		t.pending = "\n"
	}
	return t, nil
}

// names reports whether the file held the commit when it was opened.
func (t *table) names(commit string) bool { return strings.Contains(t.text, commit+"\t") }

func (t *table) add(line string) error {
	file, err := os.OpenFile(t.path, os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o644)
	if err == nil {
		_, err = file.WriteString(t.pending + line)
		err = errors.Join(err, file.Close())
	}
	if err != nil {
		return advice.Wrap(err, "Name a file in a folder that you can write to with --out.")
	}
	t.pending = ""
	return nil
}

// openOutput opens the list, and beside it the file of commits that are no fixes.
func openOutput(path string) (kept, rejected *table, err error) {
	if kept, err = openTable(path, commits.Header); err != nil {
		return nil, nil, err
	}
	if rejected, err = openTable(path+".rejected", rejectedHeader); err != nil {
		return nil, nil, err
	}
	// This finds out now whether the list can be written, not after the first fix.
	return kept, rejected, kept.add("")
}
