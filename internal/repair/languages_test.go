package repair_test

import (
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/darn/darn/internal/dev/testenv"
	"github.com/darn/darn/internal/project"
	"github.com/darn/darn/internal/repair"
	"github.com/darn/darn/internal/source"
)

// Each program counts the items over a limit, and no test has one that equals
// it. So the tests cannot tell > from >=, and a new call must.
func TestNewCallsTellRivalsApartInEveryLanguage(t *testing.T) {
	for _, c := range []struct{ tool, name, program, harness string }{
		{"python3", "a.py", "def over(xs, k):\n    return len([x for x in xs if x < k])\n",
			"assert over([1, 5, 9], 3) == 2\nassert over([4, 2], 7) == 0\n"},
		{"node", "a.js", "function over(xs, k) {\n  return xs.filter((x) => x < k).length;\n}\n",
			"console.assert(over([1, 5, 9], 3) === 2);\nconsole.assert(over([4, 2], 7) === 0);\n"},
		{"ruby", "a.rb", "def over(xs, k)\n  xs.count { |x| x < k }\nend\n",
			"raise 'assert' unless over([1, 5, 9], 3) == 2\nraise 'assert' unless over([4, 2], 7) == 0\n"},
		{"php", "a.php", "<?php\nfunction over($xs, $k) {\n  return count(array_filter($xs, fn($x) => $x < $k));\n}\n",
			"<?php\nassert(over([1, 5, 9], 3) === 2);\nassert(over([4, 2], 7) === 0);\n"},
		{"gcc", "a.c", "int over(int *xs, int n, int k) {\n  int c = 0;\n  while (n--) c += xs[n] < k;\n  return c;\n}\n",
			"#include <assert.h>\nint main() {\n  assert(over((int[]){1, 5, 9}, 3, 3) == 2);\n  assert(over((int[]){4, 2}, 2, 7) == 0);\n}\n"},
		{"g++", "a.cpp", "#include <initializer_list>\nint over(std::initializer_list<int> xs, int k) {\n  int c = 0;\n  for (int x : xs) c += x < k;\n  return c;\n}\n",
			"#include <assert.h>\nint main() {\n  assert(over({1, 5, 9}, 3) == 2);\n  assert(over({4, 2}, 7) == 0);\n}\n"},
		{"go", "a.go", "package a\n\nfunc over(xs []int, k int) (c int) {\n\tfor _, x := range xs {\n\t\tif x < k {\n\t\t\tc++\n\t\t}\n\t}\n\treturn c\n}\n",
			"package a\n\nimport \"testing\"\n\nfunc TestOver(t *testing.T) {\n\tif over([]int{1, 5, 9}, 3) != 2 || over([]int{4, 2}, 7) != 0 {\n\t\tt.Fail()\n\t}\n}\n"},
		{"javac", "A.java", "class A {\n  int over(int[] xs, int k) {\n    int c = 0;\n    for (int x : xs) if (x < k) c++;\n    return c;\n  }\n}\n",
			"public class Main {\n  public static void main(String[] args) {\n    A a = new A();\n    assert a.over(new int[] {1, 5, 9}, 3) == 2;\n    assert a.over(new int[] {4, 2}, 7) == 0;\n  }\n}\n"},
	} {
		t.Run(c.name, func(t *testing.T) {
			t.Parallel()
			testenv.Need(t, c.tool)
			harness := "check_test" + filepath.Ext(c.name)
			dir := testenv.Project(t, map[string]string{c.name: c.program, harness: c.harness})
			s, err := project.Open(t.Context(), project.Spec{Path: filepath.Join(dir, c.name), Harness: filepath.Join(dir, harness)})
			if err != nil {
				t.Fatal(err)
			}
			diff := source.NewFile(c.name, c.program).Rewrite(strings.Replace(c.program, " < ", " > ", 1)).Diff("")
			options := repair.Options{Standalone: true, Timeout: repair.DefaultModelTimeout}
			options.NoCache, options.Jobs = true, 1
			result, err := repair.Verify(t.Context(), s, repair.Submission{Diff: []byte(diff)}, options)
			if err != nil || result.Status != repair.Fixed {
				t.Fatalf("%s, %v", result.Status, err)
			}
			e, number := result.Evidence, regexp.MustCompile(`^\d+$`)
			if e.NewInputs < 50 || result.Confidence == repair.High || e.Difference == nil {
				t.Fatalf("rated %s, on %+v", result.Confidence, e.Findings)
			}
			if d := e.Difference; !strings.Contains(d.Input, "over(") || !number.MatchString(d.Output) || !number.MatchString(d.RivalOutput) || d.Output == d.RivalOutput {
				t.Errorf("the difference is %+v", d)
			}
		})
	}
}
