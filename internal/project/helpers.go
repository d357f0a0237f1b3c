package project

import (
	"cmp"
	"fmt"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/darn/darn/internal/lang"
	"github.com/darn/darn/internal/source"
)

// A helper is a file that is not named or placed as a test, and yet belongs to
// the tests: only they use it, and it judges for them or says what they expect.
// A library's modules may have no other users either, so that alone proves nothing.

var (
	helperName = regexp.MustCompile(`(?i:test|assert|expect|golden|oracle|fixture|mock|fake|stub|matcher)|` +
		`(^|[-_./])(?i:cases|checks?|reference|vectors|want)([-_./]|$)|[a-z]Cases`)
	helperText = regexp.MustCompile(`^(?i:assert|expect|golden|want|must)|(?i:cases|vectors)$`)
	testAffix  = regexp.MustCompile(`^(?i:tests?|spec)[-_]?|[-_]?(?i:tests?|spec|test_?case)$`)
)

// maxHelperSuspects bounds the files that are parsed to tell. More are a library's leaves.
const maxHelperSuspects = 150

// markHelpers moves helpers from Sources to Tests.
func (s *Subject) markHelpers() {
	if len(s.Tests) == 0 {
		return
	}
	u := s.usage()
	suspects := s.helperSuspects(u)
	u.track(slices.Collect(maps.Keys(suspects)))
	// Once a helper has moved, what only it uses may follow.
	for budget, moved := maxHelperSuspects, true; moved; {
		moved = false
		for _, name := range likeliestFirst(suspects) {
			tests, alone := s.testsUsing(u, name)
			if !alone || len(tests) == 0 || budget == 0 || !has(s.Sources, name) {
				continue
			}
			budget--
			role := s.roleOf(name, suspects[name], tests)
			if delete(suspects, name); role != "" && s.markHelper(name, role) {
				moved = true
			}
		}
	}
}

// A suspect is what is known of a file before it is parsed.
type suspect struct {
	standing lang.Standing
	// hinted says that its path sounds like a helper's; library, that it imports a library for tests.
	hinted, library bool
}

func likeliestFirst(suspects map[string]suspect) []string {
	rank := func(name string) int {
		if s := suspects[name]; s.hinted || s.library {
			return 0
		}
		return 1
	}
	return slices.SortedFunc(maps.Keys(suspects), func(a, b string) int { return cmp.Or(rank(a)-rank(b), cmp.Compare(a, b)) })
}

func (s *Subject) helperSuspects(u *usage) map[string]suspect {
	plain := strings.NewReplacer("_", "", "-", "")
	tested := map[string]bool{}
	for _, name := range s.Tests {
		tested[strings.ToLower(plain.Replace(testAffix.ReplaceAllString(stem(name), "")))] = true
	}
	suspects := map[string]suspect{}
	for _, name := range s.Sources {
		file, _ := s.File(name)
		conventions := s.Language(name).Conventions
		found := suspect{library: u.library[name], hinted: helperName.MatchString(folderName(name) + "/" + stem(name))}
		// A file with tests of its own is what they test.
		hasTests := tested[strings.ToLower(plain.Replace(moduleName(name)))]
		if hasTests && !found.hinted || conventions.Declares == nil && u.importers[moduleName(name)] == nil {
			continue
		}
		if conventions.Declares == nil {
			if tests, _ := s.testsUsing(u, name); len(tests) == 0 && !found.hinted && len(u.importers[moduleName(name)]) > 1 {
				continue
			}
		}
		switch found.standing = conventions.Standing(s.manifest, file); found.standing {
		case lang.Exported:
		case lang.Packaged:
			if !hasTests && (found.hinted || found.library || mayHelp(file)) {
				suspects[name] = found
			}
		default:
			suspects[name] = found
		}
	}
	return suspects
}

func mayHelp(file *source.File) bool {
	return slices.ContainsFunc([]string{"ssert", "SSERT", "xpect", "XPECT", "CASES", "Cases", "olden", "OLDEN"}, func(text string) bool {
		return strings.Contains(file.Text, text)
	})
}

// testsUsing returns the tests that use a file, unless it is not only they that do.
func (s *Subject) testsUsing(u *usage, name string) (tests []string, alone bool) {
	for user := range u.users(name) {
		if !has(s.Tests, user) {
			return nil, false
		}
		tests = with(tests, user)
	}
	return tests, true
}

// markHelper moves a file together with its header or code, unless no source would be left.
func (s *Subject) markHelper(name, role string) bool {
	rest := slices.DeleteFunc(slices.Clone(s.Sources), func(other string) bool { return sameModule(name, other) })
	if len(rest) == 0 {
		return false
	}
	for _, other := range s.Sources {
		if sameModule(name, other) {
			s.Tests, s.helpers[other] = with(s.Tests, other), role
		}
	}
	s.Sources = rest
	return true
}

func sameModule(a, b string) bool {
	return strings.TrimSuffix(a, path.Ext(a)) == strings.TrimSuffix(b, path.Ext(b))
}

func (s *Subject) noteHelpers() {
	const shown = 5
	var named []string
	for _, name := range slices.Sorted(maps.Keys(s.helpers)) {
		named = append(named, fmt.Sprintf("%s (%s)", name, s.helpers[name]))
	}
	if len(named) > shown+1 {
		named = append(named[:shown], fmt.Sprintf("and %d more", len(named)-shown))
	}
	if len(named) > 0 {
		s.Notes = append(s.Notes, "not edited, since only the tests use them: "+strings.Join(named, ", "))
	}
}

// manifest implements lang.Manifests.
func (s *Subject) manifest(name, manifest string) (text, folder string) {
	for folder = path.Dir(name); ; folder = path.Dir(folder) {
		if at := path.Join(folder, manifest); has(s.Files, at) {
			if file, err := s.File(at); err == nil {
				return strings.TrimPrefix(file.Text, "\ufeff"), folder
			}
		}
		if folder == "." {
			return "", ""
		}
	}
}
