package source

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/darn/darn/internal/dev/testenv"
)

// texts mixes line endings, a byte order mark, Latin-1 and lines that look like a diff's own.
var texts = rapid.Map(
	rapid.SliceOfN(rapid.SampledFrom([]string{"a", "bc", " ", "\t", "\n", "\n", "\n", "\r\n", "\xef\xbb\xbf", "\xe9", "--- x", "+", "\\"}), 0, 40),
	func(parts []string) string { return strings.Join(parts, "") })

func TestDiffsReadBack(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		name := rapid.SampledFrom([]string{"f.py", "a b/c d.py", "é.c", `q"t.rb`}).Draw(t, "name")
		file, want := NewFile(name, texts.Draw(t, "before")), texts.Draw(t, "after")
		patch := file.Rewrite(want)
		if got := patch.Text(file); got != want {
			t.Fatalf("Rewrite gives %q", got)
		}
		parsed, err := ParseDiff(patch.Diff(""), func(path string) (*File, error) {
			if path != name {
				t.Fatalf("the diff names %q", path)
			}
			return file, nil
		})
		if err != nil || parsed.Text(file) != want {
			t.Fatalf("%v, from\n%s", err, patch.Diff(""))
		}
	})
}

func TestGitAppliesDiffs(t *testing.T) {
	testenv.Need(t, "git")
	root := t.TempDir()
	var patch Patch
	for i := range 60 {
		file := NewFile("sub dir/é "+strings.Repeat("x", i), texts.Example(i))
		if file.Absent = i%10 == 0; file.Absent {
			file.Text = ""
		} else if err := os.MkdirAll(filepath.Join(root, "p", "sub dir"), 0o755); err != nil {
			t.Fatal(err)
		} else if err := os.WriteFile(filepath.Join(root, "p", file.Path), []byte(file.Text), 0o644); err != nil {
			t.Fatal(err)
		}
		patch = append(patch, file.Rewrite(texts.Example(100+i))...)
	}
	apply := exec.Command("git", "apply")
	apply.Dir, apply.Stdin = root, strings.NewReader(patch.Diff("p"))
	if out, err := apply.CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, out)
	}
	for _, change := range patch {
		if got, _ := os.ReadFile(filepath.Join(root, "p", change.File.Path)); string(got) != change.Text() {
			t.Errorf("%s is %q, want %q", change.File.Path, got, change.Text())
		}
	}
}

func TestRewriteChangesWholeWordsOnly(t *testing.T) {
	file := NewFile("f", "one\ntotal = count + 1\r\nthree\n")
	got := file.Rewrite("one\ntotal = counter + 1\r\nthree\n")[0].Edits
	if want := []Edit{{12, 17, "counter"}}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestMerge(t *testing.T) {
	a, b := NewFile("a", "0123"), NewFile("b", "0123")
	merged, ok := Merge(b.Edit(Edit{0, 1, "x"}), a.Edit(Edit{2, 3, "y"}), a.Edit(Edit{0, 2, "z"}))
	if !ok || merged[0].Text() != "zy3" || merged[1].Text() != "x123" {
		t.Errorf("got %v, %v", merged, ok)
	}
	if _, ok := Merge(a.Edit(Edit{0, 2, "x"}), a.Edit(Edit{1, 3, "y"})); ok {
		t.Error("overlapping edits were merged")
	}
}

func TestDecode(t *testing.T) {
	for _, saved := range []string{"1\n2\n", "1\r\n2\r\n", "1\r2\r", "\xef\xbb\xbf1\n2\n", "\xff\xfe1\x00\r\x00\n\x002\x00\r\x00\n\x00"} {
		if got := Decode([]byte(saved)); got != "1\n2\n" {
			t.Errorf("%q is decoded as %q", saved, got)
		}
	}
}

func TestLinesEndAsTheFileEndsThem(t *testing.T) {
	for text, want := range map[string][]string{
		"a\rb\rc":        {"a", "b", "c"},
		"a\rb\rc\r\nd\r": {"a", "b", "c", "d"},
		"a\rb\nc\n":      {"a\rb", "c"},
		"a\r\nb\r\n":     {"a", "b"},
	} {
		file := NewFile("f", text)
		var got []string
		for n := range file.LineCount() {
			got = append(got, file.LineText(n+1))
		}
		if !slices.Equal(got, want) {
			t.Errorf("%q has the lines %q", text, got)
		}
	}
	file := NewFile("f", "a\rb\rc\r")
	for after, edits := range map[string]int{"A\rb\rC\rd\r": 2, "a\nb\nc\n": 1} {
		if change := file.Rewrite(after)[0]; change.Text() != after || len(change.Edits) != edits {
			t.Errorf("%q is made by %+v", after, change.Edits)
		}
	}
}
