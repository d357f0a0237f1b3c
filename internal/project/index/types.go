package index

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/darn/darn/internal/lang"
	"github.com/darn/darn/internal/syntax"
)

// A Type is a class, whether a value is the class itself or one of its objects. The zero Type is unknown.
type Type struct {
	// Home is that of the File which declares it.
	Home, Name string
	// Foreign says that it comes from outside the project.
	Foreign bool
}

var foreign = Type{Foreign: true}

// OwnerOf returns the type that d is a member of.
func (x *Index) OwnerOf(d *Definition) Type {
	if d.File.Named(d.Owner) == nil {
		if owner := x.typeNamed(d.File, d.Owner); owner.Name != "" {
			return owner
		}
	}
	return Type{Home: d.File.Home(), Name: d.Owner}
}

// TypeAround returns the type that the code at n is part of.
func (x *Index) TypeAround(f *File, n *syntax.Node) Type {
	if owners := f.ownersAround(n); len(owners) > 0 {
		return x.typeNamed(f, owners[0])
	}
	return Type{}
}

// typeNamed returns the type that a name stands for in f.
func (x *Index) typeNamed(f *File, name string) Type {
	declared := name
	binding := f.Binding(name)
	if binding != nil {
		declared = cmp.Or(binding.Name, name)
	} else if slices.ContainsFunc(f.Named(name), hasMembers) {
		return Type{Home: f.Home(), Name: name}
	}
	all := slices.DeleteFunc(x.Definitions(f.Language, declared), func(d *Definition) bool { return !hasMembers(d) })
	for _, d := range all {
		if x.sees(f, name, d) {
			return Type{Home: d.File.Home(), Name: d.Name}
		}
	}
	switch {
	case len(name) == 1 || slices.Contains(f.Language.Vague, name):
	case len(all) == 0:
		return foreign
	case len(all) == 1 && binding == nil:
		return Type{Home: all[0].File.Home(), Name: name}
	}
	return Type{}
}

func hasMembers(d *Definition) bool {
	return d.Kind == Class || d.File.Language.Owners.Holds(d.File.Tree, d.Node) ||
		d.Kind == Function && d.Owner == "" && strings.Contains(d.File.File.Text, d.Name+".prototype")
}

// Ancestors returns t and all that it extends, nearest first.
func (x *Index) Ancestors(l *lang.Following, t Type) []Type {
	line, known := x.ancestors[t]
	if known || t.Name == "" {
		return line
	}
	line = []Type{t}
	x.ancestors[t] = line // a cycle ends here
	for _, d := range x.Definitions(l, t.Name) {
		if d.Kind != Class || d.File.Home() != t.Home {
			continue
		}
		for _, base := range x.basesOf(d) {
			if base.Foreign {
				line = append(line, base)
			}
			line = append(line, x.Ancestors(l, base)...)
		}
	}
	x.ancestors[t] = line
	return line
}

func (x *Index) basesOf(d *Definition) (bases []Type) {
	f := d.File
	for _, list := range f.Language.Bases.Find(f.Tree, d.Node) {
		if owners := f.ownersAround(list); len(owners) > 0 && owners[0] != d.Name {
			continue
		}
		for _, written := range strings.Split(typeArguments.ReplaceAllString(f.Text(list), ""), ",") {
			for _, name := range qualifiedName.FindAllString(written, -1) {
				// Keywords such as "extends" are no name of any node.
				if len(f.Uses(LastWord(name))) > 0 {
					bases = append(bases, x.typeWritten(f, name))
				}
			}
		}
	}
	return bases
}

var (
	typeArguments = regexp.MustCompile(`<[^<>]*>|\[[^\[\]]*\]`)
	qualifiedName = regexp.MustCompile(`\[\]|[\pL_][\pL\d_]*(?:(?:\.|::|\\)[\pL_][\pL\d_]*)*`)
)

// typeWritten returns the type that an annotation names, looking through wrappers.
func (x *Index) typeWritten(f *File, text string) Type {
	names := slices.DeleteFunc(qualifiedName.FindAllString(text, -1), func(name string) bool {
		return slices.Contains(f.Language.Wrappers, cmp.Or(LastWord(name), name))
	})
	switch {
	case len(names) == 0 || len(names) > 1 && strings.ContainsAny(text, "|&{") || names[0] == "Union":
		return Type{}
	case slices.Contains(names, "[]"):
		return foreign
	}
	name := LastWord(names[0])
	if binding := f.Binding(Words(names[0])[0]); binding != nil && name != names[0] {
		for _, d := range x.Definitions(f.Language, name) {
			if d.Kind == Class && x.supplies(f, binding.Module, name, d, 0) {
				return Type{Home: d.File.Home(), Name: name}
			}
		}
		if x.IsForeign(f, binding) {
			return foreign
		}
	}
	return x.typeNamed(f, name)
}

