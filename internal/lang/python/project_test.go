package python_test

import (
	"fmt"
	"os"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/darn/darn/internal/base/advice"
	"github.com/darn/darn/internal/lang"
	"github.com/darn/darn/internal/lang/python"
	"github.com/darn/darn/internal/source"
	"github.com/darn/darn/internal/syntax"
)

const troubled = `def add(a, b):
    return a - b

def spin():
    while True:
        pass

def stubborn():
    while True:
        try:
            spin()
        except BaseException:
            pass

def stuck():
    return sum(range(10**13))
`

func TestPytestReportsEveryKindOfOutcome(t *testing.T) {
	f := newFixture(t, files{
		"pytest.ini":           "[pytest]\naddopts = -x --lf --pdb\n",
		"calc.py":              troubled,
		"tests/test_broken.py": "import calc\nx = (\n",
		"tests/test_calc.py": `import os, time, pytest
from calc import *
def test_wrong(): assert add(2, 3) == 5
def test_raises(): add(1, None)
def test_spins(): spin()
def test_sleeps(): time.sleep(100)
def test_stuck(): stuck()
def test_stubborn(): stubborn()
def test_exits(): os._exit(0)
def test_quits(): pytest.exit("bye", 0)
@pytest.mark.skip
def test_skipped(): pass
@pytest.mark.xfail
def test_known(): assert False
@pytest.mark.parametrize("n", ["a b", "é"])
def test_ok(n): pass
`,
	}).detect()
	report := f.run(nil, lang.Request{})
	const in = "tests/test_calc.py::test_"
	f.expect(report, outcomes{
		in + "wrong": lang.Fail, in + "raises": lang.Error, in + "spins": lang.Timeout, in + "sleeps": lang.Timeout,
		in + "stuck": lang.Timeout, in + "stubborn": lang.Timeout, in + "exits": lang.Error, in + "quits": lang.Error,
		in + "skipped": lang.Skip, in + "known": lang.Skip, in + "ok[a b]": lang.Pass, in + `ok[\xe9]`: lang.Pass,
	})
	if got := resultOf(report, in+"wrong"); got.Expected != "5" || got.Actual != "-1" || got.File != "tests/test_calc.py" {
		t.Errorf("the wrong sum is reported as %+v", got)
	}
	f.contains(resultOf(report, in+"raises").Message, `File "calc.py", line 2, in add`, "TypeError")
	f.contains(resultOf(report, in+"spins").Message, `File "calc.py"`, "in spin")
	f.contains(resultOf(report, in+"stuck").Message, `File "calc.py", line 16, in stuck`)
	f.contains(report.BuildError, `File "tests/test_broken.py", line 2`, "SyntaxError")

	subset := f.run(nil, lang.Request{Tests: []string{in + "ok", in + "wrong", in + "raises"}, FailFast: true})
	f.expect(subset, outcomes{in + "ok[a b]": lang.Pass, in + `ok[\xe9]`: lang.Pass, in + "wrong": lang.Fail})
}

func TestUnittestReportsEveryKindOfOutcome(t *testing.T) {
	f := newFixture(t, files{
		"calc.py":              troubled,
		"tests/test_broken.py": "import unittest\n1 / 0\n",
		"tests/test_calc.py": `import unittest
from calc import *
class A(unittest.TestCase):
    def test_wrong(self): self.assertEqual(add(2, 3), 5)
    def test_spins(self): spin()
    def test_ok(self): pass
    def test_sub(self):
        for n in (0, 1):
            with self.subTest(n): self.assertEqual(add(1, n), 1 + n)
    @unittest.skip("later")
    def test_skipped(self): pass
class B(unittest.TestCase):
    @classmethod
    def setUpClass(cls): add(1, None)
    def test_one(self): pass
`,
	}).command("python3 -m unittest discover -s tests")
	report := f.run(nil, lang.Request{})
	const in = "test_calc.A.test_"
	f.expect(report, outcomes{
		in + "wrong": lang.Fail, in + "spins": lang.Timeout, in + "ok": lang.Pass, in + "sub": lang.Fail,
		in + "skipped": lang.Skip, "test_calc.B.test_one": lang.Error,
	})
	if got := resultOf(report, in+"wrong"); got.Expected != "5" || got.Actual != "-1" {
		t.Errorf("the wrong sum is reported as %+v", got)
	}
	if got := resultOf(report, in+"sub").Cases; got != 2 {
		t.Errorf("%d subtests are reported, not 2", got)
	}
	f.contains(report.BuildError, `File "tests/test_broken.py", line 2`, "ZeroDivisionError")
}

