package follow

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/darn/darn/internal/lang"
	"github.com/darn/darn/internal/project/index"
	"github.com/darn/darn/internal/source"
	"github.com/darn/darn/internal/syntax"
)

// carryToParameters finishes a change that has reached the body of a function and
// its callers, but not its heading: they pass, and it uses, what it does not take.
func (d *draft) carryToParameters(w *work, c change) {
	function := d.current(c.is)
	if function == nil || function.Kind != index.Function || function.Function.ParameterList() == nil || function.Function.Body() == nil || !d.isSource(function.File.Path) {
		return
	}
	free := d.freeNames(function, c.was)
	if free == nil {
		return
	}
	f, parameters, calls := function.File, function.Parameters(), d.x.Calls(function)
	var nodes []*syntax.Node
	var texts []string
	for _, p := range parameters {
		nodes, texts = append(nodes, p.Node), append(texts, f.Text(p.Node))
	}
	if len(slices.Compact(slices.Clone(nodes))) < len(nodes) {
		nodes = slices.Compact(nodes) // names that share a type
		texts = slices.Compact(texts)
	}
	var added []string
	var imports []source.Edit
	for _, name := range free {
		call, at := d.passing(w, name, len(free) == 1, function, calls)
		if call == nil {
			continue
		}
		argument := passed(call, function)[at]
		omitted := slices.ContainsFunc(calls, func(u *index.Use) bool {
			_, fits := index.Bind(parameters, passed(u, function))
			return fits
		})
		l, ok := d.parameterFor(w, name, function, call, argument, omitted)
		if !ok {
			d.leave(f, function.At)
			return
		}
		place := len(texts)
		if argument.Keyword == "" && at-len(added) < len(parameters) {
			place = slices.Index(texts, f.Text(parameters[max(0, at-len(added))].Node))
		} else if i := slices.IndexFunc(parameters, func(p index.Parameter) bool { return p.Rest && p.KeywordOnly }); i >= 0 {
			place--
		}
		texts, added, imports = slices.Insert(texts, place, l.text), append(added, name), append(imports, l.imports...)
	}
	if added != nil {
		d.edit(f, function.At, append(relist(f, function.Function.ParameterList(), nodes, texts), imports...)...)
		d.carries(fmt.Sprintf("your new argument of `%s`", function.Name), append(added, function.Name, function.Owner)...)
	}
}

// freeNames returns the variables that a function has begun to use, and that nothing gives it.
func (d *draft) freeNames(function, was *index.Definition) (names []string) {
	f := function.File
	for n := range function.Function.Body().Walk() {
		if !n.Is(syntax.Identifier) || !f.IsReference(n) || f.Language.Locals != nil && !f.Language.Locals(f.Tree, n) || f.Local(n) != nil {
			continue
		}
		u := f.UseAt(n)
		if u == nil || u.Form != index.Bare && !f.Language.Shorthands.Holds(f.Tree, n) || slices.Contains(names, u.Name) || f.Binding(u.Name) != nil ||
			index.HasWord(was.File.Text(was.Node), u.Name) || slices.Contains(f.Language.Selves, u.Name) {
			continue
		}
		if !slices.ContainsFunc([]string{u.Name, function.Name, function.Owner}, func(word string) bool { return index.HasWord(d.failure.text, word) }) {
			continue
		}
		// Assigned to the field of its name, it would only be that field. Called, it is more likely the language's own.
		left, _ := n.Parent.Operands()
		fills := n.Parent.Is(syntax.Assignment) && left.Is(syntax.Member) && f.Text(left.Name()) == u.Name
		if (fills || f.Resolve(n) == nil && d.x.Meanings(u) == nil) && (u.Call == nil || d.failure.misses(f.Language, u.Name)) {
			names = append(names, u.Name)
		}
	}
	return names
}

