package runbugrun

import (
	"context"
	"errors"
	"path/filepath"
	"strings"

	"github.com/darn/darn/internal/lang/all"
	"github.com/darn/darn/internal/research/suite"
)

// openFolders reads folders named PROBLEM-ID, each with buggy.EXT, fixed.EXT,
// inputN and outputN. They do not say which split they are from.
func openFolders(root string) (suite.Reader, error) {
	eps, err := readTolerances(root)
	if err != nil {
		return nil, err
	}
	var bugs []suite.Bug
	for _, name := range suite.Names(root) {
		dir := filepath.Join(root, name)
		ending := programEnding(dir)
		if ending == "" {
			continue
		}
		info := suite.Info{ID: name, Problem: name, Language: all.ForFile(ending).Name}
		if dash := strings.LastIndexByte(name, '-'); dash > 0 && isNumber(name[dash+1:]) {
			info.Problem, info.ID = name[:dash], name[dash+1:]
		}
		bugs = append(bugs, suite.Bug{Info: info, Load: func(context.Context) (suite.Task, error) {
			task, err := loadFolder(dir, ending)
			task.Spec.Tolerance = eps.of(info.Problem)
			return task, err
		}})
	}
	return suite.Listed(bugs)
}

func isNumber(text string) bool { return text != "" && strings.Trim(text, "0123456789") == "" }

func programEnding(dir string) string {
	for _, language := range all.Languages {
		for _, ending := range language.Extensions {
			if suite.Exists(dir, "buggy"+ending) {
				return ending
			}
		}
	}
	return ""
}

func loadFolder(dir, ending string) (suite.Task, error) {
	buggy, fixed := "buggy"+ending, "fixed"+ending
	names := []string{buggy}
	if suite.Exists(dir, fixed) {
		names = append(names, fixed)
	}
	files, err := suite.ReadFiles(dir, names...)
	if err != nil {
		return suite.Task{}, err
	}
	cases, err := suite.ReadCases(dir, "input", "output")
	if err != nil {
		return suite.Task{}, err
	} else if len(cases) == 0 {
		return suite.Task{}, errors.New("the folder has no inputN and outputN files")
	}
	return suite.SingleProgram("Main"+ending, files[buggy], files[fixed], cases), nil
}