// IsForeign reports whether an import is known to come from outside the project.
func (x *Index) IsForeign(f *File, i *lang.Import) bool {
	return !strings.HasPrefix(i.Module, ".") && !strings.HasPrefix(f.Package, i.Module) && x.Modules(f, i.Module) == nil &&
		!slices.ContainsFunc(x.paths, func(path string) bool { return strings.Contains("/"+path, "/"+LastWord(i.Module)+"/") })
}

// Members returns the definitions of a name on t and its ancestors, nearest first.
func (x *Index) Members(l *lang.Following, t Type, name string) []*Definition {
	var found []*Definition
	all := x.Definitions(l, name)
	for _, owner := range x.Ancestors(l, t) {
		for _, d := range all {
			if d.Owner != "" && d.Owner == owner.Name && x.OwnerOf(d) == owner {
				found = append(found, d)
			}
		}
	}
	return found
}

// AllMembers returns what t and its ancestors declare.
func (x *Index) AllMembers(l *lang.Following, t Type) []*Definition {
	var found []*Definition
	for _, owner := range x.Ancestors(l, t) {
		for _, f := range x.Mentioning(l, owner.Name) {
			for _, d := range f.Definitions() {
				if d.Owner == owner.Name && f.Home() == owner.Home {
					found = append(found, d)
				}
			}
		}
	}
	return found
}

// Constructors returns those of the nearest of t's ancestors that has any.
func (x *Index) Constructors(l *lang.Following, t Type) []*Definition {
	name := t.Name
	if len(l.Constructors) > 0 {
		name = l.Constructors[0]
	}
	var found []*Definition
	for _, owner := range x.Ancestors(l, t) {
		for _, f := range x.Mentioning(l, owner.Name) {
			for _, d := range f.Named(name) {
				if d.Owner == owner.Name && f.Home() == owner.Home && d.IsConstructor() {
					found = append(found, d)
				}
			}
		}
		if found != nil {
			break
		}
	}
	return found
}

// TypeOf returns the type of an expression: from the language's own checker if
// it has one, or else from annotations, constructors and what callers pass.
func (x *Index) TypeOf(f *File, n *syntax.Node) Type {
	if n == nil {
		return Type{}
	}
	t, known := x.types[n]
	if !known {
		x.types[n] = Type{} // a cycle ends here
		if t = x.checked(f, n); t == (Type{}) {
			t = x.inferred(f, n.Bare())
		}
		x.types[n] = t
	}
	return t
}

func (x *Index) checked(f *File, n *syntax.Node) Type {
	if f.Language.Checker == nil || x.Text(f.Path) != f.File {
		return Type{}
	}
	if x.checkers[f.Language] == nil {
		x.checkers[f.Language] = f.Language.Checker(x.sources())
	}
	name, path := x.checkers[f.Language](f.Path, n.Span)
	if declaring := x.File(path); declaring != nil {
		return Type{Home: declaring.Home(), Name: name}
	}
	return Type{Foreign: name != ""}
}

func (x *Index) inferred(f *File, n *syntax.Node) Type {
	l := f.Language
	isSuper := slices.Contains(l.Supers, f.Text(n))
	if isSuper || slices.Contains(l.Selves, f.Text(n)) {
		line := x.Ancestors(l, x.TypeAround(f, n))
		if isSuper && len(line) > 0 {
			line = line[1:]
		}
		return cmp.Or(line[:min(len(line), 1)]...)
	}
	switch items := n.Items(); {
	case n.Is(syntax.String, syntax.Number, syntax.Boolean, syntax.Comprehension):
		return foreign
	case n.Child("type") != nil:
		return x.typeWritten(f, f.Text(n.Child("type")))
	case n.Is(syntax.List):
		return x.expected(f, n)
	case n.Is(syntax.Call) && slices.Contains(l.Makers, f.Callee(n)):
		return x.TypeOf(f, n.Receiver())
	case n.Is(syntax.Unary) || n.Is(syntax.Other) && len(n.Children) > 1 && !n.Children[0].Named && len(items) > 0 && f.nameIn(n) == nil:
		return x.TypeOf(f, n.Operand()) // such as await, new or &
	}
	if use := f.nameIn(n); use != nil {
		return x.typeOfUse(use)
	}
	return Type{}
}

