package schemata_test

import (
	"strings"
	"testing"

	"github.com/darn/darn/internal/base/advice"
	"github.com/darn/darn/internal/lang"
	"github.com/darn/darn/internal/lang/golang"
)

// summing prints 5 where it should print 6.
const summing = `package main

import (
	"bufio"
	"fmt"
	"os"
)

const bonus = 0

type counter struct{ n int }
type tally struct{ counter }

var (
	in, out = bufio.NewReader(os.Stdin), bufio.NewWriter(os.Stdout)
	left    = read()
	total   tally
)

func init() { total.counter.n += bonus }

func read() (n int) {
	fmt.Fscan(in, &n)
	return
}

func main() {
	defer out.Flush()
	right := read()
	scale := 1
outer:
	for i := 0; i < right; i += 1 {
		switch {
		case i > 9:
			break outer
		default:
			total.n++
		}
	}
	for range(os.Args) {
	}
	if left < 0 {
		os.Exit(1)
	} else if left > 9 {
		return
	}
	fmt.Fprintln(out, total.n+left+int(scale/2*2))
}
`

func TestGo(t *testing.T) {
	f := withCase(t, golang.Language, summing, "2 3\n", "6\n")
	// Each harmful change is followed by one that passes only in a clean state.
	f.screenAll(f.warm(),
		edit("unpatched", lang.Fail),
		edit("condition", lang.Pass, "i < right", "i <= right"),
		edit("endless loop", lang.Timeout, "i += 1", "i += 0"),
		edit("loop start", lang.Pass, "i := 0", "i := -1"),
		edit("value", lang.Pass, "right := read()", "right := read() + 1"),
		edit("value of another type", lang.Pass, "scale := 1", "scale := 1.0"),
		edit("range", lang.Fail, "(os.Args)", "(os.Args[1:])"),
		edit("label", lang.Pass, "i := 0; i < right", "j, i := 1, 0; i < right+j"),
		edit("panic", lang.Error, "total.n++", "total.n /= i"),
		edit("exit skips the flush", lang.Fail, "left < 0 {", "left > 0 {\n\t\tfmt.Fprintln(out, 6)"),
		edit("closed output", lang.Fail, "\tif left < 0", "\tos.Stdout.Close()\n\tif left < 0"),
		edit("stray goroutine", lang.Fail, "\tif left < 0", "\tgo func() {\n\t\tfor {\n\t\t\tleft = 0\n\t\t}\n\t}()\n\tif left < 0"),
		edit("crashing goroutine", lang.Error, "\tif left < 0", "\tgo panic(1)\n\t<-make(chan int)\n\tif left < 0"),
		edit("wrong, then endless", lang.Fail, "\tif left < 0", "\tfor fmt.Println(7); ; {\n\t}\n\tif left < 0"),
		edit("new statement", lang.Pass, "\tif left < 0", "\tleft++\n\tif left < 0"),
		edit("new variable", lang.Pass, "\tif left < 0", "\tleft := 3\n\tif left < 0"),
		edit("unused variable", noBuild, "i < right", "i < 4"),
		edit("ill-typed", noBuild, "total.n++", "total++"),
		edit("constant", lang.Pass, "bonus = 0", "bonus = 1"),
		edit("initialiser", lang.Pass, "= read()\n\ttotal", "= read() + 1\n\ttotal"),
		edit("new import", lang.Pass, `"os"`, "\"os\"\n\t\"math/bits\"", "i < right", "i < right+bits.Len(1)"),
		edit("unknown import", noBuild, `"os"`, "\"os\"\n\t_ \"nowhere\""),
	)
	view := f.view()
	for _, c := range []change{edit("unpatched", lang.Fail), edit("value of another type", lang.Pass, "scale := 1", "scale := 1.0")} {
		f.expect("cold", c, f.cold(view, f.trial(c)))
	}
}

func TestGoScansAsItDoesCold(t *testing.T) {
	// From a file, Scanf loses the character after a number.
	const text = "package main\n\nimport \"fmt\"\n\nfunc main() {\n\tvar a, b, c int\n\tfmt.Scanf(\"%d\", &a)\n\tfmt.Scan(&b)\n\tfmt.Scanln(&c)\n\tfmt.Println(a, b, -c)\n}\n"
	f := withCase(t, golang.Language, text, "1-2 3\n4\n", "1 2 3\n")
	f.play(edit("unpatched", lang.Fail), edit("fixed", lang.Pass, "-c", "c"))
}

func TestGoThatDoesNotCompile(t *testing.T) {
	f := withCase(t, golang.Language, "\ufeffpackage main\r\n\r\nimport \"fmt\"\r\n\r\nfunc main() { n := 5; fmt.Println(4) }", "", "5")
	f.play(edit("unpatched", noBuild), edit("fixed", lang.Pass, "(4)", "(n)"))
	if got := f.cold(f.view(), lang.Trial{}).BuildError; !strings.HasPrefix(got, "my dir/program.go:5:") {
		t.Errorf("the message should name the program's line: %s", got)
	}
}

func goHarness(t *testing.T, imports string) fixture {
	l := golang.Language
	harness := "package add\n\nimport (" + imports + ")\n\nfunc TestAdd(t *testing.T) {\n\tif add(2, 3) != 5 {\n\t\tt.Fatal(\"not five\")\n\t}\n}\n"
	program := "package add\n\nimport \"os\"\n\nvar zero = len(os.DevNull[:0])\n\nfunc add(a, b int) int { return a - b + zero }\n"
	return newFixture(t, l, lang.Program{File: file(l, "add", program), Harness: file(l, "add_test", harness)})
}

func TestGoHarness(t *testing.T) {
	f := goHarness(t, `"testing"`)
	fixed, exit := edit("fixed", lang.Pass, "a - b", "a + b"), edit("early exit", lang.Fail, "return", "os.Exit(0); return")
	screen, view := f.warm(), f.view()
	f.screenAll(screen, edit("unpatched", lang.Fail), exit, edit("panic", lang.Error, "a - b", "a / zero"), fixed,
		edit("global", lang.Pass, "[:0]", "[:6]"), edit("signature", noBuild, "a, b int", "a, b, c int"))
	f.expect("cold", fixed, f.cold(view, f.trial(fixed)))
	if got := outcome(f.cold(view, f.trial(exit))); !got.Failed() {
		t.Errorf("an early exit gives %s", got)
	}
	thorough := f.trial(edit("unpatched", lang.Fail))
	thorough.Thorough = true
	for _, report := range append(must(screen.Screen(t.Context(), []lang.Trial{thorough})), f.cold(view, thorough)) {
		if got := report.Results[0].Message; !strings.Contains(got, "add_test.go:7: not five") {
			t.Errorf("the message should give the harness's line: %s", got)
		}
	}
}

func TestGoSaysHowToGetAMissingModule(t *testing.T) {
	f := goHarness(t, `"testing"; _ "example.invalid/absent"`)
	_, err := f.runner.Run(t.Context(), f.view(), lang.Request{})
	if !strings.Contains(advice.Next(err), "go get example.invalid/absent") {
		t.Errorf("got %v", err)
	}
}

func TestGoFindsModulesInTheUsersCache(t *testing.T) {
	// This module is there because darn's own tests use it.
	f := goHarness(t, `"testing"; _ "golang.org/x/sync/errgroup"`)
	f.play(edit("fixed", lang.Pass, "a - b", "a + b"))
}
