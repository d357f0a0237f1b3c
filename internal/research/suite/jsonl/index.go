package jsonl

import (
	"bufio"
	"fmt"
	"iter"
	"os"
)

// An Index finds lines by key without holding them in memory. A compressed file
// cannot be read at an offset, so it keeps them in a temporary file. That file
// has no name: no other process can open it, and a kill leaves nothing behind.
type Index struct {
	spill  *os.File
	places map[string][]place
}

type place struct {
	file           string
	number, length int
	offset         int64
}

// NewIndex files each line under the key that keyOf gives it, and drops those
// whose key is empty.
func NewIndex(lines iter.Seq2[Line, error], keyOf func(Line) (string, error)) (_ *Index, err error) {
	spill, err := os.CreateTemp("", "darn-index-")
	if err != nil {
		return nil, err
	}
	defer func() {
		if err != nil {
			spill.Close()
		}
	}()
	if err := os.Remove(spill.Name()); err != nil {
		return nil, err
	}
	index := &Index{spill: spill, places: map[string][]place{}}
	out := bufio.NewWriter(spill)
	var offset int64
	for line, err := range lines {
		if err != nil {
			return nil, err
		}
		key, err := keyOf(line)
		if err != nil {
			return nil, err
		} else if key == "" {
			continue
		}
		index.places[key] = append(index.places[key], place{line.File, line.Number, len(line.Text), offset})
		offset += int64(len(line.Text))
		_, _ = out.Write(line.Text) // Flush reports the error.
	}
	if err := out.Flush(); err != nil {
		return nil, fmt.Errorf("writing a temporary index: %w", err)
	}
	return index, nil
}

// Lines returns the lines with a key, in their order. It is safe for concurrent use.
func (x *Index) Lines(key string) ([]Line, error) {
	lines := make([]Line, len(x.places[key]))
	for i, at := range x.places[key] {
		lines[i] = Line{File: at.file, Number: at.number, Text: make([]byte, at.length)}
		if _, err := x.spill.ReadAt(lines[i].Text, at.offset); err != nil {
			return nil, err
		}
	}
	return lines, nil
}

// Get decodes the lines with a key.
func Get[T any](index *Index, key string) ([]T, error) {
	lines, err := index.Lines(key)
	if err != nil {
		return nil, err
	}
	values := make([]T, len(lines))
	for i, line := range lines {
		if err := line.Decode(&values[i]); err != nil {
			return nil, err
		}
	}
	return values, nil
}

// Close frees the temporary file. A nil Index has none.
func (x *Index) Close() error {
	if x == nil {
		return nil
	}
	return x.spill.Close()
}
