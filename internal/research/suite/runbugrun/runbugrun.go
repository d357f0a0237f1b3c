// Package runbugrun reads RunBugRun (Prenner and Robbes): contest programs in
// eight languages, each with a small fix and its problem's tests.
package runbugrun

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"

	"github.com/darn/darn/internal/research/suite"
)

// Suite reads any of the three forms in which the data set goes around.
var Suite = suite.Suite{
	Name:      "runbugrun",
	Layout:    "a folder with LANG_SPLITn.jsonl.gz and tests_all.jsonl.gz (v1), the SQLite database (v2), or a folder for each bug",
	Published: "https://github.com/giganticode/run_bug_run",
	NewReader: newReader,
}

func newReader(path string) (suite.Reader, error) {
	if isSQLite(path) {
		return openDatabase(path)
	}
	if files := BugFiles(path); len(files) > 0 {
		return openRelease(path, files)
	}
	for _, name := range suite.Names(path) {
		if candidate := filepath.Join(path, name); isSQLite(candidate) {
			return openDatabase(candidate)
		}
	}
	return openFolders(path)
}

// tolerances holds the optional float_eps.json beside the data.
type tolerances struct {
	Default   float64            `json:"default"`
	ByProblem map[string]float64 `json:"by_problem"`
}

func readTolerances(dir string) (tolerances, error) {
	var t tolerances
	path := filepath.Join(dir, "float_eps.json")
	data, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return t, nil
	} else if err != nil {
		return t, err
	}
	if err := json.Unmarshal(data, &t); err != nil {
		return t, fmt.Errorf("%s: %w", path, err)
	}
	return t, nil
}

func (t tolerances) of(problem string) string {
	tolerance, listed := t.ByProblem[problem]
	if !listed {
		if tolerance = t.Default; tolerance == 0 {
			return ""
		}
	}
	return strconv.FormatFloat(tolerance, 'f', -1, 64)
}
