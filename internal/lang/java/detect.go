package java

import (
	"errors"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/darn/darn/internal/advice"
	"github.com/darn/darn/internal/lang"
)

// Detect implements lang.Detector.
func (Language) Detect(project lang.Project) []lang.Detection {
	var sources, tests []string
	jupiter := false
	for _, file := range project.Files {
		if !isJava(file) {
			continue
		}
		// A file that cannot be read is reported by whatever compiles it.
		text, _ := os.ReadFile(filepath.Join(project.Root, file))
		if usesTestLibrary(string(text)) {
			tests = append(tests, file)
			jupiter = jupiter || strings.Contains(string(text), "org.junit.jupiter")
		} else {
			sources = append(sources, file)
		}
	}
	if len(tests) == 0 {
		return nil
	}
	plain := lang.Detection{Name: "junit", Why: fmt.Sprintf("%d Java files that use JUnit", len(tests)), TestFiles: len(tests)}
	if jupiter {
		plain.Err = advice.Wrap(errors.New("without a build file only JUnit 4 can be run, and these tests use JUnit 5"),
			"Add a pom.xml or build.gradle, or give the command with --test.")
	} else {
		plain.Runner, plain.Err = JUnit(Layout{Sources: sources, Tests: tests, Resources: resourceFolders(project), Classpath: projectJars(project)})
	}
	return []lang.Detection{plain}
}

// resourceFolders returns the folders in which Maven's layout, and the simple one, keep resources.
func resourceFolders(project lang.Project) []string {
	return slices.DeleteFunc([]string{"src/test/resources", "src/main/resources", "resources"}, func(folder string) bool {
		return !slices.ContainsFunc(project.Files, func(file string) bool { return strings.HasPrefix(file, folder+"/") })
	})
}

// projectJars returns the jars in the project's usual folders, which are often
// ignored by git, and then those on CLASSPATH.
func projectJars(project lang.Project) []string {
	var jars []string
	for _, folder := range []string{".", "lib", "libs", "lib/*", "jars"} {
		found, _ := filepath.Glob(path.Join(escapeGlob(project.Root), folder, "*.jar"))
		for _, jar := range found {
			jars = append(jars, strings.TrimPrefix(jar, project.Root+"/"))
		}
	}
	for _, pattern := range jarPatterns(os.Getenv("CLASSPATH")) {
		found, _ := filepath.Glob(pattern)
		jars = append(jars, found...)
	}
	return jars
}
