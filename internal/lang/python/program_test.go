package python_test

import (
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/darn/darn/internal/lang"
)

// agree checks the verdicts of edits to main.py both warm and cold.
func (f *fixture) agree(edits ...edit) {
	f.Helper()
	f.screen(f.warm(), "main.py", edits...)
	view := f.view(nil)
	for _, e := range edits {
		must(0, view.Apply(f.replace("main.py", e.old, e.repl)))(f)
		report := must(f.runner.Run(f.Context(), view, lang.Request{TestTimeout: budget, FailFast: true}))(f)
		if got := verdict(report); got != e.want {
			f.Errorf("cold, %q is %s, not %s: %+v", e.repl, got, e.want, report)
		}
	}
}

func TestCasesAgreeWarmAndCold(t *testing.T) {
	const read, write = "int(input())", "print(n * 3)"
	f := newFixture(t, files{"main.py": "import atexit, math, os, sys, threading\nn = " + read + "\nif n > 1:\n    pass\n" + write + "\n"}).
		program(lang.Case{ID: "1", Input: "1\n", Output: "2\n"}, lang.Case{ID: "2", Input: "4\n", Output: "8\n"})
	f.agree(
		edit{write, "print(n * 2)", lang.Pass},
		edit{write, "print(n + 1)", lang.Fail},
		edit{write, "print(n * 2.000001)", lang.Pass},
		edit{write, "print(n * 2, '.')", lang.Fail},
		edit{write, "print(n *", unbuildable},
		edit{write, "print(m)", lang.Error},
		edit{write, "print(n * 2); sys.exit(3)", lang.Pass},
		edit{write, "os.write(1, b'%d' % (n * 2)); os._exit(0)", lang.Pass},
		edit{write, "out = open(1, 'w'); out.write(str(n * 2))", lang.Pass},
		edit{write, "atexit.register(print, n * 2)", lang.Pass},
		edit{write, "threading.Thread(target=print, args=[n * 2]).start()", lang.Pass},
		edit{write, "math.pi -= 1; print(n * int(math.pi))", lang.Pass},
		edit{write, "os.lseek(0, 0, 0); print(int(open(0).read()) * 2)", lang.Pass},
		edit{write, "print(int(open('/dev/stdin').read()) * 2)", lang.Pass},
		edit{write, "while True: print('x' * 999)", lang.Error},
		edit{write, "while True: pass", lang.Timeout},
		edit{write, "exit(print(n * 2))", lang.Pass},
	)
	f.expectOneProcess(f.warm(), f.replace("main.py", write, "print(os.getpid())"))
	want := map[string]lang.Coverage{"1": {"main.py": {1, 2, 3, 5}}, "2": {"main.py": {1, 2, 3, 4, 5}}}
	if diff := cmp.Diff(want, f.cover("main.py")); diff != "" {
		t.Errorf("coverage (-want +got):\n%s", diff)
	}
}

func TestLinesMayEndInCarriageReturns(t *testing.T) {
	f := newFixture(t, files{"main.py": "# Halves\rdef half(n):\r    if n < 0:\r        return 0\r    return n // 3\r", "harness.py": "assert half(8) == 4\r"}).program()
	f.agree(edit{"// 3", "// 2", lang.Pass}, edit{"// 3", "// 4", lang.Fail})
	for _, coverage := range f.cover("main.py") {
		if diff := cmp.Diff([]int{2, 3, 5}, coverage["main.py"]); diff != "" {
			t.Errorf("coverage (-want +got):\n%s", diff)
		}
		return
	}
	t.Error("no coverage")
}

func TestHarnessAgreesWarmAndCold(t *testing.T) {
	f := newFixture(t, files{
		"main.py":    "def half(n):\n    if n < 0:\n        return 0\n    return n // 3",
		"harness.py": "def check(f):\n    assert f(8) == 4\ncheck(half)\n",
	}).program()
	f.agree(
		edit{"n // 3", "n // 2", lang.Pass},
		edit{"n // 3", "n", lang.Fail},
		edit{"n // 3", "exit(0)", lang.Error},
		edit{"n // 3", "__import__('os')._exit(0)", lang.Error},
		edit{"n // 3", "half(n)", lang.Error},
		edit{"n // 3", "n //", unbuildable},
		edit{"return n // 3", "while n: pass", lang.Timeout},
	)
	if got := f.run(nil, lang.Request{}).Results[0]; got.ID != "harness.py" || got.Expected != "4" || got.Actual != "2" {
		t.Errorf("the baseline is %+v", got)
	}
	if diff := cmp.Diff(map[string]lang.Coverage{"harness.py": {"main.py": {1, 2, 4}}}, f.cover("main.py")); diff != "" {
		t.Errorf("coverage (-want +got):\n%s", diff)
	}
}
