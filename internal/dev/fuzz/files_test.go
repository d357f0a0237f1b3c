package fuzz

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/darn/darn/internal/base/advice"
	"github.com/darn/darn/internal/front/config"
	"github.com/darn/darn/internal/model"
	"github.com/darn/darn/internal/model/pool"
	"github.com/darn/darn/internal/project"
	"github.com/darn/darn/internal/research/suite/commits"
	"github.com/darn/darn/internal/research/suite/jsonl"
	"github.com/darn/darn/internal/research/suite/runbugrun"
	"github.com/darn/darn/internal/strategy/search/mutate"
)

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// accepted reports whether there is no error, and demands a next step of one.
func accepted(t *testing.T, err error) bool {
	t.Helper()
	if err != nil && advice.Next(err) == "" {
		t.Errorf("no next step for: %v", err)
	}
	return err == nil
}

// FuzzCaseFolder takes file names, one a line. Each file holds its own name.
func FuzzCaseFolder(f *testing.F) {
	for _, seed := range []string{"1.in\n1.out\n01.in\n01.ans\n01.out", "input1.txt\noutput1.txt\na.out", "in/a\nout/a\nb/input\nb/expected", "in\n.out"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, names string) {
		dir, written := t.TempDir(), map[string]bool{}
		for name := range strings.SplitSeq(names, "\n") {
			path, text := filepath.Join(dir, name), fmt.Sprintf("%x.\n", name)
			if filepath.IsLocal(name) && os.MkdirAll(filepath.Dir(path), 0o755) == nil {
				written[text] = os.WriteFile(path, []byte(text), 0o644) == nil
			}
		}
		cases, err := project.ReadCases(dir)
		if accepted(t, err) && len(cases) == 0 {
			t.Error("neither cases nor an error")
		}
		ids := map[string]bool{}
		for _, c := range cases {
			if c.ID == "" || ids[c.ID] || !written[c.Input] || !written[c.Output] || c.Input == c.Output {
				t.Errorf("%+v lacks an id or two files of its own", c)
			}
			ids[c.ID], written[c.Input], written[c.Output] = true, false, false
		}
	})
}

// FuzzTextFiles hands the same bytes to the reader of each text format, as users who mix up files do.
func FuzzTextFiles(f *testing.F) {
	for _, seed := range []string{
		"version = 1\ntimeout = \"30s\"\nprotect = [\"a\", \"b\"]\n",
		"test-timeout = 1\ntest_timeout = 2\nTEST_TIMEOUT = 3\nTest-Timeout = 4\n",
		"darn priors 2\n# a note\noperator\t\t\t1.5\n[python]\noperator\tfrom\t<\t999999\n",
		`{"version":1,"step":"fix","reply":{"text":"a"}}` + "\n" + `{"version":1,"vector":[1]}` + "\n" + `{"vers`,
		`{"version":1,"kind":"cause","language":"python","buggy":"a","fixed":"b","explanation":"c"}` + "\n",
		`{"id":1,"problem_id":"p","buggy_code":"a","fixed_code":"b","buggy_main_class":"../A"}` + "\n\n[]",
		commits.Header + "go\tshop\tabcdef0\t\"a.go,b.go\"\ta_test.go\tFix it\n",
		commits.Header + "go\t\" shop\"\tabcdef0\ta.go\",\"\n",
		"\xff\xfej\x00o\x00b\x00s\x00=\x001\x00",
		"\x1f\x8b\x08",
	} {
		f.Add([]byte(seed))
	}
	dir := f.TempDir()
	f.Fuzz(func(t *testing.T, data []byte) {
		path := filepath.Join(dir, config.ProjectFile)
		for _, read := range []func(*testing.T, string, []byte){readConfig, readPriors, readExamples, readRecords, readCommits, readRecording} {
			check(t, os.WriteFile(path, data, 0o644))
			read(t, path, data)
		}
	})
}

func readConfig(t *testing.T, path string, _ []byte) {
	first, err := config.Project(filepath.Dir(path))
	accepted(t, err)
	if again, _ := config.Project(filepath.Dir(path)); !reflect.DeepEqual(first, again) {
		t.Errorf("read as %+v, and then as %+v", first, again)
	}
}

func readPriors(t *testing.T, _ string, data []byte) {
	if priors, err := mutate.ParsePriors(string(data)); accepted(t, err) {
		again, err := mutate.ParsePriors(priors.String())
		check(t, err)
		if again.String() != priors.String() {
			t.Errorf("%q became %q", priors, again)
		}
	}
}

func readExamples(t *testing.T, _ string, data []byte) {
	_, err := pool.ReadPairs(bytes.NewReader(data))
	accepted(t, err)
	if examples, err := pool.Read(bytes.NewReader(data)); accepted(t, err) {
		var export bytes.Buffer
		check(t, pool.Write(&export, examples))
		again, err := pool.Read(&export)
		check(t, err)
		if !slices.EqualFunc(examples, again, func(a, b pool.Example) bool { a.ID = 0; return a == b }) {
			t.Errorf("%+v became %+v", examples, again)
		}
	}
}

func readRecords(t *testing.T, path string, _ []byte) {
	for line, err := range jsonl.Lines(path) {
		if !accepted(t, err) {
			return
		}
		var record runbugrun.Record
		if err := line.Decode(&record); err != nil && !strings.HasPrefix(err.Error(), line.Place()) {
			t.Errorf("no line in: %v", err)
		}
		task, _ := record.Task("java", []runbugrun.Test{{Output: "1"}})
		for name := range task.Files {
			if !filepath.IsLocal(name) {
				t.Errorf("%q is outside its task", name)
			}
		}
	}
}

func readCommits(t *testing.T, path string, _ []byte) {
	if rows, err := commits.ReadList(path); accepted(t, err) {
		list := commits.Header
		for _, row := range rows {
			list += row.String()
		}
		check(t, os.WriteFile(path, []byte(list), 0o644))
		again, err := commits.ReadList(path)
		check(t, err)
		if !slices.EqualFunc(rows, again, func(a, b commits.Row) bool { return a.String() == b.String() }) {
			t.Errorf("%q became %q", rows, again)
		}
	}
}

// readRecording checks that --record takes just what a replay takes, and harms nothing else.
func readRecording(t *testing.T, path string, data []byte) {
	before, err := model.OpenReplay(path)
	recorder, refusal := model.NewRecorder(path)
	check(t, recorder.Close())
	if accepted(t, err) != accepted(t, refusal) {
		t.Fatalf("a replay says %v, and a recorder %v", err, refusal)
	}
	if after, _ := model.OpenReplay(path); !reflect.DeepEqual(before, after) {
		t.Errorf("%+v became %+v", before, after)
	}
	if now, _ := os.ReadFile(path); refusal != nil && !bytes.Equal(now, data) {
		t.Errorf("a refused file became %q", now)
	}
}
