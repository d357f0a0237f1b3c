package follow

import (
	"fmt"
	"slices"

	"github.com/darn/darn/internal/lang"
	"github.com/darn/darn/internal/project/index"
	"github.com/darn/darn/internal/syntax"
)

// carryResult mends the callers of a function that now gives a promise, or more than it did.
func (d *draft) carryResult(w *work, c change) {
	language := c.is.File.Language
	if c.was.Kind != index.Function || c.is.Kind != index.Function || c.is.IsConstructor() {
		return
	}
	if language.MakeAsync != nil && !lang.IsAsync(c.was.Function) && lang.IsAsync(c.is.Function) && !index.HasWord(c.is.File.Text(c.is.Function), "yield") {
		d.await(w, c.is, fmt.Sprintf("your making `%s` async", c.is.Name), 0)
	}
	parts, now := partsGiven(c), d.current(c.is)
	if parts == nil || now == nil || language.Receive == nil {
		return
	}
	j := d.judge(w, now, now.Name, now.Name)
	for _, u := range d.x.Calls(now) {
		value := u.Call
		if value.Parent.Children[0].Kind == "await" {
			value = value.Parent
		}
		statement := statementOf(value)
		ignored := statement.Bare() == value || statement.Operand() == value && statement.Is(syntax.Other)
		if w.wrote(u.File, statement) || d.edited(u.File, statement) || ignored && language.Results == nil || u.Name == now.Name && !j.accepts(u) {
			continue
		}
		if edits := language.Receive(u.File.Tree, value, parts); len(edits) > 0 {
			d.edit(u.File, u.Node, edits...)
		} else {
			d.leave(u.File, u.Node)
		}
	}
	d.carries(fmt.Sprintf("your change to the result of `%s`", c.is.Name), c.is.Name)
}

// edited reports whether an earlier round has mended the code at n.
func (d *draft) edited(f *index.File, n *syntax.Node) bool {
	return slices.Contains(d.failure.mended, d.placeOf(f, n))
}

// maxCallers bounds how far up the callers a promise is carried.
const maxCallers = 6

// await has the callers of a function wait for it, which makes them async in their turn.
func (d *draft) await(w *work, function *index.Definition, does string, depth int) {
	now := d.current(function)
	if now == nil || depth > maxCallers {
		return
	}
	calls, j := d.x.Calls(now), d.judge(w, now, now.Name, now.Name)
	if slices.ContainsFunc(calls, func(u *index.Use) bool {
		return d.isSource(u.File.Path) && lang.IsAwaited(u.File.Tree, u.Call) && !w.wrote(u.File, u.Call.Parent) && d.x.Refers(u, now) == index.Yes
	}) {
		return // it gave a promise before
	}
	var callers []*index.Definition
	for _, u := range calls {
		f, caller := u.File, u.Call.Inside(syntax.Function)
		isPassedOn := u.Call.Parent.Field == "arguments" && (w.wrote(f, u.Call.Parent.Parent) || d.isTest(f.Path) && f.Callee(u.Call.Parent.Parent) == "run")
		if lang.IsAwaited(u.File.Tree, u.Call) || isPassedOn || u.Name == now.Name && !j.accepts(u) {
			continue
		}
		if caller == nil {
			d.leave(f, u.Node)
			continue
		}
		if !lang.IsAsync(caller) {
			// Whoever takes a callback may not wait for it.
			var named *index.Use
			if name := caller.Name(); name != nil {
				named = f.UseAt(name)
			}
			async := f.Language.MakeAsync(f.Tree, caller)
			if async == nil || (named == nil || named.Definition == nil) && !d.isTest(f.Path) {
				d.leave(f, u.Node)
				continue
			}
			if d.support(f, async...) && named != nil && named.Definition != nil {
				callers = append(callers, named.Definition)
			}
		}
		d.edit(f, u.Node, lang.Await(u.Call)...)
	}
	d.carries(does, now.Name)
	for _, caller := range callers {
		d.await(w, caller, does, depth+1)
	}
}

// partsGiven returns what a function gives now, if that is what it gave before and more.
func partsGiven(c change) []lang.Part {
	if results := c.is.File.Language.Results; results != nil {
		return partsAmong(results(c.was.File.Tree, c.was.Function), results(c.is.File.Tree, c.is.Function), true)
	}
	was, is := index.Returned(c.was.Function), index.Returned(c.is.Function)
	if len(was) == 0 || len(is) == 0 || slices.ContainsFunc(is, func(n *syntax.Node) bool { return len(entriesOf(n)) < 2 }) {
		return nil
	}
	before, after := was[len(was)-1], entriesOf(is[len(is)-1])
	old := []string{squeezed(c.was.File.Text(before))}
	var values, keys []string
	for _, entry := range after {
		key, value := keyOf(c.is.File, entry)
		text := squeezed(c.is.File.Text(value))
		if v := c.is.File.Local(value); v != nil && text != old[0] && squeezed(c.is.File.Text(v.Value)) == old[0] {
			text = old[0]
		}
		keys, values = append(keys, key), append(values, text)
	}
	if entries := entriesOf(before); len(entries) > 1 && !slices.Contains(values, old[0]) {
		if keys[0] != "" {
			return nil // a record with one more key serves its old callers
		}
		old = textsOf(c.was.File, entries)
	}
	parts := partsAmong(old, values, false)
	for i := range parts {
		parts[i].Key = keys[i]
	}
	return parts
}

func entriesOf(n *syntax.Node) []*syntax.Node {
	if n.Is(syntax.List) {
		return n.Items()
	}
	if n.Parent.Is(syntax.Return) && n.Kind == "argument_list" {
		return n.Items()
	}
	return nil
}

// keyOf splits an entry of a literal. The key is empty in a plain list.
func keyOf(f *index.File, entry *syntax.Node) (key string, value *syntax.Node) {
	if items := entry.Items(); len(items) == 2 && f.Language.Keys.Holds(f.Tree, items[0]) {
		key, _ = f.NameOf(items[0])
		return key, items[1]
	}
	if f.Language.Shorthands.Holds(f.Tree, entry) {
		return f.Text(entry), entry
	}
	return "", entry.Bare()
}

// partsAmong marks the old things among the new, or returns nil unless they are all there, in order, with more.
func partsAmong(old, all []string, typed bool) (parts []lang.Part) {
	if len(all) <= len(old) {
		return nil
	}
	for _, thing := range all {
		part := lang.Part{Old: len(old) > 0 && old[0] == thing}
		if typed {
			part.Type = thing
		}
		if part.Old {
			old = old[1:]
		}
		parts = append(parts, part)
	}
	if len(old) > 0 {
		return nil
	}
	return parts
}
