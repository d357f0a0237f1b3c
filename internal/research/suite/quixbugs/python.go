package quixbugs

import (
	"strings"

	"github.com/darn/darn/internal/project"
	"github.com/darn/darn/internal/research/suite"
)

func loadPython(root, name string) (suite.Task, error) {
	program := "python_programs/" + name + ".py"
	paths := []string{program, "conftest.py", "python_testcases/test_" + name + ".py"}
	for _, optional := range []string{"python_testcases/load_testdata.py", "python_testcases/node.py", "json_testcases/" + name + ".json"} {
		if suite.Exists(root, optional) {
			paths = append(paths, optional)
		}
	}
	files, err := suite.ReadFiles(root, paths...)
	if err != nil {
		return suite.Task{}, err
	}
	correct, err := suite.ReadFiles(root, "correct_"+program)
	if err != nil {
		return suite.Task{}, err
	}
	// A string follows the code: in a bug its description, in a reference other
	// ways to fix it. The description is no part of the fix, so it stays.
	fixedCode, _ := cutTrailingString(correct["correct_"+program])
	_, description := cutTrailingString(files[program])
	return suite.Task{
		Files: files, Program: program, Fix: suite.Files{program: fixedCode + description},
		Spec: project.Spec{Runner: "pytest", Protect: []string{"python_testcases/"}},
	}, nil
}

func cutTrailingString(text string) (code, trailer string) {
	if at := strings.Index(text, "\n\"\"\""); at >= 0 {
		return text[:at], text[at:]
	}
	return text, ""
}
