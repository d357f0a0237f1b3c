package schemata_test

import (
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/darn/darn/internal/lang"
	"github.com/darn/darn/internal/lang/c"
	"github.com/darn/darn/internal/lang/cpp"
	"github.com/darn/darn/internal/source"
)

// oldC prints 5 where it should print 6.
const oldC = `#include <stdio.h>
#include "five.h"
#define BONUS 0
#define rep(i, n) for (i = 0; i < n; i++)
typedef struct pair { int left, right; } pair;
enum { NONE };
int offset = 0;
deep(n) { return n ? 1 + deep(n + 1) : 0; }
main() {
  int i, sum = 0, *nowhere = 0, room[3];
  pair p;
  scanf("%d %d", &p.left, &p.right);
  rep(i, 2) sum += NONE;
again:
  if (sum < p.left) { sum++; goto again; }
  for (i = 0; i < p.right; i += 1) sum++;
  switch (sum) {
  case FIVE: sum += 0; break;
  default: break;
  }
  printf("%d\n", sum + offset + BONUS);
}
`

func TestC(t *testing.T) {
	withCase(t, c.Language, oldC, "2 3\n", "6\n").play(
		edit("unpatched", lang.Fail),
		edit("condition", lang.Pass, "i < p.right", "i <= p.right"),
		edit("equal condition", lang.Pass, "i < p.right", "i < p.right + 1"),
		edit("unchanged condition", lang.Fail, "i < p.right", "i != p.right"),
		edit("crashing condition", lang.Error, "i < p.right", "i < *nowhere"),
		edit("condition with an effect", lang.Fail, "i < p.right", "i++ < p.right"),
		edit("initialiser", lang.Fail, "sum = 0", "sum = 1"),
		edit("loop start", lang.Pass, "(i = 0; i < p", "(i = -1; i < p"),
		edit("endless loop", lang.Timeout, "i += 1", "i += 0"),
		edit("macro's argument", lang.Pass, "rep(i, 2) sum += NONE", "rep(i, 1) sum += 3"),
		edit("label", lang.Pass, "int i, sum = 0", "long i, sum = 3"),
		edit("case", lang.Pass, "sum += 0", "sum += 1"),
		edit("case label", lang.Pass, "case FIVE: sum += 0;", "case 4:", "default:", "default: sum++;"),
		edit("new statement", lang.Pass, "  switch", "  offset++;\n  switch"),
		edit("deleted statement", lang.Fail, "  for (i = 0; i < p.right; i += 1) sum++;\n", ""),
		edit("two places", lang.Pass, "i += 1", "i += 3", "sum + offset", "sum * 2 + offset"),
		edit("undeclared", noBuild, "sum += 0", "sum += unknown"),
		edit("undeclared again", noBuild, "i += 1", "i += unknown"),
		edit("unknown function", noBuild, "sum += 0", "sum += unknown(1)"),
		edit("huge array", lang.Error, "room[3]", "room[1000000000]"),
		edit("new header", lang.Pass, "#define BONUS", "#include <stdlib.h>\n#define BONUS", "sum += 0", `sum += atof("1")`),
		edit("global", lang.Pass, "offset = 0", "offset = 1"),
		edit("macro", lang.Pass, "BONUS 0", "BONUS 1"),
		edit("wrong macro", lang.Fail, "BONUS 0", "BONUS 2"),
		edit("bad type", noBuild, "int left, right", "int left"),
		edit("unclosed", noBuild, "sum += 0", "{ sum += 0"),
		edit("stack overflow", lang.Error, "sum += 0", "sum += deep(1)"),
		edit("closed output", lang.Fail, "sum += 0", "sum++; close(1)"),
		edit("right output, bad status", lang.Pass, "sum += 0", `puts("6"); exit(3)`),
	)
}

func TestRandomEditsToCPrintTheSameWarmAndCold(t *testing.T) {
	f := withCase(t, c.Language, oldC, "2 3\n", "never\n")
	words := []string{"sum", "i", "0", "2", "offset", "+", "<", "+=", ";"}
	var places []source.Span
	for _, word := range words {
		for at := strings.Index(oldC, "  rep"); at < len(oldC); at++ {
			if strings.HasPrefix(oldC[at:], " "+word) {
				places = append(places, source.Span{Start: at + 1, End: at + 1 + len(word)})
			}
		}
	}
	oneEdit := rapid.Custom(func(t *rapid.T) source.Patch {
		at := rapid.SampledFrom(places).Draw(t, "place")
		shape := rapid.SampledFrom([]string{"%", "-%", "% - 1", "1", "offset", "p.left", "(%)", "offset++; %"}).Draw(t, "shape")
		return f.file.Edit(source.Edit{Start: at.Start, End: at.End, New: strings.ReplaceAll(shape, "%", f.file.Slice(at))})
	})
	var trials []lang.Trial
	for seed := range 40 {
		merged, _ := source.Merge(rapid.SliceOfN(oneEdit, 1, 2).Example(seed)...)
		trials = append(trials, lang.Trial{Patch: merged, DefaultBudget: 50 * time.Millisecond, Thorough: true})
	}
	view := f.view()
	for i, warm := range must(f.warm().Screen(t.Context(), trials)) {
		cold := f.cold(view, trials[i])
		if outcome(warm) != outcome(cold) || outcome(cold) == lang.Fail && warm.Results[0].Actual != cold.Results[0].Actual {
			t.Errorf("%s\nwarm: %v\ncold: %v", trials[i].Patch.Diff(""), warm, cold)
		}
	}
}

