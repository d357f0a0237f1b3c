package ruby

import (
	"path"
	"regexp"
	"strings"

	"github.com/darn/darn/internal/lang"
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

var conventions = lang.Conventions{
	Vendored:    []string{"vendor"},
	ImportMarks: []string{"require", "autoload"},
	TestLibrary: regexp.MustCompile(`^require\s*\(?["'](minitest|rspec|test/unit|mocha|webmock|factory_bot)\b`),
	Standing:    standing,
}

func standing(manifests lang.Manifests, file *source.File) lang.Standing {
	if gemspec, _ := manifests(file.Path, strings.TrimSuffix(path.Base(file.Path), ".rb")+".gemspec"); gemspec != "" {
		return lang.Exported
	}
	return lang.PackagedIn("lib", "app")(manifests, file)
}
