// Package javascript holds all that is particular to JavaScript and TypeScript.
package javascript

import "github.com/darn/darn/internal/lang"

// Language is JavaScript and TypeScript.
var Language = &lang.Language{
	Name:        "javascript",
	Extensions:  []string{".js", ".mjs", ".cjs", ".jsx", ".ts", ".mts", ".cts", ".tsx"},
	Grammar:     grammarFor,
	Lacks:       lacks,
	Tools:       programs,
	Program:     newProgram,
	Detect:      detectRunners,
	Recognize:   recognizeCommand,
	IsTest:      isTest,
	Conventions: conventions,
	Exits:       []string{"exit", "reallyExit", "abort", "kill", "skip", "todo"},
	Idioms:      idioms,
	Tidying:     tidying,
	Following:   following,
	ValueLog:    valueLog,
	Probe:       probeStatement,
}

var programs = []lang.Tool{
	{Command: "node", VersionArgs: []string{"--version"}, Install: "Install Node.js: apt install nodejs, or brew install node."},
}
