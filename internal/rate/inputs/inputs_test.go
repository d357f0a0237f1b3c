package inputs_test

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/darn/darn/internal/lang"
	"github.com/darn/darn/internal/lang/all"
	"github.com/darn/darn/internal/rate/inputs"
	"github.com/darn/darn/internal/source"
	"github.com/darn/darn/internal/syntax"
)

func casesOf(texts ...string) []lang.Case {
	var cases []lang.Case
	for _, text := range texts {
		cases = append(cases, lang.Case{Input: text})
	}
	return cases
}

func textsOf(made []inputs.Input) []string {
	var texts []string
	for _, in := range made {
		texts = append(texts, in.Text)
	}
	return texts
}

type page [][]string

func (p page) number(line, word int) int {
	n, _ := strconv.Atoi(p[line][word])
	return n
}

func TestStandardInputKeepsItsFormat(t *testing.T) {
	for _, c := range []struct {
		name  string
		own   []string
		valid func(page) bool
	}{
		{"a counted row", []string{"3\n5 1 9\n", "1\n7\n", "4\n2 2 8 30\n"}, func(p page) bool { return len(p) == 2 && len(p[1]) == p.number(0, 0) }},
		{"CRLF and no last line break", []string{"3\r\n5 1 9", "2\r\n7 4\r\n\r\n"}, func(p page) bool { return len(p) == 2 && len(p[1]) == p.number(0, 0) }},
		{"one case", []string{"3\n5 1 9\n"}, func(p page) bool { return len(p) == 2 && len(p[1]) == p.number(0, 0) }},
		{"two rows with one count", []string{"2 9\n1 5\n4 4\n", "3 20\n7 1 2\n9 9 3\n"}, func(p page) bool {
			return len(p) == 3 && len(p[1]) == p.number(0, 0) && len(p[2]) == p.number(0, 0)
		}},
		{"edges between nodes", []string{"4 2\n1 2\n3 4\n", "3 1\n1 3\n", "6 3\n1 6\n5 2\n4 3\n"}, func(p page) bool {
			return len(p) == 1+p.number(0, 1) && !slices.ContainsFunc(p[1:], func(edge []string) bool {
				return len(edge) != 2 || max(page{edge}.number(0, 0), page{edge}.number(0, 1)) > p.number(0, 0)
			})
		}},
		{"a grid", []string{"2 3\n.#.\n##.\n", "1 2\n..\n", "3 1\n#\n.\n#\n"}, func(p page) bool {
			return len(p) == 1+p.number(0, 0) && !slices.ContainsFunc(p[1:], func(row []string) bool {
				return len(row[0]) != p.number(0, 1) || strings.Trim(row[0], ".#") != ""
			})
		}},
		{"a matrix", []string{"2\n1 5\n7 2\n", "3\n9 1 1\n4 0 6\n8 8 3\n"}, func(p page) bool {
			return len(p) == 1+p.number(0, 0) && !slices.ContainsFunc(p[1:], func(row []string) bool { return len(row) != len(p)-1 })
		}},
		{"a string of digits", []string{"4\n1207\n", "2\n91\n", "6\n334120\n"}, func(p page) bool { return len(p[1][0]) == p.number(0, 0) }},
		{"a row that counts itself", []string{"2 8 9\n", "4 1 7 7 30\n", "1 5\n"}, func(p page) bool { return len(p[0]) == 1+p.number(0, 0) }},
		{"two counted blocks", []string{"2\n5 6\n7 8\n1\n9\n", "1\n3 3\n3\n4\n5\n60\n", "3\n1 2\n2 9\n4 4\n2\n8\n7\n"}, func(p page) bool {
			n := p.number(0, 0)
			return len(p[n]) == 2 && len(p) == 2+n+p.number(n+1, 0)
		}},
		{"a sorted row", []string{"6\n1 4 9 12 40 41\n", "5\n2 3 5 8 13\n"}, func(p page) bool {
			return slices.IsSortedFunc(p[1], func(a, b string) int { return page{{a}}.number(0, 0) - page{{b}}.number(0, 0) })
		}},
	} {
		t.Run(c.name, func(t *testing.T) {
			for seed := range uint64(5) {
				maker := inputs.FromCases(casesOf(c.own...), seed)
				made := maker.Vary(60)
				if len(made) < 40 || !slices.Equal(textsOf(made), textsOf(inputs.FromCases(casesOf(c.own...), seed).Vary(60))) {
					t.Fatalf("%d inputs, or not the same twice", len(made))
				}
				counts := map[string]bool{}
				for _, in := range append(made, maker.Smaller(slices.MaxFunc(made, inputs.Compare), 10)...) {
					var p page
					for line := range strings.Lines(in.Text) {
						p = append(p, strings.Fields(line))
					}
					if counts[p[0][0]] = true; !c.valid(p) {
						t.Fatalf("malformed: %q", in.Text)
					}
				}
				if len(counts) <= len(c.own) {
					t.Errorf("the first number is only ever one of %v", counts)
				}
			}
		})
	}
}

func FuzzFromCases(f *testing.F) {
	f.Add("", "\n\n", "0\n")
	f.Add("2\n\n\n1 x\n", "-9223372036854775808 1.50\n", "é\xff 3\n0 0 0\n")
	f.Add("999999999999999999 -999999999999999999\n", "0.000000001 999999999999999999\n", "3\n")
	f.Add("2\n1 2\n0\n", "1\n\n0\n", "3\npush 1\npop\n\n0\n")
	f.Fuzz(func(t *testing.T, a, b, c string) {
		maker := inputs.FromCases(casesOf(a, b, c), 0)
		if maker == nil {
			return
		}
		texts := append(textsOf(maker.Vary(20)), textsOf(maker.Own)...)
		if slices.Sort(texts); len(slices.Compact(slices.Clone(texts))) != len(texts) {
			t.Errorf("an input was made twice: %q", texts)
		}
	})
}

