package search_test

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/darn/darn/internal/base/event"
	"github.com/darn/darn/internal/dev/testenv"
	"github.com/darn/darn/internal/lang"
	"github.com/darn/darn/internal/project"
	"github.com/darn/darn/internal/repair"
	"github.com/darn/darn/internal/strategy/search"
)

// synthesized repairs with synthesis alone, and returns the lines that the patch adds.
func synthesized(t *testing.T, spec project.Spec) string {
	t.Helper()
	s, err := project.Open(t.Context(), spec)
	if err != nil {
		t.Fatal(err)
	}
	rung := repair.Rung{Name: "synthesis", Strategy: search.SynthesisAlone()}
	options := repair.Options{Strategy: rung.Name, ModelRungs: []repair.Rung{rung}, Standalone: true}
	options.NoCache, options.Events = true, func(e event.Event) {
		if e.Text != "" {
			t.Log(e.Text)
		}
	}
	result, err := repair.Run(t.Context(), s, options)
	if err != nil || result.Status != repair.Fixed {
		t.Fatalf("%s, %v", result.Status, err)
	}
	var added []string
	for line := range strings.Lines(result.Patch) {
		if line[0] == '+' && !strings.HasPrefix(line, "+++") {
			added = append(added, strings.TrimSpace(line[1:]))
		}
	}
	return strings.Join(added, " ")
}

func program(t *testing.T, name, code string, cases []lang.Case) project.Spec {
	return project.Spec{Path: filepath.Join(testenv.Project(t, map[string]string{name: code}), name), Cases: cases}
}

// casesOf asks a question of some pairs of numbers, so many to a case.
func casesOf(perCase int, answer func(a, b int) any) []lang.Case {
	pairs := [][2]int{
		{3, 7}, {8, 2}, {4, 6}, {9, 9}, {1, 9}, {5, 12}, {7, 3}, {2, 3}, {6, 4}, {11, 5}, {14, 30}, {5, 5},
		{9, 1}, {4, 1}, {2, 8}, {13, 6}, {6, 5}, {20, 7}, {3, 6}, {8, 3}, {7, 16}, {12, 2}, {1, 4}, {15, 4},
		{10, 0}, {12, 12}, {11, -1}, {3, 3}, {12, -2}, {9, 2}, {13, -3}, {7, 1},
	}
	var cases []lang.Case
	for some := range slices.Chunk(pairs, perCase) {
		c := lang.Case{ID: fmt.Sprint(len(cases)), Input: fmt.Sprintln(len(some))}
		for _, p := range some {
			c.Input, c.Output = c.Input+fmt.Sprintln(p[0], p[1]), c.Output+fmt.Sprintln(answer(p[0], p[1]))
		}
		cases = append(cases, c)
	}
	return cases
}

func TestSynthesisExtendsAConditionInEveryLanguage(t *testing.T) {
	cases := casesOf(4, func(a, b int) any { return map[bool]string{true: "yes", false: "no"}[a < b || a+b == 10] })
	for _, c := range []struct{ tool, name, code string }{
		{"python3", "main.py", "for _ in range(int(input())):\n    a, b = map(int, input().split())\n    print('yes' if a < b else 'no')\n"},
		{"node", "main.js", `const words = require("fs").readFileSync(0, "utf8").trim().split(/\s+/).map(Number);
for (let i = 1; i < words.length; i += 2) {
  const a = words[i], b = words[i + 1];
  console.log(a < b ? "yes" : "no");
}
`},
		{"ruby", "main.rb", "gets.to_i.times do\n  a, b = gets.split.map(&:to_i)\n  puts(a < b ? 'yes' : 'no')\nend\n"},
		{"php", "main.php", "<?php\nfgets(STDIN);\nwhile (fscanf(STDIN, '%d %d', $a, $b)) {\n  echo $a < $b ? 'yes' : 'no', PHP_EOL;\n}\n"},
		{"cc", "main.c", `#include <stdio.h>
int main(void) {
  int n, a, b;
  scanf("%d", &n);
  while (scanf("%d %d", &a, &b) == 2) {
    puts(a < b ? "yes" : "no");
  }
  return 0;
}
`},
		{"c++", "main.cpp", `#include <cstdio>
int main() {
  int n, a, b;
  scanf("%d", &n);
  while (scanf("%d %d", &a, &b) == 2) {
    puts(a < b ? "yes" : "no");
  }
}
`},
		{"go", "main.go", `package main

import "fmt"

func main() {
	var n, a, b int
	for fmt.Scan(&n); n > 0; n-- {
		fmt.Scan(&a, &b)
		if a < b {
			fmt.Println("yes")
		} else {
			fmt.Println("no")
		}
	}
}
`},
		// The compiler refuses a probe of unset, and of hidden from a static method.
		{"javac", "Main.java", `import java.util.Scanner;

public class Main {
  int hidden = 1;

  public static void main(String[] args) {
    Scanner in = new Scanner(System.in);
    int unset;
    for (int n = in.nextInt(); n > 0; n--) {
      int a = in.nextInt(), b = in.nextInt();
      System.out.println(a < b ? "yes" : "no");
    }
  }
}
`},
	} {
		t.Run(c.name, func(t *testing.T) {
			testenv.Need(t, c.tool)
			got := strings.NewReplacer("$", "", "===", "==", "||", "or", "b + a", "a + b").Replace(synthesized(t, program(t, c.name, c.code, cases)))
			if !strings.Contains(got, "a < b or a + b == 10") && !strings.Contains(got, "a < b or 10 - ") {
				t.Errorf("the patch adds %s", got)
			}
		})
	}
}

