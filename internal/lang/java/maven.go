package java

import (
	"io"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/darn/darn/internal/lang"
	reports "github.com/darn/darn/internal/lang/kit/results"
	"github.com/darn/darn/internal/sandbox"
)

// maven reads the reports of Surefire and Failsafe in each module.
type maven struct{ modules []string }

func (m maven) reportFolders() []string {
	var folders []string
	for _, module := range m.modules {
		folders = append(folders, path.Join(module, "target/surefire-reports"), path.Join(module, "target/failsafe-reports"))
	}
	return folders
}

func (m maven) extend(view *sandbox.View, command *sandbox.Command, how invocation) error {
	ownSelection := slices.ContainsFunc(command.Argv, func(arg string) bool { return strings.HasPrefix(arg, "-Dtest=") })
	command.Argv = append(command.Argv, "--batch-mode", "--offline", "-Dmaven.test.failure.ignore=true", "-DtrimStackTrace=false")
	if how.tests != nil && !ownSelection {
		command.Argv = append(command.Argv, "-Dtest="+surefireSelection(how.tests), "-DfailIfNoTests=false", "-Dsurefire.failIfNoSpecifiedTests=false")
	}
	if how.mode == describe {
		command.Argv = append(command.Argv, "--fail-never")
	}
	command.Env = []string{"MAVEN_OPTS=" + quickJVM + " " + deepStack + " " + view.Getenv("MAVEN_OPTS")}
	if how.agent != "" {
		// A pom's argLine would override the property of that name.
		command.Env = append(command.Env, "JAVA_TOOL_OPTIONS="+view.Getenv("JAVA_TOOL_OPTIONS")+` "`+how.agent+`"`)
	}
	for _, folder := range m.reportFolders() {
		if err := view.RemoveAll(folder); err != nil {
			return err
		}
	}
	return nil
}

// surefireSelection keeps to what every version of Surefire understands: one
// method, or a list of classes.
func surefireSelection(ids []string) string {
	var classes []string
	for _, id := range ids {
		class, _, _ := strings.Cut(id, "#")
		class, _, nested := strings.Cut(class, "$")
		if len(ids) == 1 && !nested {
			// The star takes in the parameters that JUnit 4 adds to a name.
			return id + "*"
		}
		classes = append(classes, class)
	}
	return strings.Join(unique(classes), ",")
}

var (
	mavenOffline = regexp.MustCompile(`(?m)^\[ERROR\].*(in offline mode|system is offline).*`)
	mavenWrapper = regexp.MustCompile(`(wget|curl): Failed to fetch \S+|java\.net\.UnknownHostException: .*(\n\s+at .*)*\n\s+at org\.apache\.maven\.wrapper\..*`)
	mavenError   = regexp.MustCompile(`(?m)^\[ERROR\] (.+)`)
	mavenPlace   = regexp.MustCompile(`\.java:\[(\d+),\d+\] (error: )?`)
	colourCodes  = regexp.MustCompile("\x1b\\[[\\d;]*m")
)

func (m maven) read(view *sandbox.View, _ string, exit sandbox.Exit) (lang.Report, error) {
	output := colourCodes.ReplaceAllString(exit.Stdout, "")
	if detail := mavenOffline.FindString(output); detail != "" && !exit.OK() {
		return lang.Report{}, missingDependencies(detail, "mvn test -Dmaven.test.failure.ignore")
	}
	if detail := mavenWrapper.FindString(exit.Stderr); detail != "" && !exit.OK() {
		detail, _, _ = strings.Cut(detail, "\n")
		return lang.Report{}, missingDependencies(detail, "./mvnw test -Dmaven.test.failure.ignore")
	}
	var gathered results
	crashed := strings.Contains(output, "The forked VM terminated") || strings.Contains(output, "error in the forked process")
	files, err := m.reportFiles(view)
	if err != nil {
		return lang.Report{}, err
	}
	for _, file := range files {
		crashed = readSurefire(view, file, &gathered) != nil || crashed
	}
	report := gathered.report()
	report.Incomplete = crashed
	if !exit.OK() && !crashed {
		report.BuildError += mavenErrors(output)
	}
	return report, nil
}

func (m maven) reportFiles(view *sandbox.View) (files []string, err error) {
	for _, folder := range m.reportFolders() {
		found, err := view.Glob(escapeGlob(folder) + "/TEST-*.xml")
		if err != nil {
			return nil, err
		}
		files = append(files, found...)
	}
	return files, nil
}

func readSurefire(view *sandbox.View, file string, into *results) error {
	data, err := view.ReadFile(file)
	if err != nil {
		return err
	}
	if len(data) == 0 {
		return io.ErrUnexpectedEOF
	}
	tests, err := reports.JUnit(data)
	for _, test := range tests {
		class, name, _ := strings.Cut(test.ID, "::")
		test.ID, test.Message = testID(class, name), stackNoise.ReplaceAllString(test.Message, "")
		into.add(test)
	}
	return err
}

// follow looks for the report that Surefire writes as each class ends.
func (m maven) follow(view *sandbox.View, _ string, announce func(lang.Result)) (func(), error) {
	ended := make(chan struct{})
	var following sync.WaitGroup
	following.Go(func() {
		read := map[string]bool{}
		for more := true; more; {
			select {
			case <-ended:
				more = false
			case <-time.After(time.Second / 4):
			}
			// A report that cannot be read yet is tried again, and Run reports what stays wrong.
			files, _ := m.reportFiles(view)
			for _, file := range files {
				var class results
				if !read[file] && readSurefire(view, file, &class) == nil {
					read[file] = true
					for _, result := range class.list {
						announce(result)
					}
				}
			}
		}
	})
	return func() { close(ended); following.Wait() }, nil
}

// mavenErrors returns Maven's closing message, with places written as javac writes them.
func mavenErrors(output string) string {
	if _, closing, found := strings.Cut(output, "BUILD FAILURE"); found {
		output = closing
	}
	output, _, _ = strings.Cut(output, "[ERROR] -> [Help 1]")
	var text strings.Builder
	for _, line := range mavenError.FindAllStringSubmatch(output, -1) {
		text.WriteString(mavenPlace.ReplaceAllString(line[1], ".java:$1: error: ") + "\n")
	}
	return text.String()
}
