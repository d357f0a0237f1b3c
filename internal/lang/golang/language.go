// Package golang holds all that is particular to Go.
//
// The gotest files run a project's tests. The program files, with linker.go and
// rerun.go, run a single program.
package golang

import "github.com/darn/darn/internal/lang"

// Language is Go.
type Language struct{}

// Name implements lang.Language.
func (Language) Name() string { return "go" }

// Extensions implements lang.Language.
func (Language) Extensions() []string { return []string{".go"} }

// Tools implements lang.Language.
func (Language) Tools() []lang.Tool {
	return []lang.Tool{
		{Command: "go", VersionArgs: []string{"version"}, Install: "Install Go from https://go.dev/dl."},
	}
}
