package quixbugs

import (
	"path"
	"regexp"
	"strings"

	"github.com/darn/darn/internal/lang/java"
	"github.com/darn/darn/internal/project"
	"github.com/darn/darn/internal/research/suite"
)

// sharedClasses are exported with the programs and tests that name them. Each
// comes before those that it uses.
var sharedClasses = []string{
	"java_testcases/junit/QuixFixOracleHelper.java", "java_programs/WeightedEdge.java", "java_programs/Node.java",
}

// A reference lives in another package, and so imports the shared classes.
var sharedImport = regexp.MustCompile(`(?m)^import java_programs\.[\w*]+;\s*?\n`)

func loadJava(root, name string) (suite.Task, error) {
	program := "java_programs/" + name + ".java"
	files, err := suite.ReadFiles(root, program, "java_testcases/junit/"+name+"_TEST.java")
	if err != nil {
		return suite.Task{}, err
	}
	for _, shared := range sharedClasses {
		if !mention(files, strings.TrimSuffix(path.Base(shared), ".java")) {
			continue
		}
		class, err := suite.ReadFiles(root, shared)
		if err != nil {
			return suite.Task{}, err
		}
		files[shared] = class[shared]
	}
	correct, err := suite.ReadFiles(root, "correct_"+program)
	if err != nil {
		return suite.Task{}, err
	}
	fix := sharedImport.ReplaceAllString(correct["correct_"+program], "")
	fix = strings.ReplaceAll(fix, "correct_java_programs", "java_programs")
	driver, err := java.JUnit(java.Layout{Sources: []string{"java_programs"}, Tests: []string{"java_testcases"}})
	return suite.Task{
		Files: files, Program: program, Fix: suite.Files{program: fix},
		Spec: project.Spec{Driver: driver, Protect: []string{"java_testcases/"}},
	}, err
}

func mention(files suite.Files, word string) bool {
	for _, text := range files {
		if strings.Contains(text, word) {
			return true
		}
	}
	return false
}
