package suite

import (
	"bytes"
	"cmp"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/darn/darn/internal/lang"
)

// Names lists a folder's entries, sorted. A folder that is not there has none.
func Names(dir string) []string {
	entries, _ := os.ReadDir(dir)
	names := make([]string, 0, len(entries))
	for _, entry := range entries {
		// Archives made on macOS carry a hidden "._" twin of every file.
		if !strings.HasPrefix(entry.Name(), ".") {
			names = append(names, entry.Name())
		}
	}
	return names
}

// Exists reports whether the joined path does.
func Exists(elements ...string) bool {
	_, err := os.Stat(filepath.Join(elements...))
	return err == nil
}

// ReadFiles reads the given paths under dir, or their gzipped versions.
func ReadFiles(dir string, paths ...string) (Files, error) {
	files := Files{}
	for _, path := range paths {
		data, err := readFile(filepath.Join(dir, filepath.FromSlash(path)))
		if err != nil {
			return nil, err
		}
		files[path] = string(data)
	}
	return files, nil
}

func readFile(path string) ([]byte, error) {
	data, err := os.ReadFile(path)
	if !errors.Is(err, fs.ErrNotExist) || !Exists(path+".gz") {
		return data, err
	}
	if data, err = os.ReadFile(path + ".gz"); err != nil {
		return nil, err
	}
	unpacked, err := gzip.NewReader(bytes.NewReader(data))
	if err == nil {
		data, err = io.ReadAll(unpacked)
	}
	if err != nil {
		return nil, fmt.Errorf("%s.gz: %w", path, err)
	}
	return data, nil
}

// ReadCases pairs each file of dir named inputPrefix+ID with outputPrefix+ID.
// Numbered cases come in the order of their numbers.
func ReadCases(dir, inputPrefix, outputPrefix string) ([]lang.Case, error) {
	var cases []lang.Case
	for _, name := range Names(dir) {
		name, gzipped := strings.CutSuffix(name, ".gz")
		id, ok := strings.CutPrefix(name, inputPrefix)
		if !ok || gzipped && Exists(dir, name) {
			continue
		}
		files, err := ReadFiles(dir, name, outputPrefix+id)
		if err != nil {
			return nil, fmt.Errorf("test %s is incomplete: %w", name, err)
		}
		cases = append(cases, lang.Case{ID: id, Input: files[name], Output: files[outputPrefix+id]})
	}
	slices.SortStableFunc(cases, func(a, b lang.Case) int { return cmp.Compare(len(a.ID), len(b.ID)) })
	return cases, nil
}
