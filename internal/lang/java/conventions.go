package java

import (
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/darn/darn/internal/lang"
	"github.com/darn/darn/internal/lang/kit/lex"
	"github.com/darn/darn/internal/source"
)

var (
	testFolder = regexp.MustCompile(`(^|/)(src/(test|it|testFixtures|\w+Test)|buildSrc|\.mvn)/`)
	// testLibrary matches an import or an annotation, but not a mention in a comment.
	testLibrary = regexp.MustCompile(`(?m)(^\x{feff}?|;)\s*(import\s+(static\s+)?|@)(org\.junit|junit\.framework|org\.testng)\.|extends\s+junit\.framework\.TestCase\s*\{`)
)

var conventions = lang.Conventions{
	Vendored:    []string{".gradle"},
	Output:      []string{"target", "build"},
	ImportMarks: []string{"\nimport "},
	TestLibrary: regexp.MustCompile(`\borg\.(assertj|hamcrest|mockito|opentest4j)\.|\bcom\.google\.common\.truth\.`),
	Declares:    func(file *source.File) []string { return []string{strings.TrimSuffix(path.Base(file.Path), ".java")} },
	Standing:    lang.PackagedIn("src/main"),
}

// isTest goes by folders and imports, since a name such as Contest proves nothing.
func isTest(file *source.File) bool {
	return testFolder.MatchString(file.Path) || usesTestLibrary(file.Text)
}

func usesTestLibrary(text string) bool {
	return (strings.Contains(text, "junit.") || strings.Contains(text, "testng.")) && testLibrary.MatchString(text)
}

func isJava(file string) bool {
	return strings.HasSuffix(file, ".java") && path.Base(file) != "module-info.java"
}

// extraTest describes a new test class in folder.
func extraTest(folder, sourcePath, name, adapter string) lang.TestFile {
	words := strings.FieldsFunc(name, func(r rune) bool { return r >= 0x80 || !lex.IsWordByte(byte(r)) })
	class := strings.Join(slices.Concat([]string{"Darn"}, words, []string{"Test"}), "_")
	framework := "JUnit 4 (org.junit.Test, org.junit.Assert)"
	if adapter == junit5 {
		framework = "JUnit 5 (org.junit.jupiter.api.Test, org.junit.jupiter.api.Assertions)"
	}
	return lang.TestFile{
		Path:       path.Join(folder, class+".java"),
		Convention: fmt.Sprintf("A %s test class, declared as `public class %s` in the same package as %s, with public void test methods.", framework, class, sourcePath),
	}
}
