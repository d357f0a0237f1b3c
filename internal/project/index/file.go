package index

import (
	"cmp"
	"slices"
	"strings"
	"sync"

	"github.com/darn/darn/internal/lang"
	"github.com/darn/darn/internal/source"
	"github.com/darn/darn/internal/syntax"
)

// A File is a parsed file of code.
type File struct {
	*syntax.Tree
	Path     string
	Language *lang.Following
	// Package is the name under which its package is imported, where the language has packages.
	Package string
	// Imports and Definitions are in source order.
	Imports     func() []lang.Import
	Definitions func() []*Definition

	uses map[string][]*Use
}

func newFile(tree *syntax.Tree, language *lang.Following, sources lang.Sources) *File {
	f := &File{Tree: tree, Path: tree.File.Path, Language: language, uses: map[string][]*Use{}}
	if language.Package != nil {
		f.Package = language.Package(tree, sources)
	}
	f.Imports = sync.OnceValue(func() []lang.Import { return language.Imports(tree) })
	f.Definitions = sync.OnceValue(func() (all []*Definition) {
		for n := range tree.Root.Walk() {
			if d := f.definitionAt(n); d != nil {
				all = append(all, d)
			}
		}
		return all
	})
	return f
}

// Home is what a name must be unique in: the package if files share their names, or else the file.
func (f *File) Home() string {
	if f.Language.Shared {
		return f.Package
	}
	return f.Path
}

// Binding returns the import that gives the file a name, or nil.
func (f *File) Binding(name string) *lang.Import {
	imports := f.Imports()
	if i := slices.IndexFunc(imports, func(i lang.Import) bool { return i.Local == name && !i.Passed }); i >= 0 && name != "" {
		return &imports[i]
	}
	return nil
}

// IsName reports whether n is a name of any sort.
func (f *File) IsName(n *syntax.Node) bool {
	return n.Is(syntax.Identifier) || f.Language.Names.Holds(f.Tree, n)
}

// NameOf returns a name without its sigils, or a string without its quotes, and where that is.
func (f *File) NameOf(n *syntax.Node) (string, source.Span) {
	span := n.Span
	if n.Is(syntax.String) {
		span = lang.Unquoted(f.Tree, n)
	} else {
		span.Start = span.End - len(strings.TrimLeft(f.Text(n), f.Language.Sigils))
	}
	return f.File.Slice(span), span
}

// Local returns the variable of a function that n stands for, or nil.
func (f *File) Local(n *syntax.Node) *syntax.Variable {
	if f.Language.Locals != nil && !f.Language.Locals(f.Tree, n) {
		return nil
	}
	v := f.Resolve(n)
	if v == nil {
		return nil
	}
	if i := f.Binding(v.Name); i != nil && i.Statement.Contains(v.Node.Span) || !v.Scope.Is(syntax.Function, syntax.Comprehension, syntax.Loop) && !inFunction(v.Scope) {
		return nil
	}
	return v
}

func inFunction(n *syntax.Node) bool {
	return !n.Is(syntax.Class) && n.Inside(syntax.Function, syntax.Class).Is(syntax.Function)
}

// A Kind is what sort of thing a Definition is.
type Kind string

// The kinds of definition.
const (
	Function Kind = "function"
	Class    Kind = "type"
	Value    Kind = "value"
)

// A Definition is a place where a name is declared, other than a local variable.
type Definition struct {
	File *File
	Name string
	Kind Kind
	// Owner names the type whose member it is, or is empty.
	Owner string
	// At is its name, and Node the whole of it.
	At, Node *syntax.Node
	// Function holds the parameters and the body of a Function.
	Function *syntax.Node
}

// Line returns the line of its name.
func (d *Definition) Line() int { return d.File.File.Line(d.At.Start) }

