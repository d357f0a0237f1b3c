package shelf

import (
	"os"
	"path/filepath"
	"testing"
)

// Random kills seldom land between two renames, so each such moment is built here.
func TestAKilledApplyIsFinishedOrUndoneWithoutLitter(t *testing.T) {
	for committed := range len(twoFilesAndANewOne) {
		for _, want := range []string{"ABN", "ab-"} {
			s := newShelf(t, map[string]string{"a.py": "a", "sub/b.py": "b", ".darn-mine": "the user's"})
			if err := s.write(journalName, journal{formatVersion, [][]File{twoFilesAndANewOne}}); err != nil {
				t.Fatal(err)
			}
			for i, f := range twoFilesAndANewOne {
				staged, err := stage(filepath.Join(s.Root, f.Path), f)
				if err == nil && i < committed {
					err = staged.Commit()
				}
				if err != nil {
					t.Fatal(err)
				}
			}
			var err error
			if want == "ABN" {
				err = s.Apply(twoFilesAndANewOne)
			} else {
				_, err = s.Undo()
			}
			lost := os.Remove(filepath.Join(s.Root, ".darn-mine"))
			top, _ := filepath.Glob(filepath.Join(s.Root, ".darn-*"))
			below, _ := filepath.Glob(filepath.Join(s.Root, "*", ".darn-*"))
			if err != nil || lost != nil || contents(s) != want || top != nil || below != nil {
				t.Errorf("after %d renames: got %q, want %q; left %q %q; %v, %v", committed, contents(s), want, top, below, err, lost)
			}
		}
	}
}
