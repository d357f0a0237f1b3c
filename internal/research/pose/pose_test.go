package pose

import (
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/darn/darn/internal/research/suite"
)

// commit returns the task of a commit whose tests are the files named test_*.
func commit(before, after suite.Files) suite.Task {
	origin := &suite.Origin{Parent: "0123456", Before: before}
	for _, path := range (suite.Task{Files: before}).With(after).Files.Paths() {
		if before[path] == after[path] {
			continue
		} else if strings.HasPrefix(path, "test_") {
			origin.Tests = append(origin.Tests, path)
		} else {
			origin.Sources = append(origin.Sources, path)
		}
	}
	return suite.Task{Files: after, Origin: origin}.Undoing(before, origin.Sources)
}

const (
	oldFees = "def fee(total):\n    return total // 10\n\n\ndef label(n):\n    return str(n)\n\n\ndef note():\n    return ''\n"
	newFees = "def charge(total, floor):\n    return max(floor, total // 10 + 1)\n\n\ndef label(n):\n    return str(n)\n\n\ndef note():\n    return 'due'\n"
	oldCart = "import fees\n\n# Old words.\n\n\n\ndef due(total):\n    return total + fees.fee(total)\n"
	newCart = "import fees\n\n# New words.\n\n\n\ndef due(total):\n    return total + fees.charge(total, 2)\n"
)

var (
	before = suite.Files{"fees.py": oldFees, "cart.py": oldCart, "gone.py": "# Empty.\n", "test_old.py": "old"}
	after  = suite.Files{"fees.py": newFees, "cart.py": newCart, "test_new.py": "new"}
)

func draws(t *testing.T, p Pose, seed uint64) []Draw {
	t.Helper()
	list, err := p.Draws(commit(before, after), seed)
	if err != nil {
		t.Fatal(err)
	}
	return list
}

func TestEveryDrawLeadsBackToTheCommit(t *testing.T) {
	for _, p := range All {
		for _, draw := range draws(t, p, 1) {
			if diff := cmp.Diff(after, draw.Reference().Files); diff != "" || cmp.Equal(after, draw.Files) || draw.Uncommitted != (p != Bug) {
				t.Errorf("%s: %+v\n%s", p, draw.Task, diff)
			}
		}
	}
}

func TestBugAndStaleEachKeepOneSideOfTheCommit(t *testing.T) {
	for p, want := range map[Pose]suite.Files{
		Bug:   {"fees.py": oldFees, "cart.py": oldCart, "gone.py": "# Empty.\n", "test_new.py": "new"},
		Stale: {"fees.py": newFees, "cart.py": newCart, "test_old.py": "old"},
	} {
		if diff := cmp.Diff(want, draws(t, p, 1)[0].Files); diff != "" {
			t.Errorf("%s: %s", p, diff)
		}
	}
}

func TestASlipIsOneTokenOfANewLine(t *testing.T) {
	for seed := range uint64(20) {
		list := draws(t, Slip, seed)
		if !reflect.DeepEqual(list, draws(t, Slip, seed)) {
			t.Fatalf("seed %d gives other slips a second time", seed)
		} else if kinds := []string{list[0].Kind, list[1].Kind, list[2].Kind}; !slices.Equal(slices.Sorted(slices.Values(kinds)), []string{"constant", "name", "operator"}) {
			t.Errorf("seed %d starts with %v", seed, kinds)
		}
		for _, draw := range list {
			path := draw.Program
			got, want := parse(path, draw.Files[path]), parse(path, after[path])
			var lines []string
			for i, token := range want.Tokens() {
				if want.Text(token) != got.Text(got.Tokens()[i]) {
					lines = append(lines, want.File.LineText(want.File.Line(token.Start)))
				}
			}
			if len(lines) != 1 || strings.Contains(before[path], lines[0]) {
				t.Errorf("seed %d changes %q", seed, lines)
			}
		}
	}
}

func TestASlipNeverOnlyUndoesItsHunk(t *testing.T) {
	task := commit(suite.Files{"a.py": "print(True)\n"}, suite.Files{"a.py": "print(False)\n"})
	if list, err := Slip.Draws(task, 1); err == nil {
		t.Errorf("got %q", list[0].Files)
	}
}

func TestEachHunkOfCodeCanBeMissing(t *testing.T) {
	got := map[string]string{}
	for _, draw := range draws(t, Unfinished, 1) {
		got[draw.Files[draw.Program]] = draw.Kind
	}
	want := map[string]string{
		strings.Replace(oldCart, "Old", "New", 1):  followsDeclaration,
		strings.Replace(oldFees, "''", "'due'", 1): otherHunk,
		strings.Replace(newFees, "'due'", "''", 1): otherHunk,
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
	lone := commit(suite.Files{"cart.py": oldCart}, suite.Files{"cart.py": newCart})
	if _, err := Unfinished.Draws(lone, 1); err == nil {
		t.Error("a comment passed for the rest of a change")
	}
}

func TestARepeatedRenamingFollowsADeclaration(t *testing.T) {
	task := commit(suite.Files{"a.py": "TOP = 9\n", "b.py": "print(a.TOP)\n"}, suite.Files{"a.py": "MAX = 9\n", "b.py": "print(a.MAX)\n"})
	if list, err := Unfinished.Draws(task, 1); err != nil || list[0].Kind != followsDeclaration {
		t.Errorf("got %v, %v", list, err)
	}
}