// Signature returns its text up to its body, on one line.
func (d *Definition) Signature() string {
	end := d.File.File.LineSpan(d.Line()).End
	if body := cmp.Or(d.Function, d.Node).Child("body"); body != nil {
		end = body.Start
	} else if d.Kind == Function {
		end = d.Node.End
	}
	return strings.Join(strings.Fields(d.File.File.Text[d.Node.Start:end]), " ")
}

// IsConstructor reports whether a call of its owner runs it.
func (d *Definition) IsConstructor() bool {
	return d.Kind == Function && d.Owner != "" && (d.Name == d.Owner || slices.Contains(d.File.Language.Constructors, d.Name))
}

// IsPrototype reports whether it is a function without a body.
func (d *Definition) IsPrototype() bool { return d.Kind == Function && d.Function.Child("body") == nil }

// Value returns what it is first given, or nil.
func (d *Definition) Value() *syntax.Node {
	for n := d.At.Parent; n != d.Node.Parent; n = n.Parent {
		if value := cmp.Or(n.Child("value"), n.Child("right"), n.Child("default_value")); value != nil {
			return value.Bare()
		}
	}
	return nil
}

// Named returns the file's definitions of a name.
func (f *File) Named(name string) []*Definition {
	var found []*Definition
	for _, use := range f.Uses(name) {
		if use.Form == Declared {
			found = append(found, use.Definition)
		}
	}
	return found
}

func (f *File) definitionAt(n *syntax.Node) *Definition {
	l, kind := f.Language, Value
	switch {
	case !f.IsName(n) || n.Parent == nil:
		return nil
	case l.Functions.Holds(f.Tree, n):
		kind = Function
	case l.Types.Holds(f.Tree, n):
		kind = Class
	case !l.Values.Holds(f.Tree, n) && !l.Fields.Holds(f.Tree, n):
		return nil
	}
	d := &Definition{File: f, Kind: kind, At: n, Node: f.whole(n).Parent}
	d.Name, _ = f.NameOf(n)
	for d.Node.Field == "declarator" || d.Node.Field == "name" || d.Node.Field == "left" {
		d.Node = d.Node.Parent
	}
	if kind == Function {
		d.Function = d.Node
	} else if n.Parent.Role == syntax.Other && len(n.Parent.Items()) > 1 && n.Parent.Child("name") == n && n.Parent.Field == "body" {
		d.Node = n // one of a list of plain names
	} else if value := d.Value(); kind == Value && value.Is(syntax.Function) {
		d.Kind, d.Function = Function, value
	} else if kind == Value && (inFunction(n) && !l.Fields.Holds(f.Tree, n) || f.Binding(d.Name) != nil) {
		return nil
	}
	if l.Owner != nil {
		d.Owner = l.Owner(f.Tree, n)
	}
	if d.Owner == "" && (l.Fields.Holds(f.Tree, n) || !inFunction(d.Node)) {
		if owners := f.ownersAround(d.Node); len(owners) > 0 {
			d.Owner = owners[0]
		}
	}
	return d
}

// ownersAround names the types that code at n is part of, innermost first.
func (f *File) ownersAround(n *syntax.Node) []string {
	var owners []string
	for at := n.Parent; at != nil; at = at.Parent {
		name := ""
		if at.Is(syntax.Class) || f.Language.Owners.Holds(f.Tree, at) {
			name = LastWord(f.Text(at.Name()))
		} else if at.Is(syntax.Function) && f.Language.Owner != nil && at.Name() != nil {
			last := at.Name()
			for last.Is(syntax.Member) && last.Name() != nil {
				last = last.Name()
			}
			name = f.Language.Owner(f.Tree, last)
		}
		if name != "" {
			owners = append(owners, name)
		}
	}
	return owners
}

// space names the innermost namespace or package of a definition.
func (d *Definition) space() string {
	if space := d.File.Language.Spaces.Above(d.File.Tree, d.At); space != nil {
		return LastWord(d.File.Text(space.Name()))
	}
	return LastWord(d.File.Package)
}
