package testcode_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/darn/darn/internal/lang/all"
	"github.com/darn/darn/internal/project/testcode"
	"github.com/darn/darn/internal/source"
	"github.com/darn/darn/internal/syntax"
)

func parse(t *testing.T, ending, text string) *syntax.Tree {
	t.Helper()
	name := "t." + ending
	text = map[string]string{"go": "package p; ", "php": "<?php "}[ending] + text
	tree, err := syntax.Parse(all.ForFile(name).Grammar(name), source.NewFile(name, text))
	if err != nil || len(tree.Errors()) > 0 {
		t.Fatalf("%q does not parse: %v", text, err)
	}
	return tree
}

func TestWhereALoopsCasesComeFrom(t *testing.T) {
	const written, listed, computed = testcode.Written, testcode.Listed, testcode.Computed
	for _, c := range []struct {
		ending, text string
		want         testcode.Origin
		item         string
	}{
		{"py", "for u in sorted(app.UNITS): assert u", listed, "u"},
		{"py", "def test():\n units = app.units()\n for k, v in units.items(): assert v", listed, ""},
		{"py", "ROWS = [f(1)]\nfor u in enumerate(ROWS): assert u", written, "u"},
		{"py", "for i in range(3): assert i", written, "i"},
		{"py", "for u in app.evens(9): assert u", computed, "u"},
		{"py", "def test():\n c = Cart()\n c.add(1)\n for u in c.items: assert u", computed, "u"},
		{"go", "func f() { for _, u := range Units { g(u) } }", listed, "u"},
		{"go", "func f() { rows := []row{{A}}; for _, r := range rows { g(r) } }", written, "r"},
		{"go", "func f() { for i := 0; i < len(Units); i++ { g(i) } }", listed, ""},
		{"js", "const { UNITS } = require('./a'); for (const u of UNITS) g(u)", listed, "u"},
		{"js", "const a = require('./a'); a.UNITS.forEach(u => g(u))", listed, "u"},
		{"java", "class T { void f() { for (Unit u : Unit.values()) g(u); } }", listed, "u"},
		{"rb", "App::UNITS.each do |u|\n g(u)\nend", listed, "u"},
		{"php", "foreach (App::UNITS as $u) { g($u); }", listed, "$u"},
		{"c", "void f() { for (int i = 0; i < unit_count; i++) g(i); }", listed, ""},
		{"cpp", "void f() { for (const auto &u : units()) g(u); }", listed, "u"},
	} {
		tree := parse(t, c.ending, c.text)
		repeats := testcode.RepeatsIn(tree, tree.Root)
		if len(repeats) != 1 {
			t.Errorf("%q has %d loops", c.text, len(repeats))
		} else if got, item := testcode.OriginOf(tree, repeats[0].Over), tree.Text(repeats[0].Item); got != c.want || item != c.item {
			t.Errorf("%q: origin %d and item %q, want %d and %q", c.text, got, item, c.want, c.item)
		}
	}
}

func TestWhichCheckAPassingTestMustReach(t *testing.T) {
	for _, c := range []struct {
		ending, text string // it fails on its last line that has "here"
		check        int
		avoidable    bool
	}{
		{"py", "def test():\n assert here", 2, false},
		{"py", "def test():\n if app.ON:\n  assert here", 3, true},
		{"py", "def test():\n if app.ON:\n  here(1)", 3, true},
		{"py", "def test():\n if not f(1): return\n assert here", 3, true},
		{"py", "def test():\n for e in errors(1):\n  pytest.fail(here)", 0, false},
		{"py", "def test():\n try: f()\n except E:\n  assert here", 0, false},
		{"go", "func T(err error, wantErr bool) {\nif err != nil {\nif !wantErr {\nt.Fatal(here)\n}\n}\n}", 2, false},
		{"go", "func T() {\nif err != nil { t.Error(err); return }\nif a != b {\nt.Error(here)\n}\n}", 3, false},
		{"go", "func T() {\nif On {\nif a != b {\nt.Error(here)\n}\n}\n}", 3, true},
		{"js", "it('x', () => {\nexpect(here).toBe(1)\n})", 2, false},
		{"js", "it('x', () => {\nload(1, (v) => {\nexpect(here).toBe(1)\n})\n})", 3, true},
		{"java", "class T { void t() {\nAssume.assumeTrue(App.ON);\nassertTrue(here);\n} }", 3, true},
		{"c", "int main() {\nif (f(1) != 2) {\nprintf(here);\n}\n}", 2, false},
	} {
		tree := parse(t, c.ending, c.text)
		check := testcode.Check(tree, testcode.StatementAt(tree, tree.File.Line(strings.LastIndex(tree.File.Text, "here"))))
		line, avoidable := 0, false
		if check != nil {
			line, avoidable = tree.File.Line(check.Start), testcode.Avoidable(tree, check)
		}
		if line != c.check || avoidable != c.avoidable {
			t.Errorf("%q: the check is at line %d, avoidable %t", c.text, line, avoidable)
		}
	}
}

