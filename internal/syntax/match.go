package syntax

import "github.com/darn/darn/internal/source"

// A Match picks out nodes. The nil Match picks none.
type Match func(*Tree, *Node) bool

// Kinds matches nodes of the listed kinds.
func Kinds(list string) Match {
	kinds := setOf(list)
	return func(_ *Tree, n *Node) bool { return n.Named && kinds[n.Kind] }
}

// At matches nodes that stand in the listed places, written as in a Grammar.
func At(list string) Match {
	places := setOf(list)
	return func(_ *Tree, n *Node) bool { return places.holds(n) }
}

// Holds reports whether m matches n, which may be nil.
func (m Match) Holds(t *Tree, n *Node) bool { return m != nil && n != nil && m(t, n) }

// Or matches what either matches.
func (m Match) Or(other Match) Match {
	return func(t *Tree, n *Node) bool { return m(t, n) || other(t, n) }
}

// And matches what both match.
func (m Match) And(other Match) Match {
	return func(t *Tree, n *Node) bool { return m(t, n) && other(t, n) }
}

// Find returns the nodes under n that m matches, n included, in source order.
func (m Match) Find(t *Tree, n *Node) []*Node {
	if m == nil || n == nil {
		return nil
	}
	var found []*Node
	for node := range n.Walk() {
		if m(t, node) {
			found = append(found, node)
		}
	}
	return found
}

// Above returns the nearest proper ancestor of n that m matches, or nil.
func (m Match) Above(t *Tree, n *Node) *Node {
	for n = n.Parent; n != nil && !m.Holds(t, n); {
		n = n.Parent
	}
	return n
}

// Replace returns the edit that puts text in the place of n.
func (n *Node) Replace(text string) source.Edit {
	return source.Edit{Start: n.Start, End: n.End, New: text}
}

// Prepend returns the edit that puts text before n.
func (n *Node) Prepend(text string) source.Edit {
	return source.Edit{Start: n.Start, End: n.Start, New: text}
}

// Append returns the edit that puts text after n.
func (n *Node) Append(text string) source.Edit {
	return source.Edit{Start: n.End, End: n.End, New: text}
}
