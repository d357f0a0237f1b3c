package tidy_test

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/tools/txtar"
	"pgregory.net/rapid"

	"github.com/darn/darn/internal/dev/testenv"
	"github.com/darn/darn/internal/lang"
	"github.com/darn/darn/internal/lang/all"
	"github.com/darn/darn/internal/model/tidy"
	"github.com/darn/darn/internal/source"
)

func clean(t rapid.TB, name, text string, options tidy.Options) tidy.Result {
	t.Helper()
	result, err := tidy.Clean(all.ForFile(name), source.NewFile(name, text), options)
	if err != nil {
		t.Fatal(err)
	}
	return result
}

func archive(t *testing.T, name string) []txtar.File {
	t.Helper()
	parsed, err := txtar.ParseFile(filepath.Join("testdata", name))
	if err != nil {
		t.Fatal(err)
	}
	return parsed.Files
}

// A file that no "want" follows must come back as it is.
func TestClean(t *testing.T) {
	testenv.Need(t, "go")
	for name, options := range map[string]tidy.Options{"own.txtar": {}, "generated.txtar": {Generated: true, Entry: "solve"}} {
		files := archive(t, "clean/"+name)
		for i, file := range files {
			if file.Name == "want" {
				continue
			}
			want := file
			if i+1 < len(files) && files[i+1].Name == "want" {
				want = files[i+1]
			}
			t.Run(name+"/"+file.Name, func(t *testing.T) {
				for _, saving := range []string{"clean", "CRLF"} {
					save := savings[saving]
					got := clean(t, file.Name, save(string(file.Data)), options).Text
					if diff := cmp.Diff(save(string(want.Data)), got); diff != "" {
						t.Fatalf("%s:\n%s", saving, diff)
					}
				}
				for saving, save := range savings {
					if healthy := save(string(want.Data)); want.Name == "want" && clean(t, file.Name, healthy, options).Text != healthy {
						t.Errorf("%s: the result changes again", saving)
					}
				}
			})
		}
	}
}

func TestImportsFollowAByteOrderMarkAndKeepLatin1(t *testing.T) {
	got := clean(t, "a.py", "\xef\xbb\xbfx = math.pi  # \xe9", tidy.Options{}).Text
	if want := "\xef\xbb\xbfimport math\n\nx = math.pi  # \xe9"; got != want {
		t.Errorf("got %q", got)
	}
}

func TestANeighbourIsNotImported(t *testing.T) {
	dir := t.TempDir()
	for name, text := range map[string]string{"Stack.java": "class Stack {}", "b.go": "package a\nvar log logger\n"} {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	for name, text := range map[string]string{"A.java": "class A { Stack s; }\n", "a.go": "package a\n\nfunc f() { log.Print() }\n"} {
		if got := clean(t, name, text, tidy.Options{Surroundings: lang.Surroundings{Folder: dir}}).Text; got != text {
			t.Errorf("beside its neighbour, %s became\n%s", name, got)
		}
		if clean(t, name, text, tidy.Options{}).Text == text {
			t.Errorf("alone, %s got no import", name)
		}
	}
}

// Each program's first function must survive a cut anywhere in its second, which starts at "extra".
func TestACutAnywhereInATrailingFunctionIsMended(t *testing.T) {
	for _, file := range archive(t, "overflow.txtar") {
		text := string(file.Data)
		start := strings.Index(text, "extra")
		whole := text[:strings.LastIndex(text[:start], "\n\n")]
		for end := start + len("extra("); end < len(text); end++ {
			result := clean(t, file.Name, text[:end], tidy.Options{Generated: true, Entry: "solve"})
			if result.Flaw != nil || !strings.Contains(result.Text, whole[strings.Index(whole, "solve"):]) {
				t.Errorf("%s cut after %q gives %v and\n%s", file.Name, text[end-12:end], result.Flaw, result.Text)
				break
			}
		}
	}
}

func TestPythonAgreesThatCutCodeIsMended(t *testing.T) {
	testenv.Need(t, "python3")
	text := string(archive(t, "overflow.txtar")[0].Data)
	var results []string
	for end := strings.Index(text, "def extra"); end < len(text); end++ {
		results = append(results, clean(t, "a.py", text[:end], tidy.Options{Generated: true}).Text)
	}
	input, _ := json.Marshal(results)
	python := exec.Command("python3", "-c", "import json, sys\nfor text in json.load(sys.stdin): compile(text, text[-40:], 'exec')")
	python.Stdin = strings.NewReader(string(input))
	if out, err := python.CombinedOutput(); err != nil {
		t.Errorf("%v: %s", err, out)
	}
}

func TestDamagedTextNeverCrashesOrCostsAnAssert(t *testing.T) {
	files := append(archive(t, "overflow.txtar"), archive(t, "clean/generated.txtar")[0])
	junk := rapid.SampledFrom([]string{"", "(", ")", "{", "}", "\"", "'", "\n", "\r\n", "\t", " ", "\\", "```\n", "...\n", "\xe9", "/*", "#", "@@ -1\n+"})
	rapid.Check(t, func(t *rapid.T) {
		file := rapid.SampledFrom(files).Draw(t, "file")
		text := string(file.Data)
		for range rapid.IntRange(1, 3).Draw(t, "edits") {
			start := rapid.IntRange(0, len(text)).Draw(t, "start")
			text = text[:start] + junk.Draw(t, "junk") + text[min(len(text), start+rapid.IntRange(0, 40).Draw(t, "length")):]
		}
		clean(t, file.Name, text, tidy.Options{Generated: true})
		if got := clean(t, file.Name, text, tidy.Options{}).Text; !strings.Contains(text, "```") && strings.Count(got, "assert") < strings.Count(text, "assert") {
			t.Fatalf("an assert was lost:\n%s", got)
		}
		for _, pair := range [][2]string{{string(file.Data), text}, {text, string(file.Data)}} {
			original := source.NewFile(file.Name, pair[0])
			if patch, err := tidy.Reply(all.ForFile(file.Name), original, source.Span{End: len(pair[0])}, "```\n"+pair[1]+"\n```"); (err == nil) == (len(patch) == 0) {
				t.Fatalf("got %v and %v", patch, err)
			}
		}
	})
}
