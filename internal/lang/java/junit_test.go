package java

import (
	"maps"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/darn/darn/internal/base/advice"
	"github.com/darn/darn/internal/dev/testenv"
	"github.com/darn/darn/internal/lang"
	"github.com/darn/darn/internal/source"
)

const (
	calcPath = "my src/shop/Calc.java"
	calcText = "\ufeff" + `package shop;
public class Calc {
  public static final int LIMIT = 9;
  static int made;
  public Calc() { made++; }
  public int add(int a, int b) {
    return a - b;
  }
  public int spin(int n) {
    while (n > 0) n |= 1;
    return n;
  }
}
`
)

var shop = map[string]string{
	calcPath:                 calcText,
	"resources/greeting.txt": "h",
	"test/shop/CalcTest.java": `package shop;
import static org.junit.Assert.*;
import org.junit.*;
public class CalcTest {
  @Test public void adds() { assertEquals(5, new Calc().add(2, 3)); }
  @Test public void hangs() { new Calc().spin(1); }
  @Test(timeout = 1000) public void hangsInThread() { new Calc().spin(1); }
  @Test public void exits() { System.exit(0); }
  @Test public void crashes() { throw new IllegalStateException(); }
  @Test public void limit() { assertEquals(10, Calc.LIMIT); }
  @Test public void fresh() { new Calc(); assertEquals("made", "made", Calc.made == 0 ? "none" : "made"); }
  @Test public void resource() throws Exception { assertEquals('h', getClass().getResourceAsStream("/greeting.txt").read()); }
  @Test @Ignore public void ignored() {}
  @Test public void assumed() { Assume.assumeTrue(false); }
}`,
	"test/shop/TableTest.java": `package shop;
import org.junit.*;
import org.junit.runners.*;
@org.junit.runner.RunWith(Parameterized.class)
public class TableTest {
  @Parameterized.Parameters public static Object[] rows() { return new Object[] {0, 1, 0}; }
  @Parameterized.Parameter public int n;
  @Test public void identity() { Assert.assertEquals(n, new Calc().add(0, n)); }
}`,
	"test/shop/OldTest.java": `package shop;
public class OldTest extends junit.framework.TestCase {
  public void testText() { assertEquals("one two", "one too"); }
}`,
	"test/shop/SetupTest.java": `package shop;
import org.junit.*;
public class SetupTest {
  @BeforeClass public static void connect() { throw new IllegalStateException(); }
  @Test public void query() {}
}`,
	"test/shop/Base.java": "package shop;\nimport org.junit.Test;\npublic abstract class Base { @Test public void inherited() {} }",
}

var shopOutcomes = map[string]lang.Outcome{
	"shop.CalcTest#adds": lang.Fail, "shop.CalcTest#hangs": lang.Timeout, "shop.CalcTest#hangsInThread": lang.Timeout,
	"shop.CalcTest#exits": lang.Error, "shop.CalcTest#crashes": lang.Error, "shop.CalcTest#limit": lang.Fail,
	"shop.CalcTest#fresh": lang.Pass, "shop.CalcTest#resource": lang.Pass, "shop.CalcTest#ignored": lang.Skip,
	"shop.CalcTest#assumed": lang.Skip, "shop.TableTest#identity": lang.Fail, "shop.OldTest#testText": lang.Fail,
	"shop.SetupTest#query": lang.Error,
}

func projectOf(t *testing.T, files map[string]string) lang.Project {
	return lang.Project{Root: testenv.Project(t, files), Files: slices.Sorted(maps.Keys(files))}
}

func needJUnit(t *testing.T) {
	t.Helper()
	if _, err := JUnit(Layout{}); err != nil {
		testenv.Missing(t, "JUnit 4")
	}
}

func checkShop(t *testing.T, report lang.Report) {
	t.Helper()
	same(t, report.BuildError+report.Output, shopOutcomes, outcomes(report))
	adds, text := byID(report)["shop.CalcTest#adds"], byID(report)["shop.OldTest#testText"]
	same(t, "details", []string{"5", "-1", "test/shop/CalcTest.java", "one two", "one too"},
		[]string{adds.Expected, adds.Actual, adds.File, text.Expected, text.Actual})
	mentions(t, adds.Message, "shop.CalcTest.adds(CalcTest.java:5)")
}

