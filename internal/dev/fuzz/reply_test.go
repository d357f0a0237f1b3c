package fuzz

import (
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/tools/txtar"

	"github.com/darn/darn/internal/lang/all"
	"github.com/darn/darn/internal/model/tidy"
	"github.com/darn/darn/internal/source"
)

// FuzzReply merges any reply into the files of tidy's fixtures, and cleans it.
func FuzzReply(f *testing.F) {
	paths, _ := filepath.Glob("../../model/tidy/testdata/replies/*.txtar")
	if paths == nil {
		f.Fatal("no fixtures")
	}
	var originals []txtar.File
	for i, path := range paths {
		archive, err := txtar.ParseFile(path)
		check(f, err)
		originals = append(originals, archive.Files[0])
		for _, file := range archive.Files {
			if strings.HasPrefix(file.Name, "reply") {
				f.Add(uint(i), string(file.Data))
			}
		}
	}
	f.Fuzz(func(t *testing.T, choice uint, reply string) {
		original := originals[choice%uint(len(originals))]
		name, _, _ := strings.Cut(original.Name, " ")
		language, file := all.ForFile(name), source.NewFile(name, string(original.Data))
		patch, err := tidy.Reply(language, file, source.Span{End: len(file.Text)}, reply)
		if err == nil && patch.Text(file) == file.Text {
			t.Error("neither a change nor an error")
		}
		for _, change := range patch {
			end := 0
			for _, edit := range change.Edits {
				if edit.Start < end || edit.End < edit.Start || edit.End > len(file.Text) {
					t.Fatalf("edits out of order: %+v", change.Edits)
				}
				end = edit.End
			}
		}
		cleaned, err := tidy.Clean(language, source.NewFile(name, reply), tidy.Options{Generated: true})
		if err == nil && cleaned.Steps == nil && cleaned.Text != reply {
			t.Errorf("no step accounts for %q", cleaned.Text)
		}
	})
}
