package java

import (
	"context"
	"strings"
	"testing"

	"github.com/darn/darn/internal/dev/testenv"
	"github.com/darn/darn/internal/lang"
	"github.com/darn/darn/internal/sandbox"
	"github.com/darn/darn/internal/source"
)

const doubler = `package contest.a;
import java.io.*;
import java.util.*;
public class Doubler {
  static final int FACTOR = 3;
  static int calls;
  public static void main(String[] args) throws Exception {
    int n = new Scanner(System.in).nextInt();
    if (n < 0) {
      throw new IllegalStateException(
          "négatif");
    }
    System.out.println(n * FACTOR + calls++);
  }
  static int deep(int n) { return deep(n + 1) + 1; }
  @Override public String toString() { return "doubler"; }
}
`

const answer = "System.out.println(n * FACTOR + calls++);"

var doubles = []lang.Case{{ID: "zero", Input: "0\n", Output: "0\n"}, {ID: "two", Input: "2\n", Output: "4\n"}, {ID: "minus", Input: "-1\n", Output: "-2\n"}}

func openProgram(t *testing.T, p lang.Program) (lang.Runner, *sandbox.View) {
	t.Helper()
	root := testenv.Project(t, map[string]string{p.File.Path: p.File.Text})
	return must(Language.Program(p))(t), viewOf(t, root)
}

func TestProgramAsPeopleSaveIt(t *testing.T) {
	for name, text := range map[string]string{
		"BOM and CRLF": "\ufeff" + strings.ReplaceAll(doubler, "\n", "\r\n"),
		"Latin-1":      strings.TrimSpace(strings.ReplaceAll(doubler, "é", "\xe9")),
	} {
		t.Run(name, func(t *testing.T) {
			runner, view := openProgram(t, lang.Program{File: source.NewFile("my try.java", text), Cases: doubles})
			report := must(runner.Run(t.Context(), view, lang.Request{TestTimeout: ample}))(t)
			same(t, report.BuildError, "pass fail error", summary(report))
			mentions(t, byID(report)["minus"].Message, "négatif", "Doubler.main(my try.java:10)")
		})
	}
}

func TestScreenJudgesEachCandidateAlone(t *testing.T) {
	file := source.NewFile("a.java", doubler)
	runner, view := openProgram(t, lang.Program{File: file, Cases: doubles})
	candidates := []struct{ old, with, want string }{
		{answer, answer + " ", "pass fail"},
		{"n * FACTOR", "n * 2", "pass pass"},
		{"FACTOR = 3", "FACTOR = 2", "pass pass"},
		{"FACTOR = 3", "FACTOR = true", "build"},
		{"n * FACTOR", "n * nothing", "build"},
		{answer, "n + 1;", "build"},
		{answer, "int x; System.out.println(x);", "build"},
		{answer, "return; n++;", "build"},
		{answer, "{ " + answer, "build"},
		{answer, "/* " + answer, "build"},
		{answer, "System.out.println(twice(n)); } static int twice(int n) { return 2 * n;", "pass pass"},
		{`"doubler"`, `"other"`, "pass fail"},
		{answer, "Runnable r = () -> System.out.println(n + n); r.run();", "pass pass"},
		{answer, "new Object() { void f() { System.out.println(n + n); } }.f();", "pass pass"},
		{answer, "Runnable r = () -> n.wrong(); new Object() { int f() {} };", "build"},
		{answer, "switch (n) { case 0: case 1: case 3: System.out.println(0); break; default: System.out.println(4); }", "pass pass"},
		{answer, `for (;;) switch ("" + n) { case "0": System.out.println(new String(n > 0 ? "" : "0")); return; default: }`, "pass timeout"},
		{answer, "while (true) try { for (;;) {} } catch (Throwable e) {}", "timeout"},
		{answer, "while (true) System.out.println(7);", "fail"},
		{answer, "try { System.out.println(2 * n); System.exit(0); } finally { System.out.println(9); }", "pass pass"},
		{answer, "System.err.println(); Runtime.getRuntime().halt(3);", "error"},
		{answer, "System.out.println(deep(n));", "error"},
		{answer, "System.out.println(new long[Integer.MAX_VALUE - 9].length);", "error"},
		{answer, "System.out.close(); System.in.close();", "fail"},
		{answer, "new Thread(() -> { for (int i = 0; i < 99999; i++) {} System.out.println(2 * n); }).start();", "pass pass"},
		{answer, "new Thread(() -> { for (;;) {} }).start();", "timeout"},
		{answer, "new PrintStream(new FileOutputStream(FileDescriptor.out)).println(2 * n);", "pass pass"},
		{"Scanner(System.in)", "Scanner(new FileInputStream(FileDescriptor.in))", "pass fail"},
		{answer, "Locale.setDefault(Locale.GERMANY);", "fail"},
		{answer, `System.out.printf("%.1f", 2.0 * n);`, "pass pass"},
		// The library's loop has no steps, so the process is replaced.
		{answer, "java.util.stream.LongStream.range(0, Long.MAX_VALUE).map(Long::reverse).sum();", "timeout"},
		{"n * FACTOR", "n + n", "pass pass"},
	}
	var trials []lang.Trial
	for _, c := range candidates {
		budget := ample
		if strings.Contains(c.want, "timeout") {
			budget = brief / 5
		}
		trials = append(trials, lang.Trial{Patch: replace(t, file, c.old, c.with), Checks: []lang.Check{{ID: "zero", Budget: budget}, {ID: "two", Budget: budget}}})
	}
	screen := warm(t, runner, view)
	reports := must(screen.Screen(t.Context(), trials))(t)
	for i, c := range candidates {
		if got := summary(reports[i]); got != c.want {
			t.Errorf("%s: got %s, want %s\n%+v", c.with, got, c.want, reports[i])
		}
	}
	mentions(t, reports[4].BuildError, "a.java:13: error", "nothing")

	cancelled, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := screen.Screen(cancelled, trials); err == nil {
		t.Error("a cancelled screen went on")
	}
	thorough := lang.Trial{Patch: replace(t, file, "if (n < 0)", "\n\nif (n < 1)"), DefaultBudget: ample, Thorough: true}
	report := must(screen.Screen(t.Context(), []lang.Trial{trials[1], thorough}))(t)[1]
	same(t, "a thorough trial", "error fail error", summary(report))
	mentions(t, report.Results[0].Message, "Doubler.main(a.java:12)")
}