func TestSynthesisFindsWhatForcingAsksFor(t *testing.T) {
	testenv.Need(t, "python3")
	const reads = "input()\r\na, b = map(int, input().split())\r\n"
	for _, c := range []struct {
		name, code, want string
		answer           func(a, b int) any
	}{
		{"a condition", "if a == 1:\r\n    print('in')\r\nelse:\r\n    print('out')", "if b < 10 and a > 3:",
			func(a, b int) any { return map[bool]string{true: "in", false: "out"}[a > 3 && b < 10] }},
		{"an answer", "print(a - b)", `if a < b: print("none") exit()`,
			func(a, b int) any { return map[bool]any{true: "none", false: a - b}[a < b] }},
		{"an update", "n = a + b\r\nprint('#' * n)", "if a % 2 == 0: n += 1", func(a, b int) any { return strings.Repeat("#", a+b+1-a%2) }},
		{"a number", "print(a + b)", "print(max(a - b, 0) * 2)", func(a, b int) any { return max(a-b, 0) * 2 }},
	} {
		t.Run(c.name, func(t *testing.T) {
			if got := synthesized(t, program(t, "main.py", reads+c.code, casesOf(1, c.answer))); got != c.want {
				t.Errorf("the patch adds %q, want %q", got, c.want)
			}
		})
	}
}

func TestSynthesisGuardsAProjectsFunction(t *testing.T) {
	for _, c := range []struct {
		tool, want string
		files      map[string]string
	}{
		{"python3", `if size > len(items): raise ValueError("invalid argument")`, map[string]string{
			"window.py": "def window(items, size):\n    return items[:size]\n",
			"test_window.py": `import unittest
from window import window

class Window(unittest.TestCase):
    def test_fits(self):
        for size in range(4):
            self.assertEqual(window([7, 8, 9], size), [7, 8, 9][:size])

    def test_long(self):
        for size in range(8):
            self.assertEqual(len(window([0] * 7, size)), size)

    def test_refuses(self):
        with self.assertRaises(ValueError):
            window([1, 2], 3)
`}},
		{"go", "if len(words) == 0 { return \"\" }", map[string]string{
			"go.mod":  "module last\n\ngo 1.21\n",
			"last.go": "package last\n\nfunc Last(words []string) string {\n\treturn words[len(words)-1]\n}\n",
			"last_test.go": `package last

import "testing"

func TestLast(t *testing.T) {
	if Last([]string{"a"})+Last([]string{"a", "b"})+Last([]string{"a", "b", "c"})+Last(nil) != "abc" {
		t.Fail()
	}
}
`}},
	} {
		t.Run(c.tool, func(t *testing.T) {
			testenv.Need(t, c.tool)
			if got := synthesized(t, project.Spec{Path: testenv.Project(t, c.files)}); got != c.want {
				t.Errorf("the patch adds %q, want %q", got, c.want)
			}
		})
	}
}
