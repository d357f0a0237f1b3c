package shelf

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/darn/darn/internal/dev/testenv"
	"github.com/darn/darn/internal/repair"
)

var twoFilesAndANewOne = []File{
	{Path: "a.py", Before: []byte("a"), After: []byte("A")},
	{Path: "sub/b.py", Before: []byte("b"), After: []byte("B")},
	{Path: "tests/new.py", After: []byte("N"), New: true},
}

func newShelf(t *testing.T, files map[string]string) *Shelf {
	t.Setenv("DARN_STATE_DIR", t.TempDir())
	s, err := Open(testenv.Project(t, files))
	if err != nil {
		t.Fatal(err)
	}
	return s
}

// contents returns the text of the patch's files in a row, with - for one that is absent.
func contents(s *Shelf) string {
	var all string
	for _, f := range twoFilesAndANewOne {
		text, err := os.ReadFile(filepath.Join(s.Root, f.Path))
		if err != nil {
			text = []byte("-")
		}
		all += string(text)
	}
	return all
}

func TestApplyAndUndo(t *testing.T) {
	s := newShelf(t, map[string]string{"a.py": "a", "sub/b.py": "b"})
	if err := s.Apply(twoFilesAndANewOne); err != nil || contents(s) != "ABN" {
		t.Fatalf("applied: %q, %v", contents(s), err)
	}
	if _, err := s.Undo(); err != nil || contents(s) != "ab-" {
		t.Fatalf("undone: %q, %v", contents(s), err)
	}
}

func TestUndoRestoresADeletedFilesMode(t *testing.T) {
	s := newShelf(t, map[string]string{"run.sh": "x"})
	path := filepath.Join(s.Root, "run.sh")
	if err := os.Chmod(path, 0o755); err != nil {
		t.Fatal(err)
	}
	if err := s.Apply([]File{{Path: "run.sh", Before: []byte("x")}}); err != nil {
		t.Fatal(err)
	}
	if _, err := s.Undo(); err != nil {
		t.Fatal(err)
	}
	if info, err := os.Stat(path); err != nil {
		t.Fatal(err)
	} else if info.Mode() != 0o755 {
		t.Errorf("its mode is %v", info.Mode())
	}
}

func TestAPatchAppliesWholeOrNotAtAll(t *testing.T) {
	for why, files := range map[string]map[string]string{
		"the second file changed":   {"a.py": "a", "sub/b.py": "x"},
		"the second file is gone":   {"a.py": "a"},
		"the new file exists":       {"a.py": "a", "sub/b.py": "b", "tests/new.py": "x"},
		"its folder cannot be made": {"a.py": "a", "sub/b.py": "b", "tests": "a file"},
	} {
		s := newShelf(t, files)
		before := contents(s)
		if err := s.Apply(twoFilesAndANewOne); err == nil || contents(s) != before {
			t.Errorf("%s: %q became %q, %v", why, before, contents(s), err)
		}
		if litter, _ := filepath.Glob(filepath.Join(s.Root, ".darn-*")); litter != nil {
			t.Errorf("%s: left %q", why, litter)
		}
	}
}

func TestAnApplyThatWasCutShortIsUndone(t *testing.T) {
	s := newShelf(t, map[string]string{"a.py": "A", "sub/b.py": "b"})
	if err := s.write(journalName, journal{formatVersion, [][]File{twoFilesAndANewOne}}); err != nil {
		t.Fatal(err)
	}
	if _, err := s.Undo(); err != nil || contents(s) != "ab-" {
		t.Fatalf("%q, %v", contents(s), err)
	}
}

func TestVersionOneOpens(t *testing.T) {
	s := newShelf(t, map[string]string{"a.py": "A", "sub/b.py": "b"})
	if err := os.CopyFS(s.dir, os.DirFS("testdata/v1")); err != nil {
		t.Fatal(err)
	}
	record, err := s.Last()
	if err != nil || record.Result.Patches[0].Evidence.Fixed[0] != "test_a" || !strings.Contains(Diff(record.Patches[0].Files, ""), "+A") {
		t.Fatalf("%+v, %v", record, err)
	}
	if _, err := s.Undo(); err != nil || contents(s) != "ab-" {
		t.Fatalf("%q, %v", contents(s), err)
	}
}

func TestANewerFormatIsRefused(t *testing.T) {
	s := newShelf(t, nil)
	if err := s.write("last.json", Record{Version: formatVersion + 1}); err != nil {
		t.Fatal(err)
	}
	if _, err := s.Last(); err == nil || !strings.Contains(err.Error(), "newer darn") {
		t.Error(err)
	}
}

func TestALaterRunOutdatesAPatchFromWhereverItIsFound(t *testing.T) {
	s := newShelf(t, nil)
	other, _ := Open(t.TempDir())
	here := t.TempDir()
	fixed := &repair.Result{Status: repair.Fixed, Patches: []repair.Patch{{Complete: true}}}
	for name, later := range map[string]struct {
		shelf  *Shelf
		result repair.Result
	}{
		"passing":         {s, repair.Result{Status: repair.Passing}},
		"refused":         {s, repair.Result{Status: repair.Unfixed, Rejection: "it breaks a test"}},
		"error":           {s, repair.Result{Status: repair.Error}},
		"unfixed":         {s, repair.Result{Status: repair.Unfixed}},
		"another project": {other, repair.Result{Status: repair.Passing}},
	} {
		for i, err := range []error{s.Save(fixed, Terms{}, here), later.shelf.Save(&later.result, Terms{}, here)} {
			if err != nil {
				t.Fatal(name, i, err)
			}
		}
		found, err := Find(here)
		if err != nil {
			t.Fatal(name, err)
		}
		if record, err := found.Last(); err != nil || len(record.Patches) > 0 && record.Stale(t.Context(), 0) == nil {
			t.Errorf("%s: the earlier patch is still offered; %v", name, err)
		}
	}
}

func TestALinkIsNotDeleted(t *testing.T) {
	for _, link := range []func(string, string) error{os.Link, os.Symlink} {
		s := newShelf(t, map[string]string{"a.py": "a"})
		if err := link(filepath.Join(s.Root, "a.py"), filepath.Join(s.Root, "b.py")); err != nil {
			t.Fatal(err)
		}
		if err := s.Apply([]File{{Path: "b.py", Before: []byte("a")}}); err == nil || !strings.Contains(err.Error(), "a link") {
			t.Error(err)
		}
	}
}

func TestUndoNeverRepeatsTheSecondOfTheApply(t *testing.T) {
	s := newShelf(t, map[string]string{"a.py": "a"})
	second := func(err error) int64 {
		info, errStat := os.Stat(filepath.Join(s.Root, "a.py"))
		if err != nil || errStat != nil {
			t.Fatal(err, errStat)
		}
		return info.ModTime().Unix()
	}
	applied := second(s.Apply(twoFilesAndANewOne[:1]))
	if _, err := s.Undo(); second(err) <= applied {
		t.Error("bytecode of the patched file would still count as fresh")
	}
}
