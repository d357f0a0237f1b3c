package ruby

import (
	"path"
	"regexp"

	"github.com/darn/darn/internal/source"
)

var (
	testName = regexp.MustCompile(`^(test|tc)_.*\.rb$|_(test|spec|steps)\.rb$|^(spec|rails)_helper\.rb$|^(Rakefile|Gemfile|\.rspec|\.simplecov)$`)
	testCode = regexp.MustCompile(`(?m)^\s*(require\s*\(?["'](minitest/autorun|test/unit|rspec/autorun)["']|RSpec\.(describe|configure|shared_)` +
		`|class\s+\S+\s*<\s*(Minitest::(Test|Spec)|Test::Unit::TestCase|ActiveSupport::TestCase)\b)`)
)

func isTest(file *source.File) bool {
	return testName.MatchString(path.Base(file.Path)) || testCode.MatchString(file.Text)
}
