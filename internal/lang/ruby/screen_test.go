package ruby_test

import (
	"errors"
	"testing"

	"github.com/darn/darn/internal/dev/testenv"
	"github.com/darn/darn/internal/lang"
	"github.com/darn/darn/internal/lang/kit/runnertest"
	"github.com/darn/darn/internal/lang/ruby"
)

const shopCode = `# frozen_string_literal: true
module Shop
  FEE = 1
  def self.rate; 2; end
  RATE = rate
  class Till < Struct.new(:calls)
    def total(n)
      $calls = ($calls || 0) + 1
      n * RATE - FEE + extra + Util.zero + $calls
    end
    alias sum total

    private

    def extra
      "".frozen? ? 0 : 100
    end
  end
  module Util
    module_function

    def zero
      0 + 0
    end
  end
  autoload :Late, "late"
end
`

func TestScreen(t *testing.T) {
	testenv.Need(t, "rspec", "rake")
	const spec = "spec/shop_spec.rb"
	for name, c := range map[string]struct {
		path, tests string
		command     []string
		ids         []string
	}{
		"minitest under rake": {"test/shop_test.rb", `require "minitest/autorun"
require "shop"
puts "noise"
class ShopTest < Minitest::Test
  parallelize_me!
  def test_late; assert_equal [1, false], [Shop::Late.one, Shop::Till.new.respond_to?(:extra)]; end
  def test_sum; assert_equal 8, Shop::Till.new.sum(3); end
end
`, []string{"rake", "test"}, []string{"ShopTest#test_sum", "ShopTest#test_late"}},
		"rspec": {spec, `require "shop"
RSpec.describe Shop do
  before(:context) { @till = Shop::Till.new }
  it("is late") { expect([Shop::Late.one, @till.respond_to?(:extra)]).to eq([1, false]) }
  context("inside") { it("sums") { expect(@till.sum(3)).to eq(8) } }
end
`, []string{"rspec"}, []string{spec + "[1:2:1]", spec + "[1:1]"}},
	} {
		t.Run(name, func(t *testing.T) {
			f := runnertest.New(t, ruby.Language, runnertest.Files{
				"lib/shop.rb": shopCode, "lib/late.rb": "module Shop::Late\n  def self.one; 1; end\nend\n", c.path: c.tests,
				"Rakefile": "require 'rake/testtask'\nRake::TestTask.new { |t| t.pattern = 'test/*_test.rb' }\n",
			})
			f.Runner = ruby.Language.Recognize(f.Project, c.command)
			screen := f.Warm()
			f.ExpectVerdicts(screen, "lib/shop.rb", c.ids, []runnertest.Change{
				{Want: "fail"},
				{Old: "- FEE", New: "+ FEE", Want: "pass pass"},
				{Old: "? 0 :", New: "? 2 :", Want: "pass pass"},
				{Old: "0 + 0", New: "0 + 2", Want: "pass pass"},
				{Old: "FEE = 1", New: "FEE = -1", Want: "pass pass"},
				{Old: "rate; 2", New: "rate; 8r / 3", Want: "pass pass"},
				{Old: "def zero", New: "def nought", Want: "error"},
				{Old: "0 + 0", New: "loop {}", Want: "timeout"},
				{Old: "0 + 0", New: "exit!(0)", Want: "error"},
				{Old: "0 + 0", New: "0 + )", Want: "unbuilt"},
				{Old: "FEE = 1", New: "FEE = missing", Want: "unbuilt"},
				{Want: "fail"},
			}...)
			f.ExpectVerdicts(screen, "lib/late.rb", c.ids[1:], runnertest.Change{Old: "1", New: "2", Want: "fail"}, runnertest.Change{Want: "pass"})
			f.ExpectVerdicts(screen, "lib/shop.rb", c.ids, runnertest.Change{Old: "0 + 0", New: "exit!(0)", Thorough: true, Want: "error pass"})
		})
	}
}

func TestRenewKeepsWhatHasReadNoChangedFile(t *testing.T) {
	testenv.Need(t, "ruby")
	f := runnertest.New(t, ruby.Language, runnertest.Files{
		"lib/early.rb": "EARLY = 1", "lib/late.rb": "LATE = 1", "extra": "0",
		"test/sum_test.rb": `require "minitest/autorun"; require "early"; autoload :LATE, "late"; EXTRA = File.read("extra").to_i
class SumTest < Minitest::Test; def test_sum; assert_equal 3, EARLY + LATE + EXTRA; end; end`,
	})
	screen := f.Warm()
	// Only a new process reads extra again.
	for _, step := range [][2]string{{"lib/late.rb", "LATE = 2"}, {"lib/early.rb", "EARLY = -4"}} {
		err := errors.Join(f.View.WriteFile("extra", []byte("5")), f.View.WriteFile(step[0], []byte(step[1])))
		if err == nil {
			screen, err = f.Runner.(lang.Renewer).Renew(t.Context(), f.View, screen)
		}
		if err != nil {
			t.Fatal(err)
		}
		f.ExpectVerdicts(screen, step[0], []string{"SumTest#test_sum"}, runnertest.Change{Want: "pass"})
	}
}

func TestScreenWhereTheCodeDoesNotLoad(t *testing.T) {
	testenv.Need(t, "ruby")
	f := runnertest.New(t, ruby.Language, runnertest.Files{
		"lib/one.rb":       "ONE = on\n",
		"test/one_test.rb": "require 'minitest/autorun'\nrequire 'one'\ndescribe('one') { it('is') { assert_equal 1, ONE } }\n",
	})
	f.ExpectVerdicts(f.Warm(), "lib/one.rb", nil, []runnertest.Change{
		{Want: "unbuilt"}, {Old: "on", New: "2", Want: "fail"}, {Old: "on", New: "1", Want: "pass"},
	}...)
}
