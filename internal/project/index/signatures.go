package index

import (
	"cmp"
	"slices"
	"strings"

	"github.com/darn/darn/internal/syntax"
)

// A Parameter is one that callers give a value for; a method's own object is none.
type Parameter struct {
	// Name has no sigil. It, Type and Default are empty where none is written.
	Name, Type, Default string
	Node                *syntax.Node
	// Rest says that it takes any number of arguments, which KeywordOnly makes keywords.
	Optional, Rest, KeywordOnly bool
}

// Parameters returns those of a function, in order.
func (d *Definition) Parameters() []Parameter {
	if d.Function == nil {
		return nil
	}
	f, l := d.File, d.File.Language
	list := d.Function.ParameterList()
	items := list.Items()
	if f.IsName(list) {
		items = []*syntax.Node{list}
	}
	var all []Parameter
	for i, item := range items {
		if l.Markers.Holds(f.Tree, item) || i == 0 && d.Owner != "" && slices.Contains(l.Selves, f.Text(item)) {
			continue
		}
		p := Parameter{
			Node: item, Type: f.Text(item.Child("type")),
			Default:     f.Text(cmp.Or(item.Child("value"), item.Child("default_value"), item.Child("right"))),
			Rest:        l.Rests.Holds(f.Tree, item) || l.KeywordRests.Holds(f.Tree, item),
			KeywordOnly: l.KeywordOnly.Holds(f.Tree, item) || l.KeywordRests.Holds(f.Tree, item),
		}
		p.Optional = p.Default != "" || p.Rest || l.Optional.Holds(f.Tree, item)
		for _, name := range f.parameterNames(item) {
			p.Name = name
			all = append(all, p)
		}
	}
	return all
}

// parameterNames returns several where they share a type, and "" for a parameter without a name.
func (f *File) parameterNames(n *syntax.Node) (names []string) {
	if f.IsName(n) {
		name, _ := f.NameOf(n)
		return []string{name}
	}
	for _, item := range n.Items() {
		switch item.Field {
		case "name", "pattern", "left", "declarator":
			names = append(names, f.parameterNames(item)...)
		}
	}
	if items := n.Items(); names == nil && len(items) > 0 && items[0].Is(syntax.Identifier) && n.Children[0].Kind != "{" && n.Children[0].Kind != "[" {
		return f.parameterNames(items[0])
	}
	if names == nil {
		return []string{""}
	}
	return names
}

// An Argument is one value that a call passes.
type Argument struct {
	// Keyword is empty for a positional one.
	Keyword     string
	Node, Value *syntax.Node
	// Spread says that it stands for any number of arguments.
	Spread bool
}

// Passed returns the arguments of the call that u makes.
func (u *Use) Passed() []Argument {
	f, l := u.File, u.File.Language
	items := u.Arguments.Items()
	if u.Arguments.Is(syntax.Comprehension, syntax.String) {
		items = []*syntax.Node{u.Arguments}
	}
	var all []Argument
	for _, item := range items {
		if l.Markers.Holds(f.Tree, item) {
			continue
		}
		a := Argument{Node: item, Value: item, Spread: l.Rests.Holds(f.Tree, item) || l.KeywordRests.Holds(f.Tree, item)}
		if parts := item.Items(); len(parts) > 0 && l.Keywords.Holds(f.Tree, parts[0]) {
			a.Keyword, _ = f.NameOf(parts[0])
			a.Value = parts[len(parts)-1]
		}
		all = append(all, a)
	}
	return all
}

// Bind returns the argument of each parameter, or nil for one that gets none.
// A Rest parameter gets the first of its own. It reports whether the call is valid.
func Bind(parameters []Parameter, arguments []Argument) (bound []*Argument, fits bool) {
	bound, fits = make([]*Argument, len(parameters)), true
	next := 0
	for i, a := range arguments {
		at := next
		if a.Keyword != "" {
			if at = slices.IndexFunc(parameters, func(p Parameter) bool { return p.Name == a.Keyword && !p.Rest }); at < 0 {
				at = slices.IndexFunc(parameters, func(p Parameter) bool { return p.Rest && p.KeywordOnly })
			}
		} else if at >= len(parameters) || parameters[at].KeywordOnly {
			at = -1
		} else if !parameters[at].Rest {
			next++
		}
		if at < 0 || a.Spread || bound[at] != nil && !parameters[at].Rest {
			fits = false
		} else if bound[at] == nil {
			bound[at] = &arguments[i]
		}
	}
	for i, p := range parameters {
		fits = fits && (bound[i] != nil || p.Optional)
	}
	return bound, fits
}

// calledAs returns the class that is called to run a constructor, or "".
func (d *Definition) calledAs() string {
	if d.IsConstructor() {
		return d.Owner
	}
	return ""
}

// Calls returns the uses that may call a function. Those of a constructor
// include the calls of its class, and of subclasses that inherit it.
func (x *Index) Calls(d *Definition) []*Use {
	l := d.File.Language
	if !d.IsConstructor() {
		return slices.DeleteFunc(x.References(d), func(u *Use) bool { return u.Call == nil })
	}
	var calls []*Use
	owner := x.OwnerOf(d)
	runs := func(t Type) bool {
		constructors := x.Constructors(l, t)
		return len(constructors) > 0 && x.OwnerOf(constructors[0]) == owner
	}
	for _, f := range x.Mentioning(l, d.Owner) {
		for _, class := range f.Definitions() {
			if class.Kind == Class && runs(Type{Home: f.Home(), Name: class.Name}) {
				calls = append(calls, slices.DeleteFunc(x.References(class), func(u *Use) bool { return u.Call == nil })...)
			}
		}
		for _, u := range f.Uses(d.Name) {
			if u.Call != nil && u.Form == Selected && d.Name != d.Owner && runs(x.TypeOf(f, u.Receiver)) {
				calls = append(calls, u)
			}
		}
		calls = append(calls, x.ownCalls(f, runs)...)
	}
	return calls
}

// ownCalls returns the calls such as super(…) and cls(…) whose class is wanted.
func (x *Index) ownCalls(f *File, wanted func(Type) bool) (calls []*Use) {
	for _, word := range slices.Concat(f.Language.Selves, f.Language.Supers) {
		for span := range Occurrences(f.File.Text, word) {
			n := f.Enclosing(span)
			for n.Parent != nil && n.Parent.Span == span {
				n = n.Parent
			}
			if n.Span != span || n.Parent == nil || n.Field == "object" || n.Field == "scope" || !strings.HasPrefix(f.File.Text[span.End:], "(") {
				continue
			}
			if call, arguments := f.callOf(n); arguments != nil && wanted(x.TypeOf(f, n)) {
				calls = append(calls, &Use{File: f, Name: word, Span: span, Node: n, Call: call, Arguments: arguments})
			}
		}
	}
	return calls
}
