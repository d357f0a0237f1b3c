package follow

import (
	"maps"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/darn/darn/internal/lang"
	"github.com/darn/darn/internal/project/index"
	"github.com/darn/darn/internal/session"
	"github.com/darn/darn/internal/syntax"
)

// A failure is what the tests say about a draft.
type failure struct {
	text string
	// points holds what the text points at, in its order, and named the same lines as the user has them.
	points []point
	named  []place
	// reached holds the lines that failing tests ran before any patch. It is nil if that is not known.
	reached map[string]map[int]bool
	// tests holds the files of the failing tests.
	tests map[string]bool
	// mended holds the places that the draft had mended when it was tested.
	mended []place
	// known caches complaints.
	known map[*lang.Following][]complaint
	// verdict is nil for the baseline.
	verdict *session.Verdict
}

// Bounds on what is read of the failures.
const (
	maxFailures = 40
	maxNamed    = 400
)

var (
	colour   = regexp.MustCompile(`\x1b\[[\d;]*m`)
	location = regexp.MustCompile(`([^\s/\\"'(\[:]+\.\w+)"?(?::\[?|, line |\(| on line )(\d+)(?:[:,](\d+))?`)
)

func (d *draft) readFailure(said string, results []lang.Result) *failure {
	f := &failure{tests: map[string]bool{}, known: map[*lang.Following][]complaint{}}
	for _, result := range results[:min(len(results), maxFailures)] {
		said += "\n" + result.Message
		f.tests[result.File] = true
	}
	for _, s := range d.steps {
		f.mended = append(f.mended, s.places...)
	}
	f.text = colour.ReplaceAllString(said, "")
	for _, result := range d.Baseline.Failing {
		for path, lines := range d.Baseline.Coverage[result.ID] {
			if f.reached == nil {
				f.reached = map[string]map[int]bool{}
			}
			if f.reached[path] == nil {
				f.reached[path] = map[int]bool{}
			}
			for _, line := range lines {
				f.reached[path][line] = true
			}
		}
	}
	f.points = d.pointedAt(f.text)
	for _, at := range f.points {
		f.named = append(f.named, d.placeAt(d.x.Text(at.path), at.line))
	}
	return f
}

// A point is where a message points in the draft's version of a file. column is 0 if it does not say.
type point struct {
	path         string
	line, column int
}

func (d *draft) pointedAt(text string) (points []point) {
	seen := map[string]bool{}
	for _, m := range location.FindAllStringSubmatchIndex(text, -1) {
		start := strings.LastIndexByte(text[:m[0]], '\n') + 1
		if key := text[start:m[1]]; !seen[key] && len(seen) < maxNamed {
			seen[key] = true
			line, _ := strconv.Atoi(text[m[4]:m[5]])
			column, _ := strconv.Atoi(text[max(0, m[6]):max(0, m[7])])
			for _, path := range d.filesEnding(text[start:m[3]], text[m[2]:m[3]]) {
				points = append(points, point{path, line, column})
			}
		}
	}
	return points
}

// filesEnding returns the files that a message may mean by text, which ends in base.
func (d *draft) filesEnding(text, base string) (paths []string) {
	longest := ""
	for _, name := range d.x.Paths() {
		if !strings.HasSuffix(name, base) || !strings.HasSuffix(text, path.Base(name)) || d.x.Text(name) == nil {
			continue
		}
		if paths = append(paths, name); strings.HasSuffix(text, name) && len(name) > len(longest) {
			longest = name
		}
	}
	if longest != "" && (longest != base || strings.HasSuffix(text, "/"+base)) {
		return []string{longest}
	}
	return paths
}

// maxStatementLines is the longest statement that a line number is taken to stand for.
const maxStatementLines = 15

// placesAround returns the lines by which a tool may refer to the code at n.
func (d *draft) placesAround(f *index.File, n *syntax.Node) []place {
	first, last := f.File.Line(n.Start), f.File.Line(n.Start)
	for ; n.Parent != nil; n = n.Parent {
		from, to := f.File.Lines(n.Span)
		if body := n.Body(); body != nil {
			to = max(from, f.File.Line(body.Start)-1)
		}
		if to-from < maxStatementLines {
			first, last = min(first, from), max(last, to)
		}
		if n.Statement {
			break
		}
	}
	var places []place
	for at := d.placeAt(f.File, first); first <= last; first++ {
		places = append(places, at)
		at.line++
	}
	return places
}

func (d *draft) isNamed(f *index.File, n *syntax.Node) bool {
	return slices.ContainsFunc(d.failure.named, func(at place) bool { return at.path == f.Path }) &&
		slices.ContainsFunc(d.placesAround(f, n), func(at place) bool { return slices.Contains(d.failure.named, at) })
}

