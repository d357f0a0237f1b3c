package ruby

import (
	"regexp"

	"github.com/darn/darn/internal/lang"
)

var bundle = []lang.Install{{Manifest: "Gemfile", Command: "bundle install"}, {Command: "gem install $NAME, if that is the gem that you mean"}}

var lacks = []lang.Lack{
	{Pattern: regexp.MustCompile(`cannot load such file -- (\w[\w/-]*)`), Installs: bundle},
	{Pattern: regexp.MustCompile(`Could not find (?:gem )?'?([\w-]+).*(?:installed|sources)`), Installs: bundle},
}
