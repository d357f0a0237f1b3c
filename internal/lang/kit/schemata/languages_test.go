package schemata_test

import (
	"context"
	"errors"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/darn/darn/internal/lang"
	"github.com/darn/darn/internal/lang/c"
	"github.com/darn/darn/internal/lang/cpp"
	"github.com/darn/darn/internal/lang/golang"
	"github.com/darn/darn/internal/source"
)

// Each marked line names the cases that reach it.
const (
	branchingC = `#include <stdio.h>
int twice(int n) { // by PASS
  return 2 * n; // by PASS
}
int main() {
  int n, *nowhere = 0; // by PASS HANG CRASH
  scanf("%d", &n);
  if (n > 0) // by PASS HANG CRASH
    printf("%d", // by PASS
      twice(n)); // by PASS
  else if (n < 0) // by HANG CRASH
    *nowhere = 1; // by CRASH
  while (n == 0) { // by PASS HANG
#ifndef NEVER
#endif
    continue; // by HANG
  }
}
`
	branchingGo = `package main
import "fmt"
func main() {
	var n int // by PASS HANG CRASH
	fmt.Scan(&n)
	if n > 0 { // by PASS HANG CRASH
		fmt.Println( // by PASS
			2 * n) // by PASS
	} else if n < 0 { // by HANG CRASH
		panic(n) // by CRASH
	}
	for n == 0 { // by PASS HANG
		continue // by HANG
	}
}
`
)

var branching = map[language]string{c.Language: branchingC, cpp.Language: branchingC, golang.Language: branchingGo}

func TestCoverTellsCasesApart(t *testing.T) {
	three := []lang.Case{{ID: "HANG", Input: "0\n", Output: "0"}, {ID: "PASS", Input: "2\n", Output: "4"}, {ID: "CRASH", Input: "-1\n", Output: "0"}}
	for l, text := range branching {
		t.Run(l.Name, func(t *testing.T) {
			f := newFixture(t, l, lang.Program{File: file(l, "branches", text), Cases: three})
			request := lang.Request{TestTimeout: time.Minute, Budgets: map[string]time.Duration{"HANG": 100 * time.Millisecond}}
			covered := must(f.runner.(lang.Coverer).Cover(t.Context(), f.view(), request, []string{f.file.Path}))
			for line := 1; line <= f.file.LineCount(); line++ {
				_, mark, marked := strings.Cut(f.file.LineText(line), " by ")
				for _, c := range three {
					if got := slices.Contains(covered[c.ID][f.file.Path], line); marked && got != strings.Contains(mark, c.ID) {
						t.Errorf("case %s reaches %q: got %v", c.ID, f.file.LineText(line), got)
					}
				}
			}
		})
	}
}

func TestScreenWorksAfterCancellation(t *testing.T) {
	for _, l := range []language{c.Language, golang.Language} {
		f := withCase(t, l, branching[l], "0\n", "0")
		screen := f.warm()
		ctx, cancel := context.WithTimeout(t.Context(), 500*time.Millisecond)
		_, err := screen.Screen(ctx, []lang.Trial{{DefaultBudget: time.Hour}})
		cancel()
		if !errors.Is(err, context.DeadlineExceeded) {
			t.Errorf("%s: got %v, want the context's error", l.Name, err)
		}
		f.screenAll(screen, edit(l.Name, lang.Pass, "n > 0", "n >= 0", "n == 0", "n == 1"))
	}
}

func TestAHarnessMustHoldTests(t *testing.T) {
	for l, text := range branching {
		if _, err := l.Program(lang.Program{File: file(l, "a", text), Harness: file(l, "b", "// nothing")}); err == nil {
			t.Errorf("%s takes an empty harness", l.Name)
		}
	}
}

func TestIsTest(t *testing.T) {
	for _, test := range []struct {
		*lang.Language
		tests, sources []string
	}{
		{c.Language, []string{"test_list.c", "src/list_test.c", "tests.c"}, []string{"latest.c", "contest.c", "check_sum.c"}},
		{cpp.Language, []string{"list_unittest.cc", "ListTest.cpp", "list.test.cpp"}, []string{"Contest.cpp"}},
		{golang.Language, []string{"a_test.go", "testdata/a.go"}, []string{"test.go", "mytestdata/a.go"}},
	} {
		for _, name := range slices.Concat(test.tests, test.sources) {
			if got := test.IsTest(source.NewFile(name, "")); got != slices.Contains(test.tests, name) {
				t.Errorf("IsTest(%s) = %v", name, got)
			}
		}
	}
}