// isReached reports whether a failing test runs the code at n, or names it.
// What is outside a function's body runs, or matters, if its file or function does.
func (d *draft) isReached(f *index.File, n *syntax.Node) bool {
	lines := d.failure.reached[f.Path]
	if lines == nil || d.isNamed(f, n) {
		return d.isNamed(f, n)
	}
	function := n.Inside(syntax.Function)
	if function == nil {
		return true
	}
	if body := function.Body(); body == nil || n.Start < body.Start {
		first, last := f.File.Lines(function.Span)
		for line := first + min(1, last-first); line <= last; line++ {
			if lines[d.placeAt(f.File, line).line] {
				return true
			}
		}
		return false
	}
	return slices.ContainsFunc(d.placesAround(f, n), func(at place) bool { return lines[at.line] })
}

// mayBear reports whether an edit at n could change how the tests fail.
func (d *draft) mayBear(f *index.File, n *syntax.Node) bool {
	// After a round, the tests get further than they did when they were measured.
	further := d.failure.verdict != nil && d.failure.reached[f.Path] != nil
	return d.isReached(f, n) || d.builds() && (further || d.failure.reached == nil)
}

func (d *draft) builds() bool {
	if verdict := d.failure.verdict; verdict != nil {
		return verdict.Kind != session.Unbuildable
	}
	return d.Baseline.BuildError == ""
}

// scene returns the sources that the failure names, and then those that failing tests run.
func (d *draft) scene() []string {
	var paths []string
	for _, at := range d.failure.named {
		if !slices.Contains(paths, at.path) {
			paths = append(paths, at.path)
		}
	}
	others := slices.Sorted(maps.Keys(d.failure.reached))
	if d.Ranking != nil && len(d.Ranking.Files) > 0 {
		others = slices.DeleteFunc(slices.Clone(d.Ranking.Files), func(path string) bool {
			return d.failure.reached != nil && d.failure.reached[path] == nil
		})
	}
	for _, path := range others {
		if len(paths) < maxScene && !slices.Contains(paths, path) {
			paths = append(paths, path)
		}
	}
	return slices.DeleteFunc(paths, func(path string) bool { return !d.isSource(path) })
}

// maxScene bounds the files that are read for no better reason than that a failing test runs them.
const maxScene = 20

// A complaint says that a name does not exist, or soon will not.
type complaint struct {
	name string
	// hint is a name that looks like it, and successor one that its library says to use.
	hint, successor string
	// said is how it was worded.
	said string
}

// Libraries word their deprecations alike in every language.
var (
	retired   = regexp.MustCompile(`(?P<name>\w+[?!]?)(?:\(\))?\W?(?: (?:method|function|keyword|argument|parameter|attribute))? (?:is|was|has been) (?:a )?(?:deprecated|removed|renamed)`)
	successor = regexp.MustCompile(`(?i)\b(?:use|in favou?r of|renamed to|replaced (?:by|with)) (?:the )?\W?((?:\w+(?:\.|#|::))*\w+[?!]?)`)
)

// maxAdviceBytes is how far after a complaint its advice may come.
const maxAdviceBytes = 300

// successorIn returns the name that the notice at the start of a text says to use, or "".
func successorIn(text string) string {
	first, _, _ := strings.Cut(text, "\n")
	for _, m := range successor.FindAllStringSubmatchIndex(text, -1) {
		// A later line may be another error's, such as "cannot use x".
		if !strings.HasSuffix(text[:m[0]], "not ") && (m[0] < len(first) || retired.MatchString(text[:m[0]])) {
			return text[m[2]:m[3]]
		}
	}
	return ""
}

func (f *failure) complaints(language *lang.Following) (all []complaint) {
	if known, ok := f.known[language]; ok {
		return known
	}
	defer func() { f.known[language] = all }()
	for _, pattern := range append(slices.Clip(language.Unknown), retired) {
		for _, m := range pattern.FindAllStringSubmatchIndex(f.text, maxNamed) {
			group := func(name string) string { return string(pattern.ExpandString(nil, "$"+name, f.text, m)) }
			c := complaint{name: group("name"), hint: group("hint"), said: f.text[m[0]:m[1]]}
			c.successor = successorIn(f.text[m[0]:min(len(f.text), m[1]+maxAdviceBytes)])
			known := slices.ContainsFunc(all, func(other complaint) bool { return other.name == c.name })
			if !known && (pattern != retired || c.successor != "") {
				all = append(all, c)
			}
		}
	}
	return all
}

func (f *failure) misses(language *lang.Following, name string) bool {
	return slices.ContainsFunc(f.complaints(language), func(c complaint) bool { return c.name == name })
}

// verdictWords tell a tool's own message from the source that it quotes.
var verdictWords = regexp.MustCompile(`(?i)error|undefined|missing|not |no |cannot|must `)

// saysTogether reports whether one message of the failure has all the words.
func (f *failure) saysTogether(words ...string) bool {
	for line := range strings.Lines(f.text) {
		if verdictWords.MatchString(line) && !slices.ContainsFunc(words, func(word string) bool { return !index.HasWord(line, word) }) {
			return true
		}
	}
	return false
}
