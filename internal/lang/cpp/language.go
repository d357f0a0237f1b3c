// Package cpp holds all that is particular to C++.
package cpp

import "github.com/darn/darn/internal/lang"

// Language is C++.
type Language struct{}

// Name implements lang.Language.
func (Language) Name() string { return "cpp" }

// Extensions implements lang.Language.
func (Language) Extensions() []string { return []string{".cpp", ".cc", ".cxx", ".hpp", ".hh", ".hxx"} }

// Tools implements lang.Language.
func (Language) Tools() []lang.Tool {
	return []lang.Tool{
		{Command: "c++", VersionArgs: []string{"--version"}, Install: "Install a C++ compiler: apt install g++, or xcode-select --install."},
	}
}