func TestCWithNamesThatTheLibraryAlsoUses(t *testing.T) {
	const text = "#include <math.h>\n#include <stdio.h>\nint y1 = 4;\nint main() { printf(\"%d\", y1); }"
	withCase(t, c.Language, text, "", "5").play(edit("unpatched", lang.Fail), edit("fixed", lang.Pass, "y1)", "y1 + 1)"))
}

func TestCThatDoesNotCompile(t *testing.T) {
	f := withCase(t, c.Language, "#include <stdio.h>\nint main() {\n  int n = m;\n  printf(\"%d\", n);\n}\n", "", "5")
	f.play(edit("unpatched", noBuild), edit("later edit", noBuild, "n);", "5);"), edit("fixed", lang.Pass, "= m", "= 5"))
	if got := f.cold(f.view(), lang.Trial{}).BuildError; !strings.Contains(got, "my dir/program.c:3:") {
		t.Errorf("the message should name the program's line: %s", got)
	}
}

func TestMemoryBombAndWrongOutputCostOneCandidate(t *testing.T) {
	f := withCase(t, c.Language, "#include <stdio.h>\n#include <stdlib.h>\n#include <string.h>\nint main() {\n  puts(\"5\");\n}\n", "", "5")
	f.screenAll(f.warm(),
		edit("memory bomb", lang.Error, `puts("5");`, `for (;;) memset(malloc(1 << 26), 1, 1 << 26);`),
		edit("wrong, then endless", lang.Fail, `puts("5");`, `puts("6"); fflush(stdout); for (;;);`),
		edit("endless blanks", lang.Fail, `puts("5");`, `for (;;) puts("");`),
		edit("afterwards", lang.Pass, `"5"`, `"5.0"`),
	)
}

const sorting = `#include <algorithm>
#include <cstdio>
using namespace std;
#define int long long
const int SKIP = 0;
constexpr int twice(int n) { return n + n; }
struct Box { int value; int get() const { return value; } };
signed main() {
  int v[twice(2)];
  for (int &x : v) scanf("%lld", &x);
  sort(v, v + 4, [](int a, int b) { return a < b; });
  auto first = v[SKIP];
  double half = first / 2;
  if (half < 0) throw 1;
  printf("%.1f\n", Box{2}.get() * half);
}
`

func TestCPlusPlus(t *testing.T) {
	f := withCase(t, cpp.Language, sorting, "4 1 9 8\n", "8\n")
	f.screenAll(f.warm(),
		edit("unpatched", lang.Fail),
		edit("comparator", lang.Pass, "a < b", "a > b"),
		edit("comparator of another type", lang.Pass, "a < b", "0 + (a > b)"),
		edit("deduced variable", lang.Pass, "v[SKIP]", "v[SKIP + 2]"),
		edit("initialiser of another type", lang.Pass, "first / 2", "first / 0.25"),
		edit("exception", lang.Error, "half < 0", "half < 1"),
		edit("method", lang.Fail, "return value", "return value + 1"),
		edit("error inside a template", noBuild, "sort(v, v + 4, [](int a, int b) { return a < b; })", "sort(1, 4)"),
		edit("constant", lang.Pass, "SKIP = 0", "SKIP = 1 + 1"),
		edit("constant function", lang.Fail, "n + n", "n * n"),
		edit("bad member", noBuild, "int value;", "int other;"),
	)
}

func TestAHeaderThatClashesSpoilsOnlyItsOwnVariant(t *testing.T) {
	f := withCase(t, cpp.Language, "#include <stdio.h>\nint toupper = 4;\nint main() { printf(\"%d\", toupper); }\n", "", "5")
	f.screenAll(f.warm(),
		edit("clash", noBuild, "int toupper", "#include <ctype.h>\nint toupper", "toupper);", "toupper + 1);"),
		edit("no clash", lang.Pass, "int toupper", "#include <limits.h>\nint toupper", "toupper);", "CHAR_BIT - 3);"),
		edit("no header", lang.Pass, "toupper);", "toupper + 1);"),
	)
}

func TestCAndCPlusPlusHarness(t *testing.T) {
	const harness = "#include <assert.h>\nint main() {\n  assert(add(2, 3) == 5);\n}"
	for _, l := range []language{c.Language, cpp.Language} {
		program := file(l, "add", "\ufeff#include <stdlib.h>\r\nint zero = 0;\r\nint add(int a, int b) { return a - b + zero; }")
		f := newFixture(t, l, lang.Program{File: program, Harness: file(l, "check", harness)})
		f.play(
			edit("unpatched", lang.Error),
			edit("fixed", lang.Pass, "a - b", "a + b"),
			edit("early exit", lang.Fail, "return", "exit(0); return"),
			edit("no assertions", lang.Error, "int zero", "#define NDEBUG\nint zero"),
			edit("global", lang.Pass, "zero = 0", "zero = 6"),
		)
		if got := f.cold(f.view(), lang.Trial{}).Results[0].Message; !strings.Contains(got, file(l, "check", "").Path+":3") {
			t.Errorf("the message should name the harness's line: %s", got)
		}
	}
}
