package unified

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"github.com/darn/darn/internal/dev/testenv"
	"github.com/darn/darn/internal/source"
)

type files map[string]string

// patched returns the files before and after the diff, and whether it was applied already.
func (f files) patched(text string) (before, after files, applied bool, err error) {
	diff, err := Parse([]byte(text))
	if err != nil {
		return nil, nil, false, err
	}
	patch, applied, err := diff.Apply(Project{Root: "/home/p", Prefix: "sub", Open: func(name string) (*source.File, error) {
		text, ok := f[name]
		return &source.File{Path: name, Text: text, Absent: !ok}, nil
	}})
	before, after = maps.Clone(f), maps.Clone(f)
	for _, change := range patch {
		name := change.File.Path
		if before[name] = change.File.Text; change.File.Absent {
			delete(before, name)
		}
		if after[name] = change.Text(); change.Removes {
			delete(after, name)
		}
	}
	return before, after, applied, err
}

const (
	buggy = "func f() int {\n\tx := 1\n\n\treturn x - 1\n}\n"
	fixed = "func f() int {\n\tx := 1\n\n\treturn x + 1\n}\n"
	names = "--- a/f.go\n+++ b/f.go\n"
	body  = " func f() int {\n \tx := 1\n \n-\treturn x - 1\n+\treturn x + 1\n }\n"
	clean = names + "@@ -1,5 +1,5 @@\n" + body
)

func savedForms() map[string]string {
	utf16, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(strings.ReplaceAll(clean, "\n", "\r\n"))
	swap := func(old, replacement string) string { return strings.ReplaceAll(clean, old, replacement) }
	return map[string]string{
		"clean":             clean,
		"git":               "diff --git a/f.go b/f.go\nindex 1..2 100644\n" + clean,
		"mail":              "From 1 Mon Sep 17\nSubject: fix\n\n- one\n---\n f.go | 2 +-\n\ndiff --git a/f.go b/f.go\n" + clean + "-- \n2.39.5\n\n",
		"chat":              "Here it is:\n\n```diff\n" + clean + "```\n\n- adds\n- no longer subtracts\n",
		"list after":        clean + "\n- It adds.\n- It no longer subtracts.\n",
		"indented":          "1. Apply:\n\n    " + swap("\n", "\n    "),
		"quoted":            "> " + swap("\n", "\n> "),
		"crlf":              swap("\n", "\r\n"),
		"bom":               bom + clean,
		"utf-16":            utf16,
		"colors":            "\x1b[1m" + swap("\n", "\x1b[m\n\x1b[32m"),
		"trimmed":           strings.TrimSpace(swap("\n \n", "\n\n")),
		"no-break spaces":   swap(" ", "\u00a0"),
		"tabs as spaces":    swap("\t", "    "),
		"counts too small":  swap("-1,5 +1,5", "-1,2 +1,2"),
		"counts too large":  swap("-1,5 +1,5", "-1,9 +1,9") + "\n\n",
		"counts one over":   swap("-1,5 +1,5", "-1,6 +1,6") + "\n- It adds.\n",
		"unmarked context":  swap("\n func", "\nfunc"),
		"wrong place":       swap("-1,5 +1,5", "-40,5 +40,5"),
		"no numbers":        swap("@@ -1,5 +1,5 @@", "@@ ... @@"),
		"no prefixes":       swap(names, "--- f.go\n+++ f.go\n"),
		"backup":            swap(names, "--- f.go.orig\t2026-01-02 03:04:05\n+++ f.go\t2026-01-02 03:04:06\n"),
		"edited copy":       swap(names, "--- f.go\n+++ /tmp/better.go\n"),
		"absolute":          swap(names, "--- /home/p/f.go\n+++ /home/p/f.go\n"),
		"repository's top":  swap("/f.go", "/sub/f.go"),
		"windows separator": swap("/f.go", `\sub\f.go`),
	}
}

func TestSavedFormsGiveTheSamePatch(t *testing.T) {
	keeps := map[string]func(string) string{
		"classic mac": func(text string) string { return strings.ReplaceAll(text, "\n", "\r") },
		"unix":        func(text string) string { return text },
		"windows":     func(text string) string { return bom + strings.ReplaceAll(text, "\n", "\r\n") },
	}
	for name, text := range savedForms() {
		for style, saved := range keeps {
			for _, onDisk := range []string{buggy, fixed} {
				before, after, applied, err := files{"f.go": saved(onDisk)}.patched(text)
				if err != nil || before["f.go"] != saved(buggy) || after["f.go"] != saved(fixed) || applied != (onDisk == fixed) {
					t.Errorf("%s on a %s file: %q to %q, applied %v, %v", name, style, before, after, applied, err)
				}
			}
		}
	}
}

