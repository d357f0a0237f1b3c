// Package php holds all that is particular to PHP.
package php

import "github.com/darn/darn/internal/lang"

// Language is PHP.
type Language struct{}

// Name implements lang.Language.
func (Language) Name() string { return "php" }

// Extensions implements lang.Language.
func (Language) Extensions() []string { return []string{".php"} }

// Tools implements lang.Language.
func (Language) Tools() []lang.Tool {
	return []lang.Tool{
		{Command: "php", VersionArgs: []string{"--version"}, Install: "Install PHP: apt install php-cli, or brew install php."},
	}
}
