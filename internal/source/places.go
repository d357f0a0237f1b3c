package source

import (
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// position finds the line after a file name's ending, as traces and compilers
// write it: a.c:12, "a.py", line 12, a.php on line 12, a.php(12), A.java:[12,5].
var position = regexp.MustCompile(`\.[A-Za-z]{1,4}("?,? (?:on )?line |:\[?|\()(\d+)`)

// innermostLast recognises the traces that end with the frame that failed.
var innermostLast = regexp.MustCompile(`most recent call last|(?m)^E {2,}`)

// A Place is a line of a file.
type Place struct {
	Path string
	Line int
}

// A Finder finds some files in traces and compilers' messages. It holds their paths by base name.
type Finder map[string][]string

// NewFinder returns a Finder for the files at paths.
func NewFinder(paths []string) Finder {
	files := Finder{}
	for _, name := range paths {
		files[path.Base(name)] = append(files[path.Base(name)], name)
	}
	return files
}

// Places returns the places that a message names, innermost first.
func (files Finder) Places(message string) []Place {
	var found []Place
	for _, match := range position.FindAllStringSubmatchIndex(message, 200) {
		line, _ := strconv.Atoi(message[match[4]:match[5]])
		before := message[strings.LastIndexByte(message[:match[2]], '\n')+1 : match[2]]
		for _, name := range files.ending(before) {
			if place := (Place{name, line}); !slices.Contains(found, place) {
				found = append(found, place)
			}
		}
	}
	if innermostLast.MatchString(message) {
		slices.Reverse(found)
	}
	return found
}

// ending returns the file whose path text ends with or, if text ends with a
// bare name as Java's traces do, every file of that name.
func (files Finder) ending(text string) []string {
	const openers = " \t\"'([:"
	for start := strings.LastIndexByte(text, '/') + 1; start < len(text); start++ {
		if start > 0 && !strings.ContainsRune(openers+"/", rune(text[start-1])) {
			continue
		}
		named := files[text[start:]]
		if len(named) == 0 {
			continue
		}
		if start == 0 || text[start-1] != '/' {
			return named
		}
		var longest []string
		for _, name := range named {
			rest, ok := strings.CutSuffix(text, name)
			whole := ok && (rest == "" || strings.ContainsRune(openers+"/", rune(rest[len(rest)-1])))
			if whole && (longest == nil || len(name) > len(longest[0])) {
				longest = []string{name}
			}
		}
		return longest
	}
	return nil
}
