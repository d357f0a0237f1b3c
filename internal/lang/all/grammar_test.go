package all_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/darn/darn/internal/base/advice"
	"github.com/darn/darn/internal/lang/all"
	"github.com/darn/darn/internal/source"
	"github.com/darn/darn/internal/syntax"
)

// Each sample has a function Box.pick of a and b with a local c, which tests
// a < b and then returns a call of max(a, c).
var grammarSamples = map[string]string{
	"a.py":   "class Box:\n    def pick(a, b):\n        c = 'é' # é\n        if a < b:\n            return m.max(a, c)\n",
	"a.c":    "int *pick(int a, int b) {\n  char c[] = \"é\"; // é\n  if (a < b) {\n    return max(a, c);\n  }\n}\n",
	"a.cpp":  "int &Box::pick(int a, int &b) {\n  auto c = \"é\"; // é\n  if (a < b) {\n    return std::max<int>(a, c);\n  }\n}\n",
	"a.go":   "package p\nfunc (*Box) pick(a, b int) int {\n\tc := \"é\" // é\n\tif a < b {\n\t\treturn m.max(a, c)\n\t}\n}\n",
	"a.java": "class Box {\n int pick(int a, int b) {\n  String c = \"é\"; // é\n  if (a < b) {\n   return Math.max(a, c);\n  }\n }\n}\n",
	"a.js":   "class Box {\n pick = (a, b) => {\n  let c = 'é' // é\n  if (a < b) {\n   return Math.max(a, c)\n  }\n }\n}\n",
	"a.ts":   "class Box {\n pick(a: number, b?: number) {\n  let c = <string>'é' // é\n  if (a < b) {\n   return Math.max(a, c)\n  }\n }\n}\n",
	"a.tsx":  "class Box {\n pick(a: number, b = 1) {\n  var c = <p>é</p> // é\n  if (a < b) {\n   return Math.max(a, c)\n  }\n }\n}\n",
	"a.php":  "<?php\nclass Box {\n function pick($a, $b) {\n  $c = 'é'; // é\n  if ($a < $b) {\n   return \\max($a, $c);\n  }\n }\n}\n",
	"a.rb":   "class Box\n  def pick(a, b)\n    c = 'é' # é\n    if a < b\n      return m.max(a, c)\n    end\n  end\nend\n",
}

func parseSample(t *testing.T, path, text string) *syntax.Tree {
	t.Helper()
	tree, err := syntax.Parse(all.ForFile(path).Grammar(path), source.NewFile(path, text))
	if err != nil {
		t.Fatal(err)
	}
	return tree
}

func firstWithRole(tree *syntax.Tree, role syntax.Role) *syntax.Node {
	for n := range tree.Root.Walk() {
		if n.Role == role {
			return n
		}
	}
	return nil
}

func TestEveryGrammarGivesTheSameView(t *testing.T) {
	savings := map[string]func(string) string{
		"clean":            func(s string) string { return s },
		"BOM":              func(s string) string { return "\ufeff" + s },
		"CRLF":             func(s string) string { return strings.ReplaceAll(s, "\n", "\r\n") },
		"Latin-1":          func(s string) string { return strings.ReplaceAll(s, "é", "\xe9") },
		"no final newline": func(s string) string { return strings.TrimSuffix(s, "\n") },
	}
	for path, clean := range grammarSamples {
		for saving, save := range savings {
			t.Run(path+"/"+saving, func(t *testing.T) {
				tree := parseSample(t, path, save(clean))
				if len(tree.Errors()) > 0 {
					t.Fatalf("does not parse at %q", tree.Text(tree.Errors()[0]))
				}
				test, call := firstWithRole(tree, syntax.If), firstWithRole(tree, syntax.Call)
				left, right := test.Condition().Operands()
				got := []string{tree.Functions()[0].Name, tree.Text(left), tree.Text(test.Condition().Operator()), tree.Text(right), tree.Callee(call)}
				for _, argument := range call.Arguments() {
					got = append(got, tree.Resolve(argument).Name)
				}
				var visible []string
				for _, v := range tree.Visible(call) {
					visible = append(visible, v.Name)
				}
				slices.Sort(visible)
				want := "Box.pick a < b max a c a b c"
				if path == "a.c" {
					want = strings.TrimPrefix(want, "Box.")
				}
				if view := strings.ReplaceAll(strings.Join(append(got, visible...), " "), "$", ""); view != want {
					t.Errorf("got %q, want %q", view, want)
				}
				if !test.Statement || !firstWithRole(tree, syntax.Return).Statement || call.Statement {
					t.Error("statements are marked wrongly")
				}
				if got, want := len(tree.Tokens()), len(parseSample(t, path, clean).Tokens()); got != want {
					t.Errorf("%d tokens, want %d", got, want)
				}
			})
		}
	}
}

func TestSyntaxErrorsAreInTheTree(t *testing.T) {
	for path, text := range grammarSamples {
		if tree := parseSample(t, path, strings.Replace(text, "c)", "c", 1)); len(tree.Errors()) == 0 {
			t.Errorf("%s: a missing parenthesis went unnoticed", path)
		}
	}
}

func TestFilesPastALimitAreRefusedWithAdvice(t *testing.T) {
	for cause, text := range map[string]string{
		"limit":  strings.Repeat("x = 1\n", syntax.MaxBytes/6+1),
		"nested": strings.Repeat("(", syntax.MaxDepth) + "1" + strings.Repeat(")", syntax.MaxDepth),
	} {
		_, err := syntax.Parse(all.ForFile("a.js").Grammar("a.js"), source.NewFile("a.js", text))
		if err == nil || !strings.Contains(err.Error(), cause) || advice.Next(err) == "" {
			t.Errorf("%s: got %v", cause, err)
		}
	}
}
