package php

import (
	"path"
	"regexp"

	"github.com/darn/darn/internal/source"
)

var (
	testName = regexp.MustCompile(`(Test|TestCase|Cest|Cept|_test)\.php$|^test_.*\.php$|\.phpt$|^phpunit.*\.xml(\.dist)?$|^(Pest\.php|composer\.json)$`)
	testCode = regexp.MustCompile(`\bclass\s+\w+\s+extends\s+[\w\\]*(TestCase|ObjectBehavior)\b`)
)

func isTest(file *source.File) bool {
	return testName.MatchString(path.Base(file.Path)) || testCode.MatchString(file.Text)
}
