package java

import (
	"archive/zip"
	"errors"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/darn/darn/internal/base/advice"
)

var (
	junitJar    = regexp.MustCompile(`^junit(4|-dep)?(-4[\w.-]*)?\.jar$`)
	hamcrestJar = regexp.MustCompile(`^hamcrest(-core|-all)?(-\d[\w.-]*)?\.jar$`)
)

// sharedJars lists the places, as patterns, where package managers put JUnit and Hamcrest.
func sharedJars() []string {
	home, _ := os.UserHomeDir()
	return []string{
		filepath.Join(home, ".m2/repository/junit/junit/4.1[1-9]*/*.jar"),
		filepath.Join(home, ".m2/repository/org/hamcrest/hamcrest-core/1.3/*.jar"),
		"/usr/share/java/junit4.jar", "/usr/share/java/junit.jar",
		"/usr/share/java/hamcrest.jar", "/usr/share/java/hamcrest-core.jar", "/usr/share/java/hamcrest/hamcrest.jar",
	}
}

// withJUnit returns jars with JUnit 4 and Hamcrest added where they are missing:
// from the class path in a variable, or else from the first pattern that has them.
func withJUnit(jars []string, variable string, patterns []string) ([]string, error) {
	jars = slices.Clone(jars)
	places := slices.Concat(jarPatterns(variable), patterns)
	for _, want := range []struct {
		name  *regexp.Regexp
		class string
	}{{junitJar, "org/junit/Test.class"}, {hamcrestJar, "org/hamcrest/Matcher.class"}} {
		named := func(jar string) bool { return want.name.MatchString(path.Base(jar)) }
		if slices.ContainsFunc(jars, named) {
			continue
		}
		found := ""
		for _, pattern := range places {
			matches, _ := filepath.Glob(pattern)
			for _, jar := range matches {
				// The last match is the newest version. Debian's junit.jar is JUnit 3.
				if named(jar) && holds(jar, want.class) {
					found = jar
				}
			}
			if found != "" {
				break
			}
		}
		if found == "" {
			return nil, advice.Wrap(errors.New("the tests need JUnit 4 and Hamcrest, whose jars were not found"),
				"Put both jars in the project's lib folder or on CLASSPATH, or run: apt install junit4, or: mvn dependency:get -Dartifact=junit:junit:4.13.2")
		}
		jars = append(jars, found)
	}
	return jars, nil
}

// jarPatterns returns a pattern for each absolute entry of a class path.
func jarPatterns(classPath string) []string {
	var patterns []string
	for _, entry := range filepath.SplitList(classPath) {
		if folder, all := strings.CutSuffix(entry, "/*"); all && filepath.IsAbs(folder) {
			patterns = append(patterns, escapeGlob(folder)+"/*.jar")
		} else if filepath.IsAbs(entry) && strings.HasSuffix(entry, ".jar") {
			patterns = append(patterns, escapeGlob(entry))
		}
	}
	return patterns
}

var escapeGlob = strings.NewReplacer(`\`, `\\`, "*", `\*`, "?", `\?`, "[", `\[`).Replace

func holds(jar, class string) bool {
	archive, err := zip.OpenReader(jar)
	if err != nil {
		return false
	}
	defer archive.Close()
	return slices.ContainsFunc(archive.File, func(f *zip.File) bool { return f.Name == class })
}