func TestProgramThatDoesNotCompile(t *testing.T) {
	file := source.NewFile("a.java", strings.Replace(doubler, "calls++);", "calls++)", 1))
	runner, view := openProgram(t, lang.Program{File: file, Cases: doubles[:1]})
	mentions(t, must(runner.Run(t.Context(), view, lang.Request{}))(t).BuildError, "a.java:13: error")
	reports := must(warm(t, runner, view).Screen(t.Context(), []lang.Trial{
		{DefaultBudget: ample},
		{DefaultBudget: ample, Patch: replace(t, file, "calls++)", "calls++);")},
		{DefaultBudget: ample, Patch: replace(t, file, "n < 0", "n < 1")},
	}))(t)
	same(t, "outcomes", []string{"build", "pass", "build"}, []string{summary(reports[0]), summary(reports[1]), summary(reports[2])})
}

func TestProgramCoverage(t *testing.T) {
	text := strings.Replace(doubler, answer, "while (n == 2) { calls++; }\n"+answer, 1)
	runner, view := openProgram(t, lang.Program{File: source.NewFile("a.java", text), Cases: doubles})
	covered := must(runner.(lang.Coverer).Cover(t.Context(), view, lang.Request{TestTimeout: brief}, []string{"a.java"}))(t)
	same(t, "coverage", map[string]lang.Coverage{
		"zero":  {"a.java": {7, 8, 9, 12, 13, 14, 15}},
		"two":   {"a.java": {7, 8, 9, 12, 13, 15}},
		"minus": {"a.java": {7, 8, 9, 10, 11, 12, 15}},
	}, covered)
}

func TestHarness(t *testing.T) {
	file := source.NewFile("Solution.java", "public class Solution {\n  int twice(int n) { return n * 3; }\n}")
	harness := source.NewFile("Main.java", "public class Main {\n  public static void main(String[] args) {\n    assert new Solution().twice(2) == 4;\n  }\n}")
	runner, view := openProgram(t, lang.Program{File: file, Harness: harness})
	screen := warm(t, runner, viewOf(t, testenv.Project(t, map[string]string{file.Path: file.Text})))
	for _, c := range []struct {
		patch         source.Patch
		want, mention string
	}{
		{nil, "fail", "Main.main(Main.java:3)"},
		{replace(t, file, "3", "2"), "pass", ""},
		{replace(t, file, "return", "System.exit(0); return"), "fail", ""},
		{replace(t, file, "twice", "thrice"), "build", "Main.java:3: error"},
	} {
		if err := view.Apply(c.patch); err != nil {
			t.Fatal(err)
		}
		cold := must(runner.Run(t.Context(), view, lang.Request{TestTimeout: ample}))(t)
		fast := must(screen.Screen(t.Context(), []lang.Trial{{Patch: c.patch, DefaultBudget: ample, Thorough: true}}))(t)[0]
		for _, report := range []lang.Report{cold, fast} {
			same(t, c.patch.Text(file), c.want, summary(report))
			mentions(t, report.BuildError+byID(report)["Main.java"].Message, c.mention)
		}
	}
}

func TestStreamOpenedByNameGoesCold(t *testing.T) {
	file := source.NewFile("a.java", strings.Replace(doubler, "System.in", `new File("/dev/stdin")`, 1))
	runner, view := openProgram(t, lang.Program{File: file, Cases: doubles})
	if _, err := runner.(lang.Warmer).Warm(t.Context(), view); err == nil {
		t.Error("the program would read the helper's requests")
	}
}
