package follow

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/aymanbagabas/go-udiff/lcs"

	"github.com/darn/darn/internal/lang"
	"github.com/darn/darn/internal/project/index"
	"github.com/darn/darn/internal/source"
	"github.com/darn/darn/internal/syntax"
)

// A signature is how the parameters of a function changed.
type signature struct {
	change
	was, is []index.Parameter
	// from gives, for each of is, its place in was or -1.
	from []int
}

func signatureOf(c change) signature {
	s := signature{change: c, was: c.was.Parameters(), is: c.is.Parameters()}
	for _, p := range s.is {
		s.from = append(s.from, slices.IndexFunc(s.was, func(old index.Parameter) bool {
			return old.Rest == p.Rest && (p.Rest && old.KeywordOnly == p.KeywordOnly || !p.Rest && old.Name == p.Name && p.Name != "")
		}))
	}
	// What follows the same neighbour was only renamed, if it has the same type or the count is the same.
	for i, p := range s.is {
		at := 0
		if i > 0 {
			at = s.from[i-1] + 1
		}
		if s.from[i] < 0 && (i == 0 || at > 0) && at < len(s.was) && !slices.Contains(s.from, at) && s.was[at].Rest == p.Rest &&
			(len(s.was) == len(s.is) || s.was[at].Type == p.Type && (!p.Optional || s.was[at].Optional)) {
			s.from[i] = at
		}
	}
	return s
}

// breaks reports whether a call that was right may now be wrong.
func (s signature) breaks() bool {
	for i, p := range s.is {
		if i >= len(s.was) {
			if !p.Optional {
				return true
			}
		} else if old := s.was[i]; s.from[i] != i || old.KeywordOnly != p.KeywordOnly || old.Optional && !p.Optional ||
			old.Name != p.Name && s.change.is.File.Language.Keyword != "" {
			return true
		}
	}
	return len(s.is) < len(s.was)
}

// awaitsAny reports whether a call that is still valid has something new to pass for a new parameter.
func (s signature) awaitsAny(w *work, u *index.Use) bool {
	for i, p := range s.is {
		if s.from[i] < 0 && w.hasNew(u, p.Name) {
			return true
		}
	}
	return false
}

// hasNew reports whether the user has just given the caller a variable of that name, and has not used it.
func (w *work) hasNew(call *index.Use, name string) bool {
	f := call.File
	return slices.ContainsFunc(f.Visible(call.Call), func(v *syntax.Variable) bool {
		return strings.TrimLeft(v.Name, f.Language.Sigils) == name && v.Parameter && w.wrote(f, v.Scope.ParameterList()) &&
			!slices.ContainsFunc(f.Uses(v.Name), func(u *index.Use) bool { return u.Node != v.Node && f.Local(u.Node) == v })
	})
}

func (d *draft) carrySignature(w *work, c change) {
	if c.was.Kind != index.Function || c.is.Kind != index.Function {
		return
	}
	s := signatureOf(c)
	if !s.breaks() && len(s.is) == len(s.was) {
		return
	}
	does := fmt.Sprintf("your change to the parameters of `%s`", c.is.Name)
	name := c.is.Name
	if c.is.IsConstructor() {
		does, name = fmt.Sprintf("your change to the parameters of `%s`", c.is.Owner), c.is.Owner
	} else if now := d.current(c.is); now != nil {
		j := d.judge(w, now, name, name)
		for _, u := range d.x.Uses(now.File.Language, name) {
			if u.Form == index.Declared && u.Definition.At != now.At && u.Definition.Kind == index.Function && j.accepts(u) {
				d.redeclare(w, s, u.Definition)
			}
		}
		d.carries(does, name)
	}
	now := d.current(c.is)
	if now == nil {
		return
	}
	var missed, done []*index.Use
	for _, u := range d.x.Calls(now) {
		_, fitted := index.Bind(s.was, passed(u, now))
		_, fits := index.Bind(s.is, passed(u, now))
		switch {
		case fits && w.wrote(u.File, u.Call):
			done = append(done, u)
		case fits && d.edited(u.File, u.Node), d.callsOther(u, now):
		case fitted && !d.hasOverloadFor(u, now) && (s.breaks() || s.awaitsAny(w, u)):
			missed = append(missed, u)
		}
	}
	j := d.judge(w, now, now.Name, now.Name)
	for _, u := range done {
		j.receivers = append(j.receivers, u.File.Text(u.Receiver))
	}
	for _, u := range missed {
		if now.IsConstructor() || u.Name != now.Name || j.accepts(u) {
			d.recall(w, s, u, passed(u, now), done)
		}
	}
	d.carries(does, name)
}

