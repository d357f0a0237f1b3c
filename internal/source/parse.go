package source

import (
	"bytes"
	"fmt"
	"strings"

	"github.com/bluekeyes/go-gitdiff/gitdiff"
)

// ParseDiff reads a diff that Diff wrote back into a patch on the files that open gives.
func ParseDiff(diff string, open func(path string) (*File, error)) (Patch, error) {
	parsed, _, err := gitdiff.Parse(strings.NewReader(diff))
	if err != nil {
		return nil, err
	}
	var patch Patch
	for _, changed := range parsed {
		file := &File{Path: changed.NewName, Absent: true}
		if !changed.IsNew {
			if file, err = open(changed.OldName); err != nil {
				return nil, err
			}
		}
		var text bytes.Buffer
		if err := gitdiff.Apply(&text, strings.NewReader(file.Text), changed); err != nil {
			return nil, fmt.Errorf("%s: %w", file.Path, err)
		}
		patch = append(patch, file.Become(&File{Text: text.String(), Absent: changed.IsDelete})...)
	}
	return patch, nil
}
