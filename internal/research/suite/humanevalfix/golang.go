package humanevalfix

import (
	_ "embed"
	"fmt"
	"go/scanner"
	"go/token"
	"path"
	"regexp"
	"strings"
)

// The tests call two functions of testify. This stand-in lets them build with
// no module download.
//
//go:embed helper/assert.go
var goAssert string

var goImportDecl = regexp.MustCompile(`(?m)^import\s*(\([^)]*\)|"[^"]*")\s*`)

// goProgram starts from the prompt, since some declarations lack their helpers.
func goProgram(r record, solution string) string {
	return goFile(goImportDecl.ReplaceAllString(r.Prompt, "") + solution)
}

func goHarness(r record) string {
	_, declarations, _ := strings.Cut(goAssert, "\n)\n")
	return goFile(r.Test + declarations)
}

var goPackages = []string{
	"bytes", "crypto/md5", "fmt", "math", "math/rand", "reflect", "regexp", "sort", "strconv", "strings", "testing", "time", "unicode",
}

// goFile imports just what the code uses: the published imports suit the
// reference, and an unused one would be a second bug and a hint at the fix.
func goFile(code string) string {
	qualifiers := goQualifiers(code)
	var imports strings.Builder
	for _, importPath := range goPackages {
		if qualifiers[path.Base(importPath)] {
			fmt.Fprintf(&imports, "import %q\n", importPath)
		}
	}
	return "package main\n\n" + imports.String() + "\n" + code
}

// goQualifiers returns the names that are followed by a dot.
func goQualifiers(code string) map[string]bool {
	var s scanner.Scanner
	s.Init(token.NewFileSet().AddFile("", -1, len(code)), []byte(code), nil, 0)
	qualifiers := map[string]bool{}
	for previous := ""; ; {
		_, kind, text := s.Scan()
		switch kind {
		case token.EOF:
			return qualifiers
		case token.PERIOD:
			qualifiers[previous] = true
		}
		previous = text
	}
}
