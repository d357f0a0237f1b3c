// Package c holds all that is particular to C.
package c

import "github.com/darn/darn/internal/lang"

// Language is C.
type Language struct{}

// Name implements lang.Language.
func (Language) Name() string { return "c" }

// Extensions implements lang.Language.
func (Language) Extensions() []string { return []string{".c", ".h"} }

// Tools implements lang.Language.
func (Language) Tools() []lang.Tool {
	return []lang.Tool{
		{Command: "cc", VersionArgs: []string{"--version"}, Install: "Install a C compiler: apt install gcc, or xcode-select --install."},
	}
}
