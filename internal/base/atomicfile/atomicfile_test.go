package atomicfile

import (
	"errors"
	"os"
	"path/filepath"
	"testing"

	"golang.org/x/sys/unix"
)

func check(t *testing.T, errs ...error) {
	t.Helper()
	if err := errors.Join(errs...); err != nil {
		t.Fatal(err)
	}
}

func wantOnly(t *testing.T, dir, want string, names ...string) {
	t.Helper()
	for _, name := range names {
		if got, err := os.ReadFile(filepath.Join(dir, name)); string(got) != want {
			t.Errorf("%s holds %q, want %q; %v", name, got, want, err)
		}
	}
	if entries, _ := os.ReadDir(dir); len(entries) != len(names) {
		t.Errorf("the folder holds %v", entries)
	}
}

func TestOnlyTheContentChanges(t *testing.T) {
	for _, names := range [][]string{{"file", "symbolic"}, {"file", "symbolic", "hard"}} {
		dir := t.TempDir()
		file, link := filepath.Join(dir, "file"), filepath.Join(dir, "symbolic")
		check(t, os.WriteFile(file, []byte("the old text"), 0o600), os.Symlink("file", link))
		if len(names) > 2 {
			check(t, os.Link(file, filepath.Join(dir, "hard")))
		}
		// Not every user and file system can have these.
		_, _ = os.Chown(file, 1234, 5678), unix.Setxattr(file, "user.origin", []byte("mine"), 0)
		check(t, os.Chmod(file, 0o751))
		identity, err := IdentityOf(file)
		check(t, err, Write(link, []byte("new"), 0o644))
		wantOnly(t, dir, "new", names...)
		if target, _ := os.Readlink(link); target != "file" || !identity.isOf(file) {
			t.Errorf("%v: the link leads to %q, or the file is no longer %+v", names, target, identity)
		}
	}
}

func TestALinkToNothingIsNotReplaced(t *testing.T) {
	link := filepath.Join(t.TempDir(), "link")
	check(t, os.Symlink("gone", link))
	if err := Write(link, nil, 0o644); err == nil {
		t.Error("it was written")
	}
}

func TestAnOverwriteThatWasKilledIsMended(t *testing.T) {
	const old, changed = "the old text", "THE NEW"
	for found, want := range map[string]string{"THE old text": old, "THE NEW text": old, old: old, changed: changed, "edited since": "edited since"} {
		dir := t.TempDir()
		file := filepath.Join(dir, "file")
		before, after := witnesses(file)
		check(t, os.WriteFile(file, []byte(found), 0o600), os.WriteFile(before, []byte(old), 0o600), os.WriteFile(after, []byte(changed), 0o600))
		Sweep(file)
		wantOnly(t, dir, want, "file")
	}
}
