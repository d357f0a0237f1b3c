package runstore_test

import (
	"database/sql"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"github.com/darn/darn/internal/base/advice"
	"github.com/darn/darn/internal/dev/testenv"
	"github.com/darn/darn/internal/research/runstore"
	"github.com/darn/darn/internal/research/suite"
)

var header = runstore.Header{Kind: runstore.Bench, Suite: "s", Settings: map[string]string{"seed": "1"}}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func storeWith(t *testing.T, results ...runstore.Result) *runstore.Store {
	t.Helper()
	store := must(runstore.Resume(filepath.Join(t.TempDir(), "new folder", "a run?#%.db"), header, false))
	t.Cleanup(func() { store.Close() })
	for _, result := range results {
		if err := store.Put(result); err != nil {
			t.Fatal(err)
		}
	}
	return store
}

func count(t *testing.T, store *runstore.Store) (n int) {
	t.Helper()
	for _, err := range store.Results() {
		if err != nil {
			t.Fatal(err)
		}
		n++
	}
	return n
}

func TestAnyBytesSurviveAndABugCountsOnce(t *testing.T) {
	store := storeWith(t)
	rapid.Check(t, func(t *rapid.T) {
		diff := runstore.Text(rapid.SliceOf(rapid.Byte()).Draw(t, "diff"))
		want := runstore.Result{Info: suite.Info{ID: "1"}, Patches: []runstore.Patch{{Diff: diff}}}
		if err := store.Put(want); err != nil {
			t.Fatal(err)
		}
		if got, _, err := store.Get("1"); err != nil || !cmp.Equal(want, got) {
			t.Fatal(err, cmp.Diff(want, got))
		}
	})
	if n := count(t, store); n != 1 {
		t.Errorf("there are %d results", n)
	}
}

func TestResultsSpanPages(t *testing.T) {
	var results []runstore.Result
	for i := range 300 {
		results = append(results, runstore.Result{Info: suite.Info{ID: fmt.Sprint(i)}})
	}
	if n := count(t, storeWith(t, results...)); n != 300 {
		t.Errorf("there are %d results", n)
	}
}

func TestAnotherRunIsRefusedUnlessFresh(t *testing.T) {
	store := storeWith(t, runstore.Result{Info: suite.Info{ID: "1"}})
	other := header
	other.Settings = map[string]string{"seed": "2"}
	if _, err := runstore.Resume(store.Path, other, false); err == nil || !strings.Contains(advice.Full(err), `--seed was "1" and is now "2"`) {
		t.Fatal(err)
	}
	if count(t, store) != 1 || header.Key() == other.Key() {
		t.Error("the refusal lost a result, or both runs have one default name")
	}
	must(runstore.Resume(store.Path, other, true)).Close()
	if count(t, store) != 0 {
		t.Error("a fresh run kept a result")
	}
}

func TestAResumedRunRecordsEachIsolation(t *testing.T) {
	path := storeWith(t, runstore.Result{Info: suite.Info{ID: "1"}}).Path
	now := header
	now.Isolation = "a submitter's"
	must(runstore.Resume(path, now, false)).Close()
	now.Toolchains = map[string]string{"python": "3"}
	for _, mode := range []string{"namespaces", "copy", "namespaces"} {
		now.Isolation = mode
		must(runstore.Resume(path, now, false)).Close()
	}
	store := must(runstore.Open(path))
	defer store.Close()
	if got := store.Header.Isolation; got != "namespaces | copy" {
		t.Errorf("the isolation is %q", got)
	}
}

func TestOtherFilesAreLeftAlone(t *testing.T) {
	dir := testenv.Project(t, map[string]string{"notes.txt": strings.Repeat("my notes\n", 200), "tiny": "x"})
	newer := storeWith(t).Path
	for path, statement := range map[string]string{dir + "/mine.db": "CREATE TABLE t (x)", dir + "/newer.db": "PRAGMA user_version = 2"} {
		if strings.Contains(path, "newer") {
			must(0, os.WriteFile(path, must(os.ReadFile(newer)), 0o644))
		}
		db := must(sql.Open("sqlite", path))
		must(db.Exec(statement))
		db.Close()
	}
	for name, want := range map[string]string{"notes.txt": "not a run store", "tiny": "not a run store", "mine.db": "not a run store", "newer.db": "version 2"} {
		before := must(os.ReadFile(dir + "/" + name))
		if _, err := runstore.Resume(dir+"/"+name, header, true); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s gives %v", name, err)
		}
		if !cmp.Equal(before, must(os.ReadFile(dir+"/"+name))) {
			t.Errorf("%s was changed", name)
		}
	}
}

func TestLabelsAreImportedWholeOrNotAtAll(t *testing.T) {
	store := storeWith(t, runstore.Result{Info: suite.Info{ID: "7"}, Patches: []runstore.Patch{{Rank: 1}, {Rank: 2, Plausible: true}}})
	const good = `{"id": 7, "correct": true}` + "\n"
	dir := testenv.Project(t, map[string]string{"good": good, "bad": good + `{"id": 8, "correct": false}`})
	if _, err := store.ImportLabels(dir + "/bad"); err == nil || !strings.Contains(err.Error(), "line 2: the run has no bug 8") {
		t.Fatal(err)
	}
	if result, _, _ := store.Get("7"); result.Patches[1].Correct != nil {
		t.Error("half of a bad file was imported")
	}
	must(store.ImportLabels(dir + "/good"))
	if result, _, _ := store.Get("7"); result.Patches[0].Correct != nil || !*result.Patches[1].Correct {
		t.Errorf("the label is not on the first plausible patch: %+v", result.Patches)
	}
}

func TestAStoreOfTheFirstReleaseOpens(t *testing.T) {
	path := filepath.Join(t.TempDir(), "old.db")
	db := must(sql.Open("sqlite", path))
	must(db.Exec(`PRAGMA application_id = 0x6461726e; PRAGMA user_version = 1;
		CREATE TABLE run (only INTEGER PRIMARY KEY CHECK (only = 1), header TEXT NOT NULL);
		CREATE TABLE results (bug TEXT PRIMARY KEY, result TEXT NOT NULL);
		INSERT INTO run VALUES (1, '{"kind": "bench", "suite": "commits", "settings": {"min-confidence": "low"}}');
		INSERT INTO results VALUES ('shop/1', '{"id": "shop/1", "status": "fixed", "seconds": 2, "timing": {"search": 1},
			"patches": [{"rank": 1, "diff": "d", "plausible": true, "correct": true}]}')`))
	db.Close()
	store := must(runstore.Open(path))
	defer store.Close()
	want := runstore.Result{
		Info: suite.Info{ID: "shop/1"}, Status: runstore.Fixed, Seconds: 2, Timing: map[string]float64{"search": 1},
		Patches: []runstore.Patch{{Rank: 1, Diff: "d", Plausible: true, Correct: new(true)}},
	}
	got, _, err := store.Get("shop/1")
	if diff := cmp.Diff(want, got); err != nil || diff != "" || store.Header.Suite != "commits" {
		t.Errorf("%v, %+v: %s", err, store.Header, diff)
	}
}
