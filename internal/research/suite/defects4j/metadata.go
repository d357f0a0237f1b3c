package defects4j

import (
	"encoding/csv"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/darn/darn/internal/research/suite"
	"github.com/darn/darn/internal/source"
)

func readText(dir, name string) (string, error) {
	files, err := suite.ReadFiles(dir, name)
	return source.Decode([]byte(files[name])), err
}

// readRows reads a table of which every row has three columns or more.
func readRows(dir, name string) ([][]string, error) {
	text, err := readText(dir, name)
	if err != nil {
		return nil, err
	}
	table := csv.NewReader(strings.NewReader(text))
	table.FieldsPerRecord = -1
	rows, err := table.ReadAll()
	if short := slices.IndexFunc(rows, func(row []string) bool { return len(row) < 3 }); short >= 0 {
		err = fmt.Errorf("row %d has fewer than three columns", short+1)
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", filepath.Join(dir, name), err)
	}
	return rows, nil
}

// A parameter's index is left out, since all invocations of a test share one id.
var listedTest = regexp.MustCompile(`(?m)^--- ([\w.$]+)(?:::([^\s\[]+))?`)

// readTests returns the sorted ids of the tests, or the names of the whole
// classes, that head the stack traces in a file.
func readTests(dir, name string) ([]string, error) {
	text, err := readText(dir, name)
	var ids []string
	for _, match := range listedTest.FindAllStringSubmatch(text, -1) {
		ids = append(ids, strings.TrimSuffix(match[1]+"#"+match[2], "#"))
	}
	slices.Sort(ids)
	return slices.Compact(ids), err
}

var (
	xmlComment  = regexp.MustCompile(`(?s)<!--.*?-->`)
	testFileSet = regexp.MustCompile(`(?s)<fileset id="all\.manual\.tests".*?</fileset>`)
	filePattern = regexp.MustCompile(`<(include|exclude) name=["'](.*?)(?:\.java|\.class)?["']`)
	antWildcard = strings.NewReplacer(`\*\*/`, `(.*/)?`, `\*`, `[^/]*`)
)

// readTestPatterns returns a test, by a project's Ant file, of whether a path
// under the test folder, without its ending, is that of a class to run.
func readTestPatterns(dir, name string) (func(string) bool, error) {
	text, err := readText(dir, name)
	if err != nil {
		return nil, err
	}
	patterns := map[string][]string{}
	for _, match := range filePattern.FindAllStringSubmatch(testFileSet.FindString(xmlComment.ReplaceAllString(text, "")), -1) {
		patterns[match[1]] = append(patterns[match[1]], antWildcard.Replace(regexp.QuoteMeta(strings.ToValidUTF8(match[2], ""))))
	}
	if patterns["include"] == nil {
		return nil, fmt.Errorf("%s does not say which classes are tests", filepath.Join(dir, name))
	}
	anyOf := func(kind string) *regexp.Regexp {
		return regexp.MustCompile("^(" + strings.Join(patterns[kind], "|") + ")$")
	}
	included, excluded := anyOf("include"), anyOf("exclude")
	return func(stem string) bool { return included.MatchString(stem) && !excluded.MatchString(stem) }, nil
}