func TestCodeThatDoesNotLoadIsABuildError(t *testing.T) {
	for name, c := range map[string]struct{ importer, text, want string }{
		"conftest":      {"conftest.py", "def f(:\n", `File "calc.py", line 1`},
		"exit":          {"test_a.py", "raise SystemExit(0)\n", "SystemExit"},
		"hard exit":     {"test_a.py", "import os\nos._exit(0)\n", "did not load"},
		"misspelt name": {"test_a.py", "import colections\n", "colections"},
	} {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t, files{"calc.py": c.text, c.importer: "import calc\n", "test_b.py": "def test_b(): pass\n"}).detect()
			f.contains(f.run(nil, lang.Request{}).BuildError, c.want)
		})
	}
}

func TestWhatIsMissingComesWithItsInstallCommand(t *testing.T) {
	f := newFixture(t, files{"calc.py": "import zyxwv_absent\n", "test_a.py": "import calc\ndef test_a(): pass\n"}).detect()
	next := func() string {
		_, err := f.runner.Run(t.Context(), f.view(nil), lang.Request{})
		return advice.Next(err)
	}
	f.contains(next(), "-m pip install zyxwv_absent")
	f.contains(f.run(f.replace("calc.py", "zyxwv", "qqqqq"), lang.Request{}).BuildError, "qqqqq_absent")
	f.command("pytest --no-such-option")
	f.contains(next(), "Check --test")
	f.venv()
	f.command("python -m pytest")
	f.contains(next(), ".venv/bin/python -m pip install pytest")
}

func TestEditableInstallsImportThePatchedCode(t *testing.T) {
	const finder = `import sys, importlib.util
class Finder:
    @staticmethod
    def find_spec(name, path=None, target=None):
        if name == "pkg":
            return importlib.util.spec_from_file_location(name, %q + "/lib/pkg/__init__.py")
sys.meta_path.append(Finder)
`
	f := newFixture(t, files{
		"lib/pkg/__init__.py": "ONE = 1\n",
		"other/solo.py":       "TWO = 2\n",
		"test_pkg.py": `import unittest, pkg, solo
class T(unittest.TestCase):
    def test_finder(self): self.assertEqual(pkg.ONE, 1)
    def test_path(self): self.assertEqual(solo.TWO, 2)
`,
	})
	site := f.venv()
	must(0, os.WriteFile(site+"/finder.py", fmt.Appendf(nil, finder, f.project.Root), 0o644))(t)
	must(0, os.WriteFile(site+"/editable.pth", []byte("import finder\n"+f.project.Root+"/other\n"), 0o644))(t)
	f.detect()
	f.contains(f.runner.Command(), ".venv/bin/python -m unittest")
	broken, _ := source.Merge(f.replace("lib/pkg/__init__.py", "1", "7"), f.replace("other/solo.py", "2", "7"))
	for _, f.config.Copy = range []bool{false, true} {
		// The edits keep each file's length, and follow one another within a second.
		view := f.view(nil)
		for i, patch := range []source.Patch{nil, broken, nil} {
			must(0, view.Apply(patch))(t)
			want := []lang.Outcome{lang.Pass, lang.Fail}[i%2]
			f.expect(must(f.runner.Run(t.Context(), view, lang.Request{}))(t),
				outcomes{"test_pkg.T.test_finder": want, "test_pkg.T.test_path": want})
		}
	}
}

