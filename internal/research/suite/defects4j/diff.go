package defects4j

import (
	"github.com/darn/darn/internal/research/suite"
	"github.com/darn/darn/internal/source"
	"github.com/darn/darn/internal/source/unified"
)

// applyDiff returns the files that a diff changes; one that it deletes is empty.
func applyDiff(files suite.Files, text string) (suite.Files, error) {
	diff, err := unified.Parse([]byte(text))
	if err != nil {
		return nil, err
	}
	patch, err := diff.Forward(unified.Project{Root: "the revision", Open: func(path string) (*source.File, error) {
		text, exists := files[path]
		return &source.File{Path: path, Text: text, Absent: !exists}, nil
	}})
	changed := suite.Files{}
	for _, change := range patch {
		changed[change.File.Path] = change.Text()
	}
	return changed, err
}
