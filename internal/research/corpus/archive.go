package corpus

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/darn/darn/internal/base/advice"
	"github.com/darn/darn/internal/lang"
	"github.com/darn/darn/internal/lang/all"
	"github.com/darn/darn/internal/research/suite/jsonl"
)

// A submission is one attempt at a problem.
type submission struct {
	ID       jsonl.ID `json:"id"`
	Problem  jsonl.ID `json:"problem_id"`
	User     jsonl.ID `json:"user_id"`
	Language string   `json:"language"`
	Status   string   `json:"status"`
	Code     string   `json:"code"`
}

func (s submission) accepted() bool {
	return slices.Contains([]string{"accepted", "ac", "ok"}, strings.ToLower(strings.TrimSpace(s.Status)))
}

var judgeLanguages = map[string]string{"c++": "cpp", "golang": "go", "js": "javascript", "node.js": "javascript", "python3": "python"}

// language returns nil for one that darn cannot run.
func (s submission) language() *lang.Language {
	name := strings.ToLower(strings.TrimSpace(s.Language))
	language, _ := all.Named(cmp.Or(judgeLanguages[name], name))
	return language
}

// A givenTest is a judge's test, or with no output a new input to vote on.
type givenTest struct {
	Problem jsonl.ID `json:"problem_id"`
	Input   string   `json:"input"`
	Output  *string  `json:"output"`
}

// An Archive is a judge's submissions, read one problem at a time.
type Archive struct {
	dir      string
	problems []string
	read     func(problem string) ([]submission, []givenTest, error)
	indexes  []*jsonl.Index
}

// Close frees its indexes.
func (a *Archive) Close() {
	for _, index := range a.indexes {
		_ = index.Close()
	}
}

// OpenArchive reads Project CodeNet's layout or submissions.jsonl, with any
// tests in tests.jsonl beside either.
func OpenArchive(dir string) (_ *Archive, err error) {
	a := &Archive{dir: dir}
	defer func() {
		if err != nil {
			a.Close()
		}
	}()
	if path := jsonl.Find(dir, "submissions"); path != "" {
		err = a.indexSubmissions(path)
	} else if _, err = os.Stat(filepath.Join(dir, "metadata")); err == nil {
		a.problems, a.read = openCodeNet(dir)
	} else {
		err = advice.Wrap(fmt.Errorf("%s holds neither submissions.jsonl nor a metadata folder", dir),
			"Give a folder with submissions.jsonl and tests.jsonl, or Project CodeNet, published at https://github.com/IBM/Project_CodeNet.")
	}
	if path := cmp.Or(jsonl.Find(dir, "tests"), jsonl.Find(dir, "tests_all")); path != "" && err == nil {
		err = a.addTests(path)
	}
	return a, err
}

func (a *Archive) indexSubmissions(path string) error {
	problems := map[string]bool{}
	index, err := jsonl.NewIndex(jsonl.Lines(path), func(line jsonl.Line) (string, error) {
		var s submission
		if err := line.Decode(&s); err != nil {
			return "", err
		}
		if s.Problem == "" || s.User == "" || s.Language == "" || s.Status == "" {
			return "", advice.Wrap(errors.New(line.Place()+" lacks a field"), "Each line needs problem_id, user_id, language, status and code.")
		}
		problems[string(s.Problem)] = true
		return string(s.Problem), nil
	})
	if err != nil {
		return err
	}
	a.problems, a.indexes = slices.Sorted(maps.Keys(problems)), append(a.indexes, index)
	a.read = func(problem string) ([]submission, []givenTest, error) {
		submissions, err := jsonl.Get[submission](index, problem)
		return submissions, nil, err
	}
	return nil
}

func (a *Archive) addTests(path string) error {
	index, err := jsonl.NewIndex(jsonl.Lines(path), func(line jsonl.Line) (string, error) {
		var t givenTest
		err := line.Decode(&t)
		return string(t.Problem), err
	})
	if err != nil {
		return err
	}
	read := a.read
	a.indexes = append(a.indexes, index)
	a.read = func(problem string) ([]submission, []givenTest, error) {
		submissions, tests, err := read(problem)
		if err != nil {
			return nil, nil, err
		}
		more, err := jsonl.Get[givenTest](index, problem)
		return submissions, append(tests, more...), err
	}
	return nil
}
