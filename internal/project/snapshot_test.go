package project

import (
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/darn/darn/internal/dev/testenv"
)

func TestASnapshotSeesWhatTheVerdictsRestOn(t *testing.T) {
	for name, matters := range map[string]bool{
		"app.py": true, "test_app.py": true, "test_new.py": true, "tests/table.csv": true, "golden.json": true, "all.sh": true,
		"README.md": false, "report.json": false, "fix.patch": false, "tests/run.log": false,
	} {
		root := testenv.Project(t, map[string]string{
			"app.py": "", "test_app.py": "open('golden.json')", "tests/table.csv": "", "golden.json": "", "all.sh": "",
			"README.md": "", "report.json": "", "tests/run.log": "",
		})
		spec := Spec{Path: root, TestCommand: "sh ./all.sh"}
		s, err := Open(t.Context(), spec)
		if err != nil {
			t.Fatal(err)
		}
		snapshot := s.Snapshot(spec)
		if err := os.WriteFile(filepath.Join(root, name), []byte("edited"), 0o644); err != nil {
			t.Fatal(err)
		}
		if got := snapshot.Changed(t.Context()); slices.Equal(got, []string{name}) != matters || len(got) > 1 {
			t.Errorf("after a write to %s, %q changed", name, got)
		}
	}
}
