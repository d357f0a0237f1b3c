package mutate

import (
	"slices"
	"strings"

	"github.com/darn/darn/internal/lang"
	"github.com/darn/darn/internal/source"
	"github.com/darn/darn/internal/syntax"
)

// A Lesson is the candidates for a real bug, of which some are its fix.
type Lesson struct {
	language string
	groups   []group
}

// A group is the candidates for one bug that have the same traits.
type group struct {
	kind
	// weight is the sum of their weights, fixing that of the ones that are the fix, and best the greatest of those.
	weight, fixing, best float64
	others               []float32
}

type kind struct {
	op *Operator
	traits
}

// Makes reports whether one of the search's edits makes a fix, given no failure to go by.
func Makes(language *lang.Language, buggy, fixed *syntax.Tree) bool {
	f, _ := openPair(language, buggy, fixed)
	return f != nil
}

// openPair returns the buggy file and a test of whether edits fix it, or nil if no candidate does.
func openPair(language *lang.Language, buggy, fixed *syntax.Tree) (*File, func([]source.Edit) bool) {
	buggy, err := buggy.Reparse(source.NewFile(buggy.File.Path, withoutComments(buggy)))
	if err != nil {
		return nil, nil
	}
	f := Open(buggy, language.Idioms, Gather(Observations{Program: &lang.Program{}}), &Priors{})
	target := withoutComments(fixed)
	isFix := f.matcher(target)
	if !f.fixesNear(buggy.File.Line(firstDifference(buggy.File.Text, target)), isFix) {
		return nil, nil
	}
	return f, isFix
}

// Study returns nil unless the search Makes the fix. It suspects every line alike.
func Study(language *lang.Language, buggy, fixed *syntax.Tree) *Lesson {
	f, isFix := openPair(language, buggy, fixed)
	if f == nil {
		return nil
	}
	lesson, index := &Lesson{language: language.Name}, map[kind]int{}
	for line := range f.byLine {
		for _, op := range Operators {
			for _, c := range f.Propose(op, line) {
				k := kind{op, c.traits}
				if _, ok := index[k]; !ok {
					index[k], lesson.groups = len(lesson.groups), append(lesson.groups, group{kind: k})
				}
				g := &lesson.groups[index[k]]
				if g.weight += c.Weight; isFix(c.Edits) {
					g.fixing, g.best = g.fixing+c.Weight, max(g.best, c.Weight)
				} else {
					g.others = append(g.others, float32(c.Weight))
				}
			}
		}
	}
	return lesson
}

// Rank returns the place of the fix among the candidates, from 1, and halfway through any that tie with it.
func (l *Lesson) Rank(priors *Priors) int {
	priors = priors.For(l.language)
	scales, best := make([]float64, len(l.groups)), 0.0
	for i, g := range l.groups {
		scales[i] = priors.weigh(g.op, g.traits)
		best = max(best, scales[i]*g.best)
	}
	const tolerance = 1e-6
	ahead, tied := 0, 0
	for i, g := range l.groups {
		for _, other := range g.others {
			if ratio := scales[i] * float64(other) / best; ratio > 1+tolerance {
				ahead++
			} else if ratio > 1-tolerance {
				tied++
			}
		}
	}
	return 1 + ahead + tied/2
}

// fixesNear reports whether a candidate near a line is the fix. Most real fixes
// are no single edit, and this spares making all the candidates for them.
func (f *File) fixesNear(line int, isFix func([]source.Edit) bool) bool {
	for _, offset := range []int{0, -1, 1, -2} {
		for _, op := range Operators {
			if slices.ContainsFunc(f.Propose(op, line+offset), func(c *Candidate) bool { return isFix(c.Edits) }) {
				return true
			}
		}
	}
	return false
}

// firstDifference returns the offset in a at which it parts from b, white space aside.
func firstDifference(a, b string) int {
	b = squeeze(b)
	for at := range len(a) {
		if a[at] > ' ' {
			if b == "" || b[0] != a[at] {
				return at
			}
			b = b[1:]
		}
	}
	return len(a)
}

func withoutComments(tree *syntax.Tree) string {
	var edits []source.Edit
	for n := range tree.Root.Walk() {
		if n.Role == syntax.Comment && !strings.HasPrefix(tree.Text(n), `\`) {
			edits = append(edits, replacement(n, ""))
		}
	}
	return source.Apply(tree.File.Text, edits)
}

// matcher returns a test of whether edits turn the file into target, layout aside.
func (f *File) matcher(target string) func([]source.Edit) bool {
	text := f.tree.File.Text
	want, gap := f.essence(target), checksum(target)-checksum(text)
	return func(edits []source.Edit) bool {
		sum := 0
		for _, e := range edits {
			sum += checksum(e.New) - checksum(text[e.Start:e.End])
		}
		return sum == gap && want != f.essence(text) && f.essence(source.Apply(text, edits)) == want
	}
}

// checksum rules out nearly every candidate without making its text.
func checksum(code string) int {
	sum := 0
	for _, b := range []byte(code) {
		if b > ' ' && b != '\'' && b != '"' {
			sum += int(b) * int(b)
		}
	}
	return sum
}

// essence drops the layout of code, except indentation that has a meaning.
func (f *File) essence(code string) string {
	var out strings.Builder
	for line := range strings.Lines(strings.ReplaceAll(code, "'", `"`)) {
		if bare := squeeze(line); bare != "" && f.Pass != "" {
			out.WriteString("\n" + line[:len(line)-len(strings.TrimLeft(line, " \t"))] + bare)
		} else {
			out.WriteString(bare)
		}
	}
	return out.String()
}
