package golang

import (
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/darn/darn/internal/lang"
	"github.com/darn/darn/internal/source"
)

var conventions = lang.Conventions{
	Vendored:    []string{"vendor"},
	Generated:   []string{".pb"},
	ImportMarks: []string{"\nimport "},
	TestLibrary: regexp.MustCompile(`"(testing|github\.com/stretchr/testify/\w+|github\.com/onsi/gomega|gotest\.tools/[\w/]+)"`),
	Declares:    declares,
	Standing:    standing,
}

func isTest(file *source.File) bool {
	return strings.HasSuffix(file.Path, "_test.go") || strings.Contains("/"+file.Path, "/testdata/")
}

var declared = regexp.MustCompile(`^(?:func (?:\([^)]*\) )?|var |const |type |\t)(\w+)`)

// declares relies on gofmt's layout.
func declares(file *source.File) (names []string) {
	grouped := false
	for line := range strings.Lines(file.Text) {
		if line[0] == '\t' && !grouped {
			continue
		}
		if match := declared.FindStringSubmatch(line); match != nil {
			names = append(names, match[1])
		} else if line[0] > ' ' {
			grouped = strings.HasPrefix(line, "var (") || strings.HasPrefix(line, "const (") || strings.HasPrefix(line, "type (")
		}
	}
	return names
}

// Users cannot reach what is not exported, unless it runs by itself.
func standing(_ lang.Manifests, file *source.File) lang.Standing {
	if slices.ContainsFunc(declares(file), func(name string) bool { return unicode.IsUpper(rune(name[0])) || name == "init" || name == "main" }) {
		return lang.Packaged
	}
	return lang.Loose
}
