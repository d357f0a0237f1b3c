package defects4j

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/bluekeyes/go-gitdiff/gitdiff"

	"github.com/darn/darn/internal/research/suite"
)

// applyDiff returns the files that a diff changes; one that it deletes is empty.
// As with git apply, a hunk may have moved, since one diff serves many revisions.
func applyDiff(files suite.Files, diff string) (suite.Files, error) {
	parsed, _, err := gitdiff.Parse(strings.NewReader(diff))
	if err != nil {
		return nil, err
	} else if len(parsed) == 0 {
		return nil, errors.New("it is not a diff")
	}
	changed := suite.Files{}
	for _, file := range parsed {
		name := file.OldName
		if file.IsNew {
			name = file.NewName
		}
		lines := slices.Collect(strings.Lines(files[name]))
		for i, hunk := range slices.Backward(file.TextFragments) {
			var before, after []string
			for _, line := range hunk.Lines {
				if line.Old() {
					before = append(before, line.Line)
				}
				if line.New() {
					after = append(after, line.Line)
				}
			}
			at, found := nearest(lines, before, int(hunk.OldPosition)-1)
			if !found {
				return nil, fmt.Errorf("hunk %d of %s is not there", i+1, name)
			}
			lines = slices.Replace(lines, at, at+len(before), after...)
		}
		changed[name] = strings.Join(lines, "")
	}
	return changed, nil
}

// nearest returns the occurrence of part in lines that is closest to expected.
func nearest(lines, part []string, expected int) (at int, found bool) {
	distance := func(i int) int { return max(i-expected, expected-i) }
	for i := 0; i+len(part) <= len(lines); i++ {
		if (!found || distance(i) < distance(at)) && slices.Equal(lines[i:i+len(part)], part) {
			at, found = i, true
		}
	}
	return at, found
}