func TestCoverage(t *testing.T) {
	f := newFixture(t, files{
		"src/calc.py": `import functools
def sign(n):
    if n < 0:
        return [-1,
                0]
    return 1
def spin():
    while True: pass
@functools.lru_cache(None)
def cached():
    return 1
def shared():
    return 2
`,
		"tests/test_calc.py": `import os, pytest
from calc import *
@pytest.fixture(scope="module")
def once(): return shared()
def test_negative(once): sign(-1), cached()
def test_positive(once): sign(1), cached()
def test_hangs(): spin()
def test_spawns(): os.system("true")
`,
	}).detect()
	want := map[string]lang.Coverage{
		"tests/test_calc.py::test_negative": {"src/calc.py": {1, 2, 3, 4, 5, 7, 9, 10, 11, 12, 13}},
		"tests/test_calc.py::test_positive": {"src/calc.py": {1, 2, 3, 6, 7, 9, 10, 11, 12, 13}},
		"tests/test_calc.py::test_hangs":    {"src/calc.py": {1, 2, 7, 8, 9, 10, 12}},
	}
	if diff := cmp.Diff(want, f.cover("src/calc.py")); diff != "" {
		t.Errorf("coverage (-want +got):\n%s", diff)
	}
}

func TestACachedResultDoesNotHideItsFunction(t *testing.T) {
	const cached = "import functools\n@functools.lru_cache(None)\ndef f(n):\n    if n:\n        return 1\n    return 0\n"
	f := newFixture(t, files{
		"filled.py": cached + "f(0)\n",
		"late.py":   cached,
		"test_it.py": `import filled
def both():
    import late
    return filled.f(1), late.f(1)
def test_misses(): both()
def test_hits(): both()
def test_neither(): pass
`,
	}).detect()
	coverage := f.cover("filled.py", "late.py")
	for _, file := range []string{"filled.py", "late.py"} {
		for test, want := range map[string]bool{"test_misses": true, "test_hits": true, "test_neither": false} {
			if lines := coverage["test_it.py::"+test][file]; slices.Contains(lines, 5) != want {
				t.Errorf("%s ran the lines %v of %s", test, lines, file)
			}
		}
	}
}

func TestExtraTestsArePickedUp(t *testing.T) {
	f := newFixture(t, files{"src/pkg/calc.py": "X = 1\n", "tests/test_calc.py": "def test_a(): pass\n"}).detect()
	extra := f.runner.(lang.TestWriter).ExtraTests("src/pkg/calc.py", "extra-1")
	f.contains(extra.Convention, "from pkg.calc import")
	view := f.view(nil)
	must(0, view.WriteFile(extra.Path, []byte("from pkg.calc import X\ndef test_x(): assert X == 2\n")))(t)
	f.expect(must(f.runner.Run(t.Context(), view, lang.Request{}))(t),
		outcomes{"tests/test_calc.py::test_a": lang.Pass, extra.Path + "::test_x": lang.Fail})
}

func TestRecognizeLeavesOtherCommandsAlone(t *testing.T) {
	f := newFixture(t, files{"test_a.py": ""})
	for _, argv := range [][]string{{}, {"tox"}, {"python3", "run.py", "-m", "pytest"}, {"python3", "-m"}, {"uv", "run", "pytest"}} {
		if runner := (python.Language).Recognize(f.project, argv); runner != nil {
			t.Errorf("%q was recognised as %s", argv, runner.Command())
		}
	}
	argv := []string{"python3", "-W", "error", "-m", "pytest", "-k", "a or b"}
	if got := (python.Language).Recognize(f.project, argv).Command(); got != "python3 -W error -m pytest -k 'a or b'" {
		t.Errorf("Command = %s", got)
	}
}

func TestTestsAreToldFromSources(t *testing.T) {
	for path, want := range map[string]bool{"a/conftest.py": true, "x_test.py": true, "tox.ini": true, "contest.py": false} {
		if got := (python.Language).IsTest(source.NewFile(path, "x = 1\n")); got != want {
			t.Errorf("IsTest(%s) = %v", path, got)
		}
	}
	const doc, test = "'''\n    >>> f()\n    1\n    '''", "def test_f():\n    assert f() == 1"
	file := source.NewFile("a.py", "def f():\n    "+doc+"\n    return '>>>'\n"+test+"\n")
	var got []string
	for _, span := range (python.Language).InlineTests(must(syntax.Parse(python.Language.Grammar("a.py"), file))(t)) {
		got = append(got, file.Slice(span))
	}
	if !slices.Equal(got, []string{doc, test}) {
		t.Errorf("InlineTests = %q", got)
	}
}
