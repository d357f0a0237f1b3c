package runbugrun

import (
	"context"
	"fmt"
	"iter"
	"path/filepath"
	"regexp"
	"slices"
	"sync"

	"github.com/darn/darn/internal/research/suite"
	"github.com/darn/darn/internal/research/suite/jsonl"
)

// A BugFile is one file of Records. Only its name says their language and split.
type BugFile struct {
	Path, Language, Split string
}

var bugFileName = regexp.MustCompile(`^([a-z]+)_(train|valid|test)\d*\.jsonl(\.gz)?$`)

// BugFiles lists the v1 bug files in dir. Of a file and its unpacked copy, it
// lists the copy.
func BugFiles(dir string) []BugFile {
	var files []BugFile
	for _, name := range suite.Names(dir) {
		match := bugFileName.FindStringSubmatch(name)
		path := filepath.Join(dir, name)
		if match != nil && !slices.ContainsFunc(files, func(f BugFile) bool { return f.Path+".gz" == path }) {
			files = append(files, BugFile{path, match[1], match[2]})
		}
	}
	return files
}

// release reads v1.
type release struct {
	files     []BugFile
	testsPath string
	eps       tolerances

	indexOnce sync.Once
	index     *jsonl.Index
	indexErr  error
}

func openRelease(dir string, files []BugFile) (suite.Reader, error) {
	eps, err := readTolerances(dir)
	if err != nil {
		return nil, err
	}
	tests := jsonl.Find(dir, "tests_all")
	if tests == "" {
		return nil, fmt.Errorf("%s has bugs but no tests_all.jsonl.gz", dir)
	}
	return &release{files: files, testsPath: tests, eps: eps}, nil
}

func (r *release) Bugs(_ context.Context, filter suite.Filter) iter.Seq2[suite.Bug, error] {
	return func(yield func(suite.Bug, error) bool) {
		if err := r.indexTests(); err != nil {
			yield(suite.Bug{}, err)
			return
		}
		for _, file := range r.files {
			if !filter.Admits(file.Language, file.Split) {
				continue
			}
			for line, err := range jsonl.Lines(file.Path) {
				if err != nil {
					yield(suite.Bug{}, err)
					return
				}
				if !yield(r.bug(file, line), nil) {
					return
				}
			}
		}
	}
}

func (r *release) bug(file BugFile, line jsonl.Line) suite.Bug {
	var record Record
	if err := line.Decode(&record); err != nil {
		return suite.Broken(suite.Info{ID: line.Place(), Language: file.Language, Split: file.Split}, err)
	}
	return record.bug(file.Language, file.Split, r.tests, r.eps)
}

// indexTests fails on a damaged line: a lost test would let wrong patches pass.
func (r *release) indexTests() error {
	r.indexOnce.Do(func() {
		r.index, r.indexErr = jsonl.NewIndex(jsonl.Lines(r.testsPath), func(line jsonl.Line) (string, error) {
			var test struct {
				ProblemID string `json:"problem_id"`
			}
			err := line.Decode(&test)
			return test.ProblemID, err
		})
	})
	return r.indexErr
}

func (r *release) tests(_ context.Context, problem string) ([]Test, error) {
	return jsonl.Get[Test](r.index, problem)
}

func (r *release) Close() error { return r.index.Close() }
