package project

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"

	"github.com/darn/darn/internal/base/advice"
	"github.com/darn/darn/internal/sandbox"
	"github.com/darn/darn/internal/source"
)

// The methods here prepare a subject for someone else's patch, which may change
// more than darn's own would. They must not run beside other methods.

// AnyFile returns a file under the root, listed or not, marked Absent if there is none.
func (s *Subject) AnyFile(name string) (*source.File, error) {
	if has(s.Files, name) {
		return s.File(name)
	}
	for at := name; at != "."; at = path.Dir(at) {
		if info, err := os.Lstat(filepath.Join(s.Root, at)); err == nil && info.Mode()&fs.ModeSymlink != 0 {
			return nil, advice.Wrap(fmt.Errorf("%s is a symbolic link", at), "Name the file that it leads to, if that is in the project.")
		}
	}
	if _, err := os.Lstat(filepath.Join(s.Root, name)); errors.Is(err, fs.ErrNotExist) {
		return &source.File{Path: name, Absent: true}, nil
	}
	return readText(s.Root, name)
}

var documentation = regexp.MustCompile(`(?i)\.(md|markdown|rst|adoc)$|(^|/)(readme|change(s|log)|news|history|authors|licen[cs]e)(\.txt)?$`)

// These say which commands run later, outside any sandbox. Some file systems ignore case.
var offLimits = regexp.MustCompile(`(?i)/\.(git|hg|svn)(/|$)|/darn\.toml$`)

// Admit lets a patch add source files and change documentation, and other files
// that match the patterns. It returns why the patch still may not be made.
func (s *Subject) Admit(patch source.Patch, allow []string) error {
	allowed := matching(allow)
	s.admitted = map[string]bool{}
	for _, change := range patch {
		name := change.File.Path
		switch after := source.NewFile(name, change.Text()); {
		case offLimits.MatchString(filepath.Join(s.Root, name)):
			return advice.Wrap(fmt.Errorf("it edits %s, which belongs to version control or configures darn", name),
				"Leave that file out of the patch; --allow does not cover it.")
		case isTest(after) && !has(s.Sources, name):
			s.Tests = with(s.Tests, name)
		case has(s.Sources, name), s.protected(name):
		case allowed(name), documentation.MatchString(name):
			s.admitted[name] = true
		case s.Language(name) == nil:
			return advice.Wrap(fmt.Errorf("it edits %s, which may configure the tests or hold what they expect", name),
				"If it does neither, pass --allow %s.", name)
		case change.File.Absent && !vendored(name) && !isGenerated(after):
			s.admitted[name] = true
		}
	}
	return s.Permits(patch)
}

// Rewind makes the subject what it was before a patch that its files hold
// already. Only darn's picture of them changes.
func (s *Subject) Rewind(patch source.Patch) (err error) {
	for _, change := range patch {
		before := change.File
		name := before.Path
		s.Sandbox.Replace = append(s.Sandbox.Replace, sandbox.Replacement{Path: name, Text: before.Text, Absent: before.Absent})
		s.trees.Delete(name)
		s.inline.Delete(name)
		s.files.Store(name, func() (*source.File, error) { return before, nil })
		switch isName := func(other string) bool { return other == name }; {
		case before.Absent:
			s.Files, s.Sources = slices.DeleteFunc(slices.Clone(s.Files), isName), slices.DeleteFunc(s.Sources, isName)
		case change.Removes:
			if s.Files = with(slices.Clone(s.Files), name); s.Language(name) != nil && !vendored(name) {
				s.classifyFile(before)
			}
		case s.Program != nil && s.Program.File.Path == name:
			s.Program.File = before
			s.Runner, err = s.Language(name).Program(*s.Program)
		}
	}
	return err
}
