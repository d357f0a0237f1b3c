package project

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/darn/darn/internal/base/advice"
	"github.com/darn/darn/internal/lang"
	"github.com/darn/darn/internal/lang/all"
	"github.com/darn/darn/internal/lang/kit/judge"
	"github.com/darn/darn/internal/source"
)

func (s *Subject) openProgram(path string, spec Spec) (err error) {
	if spec.TestCommand != "" || spec.Harness != "" && spec.CasesDir != "" {
		return advice.Wrap(errors.New("--test, --cases and --harness each say how to test"), "Give only one of them.")
	}
	if _, err := judge.New(spec.Tolerance); err != nil {
		return advice.Wrap(err, "Give a decimal such as 0.001.")
	}
	name := filepath.Base(path)
	s.Root, s.Sources = filepath.Dir(path), []string{name}
	s.Files = s.codeBeside(name)
	s.Sandbox.Shallow = true
	language, err := s.programLanguage(name)
	if err != nil {
		return err
	}
	s.Program = &lang.Program{Cases: spec.Cases, Tolerance: spec.Tolerance}
	if s.Program.File, err = s.File(name); err != nil {
		return err
	}
	if _, err := s.Tree(name); err != nil {
		return err
	}
	switch {
	case spec.Harness != "":
		s.Program.Harness, err = s.openHarness(spec.Harness)
	case spec.CasesDir != "":
		s.Program.Cases, err = s.openCases(spec.CasesDir)
	}
	if err != nil {
		return err
	}
	s.Runner, err = language.Program(*s.Program)
	return err
}

// codeBeside lists the program with the code in its folder, which it may include or import.
func (s *Subject) codeBeside(name string) []string {
	files := []string{name}
	entries, _ := os.ReadDir(s.Root)
	for _, entry := range entries {
		if entry.Type().IsRegular() && entry.Name() != name && s.Language(entry.Name()) != nil {
			files = append(files, entry.Name())
		}
	}
	slices.Sort(files)
	return files
}

func (s *Subject) programLanguage(name string) (*lang.Language, error) {
	language := s.Language(name)
	if language == nil {
		var endings []string
		for _, known := range all.Languages {
			endings = append(endings, known.Extensions[0])
		}
		return nil, advice.Wrap(fmt.Errorf("cannot tell the language of %s", name),
			"Give it one of the endings %s.", strings.Join(endings, " "))
	}
	for _, tool := range language.Tools {
		if _, err := exec.LookPath(tool.Command); err != nil {
			return nil, advice.Wrap(fmt.Errorf("%s needs %s, which is not on PATH", name, tool.Command), "%s", tool.Install)
		}
	}
	return language, nil
}

func (s *Subject) openHarness(given string) (*source.File, error) {
	if _, err := os.Stat(given); err != nil && !filepath.IsAbs(given) {
		if beside := filepath.Join(s.Root, given); has(s.Files, filepath.ToSlash(given)) {
			given = beside
		}
	}
	path, _, err := resolve(given)
	if err != nil {
		return nil, err
	}
	name := filepath.Base(path)
	if filepath.Dir(path) != s.Root || name == s.Sources[0] || !has(s.Files, name) {
		return nil, advice.Wrap(fmt.Errorf("the harness %s is not a second source file beside the program", given),
			"Put it in the program's folder, with the same ending.")
	}
	s.Tests = []string{name}
	return s.File(name)
}

func (s *Subject) openCases(given string) ([]lang.Case, error) {
	dir, _, err := resolve(given)
	if err != nil {
		return nil, err
	}
	// The program has no business reading the answers.
	if !strings.HasPrefix(s.Root+"/", dir+"/") {
		s.Sandbox.Hide = append(slices.Clip(s.Sandbox.Hide), dir)
	}
	return ReadCases(given)
}
