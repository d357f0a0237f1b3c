package project

import (
	"iter"
	"path"
	"slices"
	"strings"

	"github.com/darn/darn/internal/lang"
	"github.com/darn/darn/internal/source"
)

// Who uses whom is told from text alone, since parsing a large project would
// take longer than most repairs. A file is known by the word that imports use for it.

// importLines returns the statements of a file that import something.
func importLines(file *source.File, language *lang.Language) []string {
	text := "\n" + strings.TrimPrefix(file.Text, "\ufeff")
	var lines []string
	for _, mark := range language.Conventions.ImportMarks {
		for at := 0; ; {
			i := strings.Index(text[at:], mark)
			if i < 0 {
				break
			}
			at += i + len(mark)
			start := strings.LastIndexByte(text[:at], '\n') + 1
			rest, _, _ := strings.Cut(text[at:], "\n")
			if strings.HasSuffix(strings.TrimSpace(text[start:at+len(rest)]), "(") {
				rest, _, _ = strings.Cut(text[at:], ")")
			}
			at += len(rest)
			if line := text[start:at]; !isComment(strings.TrimSpace(line)) {
				lines = append(lines, line)
			}
		}
	}
	return lines
}

func isComment(line string) bool {
	return slices.ContainsFunc([]string{"# ", "//", "/*", "* ", ">>>"}, func(start string) bool { return strings.HasPrefix(line, start) })
}

// words yields the runs of letters, digits, underscores and the joiner, if it is not 0.
func words(text string, joiner rune) iter.Seq[string] {
	return strings.FieldsFuncSeq(text, func(r rune) bool {
		return r < 0x80 && r != '_' && r != joiner && (r < '0' || r > '9') && (r|0x20 < 'a' || r|0x20 > 'z')
	})
}

func stem(name string) string {
	first, _, _ := strings.Cut(strings.TrimPrefix(path.Base(name), "."), ".")
	return first
}

func folderName(name string) string { return path.Base(path.Dir(name)) }

// moduleName returns the word by which imports name a file.
func moduleName(name string) string {
	if own := stem(name); own != "index" && own != "__init__" {
		return own
	}
	return folderName(name)
}

// A usage knows which files use which.
type usage struct {
	subject *Subject
	// importers lists, for each word, the files whose imports have it.
	importers map[string][]string
	// library holds the files that import a library for tests.
	library map[string]bool
	// mentions lists, for the names that track was given, the files that have them.
	mentions map[string][]string
}

func (s *Subject) usage() *usage {
	u := &usage{subject: s, importers: map[string][]string{}, library: map[string]bool{}, mentions: map[string][]string{}}
	for name, file := range s.code() {
		language := s.Language(name)
		for _, line := range importLines(file, language) {
			u.library[name] = u.library[name] || has(s.Sources, name) && language.Conventions.TestLibrary.MatchString(line)
			for word := range words(line, '-') {
				u.importers[word] = appendNew(u.importers[word], name)
			}
		}
	}
	return u
}

// code yields the sources and tests that can be read.
func (s *Subject) code() iter.Seq2[string, *source.File] {
	return func(yield func(string, *source.File) bool) {
		for _, name := range slices.Concat(s.Sources, s.Tests) {
			if file, err := s.File(name); err == nil && s.Language(name) != nil && !yield(name, file) {
				return
			}
		}
	}
}

func appendNew(names []string, name string) []string {
	if len(names) > 0 && names[len(names)-1] == name {
		return names
	}
	return append(names, name)
}

func (u *usage) declared(name string) []string {
	file, err := u.subject.File(name)
	if declares := u.subject.Language(name).Conventions.Declares; err == nil && declares != nil {
		return declares(file)
	}
	return nil
}

// track finds the mentions of what the files declare, in one pass.
func (u *usage) track(files []string) {
	for _, name := range files {
		for _, word := range u.declared(name) {
			u.mentions[word] = nil
		}
	}
	if len(u.mentions) == 0 {
		return
	}
	for name, file := range u.subject.code() {
		for word := range words(file.Text, 0) {
			if files, tracked := u.mentions[word]; tracked {
				u.mentions[word] = appendNew(files, name)
			}
		}
	}
}

// users yields the files that use a tracked one, some more than once.
func (u *usage) users(name string) iter.Seq[string] {
	return func(yield func(string) bool) {
		// A header and its code are one module.
		offer := func(user string) bool {
			return user == name || stem(user) == stem(name) && path.Ext(user) != path.Ext(name) && !has(u.subject.Tests, user) ||
				!u.related(user, name) || yield(user)
		}
		declared, folder := u.declared(name), folderName(name)
		for _, word := range declared {
			for _, user := range u.mentions[word] {
				if (folderName(user) == folder || slices.Contains(u.importers[folder], user)) && !offer(user) {
					return
				}
			}
		}
		for _, user := range u.importers[moduleName(name)] {
			if (declared == nil || slices.Contains(declared, stem(name))) && !offer(user) {
				return
			}
		}
	}
}

// related reports whether two files are of languages that import in the same way.
func (u *usage) related(a, b string) bool {
	return u.subject.Language(a).Conventions.TestLibrary == u.subject.Language(b).Conventions.TestLibrary
}