func TestCallsKeepTheirTypes(t *testing.T) {
	const ints, word = `-?\d+(, -?\d+)*`, `"[a-z ]+"`
	for _, c := range []struct{ file, code, form string }{
		{"plain.py", "def test():\n    assert f([1, -2, 3], 'ab', 0.5) == 1\n    assert f([4], 'c', 2.25) == 2\n", `f\(\[` + ints + `\], '[abc]+', \d+\.\d+\)`},
		{"keys.py", "def test():\n    assert f({'a': 1}, k=(2, 3))\n", `f\(\{'a': \d+\}, k=\(\d+, \d+\)\)`},
		{"local.py", "def test():\n    xs = [1, 2, 9]\n    assert f(xs) == 1\n", `f\(\[` + ints + `\]\)`},
		{"rows.py", "@pytest.mark.parametrize('want,s,n', [(1, \"a b\", 30), (2, \"c\", 7)])\ndef test(s, n, want):\n    assert f(s, n) == want\n", `f\(` + word + `, \d+\)`},
		{"loop.py", "def test():\n    for n, want in [(10, 'x'), (30, 'y')]:\n        assert f(n) == want\n", `f\(\d+\)`},
		{"each.js", "test.each([[10, \"ab\", 1], [25, \"c\", 2]])('f', (n, s, want) => { expect(f(n, s)).toBe(want); });\n", `f\(\d+, ` + word + `\)`},
		{"keyed.js", "for (const c of [{want: 'x', n: 12}, {want: 'y', n: 40}]) { assert.equal(f(c.n), c.want); }\n", `f\(\d+\)`},
		{"keyed_test.go", "package p\nfunc TestF(t *testing.T) {\n for _, c := range []struct{ in []int; want string }{{in: []int{1, 2}, want: \"a\"}, {in: []int{7}, want: \"b\"}} {\n  if f(c.in) != c.want { t.Fail() }\n }\n}\n", `f\(\[\]int\{` + ints + `\}\)`},
		{"rows_test.go", "package p\nfunc TestF(t *testing.T) {\n tests := []struct{ a, b int; want string }{{10, 20, \"a\"}, {35, 4, \"b\"}}\n for _, c := range tests {\n  if got := f(c.a, c.b); got != c.want { t.Fail() }\n }\n}\n", `f\(\d+, \d+\)`},
		{"struct_test.go", "package p\nfunc TestF(t *testing.T) {\n if f(Point{10, 20}) != 1 { t.Fail() }\n}\n", `f\(Point\{\d+, \d+\}\)`},
		{"T.java", "class T { void t() { assertEquals(1, s.f(new ArrayList<>(Arrays.asList(1, 20)), 5L, 'x', new int[] {3})); } }", `s\.f\(new ArrayList<>\(Arrays\.asList\(` + ints + `\)\), \d+L, 'x', new int\[\] \{` + ints + `\}\)`},
		{"t.cpp", "int main() { assert(f({1, 20}, \"ab\") == 1); }", `f\(\{` + ints + `\}, ` + word + `\)`},
		{"t.c", "int main() { assert(f((int[]){1, 20, 5}, 3) == 1); assert(f((int[]){4, 9}, 2) == 1); }", `f\(\(int\[\]\)\{(\d+\}, 1|\d+, \d+\}, 2|(\d+, ){2}\d+\}, 3|(\d+, ){3,}\d+\}, ([4-9]|\d\d))\)`},
		{"t.rb", "def test_f\n  assert_equal 1, f([1, 20], \"ab\")\nend\n", `f\(\[` + ints + `\], ` + word + `\)`},
		{"t.php", "<?php\nassert(f([1, 20], \"ab\") === 1);\n", `f\(\[` + ints + `\], ` + word + `\)`},
	} {
		t.Run(c.file, func(t *testing.T) {
			tree, err := syntax.Parse(all.ForFile(c.file).Grammar(c.file), source.NewFile(c.file, c.code))
			if err != nil {
				t.Fatal(err)
			}
			sites := slices.DeleteFunc(inputs.Sites(tree), func(s inputs.Site) bool { return tree.Callee(s.Call) != "f" })
			if len(sites) == 0 {
				t.Fatal("no site")
			}
			maker := inputs.FromCalls(sites[0], sites, 0)
			if maker == nil {
				t.Fatal("no inputs")
			}
			made, form := textsOf(maker.Vary(40)), regexp.MustCompile("^"+c.form+"$")
			if i := slices.IndexFunc(made, func(call string) bool { return !form.MatchString(call) }); i >= 0 {
				t.Errorf("made %s", made[i])
			} else if len(made) < 15 {
				t.Errorf("made only %q", made)
			}
		})
	}
}

func TestACallWithoutANameIsNoFault(t *testing.T) {
	tree, err := syntax.Parse(all.ForFile("a.py").Grammar("a.py"), source.NewFile("a.py", "assert wrap(f)(10) == table['k'](20)\n"))
	if err != nil {
		t.Fatal(err)
	}
	if sites := inputs.Sites(tree); len(sites) != 3 || slices.ContainsFunc(sites, inputs.Site.Indirect) {
		t.Errorf("%d sites, or an indirect one", len(sites))
	}
}
