package label

import (
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/darn/darn/internal/lang/all"
	"github.com/darn/darn/internal/source"
	"github.com/darn/darn/internal/syntax"
)

func describe(t *testing.T, name, buggy, fixed string) Description {
	var trees []*syntax.Tree
	for _, text := range []string{buggy, fixed} {
		tree, err := syntax.Parse(all.ForFile(name).Grammar(name), source.NewFile(name, text))
		if err != nil {
			t.Fatal(err)
		}
		trees = append(trees, tree)
	}
	return Describe(trees[0], trees[1])
}

func TestEveryLanguageGetsTheSameLabels(t *testing.T) {
	for name, program := range map[string]string{
		"m.c":    "int f(int a) {\n if (a < 1) {\n  puts(\"Yes\");\n }\n a = a * 2;\n}",
		"m.cpp":  "int f(int a) {\n if (a < 1) {\n  cout << \"Yes\";\n }\n a = a * 2;\n}",
		"m.go":   "package p\nfunc f(a int) {\n if a < 1 {\n  fmt.Println(\"Yes\")\n }\n a = a * 2\n}",
		"M.java": "class M { void f(int a) {\n if (a < 1) {\n  System.out.println(\"Yes\");\n }\n a = a * 2;\n} }",
		"m.js":   "if (a < 1) {\n  console.log(\"Yes\");\n}\na = a * 2;",
		"m.php":  "<?php\nif ($a < 1) {\n  echo \"Yes\";\n}\n$a = $a * 2;",
		"m.py":   "if a < 1:\n  print(\"Yes\")\n\na = a * 2",
		"m.rb":   "if a < 1\n  puts \"Yes\"\nend\na = a * 2",
	} {
		got := describe(t, name, program, strings.NewReplacer(" < ", " > ", "Yes", "YES", "* 2", "/ 2").Replace(program))
		for _, want := range []string{
			"expression.operator.compare.change", "misc.opposites", "control_flow.branch.if.condition.change",
			"literal.string.case.change", "io.output.change",
			"expression.operator.arithmetic.change", "expression.operation.binary.change", "assignment.value.change",
		} {
			if !slices.Contains(got.Labels, want) {
				t.Errorf("%s: %s is not among %q", name, want, got.Labels)
			}
		}
		if got.Changes != 3 || got.Hunks != 2 {
			t.Errorf("%s: %d changes in %d hunks", name, got.Changes, got.Hunks)
		}
	}
}

func TestDescribe(t *testing.T) {
	for _, c := range []struct {
		name, buggy, fixed string
		changes            int
		labels             string
	}{
		{"m.py", "x = 1 # old", "x  =  1", 0, ""},
		{"m.py", "for i in range(1, k): f(i)", "for i in range(1, k + 1): f(i)", 2, "control_flow.loop.range.bounds.upper.change expression.operation.binary.add"},
		{"m.py", "f(v)\nshow(v)\n", "f(v)\n", 4, "call.remove"},
		{"m.py", "y = u / v", "y = u // v", 1, "assignment.value.change expression.operation.binary.change expression.operator.arithmetic.change"},
		{"m.c", "void f() { int t[9]; }", "void f() { long t[9]; }", 1, "variable_declaration.type.primitive.change variable_declaration.type.widen.change"},
		{"m.c", "void f() { read(k); }", "void f() { read(&k); }", 1, "expression.operation.unary.reference.add"},
	} {
		if got := describe(t, c.name, c.buggy, c.fixed); got.Changes != c.changes || strings.Join(got.Labels, " ") != c.labels {
			t.Errorf("%q to %q: %+v", c.buggy, c.fixed, got)
		}
	}
}

func TestDifferencesTurnOneListIntoTheOther(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		list := rapid.SliceOfN(rapid.SampledFrom([]string{"a", "b", "c"}), 0, 12)
		a, b := list.Draw(t, "a"), list.Draw(t, "b")
		got := slices.Clone(a)
		for _, d := range slices.Backward(differences(a, b)) {
			got = slices.Replace(got, d.Start, d.End, b[d.ReplStart:d.ReplEnd]...)
		}
		if !slices.Equal(got, b) {
			t.Fatalf("got %q", got)
		}
	})
}
