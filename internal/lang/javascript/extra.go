package javascript

import (
	"fmt"
	"path"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/darn/darn/internal/lang"
)

var (
	testEnding   = regexp.MustCompile(`([._-](test|spec))?\.[cm]?[jt]sx?$`)
	declaresTest = regexp.MustCompile(`(?m)^\s*(test|it|describe|suite)[.(]`)
	moduleSyntax = regexp.MustCompile(`(?m)^(import|export)\b`)
	unfitForName = regexp.MustCompile(`[^\w-]+`)
)

// ExtraTests implements lang.TestWriter. The new file is named and placed like
// the source's own tests, or else the first ones, to match the same patterns.
func (r *projectRunner) ExtraTests(sourcePath, name string) lang.TestFile {
	stem := func(file string) string { return testEnding.ReplaceAllString(path.Base(file), "") }
	neighbour := ""
	for _, file := range r.testFiles() {
		if (neighbour == "" || stem(file) == stem(sourcePath)) && declaresTest.MatchString(r.read(file)) {
			neighbour = file
		}
	}
	if neighbour == "" {
		neighbour = "test/new.test" + path.Ext(sourcePath)
	}
	name = unfitForName.ReplaceAllString(name, "-")
	if strings.HasPrefix(path.Base(neighbour), "test-") {
		name = "test-" + name
	}
	dir := path.Dir(neighbour)
	module, _ := filepath.Rel(dir, sourcePath) // both are relative to the project
	if !strings.HasPrefix(module, "../") {
		module = "./" + module
	}
	if ending := path.Ext(module); ending == ".ts" || ending == ".tsx" {
		module = strings.TrimSuffix(module, ending)
		if r.Type == "module" {
			module += ".js"
		}
	}
	reach := fmt.Sprintf("require('%s')", module)
	if moduleSyntax.MatchString(r.read(neighbour)) || r.Type == "module" && path.Ext(neighbour) != ".cjs" {
		reach = fmt.Sprintf("import ... from '%s'", module)
	}
	return lang.TestFile{
		Path:       path.Join(dir, name+testEnding.FindString(neighbour)),
		Convention: fmt.Sprintf("%s Reach the code with `%s`.", r.main().tool.convention, reach),
	}
}
