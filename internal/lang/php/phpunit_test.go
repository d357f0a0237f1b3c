package php_test

import (
	"testing"

	"github.com/darn/darn/internal/base/advice"
	"github.com/darn/darn/internal/dev/testenv"
	"github.com/darn/darn/internal/lang"
	"github.com/darn/darn/internal/lang/kit/runnertest"
	"github.com/darn/darn/internal/lang/php"
)

func TestPHPUnit(t *testing.T) {
	testenv.Need(t, "phpunit")
	f := runnertest.New(t, php.Language, runnertest.Files{
		"phpunit.xml": `<phpunit><testsuites><testsuite name="all"><directory>tests</directory></testsuite></testsuites></phpunit>`,
		"src/step.php": `<?php
function step(int $n): int {
    if ($n === 1) throw new Exception("one");
    while ($n === 2) {}
    return $n === 3 ? $n - 1 : $n + 1;
}
`,
		"tests/StepTest.php": `<?php
namespace App;
require_once __DIR__ . '/../src/step.php';
class StepTest extends \PHPUnit\Framework\TestCase {
    public function testThrows(): void { step(1); }
    public function testExits(): void { exit(0); }
    public function testSkips(): void { $this->markTestSkipped(); }
    public static function numbers(): array { return [[2], "it's 3/4" => [3], [4]]; }
    /** @dataProvider numbers */
    public function testAdds(int $n): void { $this->assertSame($n + 1, step($n)); }
}
`,
	})
	const class, adds = `App\StepTest::`, `App\StepTest::testAdds with data set `
	results := f.Expect(runnertest.Request(adds+"#0"), runnertest.Outcomes{
		class + "testThrows": lang.Error, class + "testExits": lang.Error, class + "testSkips": lang.Skip,
		adds + "#0": lang.Timeout, adds + `"it's 3/4"`: lang.Fail, adds + "#1": lang.Pass,
	})
	f.Contains(results[class+"testThrows"].Message, "src/step.php:3")
	f.ExpectValues(results[adds+`"it's 3/4"`], "tests/StepTest.php", "4", "2")

	f.ExpectLines(runnertest.Request(adds+"#0"), "src/step.php", map[string][]int{
		class + "testThrows": {3}, adds + "#0": {3, 4}, adds + `"it's 3/4"`: {3, 4, 5}, adds + "#1": {3, 4, 5},
	})

	f.Replace("src/step.php", "$n - 1", "$n - )")
	f.Contains(f.Run(runnertest.Request()).BuildError, "step.php")

	f.Replace("src/step.php", "while ($n === 2) {}", "return $n + 1;")
	f.Runner = php.Language.Recognize(f.Project, []string{"phpunit", "tests"})
	f.Expect(runnertest.Only(adds+"#0"), runnertest.Outcomes{adds + "#0": lang.Pass, adds + `"it's 3/4"`: lang.Pass, adds + "#1": lang.Pass})
}

func TestMissingPackagesNameComposer(t *testing.T) {
	root := testenv.Project(t, runnertest.Files{"phpunit.xml.dist": `<phpunit bootstrap="vendor/autoload.php"/>`})
	found := php.Language.Detect(lang.Project{Root: root, Files: []string{"phpunit.xml.dist"}})
	if len(found) != 1 || advice.Next(found[0].Err) != "Run `composer install` in the project." {
		t.Errorf("Detect = %+v", found)
	}
}

func TestABootstrapWithoutItsAutoloaderNamesComposer(t *testing.T) {
	testenv.Need(t, "phpunit")
	f := runnertest.New(t, php.Language, runnertest.Files{
		"phpunit.xml":         `<phpunit bootstrap="tests/bootstrap.php"><testsuites><testsuite name="all"><directory>tests</directory></testsuite></testsuites></phpunit>`,
		"tests/bootstrap.php": `<?php require __DIR__ . '/../vendor/autoload.php';`,
	})
	_, err := f.Runner.Run(t.Context(), f.View, runnertest.Request())
	f.Contains(advice.Next(err), "composer install")
}

func TestRiskyTestsPassAndABrokenProviderIsABuildError(t *testing.T) {
	testenv.Need(t, "phpunit")
	f := runnertest.New(t, php.Language, runnertest.Files{
		"rows.php": `<?php function rows() { return [[1]]; }`,
		"tests/RowsTest.php": `<?php
require_once __DIR__ . '/../rows.php';
class RowsTest extends \PHPUnit\Framework\TestCase {
    public function testAssertsNothing(): void {}
    public static function rows(): array { return rows(); }
    /** @dataProvider rows */
    public function testRow(int $n): void { $this->assertSame(1, $n); }
}
`,
	})
	f.Expect(runnertest.Request(), runnertest.Outcomes{"RowsTest::testAssertsNothing": lang.Pass, "RowsTest::testRow with data set #0": lang.Pass})

	f.Replace("rows.php", "return [[1]]", `throw new Exception("no rows")`)
	report := f.Run(runnertest.Request())
	if f.Contains(report.BuildError, "no rows"); len(report.Results) != 1 || report.Incomplete {
		t.Errorf("got %+v", report)
	}
}
