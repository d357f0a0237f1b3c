package syntax

import "strings"

// A Variable is a name that a file binds.
type Variable struct {
	Name string
	// Type is the declared type, with "[]" for each level of array or pointer in
	// its declarator. It is empty where none is written.
	Type string
	// Node is the name where it is first bound, and Value what it is first given, or nil.
	Node, Value *Node
	// Scope is the node in which it is visible.
	Scope *Node
	// Parameter says that a function's caller gives the value.
	Parameter bool
}

type scope struct {
	ordered []*Variable
	byName  map[string]*Variable
}

// IsReference reports whether n is a name that stands for a value, as opposed
// to a member, a method, a label or the name of a definition.
func (t *Tree) IsReference(n *Node) bool {
	parent := n.Parent
	switch {
	case n.Role != Identifier || parent == nil || t.tables.labels.holds(n):
		return false
	case parent.Role == Member:
		return parent.Children[0] == n
	case parent.Is(Call, Function, Class):
		return n.Field != "name" && n.Field != "method"
	}
	return true
}

// Resolve returns the variable that the name n stands for, or nil. n may be nil.
func (t *Tree) Resolve(n *Node) *Variable {
	if n == nil || !t.IsReference(n) {
		return nil
	}
	t.scopesOnce.Do(t.bindAll)
	return t.lookUp(n)
}

func (t *Tree) lookUp(n *Node) *Variable {
	name := t.Text(n)
	for at := n.Parent; at != nil; at = t.outward(at) {
		if s := t.scopes[at]; s != nil && s.byName[name] != nil {
			return s.byName[name]
		}
	}
	return nil
}

func (t *Tree) outward(n *Node) *Node {
	if t.tables.closed[n.Kind] {
		return nil
	}
	return n.Parent
}

// Visible returns the variables that code at n can read, innermost scope first.
func (t *Tree) Visible(n *Node) []*Variable {
	t.scopesOnce.Do(t.bindAll)
	var visible []*Variable
	seen := map[string]bool{}
	deferred := false // a function runs after the code around it has bound its names
	for at := n.Parent; at != nil; at = t.outward(at) {
		if s := t.scopes[at]; s != nil {
			for _, v := range s.ordered {
				bound := v.Node.End <= n.Start && (v.Value == nil || !v.Value.Contains(n.Span))
				if !seen[v.Name] && (bound || deferred || at.Role == Comprehension) {
					seen[v.Name] = true
					visible = append(visible, v)
				}
			}
		}
		deferred = deferred || at.Role == Function
	}
	return visible
}

func (t *Tree) bindAll() {
	t.scopes = map[*Node]*scope{}
	for n := range t.Root.Walk() {
		if n.Role != Identifier {
			continue
		}
		place := n
		for t.tables.patterns.holds(place) {
			place = place.Parent
		}
		switch {
		case t.tables.blockBinders.holds(place):
			t.bind(n, place, n.Inside(Block, Loop, If, Function, Class, Comprehension))
		case t.tables.functionBinders.holds(place), t.tables.assigners.holds(place) && t.lookUp(n) == nil:
			t.bind(n, place, n.Inside(Function, Class))
		}
	}
}

func (t *Tree) bind(name, place, owner *Node) {
	parameters := name.Inside(Parameters)
	if parameters != nil && (owner == nil || !owner.Is(Function) && owner.Contains(parameters.Span)) {
		return // a prototype's parameters name nothing
	}
	if owner == nil {
		owner = t.Root
	}
	s := t.scopes[owner]
	if s == nil {
		s = &scope{byName: map[string]*Variable{}}
		t.scopes[owner] = s
	}
	text := t.Text(name)
	if s.byName[text] != nil || text == "_" {
		return
	}
	v := &Variable{Name: text, Node: name, Scope: owner, Type: t.declaredType(name, place)}
	if list := owner.ParameterList(); list != nil {
		v.Parameter = list.Contains(name.Span)
	}
	for at := name; at != place.Parent; at = at.Parent {
		if at.Parent.Is(Assignment, Declarator) {
			if left, right := at.Parent.Operands(); left == name || v.Type != "" {
				v.Value = right
			}
			break
		}
	}
	s.byName[text] = v
	s.ordered = append(s.ordered, v)
}

func (t *Tree) declaredType(name, place *Node) string {
	levels := 0
	for at := name.Parent; ; at = at.Parent {
		levels += strings.Count(t.Text(at.Child("dimensions")), "[")
		for _, child := range at.Children {
			if at.Child("declarator") != nil && (child.Kind == "[" || child.Kind == "*") {
				levels++
			}
		}
		if written := at.Child("type"); written != nil {
			return strings.TrimLeft(t.Text(written), ": ") + strings.Repeat("[]", levels)
		}
		if at == place.Parent {
			return ""
		}
	}
}
