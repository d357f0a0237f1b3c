package sandbox

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/darn/darn/internal/dev/testenv"
	"github.com/darn/darn/internal/source"
)

func TestApplyLeavesExactlyTheLastPatchAndNeverRepeatsATime(t *testing.T) {
	inEachMode(t, func(t *testing.T, mode string) {
		root := testenv.Project(t, map[string]string{"a.txt": "one\r\n", "sub dir/b.txt": "caf\xe9"})
		must(t, os.Chmod(filepath.Join(root, "a.txt"), 0o555))
		files := []*source.File{
			source.NewFile("a.txt", "one\r\n"), {Path: "new/c.txt", Absent: true}, source.NewFile("sub dir/b.txt", "caf\xe9"),
		}
		v := openView(t, mode, Config{Root: root})
		textAt := map[string]map[int64]string{"a.txt": {}, "new/c.txt": {}, "sub dir/b.txt": {}}
		rapid.Check(t, func(t *rapid.T) {
			var patch source.Patch
			for _, f := range files {
				if rapid.Bool().Draw(t, f.Path) {
					patch = append(patch, f.Edit(source.Edit{New: rapid.StringMatching("[a-z]").Draw(t, "text")})...)
				}
			}
			if err := v.Apply(patch); err != nil {
				t.Fatal(err)
			}
			for _, f := range files {
				want := patch.Text(f)
				got, err := v.ReadFile(f.Path)
				if string(got) != want || errors.Is(err, fs.ErrNotExist) != (want == "") {
					t.Fatalf("%s holds %q (%v), want %q", f.Path, got, err, want)
				}
				if info, err := v.project.files.Stat(f.Path); err == nil {
					second := info.ModTime().Unix()
					if other, seen := textAt[f.Path][second]; seen && other != want {
						t.Fatalf("%q and %q share a time", other, want)
					}
					textAt[f.Path][second] = want
				}
			}
		})
		wantOutput(t, v, "-r-xr-xr-x", "ls -l a.txt | cut -c1-10")
		wantHostFile(t, "one\r\n", root, "a.txt")
	})
}

func TestFileMethodsSeeWhatCommandsSee(t *testing.T) {
	inEachMode(t, func(t *testing.T, mode string) {
		v := openView(t, mode, Config{})
		script := filepath.Join(v.Scratch(), "bin", "report")
		must(t, v.WriteFile(script, []byte("#!/bin/sh\nmkdir out; echo 1 >out/a.xml; echo 2 >\"$0.xml\"\n")))
		wantOutput(t, v, "", `chmod +x "$1" && "$1"`, script)
		for pattern, want := range map[string]string{"*/*.xml": "out/a.xml", v.Scratch() + "/*/*.xml": script + ".xml"} {
			if got, err := v.Glob(pattern); err != nil || !slices.Equal(got, []string{want}) {
				t.Errorf("Glob(%q) = %q, %v", pattern, got, err)
			}
		}
		must(t, v.RemoveAll("out"))
		wantOutput(t, v, "", "ls")
	})
}

func TestFileMethodsStayInsideTheView(t *testing.T) {
	inEachMode(t, func(t *testing.T, mode string) {
		outside := filepath.Join(testenv.Project(t, map[string]string{"file": "mine"}), "file")
		v := openView(t, mode, Config{})
		wantOutput(t, v, "", `ln -s "$1" link && mkfifo pipe`, outside)
		for _, path := range []string{"link", "pipe", outside, "../file"} {
			if _, err := v.ReadFile(path); err == nil {
				t.Errorf("read %s", path)
			}
			if v.WriteFile(path, []byte("changed")) == nil || viewOf(t, v.sandbox).Apply(source.NewFile(outside, "").Rewrite("changed")) == nil {
				t.Errorf("wrote %s", path)
			}
		}
		wantHostFile(t, "mine", outside)
	})
}

func TestViewsShareOnlyTheCache(t *testing.T) {
	inEachMode(t, func(t *testing.T, mode string) {
		root := testenv.Project(t, map[string]string{"kept": "old", "gone/file": "old"})
		s := openSandbox(t, mode, Config{Root: root})
		first := viewOf(t, s)
		cache, err := first.Cache("objects")
		must(t, err)
		wantOutput(t, first, "", `set -e; rm -r gone; mkdir gone; for f in kept "$HOME/f" "$TMPDIR/darn-test-f" "$1/f" "$2/f"; do echo new >"$f"; done`, first.Scratch(), cache)
		second := viewOf(t, s)
		wantOutput(t, second, "oldold", `cat kept gone/file && ! cat "$HOME/f" "$TMPDIR/darn-test-f" "$1/f"`, second.Scratch())
		must(t, s.Close())
		wantHostFile(t, "old", root, "kept")
		wantHostFile(t, "old", root, "gone/file")
		if _, err := s.View(t.Context()); !errors.Is(err, ErrClosed) {
			t.Errorf("View after Close: %v", err)
		}

		later := openView(t, mode, Config{Root: root})
		cache, err = later.Cache("objects")
		must(t, err)
		wantOutput(t, later, "new", `cat "$1/f"`, cache)
	})
}

func TestHiddenPartsOfTheProjectAreEmpty(t *testing.T) {
	inEachMode(t, func(t *testing.T, mode string) {
		data := testenv.Project(t, map[string]string{"p, q:r/bug": "bug", "p, q:r/fix": "fix", "p, q:r/.git/HEAD": "fix"})
		root := filepath.Join(data, "p, q:r")
		v := openView(t, mode, Config{Root: root, Hide: []string{data, root + "/fix", root + "/.git", root + "/missing"}})
		wantOutput(t, v, "bug", "cat fix .git/HEAD; cat bug")
	})
}

func TestASingleProgramInTheHomeFolder(t *testing.T) {
	inEachMode(t, func(t *testing.T, mode string) {
		home := fakeHome(t, map[string]string{
			"main.c": "bug", ".netrc": "hush", "cases/1.out": "hush", ".pyenv/version": "3", "film": strings.Repeat("x", 5<<20),
		})
		t.Setenv("PYENV_ROOT", home+"/.pyenv")
		v := openView(t, mode, Config{Root: home, Shallow: true, Hide: []string{home + "/cases"}})
		must(t, v.Apply(source.NewFile("main.c", "bug").Rewrite("fix")))
		wantOutput(t, v, "fix3", `cat .netrc cases/1.out; cat main.c "$PYENV_ROOT/version"`)
		wantHostFile(t, "bug", home, "main.c")
		if mode == ModeCopy {
			wantOutput(t, v, "main.c", "ls -A")
		}
	})
}
