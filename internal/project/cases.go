package project

import (
	"cmp"
	"fmt"
	"maps"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/darn/darn/internal/base/advice"
	"github.com/darn/darn/internal/lang"
	"github.com/darn/darn/internal/lang/all"
	"github.com/darn/darn/internal/lang/kit/judge"
	"github.com/darn/darn/internal/source"
)

// Limits on a folder of cases.
const (
	MaxCases     = 20_000
	MaxCaseSize  = 32 << 20
	MaxCasesSize = 512 << 20
)

const (
	inputWords  = `input|in`
	outputWords = `expected[-_]output|expected|output|answer|out|ans`
	caseWord    = `(?P<word>` + inputWords + `|` + outputWords + `)`
	usualNames  = "Name the files N.in with N.out or N.ans, or inputN with outputN."
)

// caseNames are the ways in which a file says which half of which case it is.
var caseNames = []*regexp.Regexp{
	regexp.MustCompile(`(?i)^(?P<id>.+?)[-_.]` + caseWord + `(\.txt)?$`),
	regexp.MustCompile(`(?i)^(?P<folder>.*/)?` + caseWord + `(?P<id>([-_. ]|\d)[^/]*?|)(\.txt)?$`),
	regexp.MustCompile(`(?i)^` + caseWord + `s?/(?P<id>[^/]+?)(\.txt)?$`),
}

var (
	inputWord  = regexp.MustCompile(`(?i)^(` + inputWords + `)$`)
	halfFolder = regexp.MustCompile(`(?i)^(` + inputWords + `|` + outputWords + `)s?/`)
	number     = regexp.MustCompile(`\d+`)
)

type casePair struct {
	input, output string
	outputIsKey   bool
}

// ReadCases reads the input and output files in dir and its direct subfolders.
func ReadCases(dir string) ([]lang.Case, error) {
	pairs, err := pairFiles(dir)
	if err != nil {
		return nil, err
	}
	if len(pairs) == 0 {
		return nil, advice.Wrap(fmt.Errorf("no cases found in %s", dir), usualNames)
	}
	if len(pairs) > MaxCases {
		return nil, advice.Wrap(fmt.Errorf("%s holds more than %d cases", dir, MaxCases), "Give a folder with some of them.")
	}
	var cases []lang.Case
	size := 0
	for _, id := range slices.SortedFunc(maps.Keys(pairs), naturalOrder) {
		c, err := readCase(dir, id, pairs[id])
		if err != nil {
			return nil, err
		}
		if size += len(c.Input) + len(c.Output); size > MaxCasesSize {
			return nil, advice.Wrap(fmt.Errorf("the cases in %s exceed %d MiB", dir, MaxCasesSize>>20), "Leave out the largest.")
		}
		cases = append(cases, c)
	}
	if !slices.ContainsFunc(cases, func(c lang.Case) bool { return strings.TrimSpace(c.Output) != "" }) {
		return nil, advice.Wrap(fmt.Errorf("every expected output in %s is empty, so a program that does nothing would pass", dir), "Fill them in.")
	}
	return cases, nil
}

func pairFiles(dir string) (map[string]casePair, error) {
	names, err := listTwoDeep(dir)
	if err != nil {
		return nil, err
	}
	pairs := map[string]casePair{}
	for _, name := range names {
		id, word := parseCaseName(name)
		if word == "" {
			continue
		}
		pair := pairs[id]
		// Beside N.ans or N.expected, N.out is what somebody's program printed.
		isKey := !strings.HasPrefix(strings.ToLower(word), "out")
		rival := ""
		switch {
		case inputWord.MatchString(word):
			rival, pair.input = pair.input, name
		case pair.output == "" || isKey && !pair.outputIsKey:
			pair.output, pair.outputIsKey = name, isKey
		case isKey == pair.outputIsKey:
			rival = pair.output
		}
		if rival != "" {
			return nil, advice.Wrap(fmt.Errorf("%s and %s in %s are the same half of case %s", rival, name, dir, id), "Rename or remove one.")
		}
		pairs[id] = pair
	}
	// A compiler's default product is no expected output.
	if pairs["a"].input == "" {
		delete(pairs, "a")
	}
	return pairs, nil
}

func listTwoDeep(dir string) ([]string, error) {
	entries, err := os.ReadDir(dir)
	if err != nil {
		return nil, unreadable(dir, err)
	}
	var names []string
	for _, entry := range entries {
		if !entry.IsDir() {
			names = append(names, entry.Name())
			continue
		}
		inner, _ := os.ReadDir(filepath.Join(dir, entry.Name()))
		for _, file := range inner {
			if !file.IsDir() {
				names = append(names, entry.Name()+"/"+file.Name())
			}
		}
	}
	return slices.DeleteFunc(names, func(name string) bool {
		hidden := name[0] == '.' || path.Base(name)[0] == '.'
		backup := strings.HasSuffix(name, "~") || strings.HasSuffix(name, ".bak")
		return hidden || backup || all.ForFile(name) != nil
	}), nil
}

// parseCaseName returns the case that a file belongs to, and the word that says which half it is.
func parseCaseName(name string) (id, word string) {
	for _, pattern := range caseNames {
		match := pattern.FindStringSubmatch(name)
		if match == nil {
			continue
		}
		id = strings.TrimLeft(match[pattern.SubexpIndex("id")], "-_. ")
		if folder := pattern.SubexpIndex("folder"); folder > 0 {
			if id == "txt" {
				id = ""
			}
			id = match[folder] + id
		}
		id = strings.TrimSuffix(halfFolder.ReplaceAllString(id, ""), "/")
		return cmp.Or(id, "case"), match[pattern.SubexpIndex("word")]
	}
	return "", ""
}

func readCase(dir, id string, pair casePair) (lang.Case, error) {
	input, output := filepath.Join(dir, pair.input), filepath.Join(dir, pair.output)
	if pair.output == "" {
		return lang.Case{}, advice.Wrap(fmt.Errorf("%s has no expected output", input), "Add it, or remove the input. "+usualNames)
	}
	if pair.input == "" {
		return lang.Case{}, advice.Wrap(fmt.Errorf("%s has no input", output), "Add it (it may be empty), or remove the output. "+usualNames)
	}
	in, err := readLimited(input, input, MaxCaseSize)
	if err != nil {
		return lang.Case{}, err
	}
	out, err := readLimited(output, output, MaxCaseSize)
	if err != nil {
		return lang.Case{}, err
	}
	return lang.Case{ID: id, Input: judge.Stdin(source.Decode(in)), Output: source.Decode(out)}, nil
}

// naturalOrder puts case 2 before case 10.
func naturalOrder(a, b string) int {
	pad := func(digits string) string { return fmt.Sprintf("%020s", digits) }
	return cmp.Or(cmp.Compare(number.ReplaceAllStringFunc(a, pad), number.ReplaceAllStringFunc(b, pad)), cmp.Compare(a, b))
}