func TestADeletionWithoutContextIsNotTakenAsApplied(t *testing.T) {
	_, after, applied, err := files{"f.go": "new\na\nb\n"}.patched(names + "@@ -2 +1,0 @@\n-b\n")
	if err != nil || applied || after["f.go"] != "new\na\n" {
		t.Errorf("got %q, applied %v, %v", after, applied, err)
	}
}

func TestSloppyDiffsAreReadWhole(t *testing.T) {
	for name, c := range map[string]struct {
		diff          string
		before, after files
	}{
		"changes after unmarked context": {
			names + "@@ -1,4 +1,4 @@\n-a\n+A\n\nb\n-c\n+C\n\nSo:\n- it shouts\n",
			files{"f.go": "a\n\nb\nc\n"}, files{"f.go": "A\n\nb\nC\n"},
		},
		"counts that take in the next file's names": {
			names + "@@ -1,2 +1,2 @@\n-a\n+A\n--- a/g.go\n+++ b/g.go\n@@ -1 +1 @@\n-b\n+B\n",
			files{"f.go": "a\n", "g.go": "b\n"}, files{"f.go": "A\n", "g.go": "B\n"},
		},
		"each diff at its own margin": {
			"1. First:\n\n   " + strings.ReplaceAll(names+"@@ -1 +1 @@\n-a\n+A", "\n", "\n   ") +
				"\n\n       --- a/g.go\n       +++ b/g.go\n       @@\n       -b\n       +B\n" +
				"\n--- a/h.go\n+++ b/h.go\n@@\n-c\n+C\n\nAnd further down:\n\n> @@ -2 +2 @@\n> -d\n> +D\n",
			files{"f.go": "a\n", "g.go": "b\n", "h.go": "c\nd\n"}, files{"f.go": "A\n", "g.go": "B\n", "h.go": "C\nD\n"},
		},
		"a diff among a file's lines": {
			names + "@@ -1,4 +1,4 @@\n --- a/x\n +++ b/x\n @@ -1 +1 @@\n-a\n+A\n",
			files{"f.go": "--- a/x\n+++ b/x\n@@ -1 +1 @@\na\n"}, files{"f.go": "--- a/x\n+++ b/x\n@@ -1 +1 @@\nA\n"},
		},
		"blank lines lost and invented": {
			names + "@@\n a\n b\n\n-c\n+C\n",
			files{"f.go": "a\n\nb\nc\n"}, files{"f.go": "a\n\nb\nC\n"},
		},
		"a blank line removed": {
			names + "@@ -1,3 +1,2 @@\n a\n-\n b\n",
			files{"f.go": "a\n\nb\n"}, files{"f.go": "a\nb\n"},
		},
		"CR line ends, which git takes for one line": {
			names + "@@ -1 +1 @@\n-a\rb\r\n\\ No newline at end of file\n+a\rB\r\n\\ No newline at end of file\n",
			files{"f.go": "a\rb\r"}, files{"f.go": "a\rB\r"},
		},
		"spaces for tabs, at a new depth": {
			names + "@@ -1,2 +1,3 @@\n a\n-    b\n+    if c:\n+        d\n",
			files{"f.go": "a\n\tb\n"}, files{"f.go": "a\n\tif c:\n\t\td\n"},
		},
		"a change of white space alone": {
			names + "@@ -1,3 +1,3 @@\n for a:\n     b\n-    return\n+return\n",
			files{"f.go": "for a:\n    b\n    return\n"}, files{"f.go": "for a:\n    b\nreturn\n"},
		},
	} {
		for state, onDisk := range []files{c.before, c.after} {
			before, after, applied, err := onDisk.patched(c.diff)
			if err != nil || !maps.Equal(before, c.before) || !maps.Equal(after, c.after) || applied != (state == 1) {
				t.Errorf("%s, state %d: %q to %q, applied %v, %v", name, state, before, after, applied, err)
			}
		}
	}
}

func TestModesAreListed(t *testing.T) {
	diff, err := Parse([]byte("diff --git a/x b/x\nold mode 100644\nnew mode 100755\ndiff --git a/z b/z\nnew file mode 100644\n" +
		"diff --git a/y b/y\nnew file mode 100755\n--- /dev/null\n+++ b/y\n@@ -0,0 +1 @@\n+y\n"))
	if got := strings.Join(diff.Modes(), " "); err != nil || got != "x y" {
		t.Errorf("got %q, %v", got, err)
	}
}

