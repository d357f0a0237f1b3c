// Package python holds all that is particular to Python.
package python

import "github.com/darn/darn/internal/lang"

// Language is Python.
type Language struct{}

// Name implements lang.Language.
func (Language) Name() string { return "python" }

// Extensions implements lang.Language.
func (Language) Extensions() []string { return []string{".py"} }

// Tools implements lang.Language.
func (Language) Tools() []lang.Tool {
	return []lang.Tool{
		{Command: "python3", VersionArgs: []string{"--version"}, Install: "Install Python: apt install python3, or brew install python."},
	}
}