// passing returns a call that gives a function more than it takes, and which of its arguments is for name.
func (d *draft) passing(w *work, name string, only bool, function *index.Definition, calls []*index.Use) (call *index.Use, at int) {
	parameters, plain := function.Parameters(), strings.TrimLeft(name, function.File.Language.Sigils)
	for _, u := range calls {
		arguments := passed(u, function)
		if _, fits := index.Bind(parameters, arguments); fits && len(arguments) <= len(parameters) || !w.wrote(u.File, u.Call) {
			continue
		}
		if at = slices.IndexFunc(arguments, func(a index.Argument) bool { return cmp.Or(a.Keyword, index.LastWord(u.File.Text(a.Value))) == plain }); at >= 0 {
			return u, at
		}
		if len(arguments) == len(parameters)+1 && (only || d.failure.misses(function.File.Language, name)) && arguments[len(parameters)].Keyword == "" {
			// It is the one without which the call is as it was, or else the last.
			at = slices.IndexFunc(arguments, func(a index.Argument) bool {
				return w.had(u.File, textWith(u.File, u.Call.Span, []source.Edit{lang.Without(u.File.Tree, a.Node)}))
			})
			if at < 0 {
				at = len(parameters)
			}
			return u, at
		}
	}
	return nil, 0
}

// parameterFor declares a parameter as the user did one of that name elsewhere, or else after what is passed for it.
func (d *draft) parameterFor(w *work, name string, function *index.Definition, call *index.Use, argument index.Argument, omitted bool) (loan, bool) {
	f := function.File
	var models []*index.Definition
	if caller := call.Call.Inside(syntax.Function); caller != nil {
		models = append(models, &index.Definition{File: call.File, Function: caller})
	}
	for _, c := range w.changes {
		models = append(models, c.is)
	}
	for _, model := range models {
		for _, p := range model.Parameters() {
			if model.File.Language != f.Language || p.Name != strings.TrimLeft(name, f.Language.Sigils) || omitted && !p.Optional && f.Language.Shorthands == nil {
				continue
			}
			l, ok := d.borrow(model.File, []*syntax.Node{p.Node}, nil, f, function.Function)
			// A default is copied only where something needs one.
			if !omitted && p.Default != "" && argument.Keyword == "" && !slices.ContainsFunc(function.Parameters(), func(own index.Parameter) bool { return own.Optional }) {
				l.text = strings.TrimRight(strings.TrimSuffix(l.text, p.Default), " =")
			}
			return l, ok
		}
	}
	written := ""
	if v := call.File.Resolve(argument.Value.Bare()); v != nil {
		written = v.Type
	}
	for _, field := range d.x.Members(f.Language, d.x.OwnerOf(function), name) {
		written = cmp.Or(field.File.Text(field.Node.Child("type")), written)
	}
	switch format := f.Language.Parameter; {
	case format == "":
		return loan{text: name}, !omitted || f.Language.Shorthands != nil
	case written != "" && !strings.HasSuffix(written, "[]") && !slices.Contains(f.Language.Vague, written):
		return loan{text: fmt.Sprintf(format, name, written)}, true
	}
	return loan{}, false
}

// carryRemoval takes a name that the user deleted out of the imports and exports that only list it.
func (d *draft) carryRemoval(gone *index.Definition) {
	language := gone.File.Language
	if gone.Owner != "" || isNested(gone) || d.x.Definitions(language, gone.Name) != nil {
		return
	}
	for _, u := range d.x.Uses(language, gone.Name) {
		switch f := u.File; {
		case d.x.Refers(u, gone) != index.Yes:
		case u.Form == index.Imported && !slices.ContainsFunc(f.Uses(u.Import.Local), func(other *index.Use) bool { return other.Form != index.Imported && !isListed(other) }):
			d.edit(f, u.Node, withoutImport(f, u.Import))
		case u.Form != index.Imported && isListed(u):
			d.edit(f, u.Node, lang.Without(f.Tree, u.Node))
		}
	}
	d.carries(fmt.Sprintf("your removal of `%s`", gone.Name), gone.Name)
}

// isListed reports whether a use is an entry of a list of exports.
func isListed(u *index.Use) bool {
	return u.File.Language.Exports.Holds(u.File.Tree, u.Node) || u.Form == index.Bare && u.Node.Is(syntax.String) && u.Node.Parent.Is(syntax.List) && u.Node.Inside(syntax.Type) == nil
}