func TestJUnitCold(t *testing.T) {
	needJUnit(t)
	project := projectOf(t, shop)
	found := Language.Detect(project)
	if len(found) != 1 || found[0].Name != "junit" || found[0].Err != nil {
		t.Fatalf("detected %+v", found)
	}
	runner, view := found[0].Runner, viewOf(t, project.Root)
	report := must(runner.Run(t.Context(), view, lang.Request{TestTimeout: ample, Budgets: map[string]time.Duration{"shop.CalcTest#hangs": brief}}))(t)
	checkShop(t, report)
	same(t, "incomplete", false, report.Incomplete)
	mentions(t, byID(report)["shop.CalcTest#hangs"].Message, "Calc.java:10")

	calc := source.NewFile(calcPath, calcText)
	extra := runner.(lang.TestWriter).ExtraTests(calcPath, "new 1")
	mentions(t, extra.Convention, "public class Darn_new_1_Test")
	must(0, view.WriteFile(extra.Path, []byte("package shop; public class Darn_new_1_Test { @org.junit.Test public void a() {} }")))(t)
	must(0, view.Apply(replace(t, calc, "a - b", "a + b")))(t)
	report = must(runner.Run(t.Context(), view, lang.Request{Tests: []string{"shop.CalcTest#adds", "shop.Darn_new_1_Test#a"}}))(t)
	same(t, "a subset", "pass pass", summary(report))

	must(0, view.Apply(replace(t, calc, "a - b", "a - c")))(t)
	if problem := must(runner.Run(t.Context(), view, lang.Request{}))(t).BuildError; !strings.HasPrefix(problem, calcPath+":7: error") {
		t.Errorf("the build error is %q", problem)
	}
}

func TestJUnitWarm(t *testing.T) {
	needJUnit(t)
	runner := must(JUnit(Layout{Sources: []string{"my src"}, Tests: []string{"test"}, Resources: []string{"resources"}}))(t)
	view := viewOf(t, testenv.Project(t, shop))
	calc := source.NewFile(calcPath, calcText)
	trial := func(old, with string, ids ...string) lang.Trial {
		trial := lang.Trial{Patch: replace(t, calc, old, with)}
		for _, id := range ids {
			trial.Checks = append(trial.Checks, lang.Check{ID: "shop." + id, Budget: ample})
		}
		return trial
	}
	screen := warm(t, runner, view)
	reports := must(screen.Screen(t.Context(), []lang.Trial{
		{DefaultBudget: brief, Thorough: true},
		trial("a - b", "a + b", "CalcTest#adds", "TableTest#identity", "CalcTest#limit", "CalcTest#fresh"),
		trial("a - b", "a - c", "CalcTest#adds"),
		trial("LIMIT = 9", "LIMIT = 10", "CalcTest#limit"),
		trial("made++;", "", "CalcTest#fresh"),
		trial("n |= 1", "n--", "CalcTest#hangs", "CalcTest#hangsInThread"),
		trial("int add(", "int plus(", "CalcTest#fresh"),
	}))(t)
	checkShop(t, reports[0])
	for i, want := range []string{"pass pass fail", "build", "pass", "fail", "pass pass", "build"} {
		same(t, reports[i+1].BuildError, want, summary(reports[i+1]))
	}

	req := lang.Request{Tests: []string{"shop.CalcTest#adds", "shop.CalcTest#hangs", "shop.CalcTest#limit"}, TestTimeout: brief}
	same(t, "coverage", map[string]lang.Coverage{
		"shop.CalcTest#adds":  {calcPath: {5, 6, 7, 8}},
		"shop.CalcTest#hangs": {calcPath: {5, 9, 10, 12}},
		"shop.CalcTest#limit": {},
	}, must(runner.(lang.WarmCoverer).CoverWarm(t.Context(), screen, req, []string{calcPath}))(t))
	same(t, "after coverage", "pass", summary(must(screen.Screen(t.Context(), []lang.Trial{trial("a - b", "a + b", "CalcTest#adds")}))(t)[0]))
}

func TestFindingJUnit(t *testing.T) {
	_, err := withJUnit(nil, "", nil)
	mentions(t, advice.Next(err), "apt install junit4")

	own := []string{"lib/junit-4.12.jar", "lib/hamcrest-core-1.3.jar"}
	same(t, "the project's own jars", own, must(withJUnit(own, "", sharedJars()))(t))

	needJUnit(t)
	shared := must(withJUnit(nil, "", sharedJars()))(t)
	same(t, "jars on CLASSPATH", shared, must(withJUnit(nil, classPath([]string{"."}, shared), nil))(t))
}