// passed returns a call's arguments, less the object that is handed to a method through its class.
func passed(u *index.Use, function *index.Definition) []index.Argument {
	arguments, selves := u.Passed(), u.File.Language.Selves
	if own := function.Function.ParameterList().Items(); len(arguments) > 0 && len(own) > 0 && slices.Contains(selves, function.File.Text(own[0])) &&
		u.Receiver != nil && unicode.IsUpper(rune(strings.TrimLeft(index.LastWord(u.File.Text(u.Receiver))+" ", "_")[0])) && slices.Contains(selves, u.File.Text(arguments[0].Node)) {
		return arguments[1:]
	}
	return arguments
}

// callsOther reports whether a call runs a related method that still takes what it passes.
func (d *draft) callsOther(u *index.Use, function *index.Definition) bool {
	members := d.x.Members(u.File.Language, d.x.TypeOf(u.File, u.Receiver), function.Name)
	if function.IsConstructor() || len(members) == 0 || members[0].Owner == function.Owner || members[0].Function == nil {
		return false
	}
	_, fits := index.Bind(members[0].Parameters(), passed(u, members[0]))
	return fits && len(members[0].Parameters()) != len(function.Parameters())
}

func (d *draft) hasOverloadFor(u *index.Use, function *index.Definition) bool {
	return u.File.Language.Overloads && slices.ContainsFunc(function.File.Named(function.Name), func(other *index.Definition) bool {
		_, fits := index.Bind(other.Parameters(), u.Passed())
		return fits && other.Kind == index.Function && other.Owner == function.Owner && other.IsPrototype() == function.IsPrototype() && other.At != function.At
	})
}

// redeclare gives an override or a prototype the new parameters.
func (d *draft) redeclare(w *work, s signature, other *index.Definition) {
	f, own, list := other.File, other.Parameters(), other.Function.ParameterList()
	if len(own) != len(s.was) || list == nil || w.wrote(f, list) {
		return
	}
	sameNames := true
	for i, p := range own {
		if f.Language.Overloads && squeezed(p.Type) != squeezed(s.was[i].Type) {
			return
		}
		at := slices.Index(s.from, i)
		if used := index.HasWord(f.Text(other.Function.Body()), p.Name); used && at < 0 {
			d.leave(f, other.At)
			return
		} else if used && s.is[at].Name != p.Name {
			sameNames = false
		}
	}
	from := s.change.is
	if sameNames && (!f.Language.Overloads || !slices.ContainsFunc(slices.Concat(own, s.is), func(p index.Parameter) bool { return p.Default != "" })) {
		if l, ok := d.borrow(from.File, []*syntax.Node{from.Function.ParameterList()}, nil, f, list); ok {
			d.edit(f, other.At, append(l.imports, list.Replace(l.text))...)
		}
		return
	}
	var nodes []*syntax.Node
	var texts []string
	for _, p := range own {
		nodes = append(nodes, p.Node)
	}
	for i, p := range s.is {
		if s.from[i] >= 0 {
			texts = append(texts, f.Text(own[s.from[i]].Node))
		} else if text, _, _ := strings.Cut(from.File.Text(p.Node), "="); f.Language.Overloads {
			texts = append(texts, strings.TrimSpace(text)) // a default is written once
		} else {
			texts = append(texts, from.File.Text(p.Node))
		}
	}
	if len(slices.Compact(slices.Clone(nodes))) == len(nodes) {
		d.edit(f, other.At, relist(f, list, nodes, texts)...)
	}
}

