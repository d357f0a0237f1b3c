package php

import (
	"encoding/json"
	"path"
	"regexp"
	"strings"

	"github.com/darn/darn/internal/lang"
	"github.com/darn/darn/internal/source"
)

var (
	testName = regexp.MustCompile(`(Test|TestCase|Cest|Cept|_test)\.php$|^test_.*\.php$|\.phpt$|^phpunit.*\.xml(\.dist)?$|^(Pest\.php|composer\.json)$`)
	testCode = regexp.MustCompile(`\bclass\s+\w+\s+extends\s+[\w\\]*(TestCase|ObjectBehavior)\b`)
)

func isTest(file *source.File) bool {
	return testName.MatchString(path.Base(file.Path)) || testCode.MatchString(file.Text)
}

var conventions = lang.Conventions{
	Vendored:    []string{"vendor"},
	ImportMarks: []string{"\nuse ", "require", "include"},
	TestLibrary: regexp.MustCompile(`^use (function )?\\?(PHPUnit|Mockery|Prophecy)\b`),
	Declares:    declares,
	Standing:    standing,
}

// declares gives the class that an autoloader looks for in the file.
func declares(file *source.File) []string {
	if name := strings.TrimSuffix(path.Base(file.Path), ".php"); name != strings.ToLower(name) {
		return []string{name}
	}
	return nil
}

func standing(manifests lang.Manifests, file *source.File) lang.Standing {
	text, folder := manifests(file.Path, "composer.json")
	var composer map[string]json.RawMessage
	_ = json.Unmarshal([]byte(text), &composer) // What cannot be read names nothing.
	// The nearest folder that is named decides.
	for at := strings.TrimPrefix(file.Path, folder+"/"); at != "."; at = path.Dir(at) {
		names := regexp.MustCompile(`"(\./)?` + regexp.QuoteMeta(at) + `/?"`)
		if names.Match(composer["autoload"]) {
			return lang.Packaged
		} else if names.Match(composer["autoload-dev"]) {
			return lang.Development
		}
	}
	return lang.PackagedIn("src", "lib", "app")(manifests, file)
}