func TestWhatSkipsAndListsDependOn(t *testing.T) {
	for ending, text := range map[string]string{
		"py":   "off = not app.ON\n@pytest.mark.skipif(off, reason='')\ndef test(): other()",
		"go":   "func T() { if !ON { t.Skip() }; other() }",
		"js":   "test('x', { skip: !app.ON }, () => other())",
		"ts":   "(ON ? it : it.skip)('x', () => other())",
		"java": "class T { void t() { assumeTrue(App.ON); other(); } }",
		"rb":   "def test_x\n skip unless App::ON\n other\nend",
		"php":  "if (!App::ON) { $this->markTestSkipped(); } other();",
	} {
		if names := testcode.SkipConditions(parse(t, ending, text)); !slices.Contains(names, "ON") || slices.Contains(names, "other") {
			t.Errorf("%q depends on %q", text, names)
		}
	}
	for ending, text := range map[string]string{
		"py": "L = ('a', 'b')", "go": "var L = []string{`a`, `b`}", "js": "exports.L = Object.freeze(['a', 'b'])", "rb": "L = ['a', 'b'].freeze",
		"java": "class A { static List<X> L = List.of(a, b); }", "php": "class A { const L = ['a', 'b']; }", "c": "const char *L[] = {a, b};",
	} {
		if got := testcode.Length(testcode.Definitions(parse(t, ending, text))["L"]); got != 2 {
			t.Errorf("%q has %d items", text, got)
		}
	}
}

func TestWhatBecameOfOldTests(t *testing.T) {
	const py = "from m import a\nROWS = [(1, 2)]\n@mark([1])\ndef test_a():\n    assert a(1) == [2]\n"
	const js = "const { a } = require('m');\ndescribe('m', () => {\n  it('adds', () => { expect(a(1)).toBe(2); });\n});\n"
	const goText = "func TestA(t *testing.T) {\nrows := []row{\n{1, 2},\n}\nf(rows)\n}\n"
	for _, c := range []struct{ ending, text, old, now, want string }{
		{"py", py, "import a\n", "import a, b  # b is new\ndef test_b():\n    assert b()\n", ""},
		{"py", py, "[2]\n", "[2]\n    assert a(2) == 3\n", "test_a extended"},
		{"py", py, "mark([1])", "mark([1, 2])", "test_a extended"},
		{"py", py, "(1, 2)]", "(1, 2), (3, 4)]", ""},
		{"py", py, "(1, 2)]", "(1, 3)]", " edited"},
		{"py", py, "== [2]", "== [2] or True", "test_a edited"},
		{"py", py, "== [2]", "== [2, 3]", "test_a edited"},
		{"py", py, "    assert", "    return\n    assert", "test_a edited"},
		{"py", py, "@mark", "@skip\n@mark", "test_a edited"},
		{"py", py, "test_a", "tst_a", "test_a deleted"},
		{"js", js, "  it(", "  it('more', () => { f(); });\n  it(", ""},
		{"js", js, "{ a }", "{ a, b }", ""},
		{"js", js, "it(", "it.skip(", "adds edited"},
		{"js", js, "describe(", "describe.skip(", " edited"},
		{"go", goText, "{1, 2},", "{1, 2},\n{3, 4},", "TestA extended"},
		{"go", goText, "{1, 2}", "{1, 3}", "TestA edited"},
		{"java", "class T { @Test void a() { f(1); } }", "} }", "} @Test void b() { f(2); } }", ""},
		{"java", "class T { @Test void a() { f(1); } }", "@Test", "@Test @Disabled", "a edited"},
		{"rb", "describe A do\n it 'adds' do\n f(1)\n end\nend", "f(1)", "f(2)", "adds edited"},
		{"php", "class T { function testA() { f(1); } }", "f(1);", "f(1); f(2);", "testA extended"},
		{"cpp", "TEST(A, B) { f(1); }", "f(1)", "f(2)", "A.B edited"},
	} {
		var got []string
		for _, d := range testcode.Compare(parse(t, c.ending, c.text), parse(t, c.ending, strings.Replace(c.text, c.old, c.now, 1))) {
			got = append(got, fmt.Sprint(d.Name, " ", d.Fate))
		}
		if strings.Join(got, ", ") != c.want {
			t.Errorf("%s, %q to %q: got %q, want %q", c.ending, c.old, c.now, got, c.want)
		}
	}
}
