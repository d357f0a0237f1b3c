package index

import (
	"cmp"
	"slices"

	"github.com/darn/darn/internal/lang"
	"github.com/darn/darn/internal/source"
	"github.com/darn/darn/internal/syntax"
)

// A Form is how a name is used.
type Form int

// The forms of a use.
const (
	Bare     Form = iota // name
	Selected             // receiver.name
	Declared
	Imported
	Keyword // f(name=…)
	Key     // {name: …}, which makes an entry
	Looked  // receiver["name"], or a key of a pattern
)

// A Use is a place where code has a name.
type Use struct {
	File *File
	Name string
	Form Form
	// Span is the name alone, without the quotes or sigils of Node.
	Span source.Span
	Node *syntax.Node
	// Receiver is what it is a member or key of, or the call of a Keyword. It may be nil.
	Receiver *syntax.Node
	// Call is the call that it makes, if any, and Arguments that call's list.
	Call, Arguments *syntax.Node
	// Definition and Import are set for their forms.
	Definition *Definition
	Import     *lang.Import
}

// Line returns the line that it is on.
func (u *Use) Line() int { return u.File.File.Line(u.Span.Start) }

// Whole returns its node with any qualifier.
func (u *Use) Whole() *syntax.Node { return u.File.whole(u.Node) }

// Uses returns the places where the file's code has a name. Comments and most strings are not code.
func (f *File) Uses(name string) []*Use {
	uses, known := f.uses[name]
	if known {
		return uses
	}
	for span := range Occurrences(f.File.Text, name) {
		n := f.Enclosing(span)
		if quoted := n.Inside(syntax.String); quoted != nil && !f.IsName(n) && n.Parent == quoted {
			n = quoted
		}
		if f.Language.Macros.Holds(f.Tree, n) {
			uses = append(uses, &Use{File: f, Name: name, Span: span, Node: n})
		} else if use := f.UseAt(n); use != nil && (use.Span == span || n.Span == span) && use.Name == name {
			uses = append(uses, use)
		}
	}
	f.uses[name] = uses
	return uses
}

// UseAt returns the use that n is, or nil.
func (f *File) UseAt(n *syntax.Node) *Use {
	if !f.IsName(n) && !n.Is(syntax.String) || n.Parent == nil {
		return nil
	}
	l := f.Language
	u := &Use{File: f, Node: n, Definition: f.definitionAt(n)}
	u.Name, u.Span = f.NameOf(n)
	imports := f.Imports()
	imported := slices.IndexFunc(imports, func(i lang.Import) bool { return i.NameAt == n.Span })
	switch {
	case imported >= 0:
		u.Form, u.Import, u.Definition = Imported, &imports[imported], nil
	case u.Definition != nil:
		u.Form = Declared
	case !l.Shared && slices.ContainsFunc(imports, func(i lang.Import) bool { return i.Item.Contains(n.Span) || i.ModuleAt.Contains(n.Span) }):
		return nil
	case l.Keywords.Holds(f.Tree, n):
		u.Form, u.Receiver = Keyword, n.Parent.Parent.Parent
	case l.Keys.Holds(f.Tree, n):
		u.Form, u.Receiver = Key, n.Inside(syntax.List)
	case l.Picks.Holds(f.Tree, n):
		u.Form = Looked
		if declarator := n.Inside(syntax.Declarator, syntax.Function); declarator.Is(syntax.Declarator) {
			_, u.Receiver = declarator.Operands()
		}
	case l.Quoted.Holds(f.Tree, n):
		if !n.Is(syntax.String) && n.Inside(syntax.Function) != nil {
			u.Form = Selected // of an object that is not written here
		}
	case n.Is(syntax.String) || !n.Is(syntax.Identifier) && u.Span != n.Span:
		if u.Form, u.Receiver = Looked, f.lookedIn(n); u.Receiver == nil {
			return nil
		}
	default:
		if u.Receiver = f.receiverOf(n); u.Receiver != nil {
			u.Form = Selected
		} else {
			u.Name, u.Span = f.Text(n), n.Span // a variable keeps its sigil
		}
		u.Call, u.Arguments = f.callOf(f.whole(n))
	}
	return u
}

// lookedIn returns the table in which a literal is looked up, or nil.
func (f *File) lookedIn(key *syntax.Node) *syntax.Node {
	holder := key.Inside(syntax.Index, syntax.Call)
	switch {
	case holder.Is(syntax.Index) && holder.Subscript() == key:
		return holder.Operand()
	case holder.Is(syntax.Call) && slices.Contains(f.Language.Lookups, f.Callee(holder)) && slices.Index(holder.Arguments(), key) == 0:
		return holder.Receiver()
	}
	return nil
}

func (f *File) qualifies(n, last *syntax.Node) bool {
	items := n.Items()
	return (n.Is(syntax.Member) || f.Language.Selections.Holds(f.Tree, n)) && len(items) > 0 && items[len(items)-1] == last
}

func (f *File) isGeneric(n *syntax.Node) bool {
	return f.Language.Generics.Holds(f.Tree, n.Parent) && n.Parent.Children[0] == n
}

// whole returns a name with its qualifiers and type arguments.
func (f *File) whole(n *syntax.Node) *syntax.Node {
	for f.qualifies(n.Parent, n) || f.isGeneric(n) {
		n = n.Parent
	}
	return n
}

func (f *File) receiverOf(n *syntax.Node) *syntax.Node {
	if n.Parent.CalleeName() == n {
		return n.Parent.Receiver()
	}
	if f.isGeneric(n) {
		n = n.Parent
	}
	if items := n.Parent.Items(); f.qualifies(n.Parent, n) && len(items) > 1 {
		return items[0]
	}
	return nil
}

// callOf returns the call that a whole name makes, and its arguments.
func (f *File) callOf(name *syntax.Node) (call, arguments *syntax.Node) {
	call = name.Parent
	if call.Is(syntax.Call) && call.Receiver() == name {
		if !slices.Contains(f.Language.Makers, f.Callee(call)) {
			return nil, nil
		}
		return call, call.Child("arguments")
	}
	arguments = call.Child("arguments")
	for _, other := range []*syntax.Node{call.Children[len(call.Children)-1], call.Child("declarator").Child("value")} {
		if other != nil && (other.Kind == "arguments" || other.Kind == "argument_list" && name.Field == "type") {
			arguments = cmp.Or(arguments, other)
		}
	}
	if arguments == nil && !call.Is(syntax.Call) {
		return nil, nil
	}
	return call, arguments
}

// nameIn returns the use that an expression ends in: b for a.b, and f for f(x). It may be nil.
func (f *File) nameIn(n *syntax.Node) *Use {
	for n != nil && !f.IsName(n) {
		items := n.Items()
		switch {
		case n.Is(syntax.Call):
			n = n.CalleeName()
		case len(items) == 0:
			return nil
		case n.Is(syntax.Member) || f.Language.Selections.Holds(f.Tree, n):
			n = items[len(items)-1]
		case f.isGeneric(items[0]):
			n = items[0]
		default:
			return nil
		}
	}
	if n == nil {
		return nil
	}
	return f.UseAt(n)
}

// Callee returns the use that a call makes, or nil.
func (u *Use) Callee() *Use {
	call := u.Receiver
	if call.Is(syntax.Call) && slices.Contains(u.File.Language.Makers, u.File.Callee(call)) {
		return u.File.nameIn(call.Receiver())
	}
	if items := call.Items(); !call.Is(syntax.Call) && len(items) > 0 {
		call = items[0]
	}
	return u.File.nameIn(call)
}
