package ruby_test

import (
	"testing"
	"time"

	"github.com/darn/darn/internal/base/advice"
	"github.com/darn/darn/internal/dev/testenv"
	"github.com/darn/darn/internal/lang"
	"github.com/darn/darn/internal/lang/kit/runnertest"
	"github.com/darn/darn/internal/lang/ruby"
)

const stepCode = `def step(n)
  if n == 1
    raise "one"
  elsif n == 2
    loop { n += 1 }
  end
  n - 1
end
`

// Reporters wrap each test in this way.
const aliasChain = `class Minitest::Test
  def run_wrapped; run_plain; end
  alias_method :run_plain, :run
  alias_method :run, :run_wrapped
end
`

func TestMinitest(t *testing.T) {
	testenv.Need(t, "ruby", "rake")
	f := runnertest.New(t, ruby.Language, runnertest.Files{
		"lib/step.rb":         stepCode,
		"Rakefile":            "require 'rake/testtask'\nRake::TestTask.new { |t| t.libs << 'test'; t.pattern = 'test/*_test.rb' }\n",
		"test/test_helper.rb": "require 'minitest/autorun'\nrequire 'step'\n" + aliasChain,
		"test/step_test.rb": `require "test_helper"
class StepTest < Minitest::Test
  def test_raises; step(1); end
  def test_hangs; step(2); end
  def test_wrong; assert_equal 4, step(3); end
  def test_exits; exit!(0); end
  def test_skips; skip; end
end
describe "step" do
  it("is a número") { assert step(5) }
end
`,
	})
	req := runnertest.Request()
	req.Budgets["StepTest#test_hangs"] = 300 * time.Millisecond
	results := f.Expect(req, runnertest.Outcomes{
		"StepTest#test_raises": lang.Error, "StepTest#test_hangs": lang.Timeout, "StepTest#test_wrong": lang.Fail,
		"StepTest#test_exits": lang.Error, "StepTest#test_skips": lang.Skip, "step#test_0001_is a número": lang.Pass,
	})
	f.Contains(results["StepTest#test_raises"].Message, "lib/step.rb:3")
	f.ExpectValues(results["StepTest#test_wrong"], "test/step_test.rb", "4", "2")
	req.Tests = []string{"StepTest#test_hangs", "StepTest#test_wrong"}
	f.ExpectLines(req, "lib/step.rb", map[string][]int{"StepTest#test_hangs": {2, 4, 5}, "StepTest#test_wrong": {2, 4, 7}})

	f.Replace("lib/step.rb", "n - 1", "n - )")
	f.Contains(f.Run(req).BuildError, "step.rb:7")

	f.Replace("lib/step.rb", "n - 1", "n + 1")
	f.Runner = ruby.Language.Recognize(f.Project, []string{"rake", "test"})
	f.Expect(runnertest.Only("StepTest#test_wrong"), runnertest.Outcomes{"StepTest#test_wrong": lang.Pass})
}

func TestRSpec(t *testing.T) {
	testenv.Need(t, "rspec")
	f := runnertest.New(t, ruby.Language, runnertest.Files{
		"lib/step.rb": stepCode,
		"spec/step_spec.rb": `require "step"
RSpec.describe "step" do
  it("hangs") { step(2) }
  it("raises") { step(1) }
  it("waits")
  context "with three" do
    it("adds") { expect(step(3)).to eq(4) }
  end
end
`,
	})
	const file = "spec/step_spec.rb"
	results := f.Expect(runnertest.Request(file+"[1:1]"), runnertest.Outcomes{
		file + "[1:1]": lang.Timeout, file + "[1:2]": lang.Error, file + "[1:3]": lang.Skip, file + "[1:4:1]": lang.Fail,
	})
	f.ExpectValues(results[file+"[1:4:1]"], file, "4", "2")
	f.ExpectLines(runnertest.Only(file+"[1:2]"), "lib/step.rb", map[string][]int{file + "[1:2]": {2, 3}})

	f.Replace("lib/step.rb", "n - 1", "n - )")
	f.Contains(f.Run(runnertest.Request()).BuildError, "step.rb:7")

	f.Replace("lib/step.rb", "n - 1", "n + 1")
	extra := f.Runner.(lang.TestWriter).ExtraTests("lib/step.rb", "extra").Path
	if err := f.View.WriteFile(extra, []byte(`RSpec.describe("extra") { it("passes") {} }`)); err != nil {
		t.Fatal(err)
	}
	f.Expect(runnertest.Only(file+"[1:4:1]", extra), runnertest.Outcomes{file + "[1:4:1]": lang.Pass, extra + "[1:1]": lang.Pass})

	_, err := ruby.Language.Recognize(f.Project, []string{"bin/rspec"}).Run(t.Context(), f.View, runnertest.Request())
	f.Contains(advice.Next(err), "gem install rspec")
}

func TestRSpecWithARandomOrderAndACoverageFloor(t *testing.T) {
	testenv.Need(t, "rspec")
	f := runnertest.New(t, ruby.Language, runnertest.Files{
		".rspec":              "--require spec_helper\n--order random\n",
		"spec/spec_helper.rb": `at_exit { warn "SimpleCov failed with exit 2 due to a coverage related error"; exit 2 }`,
		"spec/seed_spec.rb":   `RSpec.describe("the seed") { it("is fixed") { expect(RSpec.configuration.seed).to eq(1) } }`,
	})
	const id = "spec/seed_spec.rb[1:1]"
	f.Expect(runnertest.Only(id), runnertest.Outcomes{id: lang.Pass})
	if report := f.Run(runnertest.Request()); !report.Incomplete {
		t.Errorf("the whole suite is excused from the floor: %+v", report)
	}
}

func TestMinitestIsFoundByAnyHelper(t *testing.T) {
	files := runnertest.Files{
		"test/minitest_helper.rb": `require "minitest/autorun"`,
		"test/step_test.rb":       "require 'minitest_helper'\n# Written as in RSpec.\ndescribe('step') {}\n",
	}
	found := ruby.Language.Detect(lang.Project{Root: testenv.Project(t, files), Files: []string{"test/minitest_helper.rb", "test/step_test.rb"}})
	if len(found) != 1 || found[0].Name != "minitest" || found[0].TestFiles != 1 {
		t.Errorf("Detect = %+v", found)
	}
}

func TestAGemfileThatWantsAnotherRuby(t *testing.T) {
	testenv.Need(t, "rspec")
	f := runnertest.New(t, ruby.Language, runnertest.Files{
		"Gemfile": `ruby "1.9.3"`, ".rspec": "--require bundler/setup\n", "spec/a_spec.rb": "",
	})
	_, err := f.Runner.Run(t.Context(), f.View, runnertest.Request())
	f.Contains(advice.Next(err), "Put that Ruby first on PATH")
}
