package javascript

import (
	"path"
	"regexp"

	"github.com/darn/darn/internal/source"
)

var (
	testName = regexp.MustCompile(`^(.*[._-])?(tests?|spec|test-d|cy|e2e)\.[cm]?[jt]sx?$|^test[._-].*\.[cm]?[jt]sx?$|\.snap$` +
		`|^(jest|vitest|vite|karma|playwright|cypress|ava|babel)\.(config|conf|setup|workspace)\.|^\.(mocharc|taprc|babelrc)|^setupTests\.` +
		`|^package\.json$|^tsconfig.*\.json$`)
	testFolder = regexp.MustCompile(`(^|/)__(tests|mocks|snapshots|fixtures)__/`)
	testImport = regexp.MustCompile(`(?m)(\brequire\(|^import\b.*|^\}\s*from)\s*["'](node:test|vitest|@jest/globals|mocha|ava|tape?|uvu)["']`)
)

func isTest(file *source.File) bool {
	return testName.MatchString(path.Base(file.Path)) || testFolder.MatchString(file.Path) || testImport.MatchString(file.Text)
}
