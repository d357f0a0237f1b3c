package schemata_test

import (
	"context"
	"slices"
	"strings"
	"testing"

	"github.com/darn/darn/internal/lang/c"
	"github.com/darn/darn/internal/lang/kit/schemata"
	"github.com/darn/darn/internal/source"
	"github.com/darn/darn/internal/syntax"
)

var small = source.NewFile("a.c", `int limit = 3;
int f(int a) {
  int b = a;
  if (a < b) a = 1;
  b = 2;
  return b;
}
`)

func newWeaver(files ...*source.File) *schemata.Weaver {
	w := schemata.New(&schemata.Dialect{
		Selector: "v", Lists: []string{"compound_statement"}, Semicolons: true, Statement: schemata.Braces,
		Pinned: func(_ *syntax.Tree, n *syntax.Node) bool { return n.Role == syntax.Declaration },
		Expression: func(_ *syntax.Tree, n *syntax.Node) (schemata.Form, bool) {
			return schemata.Form{Branch: "($test ? $then : $else)", Leaf: "($code)"}, n.Role == syntax.Binary
		},
	})
	for _, f := range files {
		w.Add(must(syntax.Parse(c.Language.Grammar(f.Path), f)))
	}
	return w
}

func TestSwitchesTheSmallestSafeUnit(t *testing.T) {
	for _, test := range []struct {
		texts []string
		// code starts the variant's code; "" means that it cannot be woven.
		code string
	}{
		{[]string{"a < b", "a <= b"}, "a <= b"},
		{[]string{"a = 1;", "a = 7;"}, "a = 7;"},
		{[]string{"a = 1;", "b = 7; a = 1;"}, "if (a < b) b = 7; a = 1;"},
		{[]string{"a = 1;", ""}, "{\n  int b"},
		{[]string{"b = 2;", "a++;\n  b = 2;"}, "  a++;"},
		{[]string{"b = 2;", "int c = 2; b = c;"}, "{\n  int b"},
		{[]string{"int b", "long b"}, "{\n  long b"},
		{[]string{"b = 2;", "if (a) {\n  b = 2;", "return b;", "return b;\n  }"}, "{\n  int b"},
		{[]string{"limit = 3", "limit = 4"}, ""},
		{[]string{"int a", "long a"}, ""},
		{[]string{"b = 2;", "b = (2;"}, ""},
	} {
		got := ""
		left := must(newWeaver(small).Run(t.Context(), []source.Patch{patch(t, small, test.texts)},
			func(_ context.Context, build *schemata.Build) ([]schemata.Diagnostic, error) {
				got = build.Variants[0].Code
				return nil, nil
			}))
		if !strings.HasPrefix(got, test.code) || (test.code == "") != (len(left.Alone) == 1) {
			t.Errorf("%q: got the code %q and %+v", test.texts, got, left)
		}
	}
}

// complain stands in for a compiler that refuses every line with the given word.
func complain(build *schemata.Build, word string) []schemata.Diagnostic {
	var found []schemata.Diagnostic
	for path, text := range build.Files {
		for i, line := range strings.Split(text, "\n") {
			if strings.Contains(line, word) {
				found = append(found, schemata.Diagnostic{Path: path, Lines: []int{i + 1}, Message: "refused"})
			}
		}
	}
	return found
}

func TestBadVariantsCostOneRebuild(t *testing.T) {
	other := source.NewFile("b.c", small.Text)
	twoFiles, _ := source.Merge(patch(t, small, []string{"b = 2", "b = 3"}), patch(t, other, []string{"return b", "return bad"}))
	patches := []source.Patch{
		patch(t, small, []string{"a < b", "a < bad"}), patch(t, small, []string{"a < b", "a > b"}), twoFiles,
		patch(t, other, []string{"b = 2", "b = 4"}), nil,
	}
	builds, ran := 0, []int{}
	left := must(newWeaver(small, other).Run(t.Context(), patches, func(_ context.Context, build *schemata.Build) ([]schemata.Diagnostic, error) {
		builds++
		if found := complain(build, "bad"); found != nil {
			return found, nil
		}
		for _, v := range build.Variants {
			ran = append(ran, v.Patch)
		}
		return nil, nil
	}))
	slices.Sort(ran)
	if builds != 2 || !slices.Equal(ran, []int{1, 3, 4}) || left.Rejected[0] != "a.c:4: refused" || left.Rejected[2] != "b.c:6: refused" {
		t.Errorf("%d builds ran %v and left %+v", builds, ran, left)
	}
}

func TestAnErrorWithNoPlaceIsFoundByHalving(t *testing.T) {
	var patches []source.Patch
	for _, value := range strings.Fields("3 4 5 6 7 8 bad 9 10 11 12 13") {
		patches = append(patches, patch(t, small, []string{"b = 2", "b = " + value}))
	}
	ran := 0
	left := must(newWeaver(small).Run(t.Context(), patches, func(_ context.Context, build *schemata.Build) ([]schemata.Diagnostic, error) {
		if complain(build, "bad") != nil {
			return []schemata.Diagnostic{{Message: "somewhere"}}, nil
		}
		ran += len(build.Variants)
		return nil, nil
	}))
	if !slices.Contains(left.Alone, 6) || len(left.Alone) > 2 || ran+len(left.Alone) != len(patches) {
		t.Errorf("ran %d and left %+v", ran, left)
	}
}
