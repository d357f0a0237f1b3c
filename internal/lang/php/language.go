// Package php holds all that is particular to PHP.
package php

import (
	"github.com/darn/darn/internal/lang"
	"github.com/darn/darn/internal/syntax"
)

// Language is PHP.
var Language = &lang.Language{
	Name:        "php",
	Extensions:  []string{".php"},
	Grammar:     func(string) *syntax.Grammar { return grammar },
	Lacks:       lacks,
	Tools:       tools,
	Program:     newProgram,
	Detect:      detectRunners,
	Recognize:   recognizeCommand,
	IsTest:      isTest,
	Conventions: conventions,
	Exits:       []string{"exit", "die", "posix_kill", "pcntl_exec", "markTestSkipped", "markTestIncomplete"},
	Idioms:      idioms,
	Tidying:     tidying,
	Following:   following,
	ValueLog:    valueLog,
	Probe:       probeStatement,
}

var tools = []lang.Tool{
	{Command: "php", VersionArgs: []string{"--version"}, Install: "Install PHP: apt install php-cli, or brew install php."},
}
