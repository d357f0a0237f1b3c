package php

import (
	"embed"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/darn/darn/internal/lang"
	"github.com/darn/darn/internal/lang/kit/cases"
	"github.com/darn/darn/internal/lang/kit/script"
	"github.com/darn/darn/internal/syntax"
)

//go:embed helper/serve.php helper/serve.sh
var programHelper embed.FS

func newProgram(p lang.Program) (lang.Runner, error) {
	// Whatever php.ini says, warnings must not count as output, and "<?" opens code.
	php := []string{"php", "-d", "display_errors=stderr", "-d", "log_errors=0", "-d", "short_open_tag=1"}
	if p.Harness != nil {
		php = append(php, "-d", "zend.assertions=1", "-d", "assert.exception=1")
	}
	return script.New(p, script.Interpreter{
		Helper: programHelper,
		Cold:   func(string) []string { return slices.Clone(php) },
		Serve: func(helper string) []string {
			// Every candidate has the same path, so cached bytecode would be stale.
			return slices.Concat([]string{"sh", helper + "/serve.sh", helper}, php,
				[]string{"-d", "opcache.enable_cli=0", helper + "/serve.php"})
		},
		Check:   append(slices.Clone(php), "-l"),
		Join:    joinHarness,
		Grammar: grammar,
		Probe:   `\Darn\probe(%d);`,
		Site:    probeSite,
	})
}

// opening matches what is allowed only at the start of a file.
var opening = regexp.MustCompile(`(?i)^\s*<\?(php)?((?s:\s|/\*.*?\*/|//[^\n]*\n)*declare\s*\(\s*strict_types\s*=\s*\d\s*\)\s*;)?`)

func joinHarness(program, harness string) string {
	head := opening.FindString(harness)
	harness = strings.Repeat("\n", strings.Count(head, "\n")) + harness[len(head):]
	return fmt.Sprintf("%s%s%s\n%sfwrite(STDOUT, %q);\n", program, reopen(program), harness, reopen(harness), cases.HarnessMark+"\n")
}

// reopen returns the tag that more code needs after text.
func reopen(text string) string {
	if strings.HasSuffix(strings.TrimSpace(text), "?>") {
		return "<?php "
	}
	return ""
}

func probeSite(tree *syntax.Tree, n *syntax.Node) script.Site {
	switch n.Kind {
	case "compound_statement", "declare_statement", "empty_statement", "case_statement", "default_statement":
		return script.Nowhere
	}
	// What follows "<?=" parses as a statement, but is the argument of an echo.
	before := strings.TrimRight(tree.File.Text[:n.Start], " \t\r\n")
	if !strings.HasSuffix(n.Kind, "_statement") || strings.HasSuffix(before, "<?=") {
		return script.Nowhere
	}
	switch n.Parent.Kind {
	case "program", "compound_statement", "colon_block", "case_statement", "default_statement":
		return script.Before
	case "if_statement", "else_clause", "else_if_clause", "for_statement", "foreach_statement", "while_statement", "do_statement":
		return script.Braced
	}
	return script.Nowhere
}
