package cc

import (
	"regexp"

	"github.com/darn/darn/internal/lang"
)

// Lacks serves C and C++.
var Lacks = []lang.Lack{
	{
		Pattern:  regexp.MustCompile(`fatal error: '?([\w./+-]+)'?:? (?:No such file|file not found)|cannot find (-l[\w+-]+)`),
		Installs: []lang.Install{{Command: "apt install PACKAGE-dev or brew install PACKAGE, where PACKAGE is the one that provides $NAME"}},
	},
}
