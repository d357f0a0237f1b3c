package mutate

import (
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/darn/darn/internal/lang"
	"github.com/darn/darn/internal/source"
	"github.com/darn/darn/internal/syntax"
)

// A Learner counts which candidates turn out to be people's real fixes.
type Learner struct {
	ids     map[trait]int
	lessons [][]group
}

// A group is the candidates for one bug that have the same traits.
type group struct {
	traits []int
	// weight is the sum of their weights, and fixing that of the ones that are the fix.
	weight, fixing float64
}

// Add learns from a bug and its fix, and reports whether one edit makes that fix.
func (l *Learner) Add(idioms *lang.Idioms, buggy, fixed *syntax.Tree) bool {
	buggy, err := buggy.Reparse(source.NewFile(buggy.File.Path, withoutComments(buggy)))
	if err != nil {
		return false
	}
	f := Open(buggy, idioms, Gather(Observations{Program: &lang.Program{}}), &Priors{})
	target := withoutComments(fixed)
	isFix := f.matcher(target)
	if !f.fixesNear(buggy.File.Line(firstDifference(buggy.File.Text, target)), isFix) {
		return false
	}
	type key struct {
		op *Operator
		traits
	}
	index := map[key]int{}
	var keys []key
	var groups []group
	for line := range f.byLine {
		for _, op := range Operators {
			for _, c := range f.Propose(op, line) {
				k := key{op, c.traits}
				if _, ok := index[k]; !ok {
					index[k], keys, groups = len(groups), append(keys, k), append(groups, group{})
				}
				g := &groups[index[k]]
				if g.weight += c.Weight; isFix(c.Edits) {
					g.fixing += c.Weight
				}
			}
		}
	}
	for i, k := range keys {
		for _, t := range k.of(k.op) {
			groups[i].traits = append(groups[i].traits, l.id(t))
		}
	}
	l.lessons = append(l.lessons, groups)
	return true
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

func (l *Learner) id(t trait) int {
	if l.ids == nil {
		l.ids = map[trait]int{}
	}
	if _, ok := l.ids[t]; !ok {
		l.ids[t] = len(l.ids)
	}
	return l.ids[t]
}

// Priors fits a factor to each trait, so that the fixes that it has seen are as
// likely as can be among their bugs' candidates.
func (l *Learner) Priors() *Priors {
	const (
		passes = 6
		// doubt is how many fixes' worth of belief there is that a factor is 1.
		doubt = 4
		// negligible is the logarithm of a factor that is not worth a line of the table.
		negligible = 0.1
	)
	factors := slices.Repeat([]float64{1}, len(l.ids))
	for range passes {
		for aspect := range len(traits{}.of(&Operator{})) {
			seen, expected := l.count(factors, aspect)
			for id, e := range expected {
				if e > 0 {
					factors[id] = (seen[id] + doubt) / (e/factors[id] + doubt)
				}
			}
		}
	}
	priors := &Priors{factors: map[trait]float64{}}
	for t := range maps.Keys(l.ids) {
		if factor := factors[l.ids[t]]; math.Abs(math.Log(factor)) > negligible {
			priors.factors[t] = factor
		}
	}
	return priors
}

// count returns, for the traits of one aspect, how many fixes had each and how
// many should have under the given factors.
func (l *Learner) count(factors []float64, aspect int) (seen, expected []float64) {
	seen, expected = make([]float64, len(factors)), make([]float64, len(factors))
	var scales []float64
	for _, groups := range l.lessons {
		scales = scales[:0]
		total, fixing := 0.0, 0.0
		for _, g := range groups {
			scale := 1.0
			for _, id := range g.traits {
				scale *= factors[id]
			}
			scales = append(scales, scale)
			total, fixing = total+scale*g.weight, fixing+scale*g.fixing
		}
		for i, g := range groups {
			seen[g.traits[aspect]] += scales[i] * g.fixing / fixing
			expected[g.traits[aspect]] += scales[i] * g.weight / total
		}
	}
	return seen, expected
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
