package defects4j

import (
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/darn/darn/internal/research/suite"
)

// A jar is a library under the path that it is exported to.
type jar struct{ path, content string }

const (
	exportedJars = "defects4j-lib/"
	// junitJar holds Hamcrest too, and replaces whichever versions a project names.
	junitJar = "junit-4.12-hamcrest-1.3.jar"
)

var (
	namedJar   = regexp.MustCompile(`\$\{maven\.repo\.local\}/([^"]+\.jar)"`)
	junitParts = regexp.MustCompile(`(^|/)(junit|hamcrest-\w+)(-[\d.]+)?\.jar$`)
)

// libraries returns JUnit, and then the jars that the revision's build file
// names or, without one, all that Defects4J keeps for the project.
func (b bug) libraries() ([]jar, error) {
	shared, err := suite.ReadFiles(filepath.Join(b.metadata, "../lib"), junitJar)
	if err != nil {
		return nil, err
	}
	// The runner looks for each of the two by its name.
	jars := []jar{{exportedJars + "junit-4.12.jar", shared[junitJar]}, {exportedJars + "hamcrest-1.3.jar", shared[junitJar]}}

	folder := filepath.Join(b.metadata, "lib")
	var names []string
	if build, err := readText(b.metadata, path.Join("build_files", b.fixedRevision, "maven-build.xml")); err == nil {
		for _, match := range namedJar.FindAllStringSubmatch(build, -1) {
			names = append(names, match[1])
		}
	} else {
		_ = fs.WalkDir(os.DirFS(folder), ".", func(name string, _ fs.DirEntry, _ error) error {
			names = append(names, name)
			return nil
		})
	}
	slices.Sort(names)
	for _, name := range slices.Compact(names) {
		if !isLibrary(name) || !suite.Exists(folder, name) {
			continue
		}
		read, err := suite.ReadFiles(folder, name)
		if err != nil {
			return nil, err
		}
		jars = append(jars, jar{exportedJars + name, read[name]})
	}
	return jars, nil
}

// ownJars lists the libraries that a project keeps in its repository.
func ownJars(files suite.Files) []string {
	return slices.DeleteFunc(files.Paths(), func(name string) bool { return !strings.HasPrefix(name, "lib/") || !isLibrary(name) })
}

func isLibrary(name string) bool { return path.Ext(name) == ".jar" && !junitParts.MatchString(name) }
