// Package ruby holds all that is particular to Ruby.
package ruby

import "github.com/darn/darn/internal/lang"

// Language is Ruby.
type Language struct{}

// Name implements lang.Language.
func (Language) Name() string { return "ruby" }

// Extensions implements lang.Language.
func (Language) Extensions() []string { return []string{".rb"} }

// Tools implements lang.Language.
func (Language) Tools() []lang.Tool {
	return []lang.Tool{
		{Command: "ruby", VersionArgs: []string{"--version"}, Install: "Install Ruby: apt install ruby, or brew install ruby."},
	}
}
