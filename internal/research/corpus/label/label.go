package label

import (
	"maps"
	"slices"

	"github.com/darn/darn/internal/syntax"
)

// A Description is what changed between a bug and its fix.
type Description struct {
	// Changes counts tokens, and Hunks the runs of adjacent lines that hold them.
	Changes, Hunks int
	// Labels is sorted, and empty if no rule matches.
	Labels []string
}

// labels is a set.
type labels map[string]bool

func (l labels) add(names ...string) {
	for _, name := range names {
		l[name] = true
	}
}

func (l labels) addIf(condition bool, names ...string) {
	if condition {
		l.add(names...)
	}
}

// Describe compares a buggy program with its fix.
func Describe(buggy, fixed *syntax.Tree) Description {
	before, after := tokenize(buggy), tokenize(fixed)
	var d Description
	found := labels{}
	// Tokens that the other program lacks, by the leaf that they belong to.
	gone, added := map[*syntax.Node]bool{}, map[*syntax.Node]bool{}
	lastLine := -2
	for _, diff := range differences(texts(before), texts(after)) {
		old, repl := before[diff.Start:diff.End], after[diff.ReplStart:diff.ReplEnd]
		d.Changes += max(len(old), len(repl))
		if len(before) > 0 {
			at := min(diff.Start, len(before)-1)
			if buggy.File.Line(before[at].node.Start) > lastLine+1 {
				d.Hunks++
			}
			lastLine = buggy.File.Line(before[max(at, diff.End-1)].node.Start)
		}
		paired := min(len(old), len(repl))
		for i := range paired {
			found.replacement(old[i], repl[i])
		}
		markLeaves(gone, old[paired:])
		markLeaves(added, repl[paired:])
		if paired == 0 && diff.Start > 0 && diff.ReplStart > 0 {
			found.splitToken(before[diff.Start-1], after[diff.ReplStart-1], gone, added)
		}
	}
	found.surplus(buggy, gone, "remove")
	found.surplus(fixed, added, "add")
	d.Labels = slices.Sorted(maps.Keys(found))
	return d
}

func markLeaves(set map[*syntax.Node]bool, tokens []token) {
	for _, t := range tokens {
		set[t.node] = true
	}
}

// splitToken treats an operator that only grew or shrank, as / to //, as replaced.
func (l labels) splitToken(old, repl token, gone, added map[*syntax.Node]bool) {
	if !old.node.Named && (gone[old.node] || added[repl.node]) && old.whole() != repl.whole() {
		delete(gone, old.node)
		delete(added, repl.node)
		l.replacement(old, repl)
	}
}

// whole returns the text of the leaf that t is, or is a piece of.
func (t token) whole() string { return t.tree.Text(t.node) }
