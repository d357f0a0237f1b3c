package locate

import (
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/darn/darn/internal/project"
	"github.com/darn/darn/internal/session"
)

// position finds the line after a file name's ending, as traces and compilers
// write it: a.c:12, "a.py", line 12, a.php on line 12, a.php(12), A.java:[12,5].
var position = regexp.MustCompile(`\.[A-Za-z]{1,4}("?,? (?:on )?line |:\[?|\()(\d+)`)

// innermostLast recognises the traces that end with the frame that failed.
var innermostLast = regexp.MustCompile(`most recent call last|(?m)^E {2,}`)

type frame struct {
	path string
	line int
}

// frames returns the places among files that a message names, innermost first.
func frames(message string, files map[string][]string) []frame {
	var found []frame
	for _, match := range position.FindAllStringSubmatchIndex(message, 200) {
		line, _ := strconv.Atoi(message[match[4]:match[5]])
		before := message[strings.LastIndexByte(message[:match[2]], '\n')+1 : match[2]]
		for _, name := range filesEnding(before, files) {
			if f := (frame{name, line}); !slices.Contains(found, f) {
				found = append(found, f)
			}
		}
	}
	if innermostLast.MatchString(message) {
		slices.Reverse(found)
	}
	return found
}

// filesEnding returns the file whose path text ends with or, if text ends with a
// bare name as Java's traces do, every file of that name.
func filesEnding(text string, files map[string][]string) []string {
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

func byBaseName(paths []string) map[string][]string {
	files := map[string][]string{}
	for _, name := range paths {
		files[path.Base(name)] = append(files[path.Base(name)], name)
	}
	return files
}

// maxMessages bounds the failures that are read for clues.
const maxMessages = 50

func addFrames(evidence clues, s *project.Subject, b *session.Baseline) {
	files := byBaseName(s.Sources)
	weight := 0.9
	for _, f := range frames(b.BuildError, files) {
		evidence.add(f.path, f.line, weight, "named by the build's message")
		// A missing delimiter is noticed only at the next token.
		evidence.add(f.path, f.line-1, weight/2, "just before what the build's message names")
		weight = max(0.3, weight*0.8)
	}
	for _, r := range b.Failing[:min(len(b.Failing), maxMessages)] {
		weight := 0.35
		if b.Opaque {
			weight = 0.6
		}
		for _, f := range frames(r.Message, files) {
			evidence.add(f.path, f.line, weight, "named in a failure's message")
			weight = max(0.08, weight/2)
		}
	}
}
