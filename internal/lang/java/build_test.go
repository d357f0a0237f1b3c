package java

import (
	"io/fs"
	"os"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/darn/darn/internal/base/advice"
	"github.com/darn/darn/internal/dev/testenv"
	"github.com/darn/darn/internal/lang"
	"github.com/darn/darn/internal/sandbox"
	"github.com/darn/darn/internal/source"
)

const coreCalc = "core/src/main/java/shop/Calc.java"

// modularShop returns the files of a project of two modules that both Maven and Gradle can build.
func modularShop(t *testing.T) map[string]string {
	files, folder := map[string]string{}, os.DirFS("testdata/shop")
	must(0, fs.WalkDir(folder, ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			files[name] = string(must(fs.ReadFile(folder, name))(t))
		}
		return err
	}))(t)
	return files
}

func TestDetectAndRecognize(t *testing.T) {
	files := modularShop(t)
	project := projectOf(t, files)
	var names []string
	for _, found := range Language.Detect(project) {
		names = append(names, found.Name+": "+found.Why)
	}
	same(t, "runners", []string{"maven: pom.xml and 2 test files", "gradle: build.gradle and 2 test files"}, names)

	for command, want := range map[string]bool{
		"mvn -q test": true, "./mvnw clean verify": true, "./gradlew :app:test": true, "mvn exec:java": false, "gradle run": false, "make test": false,
	} {
		same(t, command, want, Language.Recognize(project, strings.Fields(command)) != nil)
	}
	extra := Language.Recognize(project, []string{"mvn", "test"}).(lang.TestWriter).ExtraTests(coreCalc, "a")
	same(t, "an extra test", "core/src/test/java/shop/Darn_a_Test.java", extra.Path)

	for _, name := range []string{"pom.xml", "build.gradle", "settings.gradle"} {
		delete(files, name)
	}
	mentions(t, advice.Next(Language.Detect(projectOf(t, files))[0].Err), "in the folder of that pom.xml")
}

func TestAWrapperThatMustDownloadItsTool(t *testing.T) {
	for _, c := range []struct {
		tool         tool
		stderr, want string
	}{
		{maven{}, "wget: Failed to fetch https://repo.example/maven.zip\n", "Run ./mvnw test"},
		{maven{}, "java.net.UnknownHostException: repo.example\n\tat java.net.Socket.connect\n\tat org.apache.maven.wrapper.Installer.createDist\n", "Run ./mvnw test"},
		{gradle{}, "java.net.UnknownHostException: services.gradle.org\n", "Run ./gradlew test"},
	} {
		_, err := c.tool.read(nil, "", sandbox.Exit{Code: 1, Stderr: c.stderr})
		mentions(t, advice.Next(err), c.want)
	}
}

func TestMaven(t *testing.T)  { testBuildTool(t, "mvn") }
func TestGradle(t *testing.T) { testBuildTool(t, "gradle") }

// testBuildTool needs the libraries that one run of mvn test in a copy of testdata/shop downloads.
func testBuildTool(t *testing.T, command string) {
	if !strings.Contains(os.Getenv("DARN_TEST_BUILD_TOOLS"), command) {
		t.Skipf("slow; put %s in DARN_TEST_BUILD_TOOLS to run it", command)
	}
	testenv.Need(t, command)
	files := modularShop(t)
	project, calc := projectOf(t, files), source.NewFile(coreCalc, files[coreCalc])
	runner, view := Language.Recognize(project, []string{command, "test"}), viewOf(t, project.Root)
	cold := func(patch source.Patch, req lang.Request) lang.Report {
		must(0, view.Apply(patch))(t)
		return must(runner.Run(t.Context(), view, req))(t)
	}
	baseline := map[string]lang.Outcome{
		"shop.CalcTest#adds": lang.Fail, "shop.CalcTest#addsNothing": lang.Pass, "shop.CartTest#totals": lang.Fail,
		"shop.CartTest#addsToZero": lang.Fail, "shop.CartTest#later": lang.Skip, "shop.CartTest$Setting#isTheBuilds": lang.Pass,
	}
	check := func(report lang.Report) {
		t.Helper()
		same(t, report.BuildError+report.Output, baseline, outcomes(report))
		totals := byID(report)["shop.CartTest#totals"]
		same(t, "details", []any{"3", "1", "app/src/test/java/shop/CartTest.java", "", false},
			[]any{totals.Expected, totals.Actual, totals.File, report.BuildError, report.Incomplete})
	}
	var heard lang.Report
	first := cold(nil, lang.Request{TestTimeout: ample, Unpatched: true, OnResult: func(r lang.Result) { heard.Results = append(heard.Results, r) }})
	check(first)
	same(t, "results as they came", baseline, outcomes(heard))
	same(t, "sets of parameters", true, byID(first)["shop.CartTest#addsToZero"].Cases > 1)

	fix := replace(t, calc, "a - b", "a + b")
	subset := cold(fix, lang.Request{Tests: []string{"shop.CartTest#addsToZero"}})
	same(t, subset.Output, map[string]lang.Outcome{"shop.CartTest#addsToZero": lang.Pass}, outcomes(subset))
	mentions(t, "\n"+cold(replace(t, calc, "a - b", "a - c"), lang.Request{}).BuildError, "\n"+coreCalc+":5: error: cannot find symbol")

	var builds atomic.Int64
	screenView := viewOf(t, project.Root)
	screen := warm(t, runner, screenView)
	must(screen.Screen(t.Context(), []lang.Trial{{Checks: []lang.Check{{ID: "shop.CalcTest#adds", Budget: ample}}}}))(t)
	screen = must(runner.(lang.Renewer).Renew(t.Context(), screenView, screen))(t)
	reports := must(screen.Screen(lang.WithBuildCounter(t.Context(), &builds), []lang.Trial{
		{DefaultBudget: ample, Thorough: true}, {DefaultBudget: ample, Patch: fix},
	}))(t)
	check(reports[0])
	same(t, "builds for the screen", int64(0), builds.Load())
	for id, outcome := range outcomes(reports[1]) {
		same(t, id+" under the fix", false, outcome.Failed())
	}
	same(t, "tests under the fix", len(baseline), len(reports[1].Results))

	req := lang.Request{Tests: []string{"shop.CartTest#addsToZero"}, TestTimeout: ample}
	same(t, "coverage", map[string]lang.Coverage{"shop.CartTest#addsToZero": {coreCalc: {4, 5, 6}}},
		must(runner.(lang.Coverer).Cover(t.Context(), viewOf(t, project.Root), req, []string{coreCalc, "app/src/main/java/shop/Cart.java"}))(t))

	budgets := map[string]time.Duration{"shop.CalcTest#adds": brief, "shop.CartTest#totals": brief}
	hanging := cold(replace(t, calc, "return", "while (a == 2 && b > 0) {}\nreturn"), lang.Request{TestTimeout: ample, Budgets: budgets})
	baseline["shop.CalcTest#adds"], baseline["shop.CartTest#totals"] = lang.Timeout, lang.Timeout
	same(t, hanging.Output, baseline, outcomes(hanging))
	mentions(t, byID(hanging)["shop.CartTest#totals"].Message, "Calc.java:5")
}
