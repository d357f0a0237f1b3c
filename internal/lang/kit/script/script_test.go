package script_test

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/darn/darn/internal/dev/testenv"
	"github.com/darn/darn/internal/lang"
	"github.com/darn/darn/internal/lang/javascript"
	"github.com/darn/darn/internal/lang/kit/judge"
	"github.com/darn/darn/internal/lang/php"
	"github.com/darn/darn/internal/lang/ruby"
	"github.com/darn/darn/internal/sandbox"
	"github.com/darn/darn/internal/source"
)

// Besides the outcomes, a scenario may want these.
const (
	noBuild lang.Outcome = "build error"
	// anyFailure is for programs that can run into either of two limits.
	anyFailure lang.Outcome = "any failure"
)

// A scenario is a program that must end the same way warm and cold.
type scenario struct {
	name string
	want lang.Outcome
	text string
}

type language = *lang.Language

// A suite's programs with cases get "2 3" and must print 5. Those with a harness define add.
type suite struct {
	language
	// clean passes only if no earlier candidate left a trace.
	clean     string
	scenarios []scenario
	harness   string
	harnessed []scenario
	// branches doubles a positive input, hangs on 0, and crashes otherwise. Its
	// lines are marked with the one case that reaches them.
	branches string
}

var (
	suites = []suite{javascriptSuite, rubySuite, phpSuite}
	sum    = []lang.Case{{ID: "sum", Input: "2 3\n", Output: "5\n"}}
)

func eachSuite(t *testing.T, test func(*testing.T, suite)) {
	for _, s := range suites {
		t.Run(s.Name, func(t *testing.T) {
			testenv.Need(t, s.Tools[0].Command)
			test(t, s)
		})
	}
}

