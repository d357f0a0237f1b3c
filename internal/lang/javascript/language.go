// Package javascript holds all that is particular to JavaScript and TypeScript.
package javascript

import "github.com/darn/darn/internal/lang"

// Language is JavaScript and TypeScript.
type Language struct{}

// Name implements lang.Language.
func (Language) Name() string { return "javascript" }

// Extensions implements lang.Language.
func (Language) Extensions() []string {
	return []string{".js", ".mjs", ".cjs", ".jsx", ".ts", ".mts", ".cts", ".tsx"}
}

// Tools implements lang.Language.
func (Language) Tools() []lang.Tool {
	return []lang.Tool{
		{Command: "node", VersionArgs: []string{"--version"}, Install: "Install Node.js: apt install nodejs, or brew install node."},
	}
}
