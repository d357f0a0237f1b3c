package locate

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"testing"

	"github.com/darn/darn/internal/dev/testenv"
	"github.com/darn/darn/internal/lang"
	"github.com/darn/darn/internal/project"
	"github.com/darn/darn/internal/session"
)

func TestFrames(t *testing.T) {
	files := byBaseName([]string{"a.py", "pkg/a.py", "my dir/b.c", "src/x/Main.java", "p.php"})
	for message, want := range map[string][]frame{
		"Traceback (most recent call last):\n  File \"/home/u/p/a.py\", line 3, in f\n  File \"/home/u/p/pkg/a.py\", line 9, in g": {{"pkg/a.py", 9}, {"a.py", 3}},
		"my dir/b.c:4:7: error: expected ';'":                  {{"my dir/b.c", 4}},
		"\tat x.Main.f(Main.java:12)\n\tat x.Y.g(Y.java:2)":    {{"src/x/Main.java", 12}},
		"[ERROR] /p/src/x/Main.java:[5,1] cannot find symbol":  {{"src/x/Main.java", 5}},
		"Division by zero in /p/p.php on line 8\n#0 p.php(20)": {{"p.php", 8}, {"p.php", 20}},
		"data.py:3 and /usr/lib/extra.py:4":                    nil,
	} {
		if got := frames(message, files); !slices.Equal(got, want) {
			t.Errorf("%q: got %v, want %v", message, got, want)
		}
	}
}

const library = `LIMIT = 3

def clamp(n):
    if n > LIMIT:
        return scale(LIMIT)
    return n

def scale(n):
    return n * 2

def unused():
    return 0
`

func openSubject(t *testing.T, root string) *project.Subject {
	t.Helper()
	s, err := project.Open(t.Context(), project.Spec{Path: root, TestCommand: "true"})
	if err != nil {
		t.Fatal(err)
	}
	return s
}

func rank(t *testing.T, baseline *session.Baseline, options Options) *Ranking {
	s := openSubject(t, testenv.Project(t, map[string]string{"lib.py": library, "test_lib.py": "def test_big():\n    assert clamp(9) == 3\n"}))
	baseline.Failing = []lang.Result{{ID: "test_lib.py::test_big", File: "test_lib.py", Outcome: lang.Fail}}
	return Rank(s, baseline, options)
}

func lineNumbers(lines []Line) []int {
	var numbers []int
	for _, line := range lines {
		numbers = append(numbers, line.Line)
	}
	return numbers
}

func TestCoverageOrdersButNeverCutsOff(t *testing.T) {
	r := rank(t, &session.Baseline{Passing: []string{"small"}, Coverage: map[string]lang.Coverage{
		"test_lib.py::test_big": {"lib.py": {1, 3, 4, 5, 8, 9, 11}},
		"small":                 {"lib.py": {1, 3, 4, 6, 8, 11}},
	}}, Options{})
	order := lineNumbers(r.Lines)
	if !slices.Equal(order[:2], []int{5, 9}) || !slices.Equal(order[6:], []int{6, 11, 12}) {
		t.Errorf("the order is %v", order)
	}
	if r.Lines[5].Score == 0 || r.Lines[6].Score != 0 {
		t.Errorf("only lines that no failing test ran should score 0: %v", r.Lines)
	}
}

func TestWithoutCoverageTheCallGraphRanks(t *testing.T) {
	r := rank(t, &session.Baseline{}, Options{})
	if r.Functions[0].Name != "clamp" || r.Functions[1].Name != "scale" || r.Functions[1].Score <= r.Functions[2].Score {
		t.Errorf("the functions are %v", r.Functions)
	}
}

func TestAGivenPlaceConfinesTheRanking(t *testing.T) {
	r := rank(t, &session.Baseline{}, Options{At: []Place{{"lib.py", 11, 12}}})
	if got := lineNumbers(r.Lines); !r.Given || !slices.Equal(got, []int{11, 12}) {
		t.Errorf("the lines are %v", got)
	}
}

func TestAPlaceIsFoundFromALinkedFolder(t *testing.T) {
	s := openSubject(t, testenv.Project(t, map[string]string{"pkg/lib.py": library}))
	link := filepath.Join(t.TempDir(), "link")
	if err := os.Symlink(filepath.Join(s.Root, "pkg"), link); err != nil {
		t.Fatal(err)
	}
	t.Chdir(link)
	if got, err := ParsePlace(s, "lib.py:3"); err != nil || got != (Place{"pkg/lib.py", 3, 3}) {
		t.Errorf("got %v, %v", got, err)
	}
}

func TestUnchangedFilesDoNotHideRecentWork(t *testing.T) {
	testenv.Need(t, "git")
	for format, newline := range map[string]string{"sha1": "\r\n", "sha256": "\n"} {
		files := map[string]string{"z.py": "n = 1" + newline}
		for i := range maxReadFiles {
			files[fmt.Sprintf("m%d.py", i)] = "n = 0" + newline
		}
		root := testenv.Project(t, files)
		for _, args := range [][]string{
			{"init", "--object-format=" + format},
			{"-c", "core.autocrlf=true", "-c", "core.safecrlf=false", "add", "."},
			{"-c", "user.name=a", "-c", "user.email=a@example.com", "-c", "commit.gpgSign=false", "commit", "-m", "Start"},
		} {
			if out, err := exec.Command("git", append([]string{"-C", root}, args...)...).CombinedOutput(); err != nil {
				t.Fatalf("git %v: %v\n%s", args, err, out)
			}
		}
		if err := os.WriteFile(filepath.Join(root, "z.py"), []byte("n = 2"+newline), 0o644); err != nil {
			t.Fatal(err)
		}
		reverts := Recent(t.Context(), openSubject(t, root))
		if len(reverts) != 1 || reverts[0].Patch[0].Text() != files["z.py"] {
			t.Errorf("%s: the reverts are %+v", format, reverts)
		}
	}
}