type fixture struct {
	*testing.T
	file   *source.File
	runner lang.Runner
	box    *sandbox.Sandbox
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func newFixture(t *testing.T, l language, program lang.Program, others map[string]string) fixture {
	files := map[string]string{program.File.Path: program.File.Text}
	for name, text := range others {
		files[name] = text
	}
	box := must(sandbox.New(sandbox.Config{Root: testenv.Project(t, files)}))
	t.Cleanup(func() { _ = box.Close() })
	return fixture{t, program.File, must(l.Program(program)), box}
}

func (s suite) file(name, text string) *source.File {
	return source.NewFile("my dir/"+name+s.Extensions[0], text)
}

func (f fixture) view() *sandbox.View { return must(f.box.View(f.Context())) }

func (f fixture) warm() lang.Screen {
	screen := must(f.runner.(lang.Warmer).Warm(f.Context(), f.view()))
	f.Cleanup(func() { _ = screen.Close() })
	return screen
}

func (f fixture) screen(screen lang.Screen, text string, budget time.Duration, thorough bool) lang.Report {
	trial := lang.Trial{Patch: f.file.Rewrite(text), DefaultBudget: budget, Thorough: thorough}
	return must(screen.Screen(f.Context(), []lang.Trial{trial}))[0]
}

func (f fixture) cold(view *sandbox.View, text string, budget time.Duration) lang.Report {
	if err := view.Apply(f.file.Rewrite(text)); err != nil {
		f.Fatal(err)
	}
	return must(f.runner.Run(f.Context(), view, lang.Request{TestTimeout: budget}))
}

func (f fixture) expect(what string, report lang.Report, want lang.Outcome) {
	f.Helper()
	got := noBuild
	if report.BuildError == "" {
		got = report.Results[0].Outcome
	}
	if got != want && (want != anyFailure || !got.Failed()) {
		f.Errorf("%s: got %s, want %s\n%.600v", what, got, want, fmt.Sprint(report))
	}
}

// play runs every scenario cold, and in one warm process with clean after each.
func (f fixture) play(scenarios []scenario, clean string) {
	screen, view := f.warm(), f.view()
	for _, s := range scenarios {
		budget := 5 * time.Second
		if s.want == lang.Timeout || s.want == anyFailure {
			budget = 60 * time.Millisecond
		}
		f.expect(s.name+", cold", f.cold(view, s.text, budget), s.want)
		f.expect(s.name+", warm", f.screen(screen, s.text, budget, false), s.want)
		f.expect(s.name+", thorough", f.screen(screen, s.text, budget, true), s.want)
		f.expect("after "+s.name, f.screen(screen, clean, 5*time.Second, false), lang.Pass)
	}
}

func TestCasesEndAlikeWarmAndCold(t *testing.T) {
	eachSuite(t, func(t *testing.T, s suite) {
		// The baseline does not parse, which must not keep the helper from starting.
		program := lang.Program{File: s.file("sum", s.clean+"\n)("), Cases: sum}
		newFixture(t, s.language, program, map[string]string{
			"my dir/lib.js":  "let calls = 0; exports.five = () => 5 + calls++;",
			"my dir/lib.rb":  "def five = 5",
			"my dir/lib.php": "<?php function five() { return 5; }",
		}).play(s.scenarios, s.clean)
	})
}

func TestHarnessEndsAlikeWarmAndCold(t *testing.T) {
	eachSuite(t, func(t *testing.T, s suite) {
		right, wrong := s.harnessed[0].text, s.harnessed[1].text
		f := newFixture(t, s.language, lang.Program{File: s.file("add", wrong), Harness: s.file("check", s.harness)}, nil)
		f.play(s.harnessed, right)

		for _, report := range []lang.Report{f.cold(f.view(), wrong, time.Minute), f.screen(f.warm(), wrong, time.Minute, true)} {
			message, want := report.Results[0].Message, s.file("check", "").Path+":3"
			if !strings.Contains(message, want) || strings.Contains(message, "darn-") {
				t.Errorf("the message should name %s, and no file of darn's:\n%s", want, message)
			}
		}
	})
}

func TestWrongOutputStopsAnEndlessProgram(t *testing.T) {
	endless := map[string]string{
		"javascript": "console.log(6); for (;;);",
		"ruby":       "puts 6; STDOUT.flush; loop {}",
		"php":        `<?php echo "6\n"; for (;;);`,
	}
	eachSuite(t, func(t *testing.T, s suite) {
		f := newFixture(t, s.language, lang.Program{File: s.file("sum", s.clean), Cases: sum}, nil)
		f.expect("wrong, then endless", f.screen(f.warm(), endless[s.Name], 10*time.Second, false), lang.Fail)
	})
}

// Stopping early must never reject what the judge accepts, however the output is cut up.
func TestScreenAgreesWithTheJudge(t *testing.T) {
	const expected = "1.5 a\n2\n"
	write := map[string]string{
		"javascript": "process.stdout.write(%q);",
		"ruby":       "STDOUT.syswrite(%q);",
		"php":        "<?php echo %q; usleep(2500); ?>",
	}
	oracle := must(judge.New(""))
	eachSuite(t, func(t *testing.T, s suite) {
		f := newFixture(t, s.language, lang.Program{File: s.file("print", s.clean), Cases: []lang.Case{{ID: "only", Output: expected}}}, nil)
		screen := f.warm()
		rapid.Check(t, func(t *rapid.T) {
			output := rapid.StringMatching(`\n? ?1\.(5|50001|49999|6) {1,2}a ?\n(2|2\.0|2 2)\n{0,2}`).Draw(t, "output")
			cut := rapid.IntRange(1, len(output)-1).Draw(t, "cut")
			text := fmt.Sprintf(write[s.Name], output[:cut]) + fmt.Sprintf(write[s.Name], output[cut:])
			result := f.screen(screen, text, time.Minute, false).Results[0]
			if (result.Outcome == lang.Pass) != oracle.Match(expected, output) {
				t.Fatalf("%s: got %s", text, result.Outcome)
			}
		})
	})
}

func TestJavaScriptCandidateCannotSpoilItsBatch(t *testing.T) {
	const right = "Array.prototype.one = 1; console.log([].one)"
	file := source.NewFile("one.js", "")
	f := newFixture(t, javascriptSuite.language, lang.Program{File: file, Cases: []lang.Case{{ID: "only", Output: "1\n"}}}, nil)
	screen := f.warm()
	for _, spoiler := range []string{"Object.freeze(Array.prototype)", "for (;;);"} {
		var trials []lang.Trial
		for _, text := range []string{right, spoiler, right} {
			trials = append(trials, lang.Trial{Patch: file.Edit(source.Edit{New: text}), Checks: []lang.Check{{ID: "only", Budget: time.Minute}}})
		}
		trials[1].Checks[0].Budget = 20 * time.Millisecond
		for i, report := range must(screen.Screen(t.Context(), trials)) {
			if passed := report.Results[0].Outcome == lang.Pass; passed != (i != 1) {
				t.Errorf("beside %s, candidate %d got %+v", spoiler, i, report)
			}
		}
	}
}

func TestLargeInputAndOutput(t *testing.T) {
	echo := map[string]string{
		"javascript": "process.stdin.pipe(process.stdout)",
		"ruby":       "print STDIN.read",
		"php":        `<?php while ($line = fgets(STDIN)) echo $line;`,
	}
	text := strings.Repeat("é 12345\n", 60_000)
	eachSuite(t, func(t *testing.T, s suite) {
		both := []lang.Case{{ID: "large", Input: text, Output: text}, {ID: "small", Input: "1\n", Output: "1\n"}}
		f := newFixture(t, s.language, lang.Program{File: s.file("echo", echo[s.Name]), Cases: both}, nil)
		results := f.screen(f.warm(), f.file.Text, 10*time.Second, false).Results
		if len(results) != 2 || results[1].Outcome != lang.Pass {
			t.Errorf("got %.300s", fmt.Sprint(results[len(results)-1].Message))
		}
	})
}

func TestScreenWorksAfterCancellation(t *testing.T) {
	eachSuite(t, func(t *testing.T, s suite) {
		f := newFixture(t, s.language, lang.Program{File: s.file("sum", s.clean), Cases: sum}, nil)
		screen := f.warm()
		hang := s.scenarios[slices.IndexFunc(s.scenarios, func(s scenario) bool { return s.want == lang.Timeout })]
		ctx, cancel := context.WithTimeout(t.Context(), 50*time.Millisecond)
		defer cancel()
		_, err := screen.Screen(ctx, []lang.Trial{{Patch: f.file.Rewrite(hang.text), DefaultBudget: time.Hour}})
		if !errors.Is(err, context.DeadlineExceeded) {
			t.Errorf("got %v, want the context's error", err)
		}
		f.expect("afterwards", f.screen(screen, s.clean, time.Minute, false), lang.Pass)
	})
}

func TestCoverTellsCasesApart(t *testing.T) {
	three := []lang.Case{{ID: "HANG", Input: "0\n", Output: "0"}, {ID: "PASS", Input: "2\n", Output: "4"}, {ID: "CRASH", Input: "-1\n", Output: "0"}}
	eachSuite(t, func(t *testing.T, s suite) {
		for _, newline := range []string{"\n", "\r\n"} {
			file := s.file("branches", strings.ReplaceAll(s.branches, "\n", newline))
			f := newFixture(t, s.language, lang.Program{File: file, Cases: three}, nil)
			request := lang.Request{TestTimeout: time.Minute, Budgets: map[string]time.Duration{"HANG": 150 * time.Millisecond}}
			covered := must(f.runner.(lang.Coverer).Cover(t.Context(), f.view(), request, []string{file.Path}))
			for line := 1; line <= file.LineCount(); line++ {
				_, mark, marked := strings.Cut(file.LineText(line), " by ")
				for _, c := range three {
					got, want := slices.Contains(covered[c.ID][file.Path], line), mark == c.ID || mark == "ALL"
					if marked && got != want {
						t.Errorf("case %s reaches %q: got %v", c.ID, file.LineText(line), got)
					}
				}
			}
		}
	})
}

func TestGoesColdWithAReason(t *testing.T) {
	const module = `import fs from "node:fs"; console.log(5);`
	for _, test := range []struct {
		language
		name, text, reason string
		others             map[string]string
	}{
		{javascript.Language, "a.mjs", module, "ES module", nil},
		{javascript.Language, "a.js", module, "ES module", map[string]string{"package.json": `{"type": "module"}`}},
		{javascript.Language, "a.js", `require("child_process"); console.log(5)`, "child_process", nil},
		{php.Language, "a.php", "<?php echo 5;", "pcntl", map[string]string{"php.ini": "disable_functions=pcntl_fork"}},
	} {
		testenv.Need(t, test.Tools[0].Command)
		f := newFixture(t, test.language, lang.Program{File: source.NewFile(test.name, test.text), Cases: sum}, test.others)
		if test.others["php.ini"] != "" {
			root := testenv.Project(t, map[string]string{"a.php": test.text, "php.ini": test.others["php.ini"]})
			f.box = must(sandbox.New(sandbox.Config{Root: root, Env: []string{"PHPRC=php.ini"}}))
			t.Cleanup(func() { _ = f.box.Close() })
		}
		_, err := f.runner.(lang.Warmer).Warm(t.Context(), f.view())
		if message := fmt.Sprint(err); !strings.Contains(message, test.reason) {
			t.Errorf("%s: got %s, want a reason that names %s", test.text, message, test.reason)
		}
		f.expect(test.text, f.cold(f.view(), test.text, time.Minute), lang.Pass)
	}
}

func TestRubyCandidateCannotUseALibraryThatItDropped(t *testing.T) {
	testenv.Need(t, "ruby")
	const use = "puts Date.new(2020, 1, 5).day\n"
	f := newFixture(t, ruby.Language, lang.Program{File: source.NewFile("a.rb", "require 'date'\n"+use), Cases: sum}, nil)
	f.play([]scenario{{"no require", lang.Error, use}}, f.file.Text)
}

func TestIsTest(t *testing.T) {
	for _, test := range []struct {
		*lang.Language
		tests, sources []string
		testCode       string
	}{
		{javascript.Language, []string{"a.test.js", "src/a.spec.tsx", "test.js", "src/__mocks__/fs.js", "jest.config.cjs"},
			[]string{"latest.js", "src/contest.ts", "testing.js", "inspect.js"}, `const { it } = require("node:test");`},
		{ruby.Language, []string{"a_spec.rb", "test_a.rb", "spec_helper.rb", "Rakefile"},
			[]string{"latest.rb", "lib/contest.rb"}, "class Adding < Minitest::Test"},
		{php.Language, []string{"src/AddTest.php", "phpunit.xml.dist"},
			[]string{"Latest.php", "src/Contest.php"}, `class Adding extends \PHPUnit\Framework\TestCase {}`},
	} {
		for _, name := range slices.Concat(test.tests, test.sources) {
			if got := test.IsTest(source.NewFile(name, "")); got != slices.Contains(test.tests, name) {
				t.Errorf("IsTest(%s) = %v", name, got)
			}
		}
		if !test.IsTest(source.NewFile(test.sources[0], test.testCode)) {
			t.Errorf("%s is not taken for a test", test.testCode)
		}
	}
}