// expected returns the type that is declared for a literal by where it stands.
func (x *Index) expected(f *File, n *syntax.Node) Type {
	holder := n.Parent
	if holder.Is(syntax.Return) {
		holder = n.Inside(syntax.Function)
	} else if holder.Field == "declarator" {
		holder = holder.Parent
	}
	if written := writtenType(holder); written != nil {
		return x.typeWritten(f, f.Text(written))
	}
	if f.Language.Owners.Holds(f.Tree, holder) && !inFunction(holder) {
		return Type{Home: f.Home(), Name: f.Text(holder.Name())}
	}
	return Type{}
}

func writtenType(n *syntax.Node) *syntax.Node {
	return cmp.Or(n.Child("type"), n.Child("return_type"), n.Child("result"))
}

// typeOfUse returns the type of what a name holds, or of what calling it gives.
func (x *Index) typeOfUse(u *Use) Type {
	f := u.File
	if v := f.Local(u.Node); v != nil {
		return x.typeOfVariable(f, v)
	}
	meanings := []*Definition{u.Definition}
	if u.Form != Declared {
		meanings = x.Meanings(u)
	}
	for _, d := range meanings {
		if hasMembers(d) {
			return Type{Home: d.File.Home(), Name: d.Name}
		}
	}
	if len(meanings) > 0 {
		var types []Type
		for _, d := range meanings {
			types = append(types, x.typeOfDefinition(d))
		}
		return agreed(types)
	}
	if binding := f.Binding(u.Name); u.Form == Bare && binding != nil && x.IsForeign(f, binding) {
		return foreign
	}
	if v := f.Resolve(u.Node); v != nil && u.Form == Bare {
		return x.typeOfVariable(f, v)
	}
	// What a library's module gives is its own; what its objects hold may be the project's.
	if x.modulesAt(f, u.Receiver) != nil && x.TypeOf(f, u.Receiver).Foreign {
		return foreign
	}
	return Type{}
}

func (x *Index) typeOfDefinition(d *Definition) Type {
	f := d.File
	if written := cmp.Or(writtenType(d.Function), writtenType(d.Node), writtenType(d.Node.Parent)); written != nil && !d.Node.Parent.Is(syntax.Function) {
		if d.Owner != "" && slices.Contains(f.Language.Selves, LastWord(f.Text(written))) {
			return x.OwnerOf(d)
		}
		if t := x.typeWritten(f, f.Text(written)); t != (Type{}) {
			return t
		}
	}
	if d.Kind != Function {
		return x.TypeOf(f, d.Value())
	}
	var types []Type
	for _, value := range Returned(d.Function) {
		types = append(types, x.TypeOf(f, value))
	}
	return agreed(types)
}

// Returned returns the expressions that a function returns.
func Returned(function *syntax.Node) (values []*syntax.Node) {
	for n := range function.Walk() {
		if n.Is(syntax.Return) && n.Inside(syntax.Function) == function && n.Operand() != nil {
			values = append(values, n.Operand().Bare())
		}
	}
	// Some functions give their last expression.
	if body := function.Child("body"); values == nil && body != nil {
		if statements := body.Statements(); !body.Is(syntax.Block) {
			values = append(values, body.Bare())
		} else if len(statements) > 0 && statements[len(statements)-1].Is(syntax.Call, syntax.List, syntax.Identifier, syntax.Binary, syntax.String, syntax.Index) {
			values = append(values, statements[len(statements)-1])
		}
	}
	return values
}

// agreed returns the one type among those that are known, or else the unknown one.
func agreed(types []Type) Type {
	if types = slices.Compact(slices.DeleteFunc(types, func(t Type) bool { return t == Type{} })); len(types) == 1 {
		return types[0]
	}
	return Type{}
}

func (x *Index) typeOfVariable(f *File, v *syntax.Variable) Type {
	if t := x.typeWritten(f, v.Type); t != (Type{}) {
		return t
	}
	if !v.Parameter {
		return x.TypeOf(f, v.Value)
	}
	name := v.Scope.Name()
	if name == nil {
		return Type{}
	}
	d := f.definitionAt(name)
	if d == nil || d.Kind != Function || len(x.Mentions(cmp.Or(d.calledAs(), d.Name))) > maxCallerFiles {
		return Type{}
	}
	parameters := d.Parameters()
	at := slices.IndexFunc(parameters, func(p Parameter) bool { return p.Node.Contains(v.Node.Span) })
	var types []Type
	for _, call := range x.Calls(d) {
		if bound, fits := Bind(parameters, call.Passed()); fits && at >= 0 && bound[at] != nil {
			types = append(types, x.TypeOf(call.File, bound[at].Value))
		}
	}
	return agreed(types)
}

// maxCallerFiles bounds the files that are parsed to learn what a parameter is given.
const maxCallerFiles = 20
