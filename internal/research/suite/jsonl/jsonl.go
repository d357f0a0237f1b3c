// Package jsonl streams files of one JSON value a line, compressed or not.
package jsonl

import (
	"bufio"
	"bytes"
	"compress/gzip"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"iter"
	"os"
	"path/filepath"
	"reflect"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/darn/darn/internal/base/advice"
)

const maxLine = 256 << 20

// A Line is one line that is not blank.
type Line struct {
	// File is the base name, and Number counts from 1.
	File   string
	Number int
	// Text is valid until the next line is read.
	Text []byte
}

// Place names the line in a message.
func (l Line) Place() string { return Place(l.File, l.Number) }

// Place names a line of the file at path in a message.
func Place(path string, number int) string {
	return fmt.Sprintf("%s, line %d", filepath.Base(path), number)
}

// Decode parses the line into value. The error names the line.
func (l Line) Decode(value any) error {
	err := json.Unmarshal(l.Text, value)
	if mismatch, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		if mismatch.Field == "" {
			return fmt.Errorf("%s: the line is a JSON %s, not an object", l.Place(), mismatch.Value)
		}
		return fmt.Errorf("%s: %q cannot be a JSON %s", l.Place(), mismatch.Field, mismatch.Value)
	} else if err != nil {
		return fmt.Errorf("%s: not valid JSON: %w", l.Place(), err)
	}
	return nil
}

// An ID is written as a number or as a string.
type ID string

// UnmarshalJSON implements json.Unmarshaler.
func (id *ID) UnmarshalJSON(data []byte) error {
	if data[0] == '"' {
		return json.Unmarshal(data, (*string)(id))
	}
	var number json.Number
	if err := json.Unmarshal(data, &number); err != nil {
		return &json.UnmarshalTypeError{Value: "value of that kind", Type: reflect.TypeFor[ID]()}
	}
	// Data frames write a column of whole numbers as 7.0 once it has a gap.
	*id = ID(bytes.TrimSuffix([]byte(number), []byte(".0")))
	return nil
}

// Find returns the path of stem.jsonl or stem.jsonl.gz in dir, or "".
func Find(dir, stem string) string {
	for _, ending := range []string{".jsonl", ".jsonl.gz"} {
		path := filepath.Join(dir, stem+ending)
		if _, err := os.Stat(path); err == nil {
			return path
		}
	}
	return ""
}

// Lines yields the lines of a file until it ends or cannot be read. Gzip and
// UTF-16 are told by the content.
func Lines(path string) iter.Seq2[Line, error] {
	return func(yield func(Line, error) bool) {
		if err := scan(path, func(line Line) bool { return yield(line, nil) }); err != nil {
			yield(Line{}, err)
		}
	}
}

func scan(path string, visit func(Line) bool) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	damaged := func(err error) error {
		return advice.Wrap(fmt.Errorf("cannot read %s: %w", path, err), "Check that it is a whole JSON Lines file, plain or gzipped.")
	}
	buffered := bufio.NewReader(file)
	var content io.Reader = buffered
	if magic, _ := buffered.Peek(2); string(magic) == "\x1f\x8b" {
		if content, err = gzip.NewReader(buffered); err != nil {
			return damaged(err)
		}
	}
	scanner := bufio.NewScanner(transform.NewReader(content, unicode.BOMOverride(encoding.Nop.NewDecoder())))
	scanner.Buffer(make([]byte, 64<<10), maxLine)
	line := Line{File: filepath.Base(path)}
	for scanner.Scan() && scanner.Err() == nil {
		line.Number++
		if line.Text = bytes.TrimSpace(scanner.Bytes()); len(line.Text) > 0 && !visit(line) {
			return nil
		}
	}
	if errors.Is(scanner.Err(), bufio.ErrTooLong) {
		return damaged(fmt.Errorf("line %d is longer than %d MiB", line.Number+1, maxLine>>20))
	} else if scanner.Err() != nil {
		return damaged(scanner.Err())
	}
	return nil
}