// recall rewrites a call for the new parameters.
func (d *draft) recall(w *work, s signature, u *index.Use, arguments []index.Argument, done []*index.Use) {
	f, language := u.File, u.File.Language
	bound, _ := index.Bind(s.was, arguments)
	var positional, added, skipped []string
	var imports []source.Edit
	keywords := map[*syntax.Node]string{}
	for i, p := range s.is {
		var a *index.Argument
		if s.from[i] >= 0 {
			a = bound[s.from[i]]
		}
		var value string
		switch {
		case p.Rest:
			for k, other := range arguments {
				if a == nil || a != &arguments[k] && slices.Contains(bound, &arguments[k]) || (other.Keyword != "") != p.KeywordOnly {
					continue
				}
				if keywords[other.Node] = f.Text(other.Node); other.Keyword == "" {
					positional = append(positional, f.Text(other.Node))
				}
			}
			continue
		case a != nil && a.Keyword != "" && (p.KeywordOnly || language.ByName):
			keywords[a.Node] = strings.Replace(f.Text(a.Node), a.Keyword, p.Name, 1)
			skipped = append(skipped, "")
			continue
		case a != nil && p.KeywordOnly && p.Default == f.Text(a.Value):
			continue
		case a != nil:
			value = f.Text(a.Value)
		case p.Optional && (s.from[i] >= 0 || !w.hasNew(u, p.Name)):
			skipped = append(skipped, p.Default)
			continue
		default:
			values := d.valuesFor(w, s, i, u, bound, done)
			if len(values) == 0 {
				d.leave(f, u.Node)
				return
			}
			l := values[d.choose(len(values))]
			value, imports = l.text, append(imports, l.imports...)
		}
		switch {
		case p.KeywordOnly || language.ByName && (len(skipped) > 0 || a == nil && isNamedIn(done, p.Name)):
			added, skipped = append(added, p.Name+language.Keyword+value), append(skipped, "")
		case slices.Contains(skipped, ""):
			d.leave(f, u.Node)
			return
		default:
			positional, skipped = append(append(positional, skipped...), value), nil
		}
	}
	var nodes []*syntax.Node
	for _, a := range arguments {
		if nodes = append(nodes, a.Node); a.Keyword != "" && keywords[a.Node] != "" {
			positional = append(positional, keywords[a.Node])
		}
	}
	edits := relist(f, u.Arguments, nodes, append(positional, added...))
	if u.Arguments == nil && len(positional)+len(added) > 0 {
		edits = []source.Edit{cmp.Or(u.Call.CalleeName(), u.Call).Append("(" + strings.Join(append(positional, added...), ", ") + ")")}
	}
	if len(edits) > 0 {
		d.edit(f, u.Node, append(edits, imports...)...)
	}
}

func isNamedIn(calls []*index.Use, keyword string) bool {
	return slices.ContainsFunc(calls, func(u *index.Use) bool {
		return slices.ContainsFunc(u.Passed(), func(a index.Argument) bool { return a.Keyword == keyword })
	})
}

// relist returns the edits that turn the entries of a list into texts. It leaves
// alone those that stay, and the layout between them.
func relist(f *index.File, list *syntax.Node, entries []*syntax.Node, texts []string) (edits []source.Edit) {
	if list == nil {
		return nil
	}
	if len(entries) == 0 {
		if len(texts) == 0 {
			return nil
		}
		if others := list.Items(); len(others) > 0 && f.Text(others[0]) != "void" && !strings.HasPrefix(f.Text(others[0]), "&") {
			return []source.Edit{others[len(others)-1].Append(", " + strings.Join(texts, ", "))}
		}
		return []source.Edit{{Start: list.Start + 1, End: list.End - 1, New: strings.Join(texts, ", ")}}
	}
	var old []string
	for _, n := range entries {
		old = append(old, f.Text(n))
	}
	last, comma := entries[len(entries)-1], ", "
	if f.File.Line(last.Start) > f.File.Line(list.Start) && strings.HasPrefix(strings.TrimSpace(f.File.LineText(f.File.Line(last.Start))), strings.SplitN(f.Text(last), "\n", 2)[0]) {
		comma = "," + f.File.Newline() + f.File.Indent(last.Start)
	}
	for _, run := range lcs.DiffLines(old, texts) {
		text := strings.Join(texts[run.ReplStart:run.ReplEnd], comma)
		switch {
		case run.Start == len(entries):
			edits = append(edits, last.Append(comma+text))
		case run.Start == run.End:
			edits = append(edits, entries[run.Start].Prepend(text+comma))
		case text != "":
			edits = append(edits, source.Edit{Start: entries[run.Start].Start, End: entries[run.End-1].End, New: text})
		case run.End < len(entries):
			edits = append(edits, source.Edit{Start: entries[run.Start].Start, End: entries[run.End].Start})
		case run.Start > 0:
			edits = append(edits, source.Edit{Start: entries[run.Start-1].End, End: last.End})
		case len(list.Items()) == len(entries) && list.Start < entries[0].Start:
			edits = append(edits, source.Edit{Start: list.Start + 1, End: list.End - 1})
		default:
			edits = append(edits, lang.Without(f.Tree, &syntax.Node{Span: source.Span{Start: entries[0].Start, End: last.End}}))
		}
	}
	return edits
}
