package javascript

import (
	"regexp"

	"github.com/darn/darn/internal/lang"
)

var lacks = []lang.Lack{
	{
		Pattern: regexp.MustCompile(`(?:Cannot find (?:module|package)|Failed to (?:resolve import|load url)) ['"]((?:@\w[\w.-]*/)?\w[\w.-]*)[^'":]*['"]`),
		Installs: []lang.Install{
			{Manifest: "pnpm-lock.yaml", Names: true, Command: "pnpm install"},
			{Manifest: "yarn.lock", Names: true, Command: "yarn install"},
			{Manifest: "package.json", Names: true, Command: "npm install"},
			{Command: "npm install $NAME, if that is the package that you mean"},
		},
	},
}
