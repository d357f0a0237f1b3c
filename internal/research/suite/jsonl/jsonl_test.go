package jsonl_test

import (
	"bytes"
	"compress/gzip"
	"fmt"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"github.com/darn/darn/internal/dev/testenv"
	"github.com/darn/darn/internal/research/suite/jsonl"
)

const clean = "{\"id\": 7, \"text\": \"é\"}\n\n{\"id\": \"a/b\"}\n{\"id\": 9.0}\n"

func gzipped(text string) string {
	var out bytes.Buffer
	w := gzip.NewWriter(&out)
	_, _ = w.Write([]byte(text))
	w.Close()
	return out.String()
}

func read(t *testing.T, content string) (string, error) {
	var out strings.Builder
	for line, err := range jsonl.Lines(testenv.Project(t, map[string]string{"f.jsonl": content}) + "/f.jsonl") {
		var value struct {
			ID   jsonl.ID
			Text string
		}
		if err == nil {
			err = line.Decode(&value)
		}
		if err != nil {
			return "", err
		}
		fmt.Fprintf(&out, "%d=%s%s ", line.Number, value.ID, value.Text)
	}
	return out.String(), nil
}

func TestFilesAsPeopleSaveThem(t *testing.T) {
	utf16, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(clean)
	for name, content := range map[string]string{
		"clean": clean, "BOM": "\ufeff" + clean, "CRLF": strings.ReplaceAll(clean, "\n", "\r\n"),
		"no final newline": strings.TrimSpace(clean), "UTF-16": utf16, "gzip under a plain name": gzipped(clean),
	} {
		if got, err := read(t, content); got != "1=7é 3=a/b 4=9 " {
			t.Errorf("%s: got %q, %v", name, got, err)
		}
	}
}

func TestErrorsNameTheCause(t *testing.T) {
	whole := gzipped(strings.Repeat(clean, 50))
	for content, want := range map[string]string{
		clean + "{oops":      "f.jsonl, line 5: not valid JSON",
		"[1]":                "line 1: the line is a JSON array",
		`{"text": 4}`:        "cannot be a JSON number",
		whole[:len(whole)-9]: "unexpected EOF",
	} {
		if _, err := read(t, content); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