func TestBadDiffsNameTheCause(t *testing.T) {
	for text, want := range map[string]string{
		"":                "names no file",
		"just some prose": "names no file",
		strings.ReplaceAll(clean, "x := 1", "y := 2"):                                              `hunk 1: the file has no line "y := 2"`,
		strings.ReplaceAll(clean, "f.go", "g.go"):                                                  "g.go, which is not in /home/p",
		strings.ReplaceAll(clean, "/f.go", "/../f.go"):                                             "outside /home/p",
		"--- /dev/null\n+++ b/f.go\n@@ -0,0 +1 @@\n+x\n":                                           "exists already",
		"--- a/f.go\n+++ /dev/null\n@@ -5 +0,0 @@\n-}\n":                                           "lines that it does not know",
		"--- a/t\n+++ b/t\n@@\n-x\n+y\n":                                                           "fits in several places",
		"diff --git a/i b/i\nBinary files a/i and b/i differ\n":                                    "binary",
		"diff --git a/l b/l\nnew file mode 120000\n--- /dev/null\n+++ b/l\n@@ -0,0 +1 @@\n+f.go\n": "symbolic link l",
		"diff --git a/l b/l\nindex 1..2 120000\n":                                                  "symbolic link l",
		"diff --git a/lib b/lib\nindex 1..2 160000\n":                                              "submodule lib",
		names + "@@@ -1 -1 +1 @@@\n":                                                               "merge",
		names + "@@\n-\tx := 1\n...\n-}\n":                                                         `the file has no line "..."`,
		strings.Repeat("x", MaxSize+1):                                                             "limit",
	} {
		if _, _, _, err := (files{"f.go": buggy, "t": "x\nx\n"}).patched(text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.60q: got %v, want %q", text, err, want)
		}
	}
}

func randomText(r *rand.Rand, serial *int) (text string) {
	for range r.IntN(4) {
		*serial++
		text += fmt.Sprintf([]string{"line %d\n", "-- note %d\n", "++ %d\n", "\n\t%d \n", "caf\xe9 %d\n"}[r.IntN(5)], *serial)
	}
	return text
}

func TestReadsWhatGitWrites(t *testing.T) {
	testenv.Need(t, "git")
	for seed := range uint64(30) {
		r, serial := rand.New(rand.NewPCG(seed, 1)), 0
		before, after := files{}, files{}
		for _, name := range []string{"a.txt", "with space.txt", "dir/é.txt"} {
			var old, changed string
			for range 6 {
				shared := randomText(r, &serial)
				old, changed = old+shared+randomText(r, &serial), changed+shared+randomText(r, &serial)
			}
			before[name], after[name] = old+strings.Repeat("old end", r.IntN(2)), changed+strings.Repeat("new end", r.IntN(2))
			switch r.IntN(6) {
			case 0:
				delete(before, name)
			case 1:
				delete(after, name)
			case 2:
				after["moved "+name] = old + "more\n"
				delete(after, name)
			}
		}
		text := gitDiff(t, before, after, 1+r.IntN(3))
		for state, onDisk := range []files{before, after} {
			gotBefore, gotAfter, applied, err := onDisk.patched(text)
			if err != nil || !maps.Equal(gotBefore, before) || !maps.Equal(gotAfter, after) || applied != (state == 1) {
				t.Fatalf("seed %d, state %d: %v, applied %v\n%s\n%q\n%q", seed, state, err, applied, text, gotBefore, gotAfter)
			}
		}
	}
}

func gitDiff(t *testing.T, before, after files, context int) string {
	dir := t.TempDir()
	git := func(args ...string) string {
		out, err := exec.Command("git", append([]string{"-C", dir}, args...)...).Output()
		if err != nil {
			t.Fatal(args, err)
		}
		return string(out)
	}
	git("init", "-q")
	var trees []string
	for _, state := range []files{before, after} {
		git("rm", "-rqf", "--ignore-unmatch", ".")
		for name, text := range state {
			path := filepath.Join(dir, name)
			_ = os.MkdirAll(filepath.Dir(path), 0o700)
			if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
				t.Fatal(err)
			}
		}
		git("add", "-A")
		trees = append(trees, strings.TrimSpace(git("write-tree")))
	}
	return git("diff", "-M", fmt.Sprint("-U", context), trees[0], trees[1])
}

func FuzzDiff(f *testing.F) {
	for _, text := range savedForms() {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		onDisk := files{"f.go": buggy, "empty": ""}
		before, after, applied, err := onDisk.patched(text)
		if err == nil && (applied && !maps.Equal(after, onDisk) || !applied && !maps.Equal(before, onDisk)) {
			t.Errorf("neither side of the patch is what is on disk: %q to %q", before, after)
		}
	})
}
