package java

import (
	"regexp"

	"github.com/darn/darn/internal/lang"
)

var lacks = []lang.Lack{
	{
		Pattern:  regexp.MustCompile(`in offline mode and the artifact ([\w.:-]+)|No cached version of ([\w.:-]+)`),
		Installs: []lang.Install{{Manifest: "pom.xml", Command: "mvn test, once, to download it"}, {Command: "./gradlew test, once, to download it"}},
	},
}
