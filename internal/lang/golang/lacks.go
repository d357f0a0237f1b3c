package golang

import (
	"regexp"

	"github.com/darn/darn/internal/lang"
)

var lacks = []lang.Lack{
	{
		Pattern:  regexp.MustCompile(`(?:no required module provides package|missing go.sum entry for module providing package|cannot find module providing package) ([^\s;:]+)`),
		Installs: []lang.Install{{Command: "go mod tidy"}},
	},
	{Pattern: regexp.MustCompile(`([^\s:@]+)@v\S+: module lookup disabled`), Installs: []lang.Install{{Command: "go mod download"}}},
}
