package follow

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"
	"unicode"

	"github.com/darn/darn/internal/lang"
	"github.com/darn/darn/internal/project/index"
	"github.com/darn/darn/internal/source"
	"github.com/darn/darn/internal/syntax"
)

// carryMove has the users of a definition find it where it is now.
func (d *draft) carryMove(w *work, c change) {
	was, language := c.was, c.was.File.Language
	if was.File.Path == c.is.File.Path && was.File.Home() == c.is.File.Home() && was.Owner == c.is.Owner {
		return
	}
	is := d.current(c.is)
	if is == nil || isNested(is) || d.isTest(is.File.Path) || is.Owner != "" && is.Owner == cmp.Or(w.renamed[was.Owner], was.Owner) {
		return
	}
	for _, u := range d.x.Uses(language, is.Name) {
		switch {
		case u.Form == index.Declared || d.x.Refers(u, was) != index.Yes:
		case was.Owner != "" || is.Owner != "":
			d.requalify(u, was, is)
		case language.Shared && was.File.Package == "" && is.File.Package == "":
			d.include(u, was, is)
		case u.Form == index.Imported && d.x.Refers(u, is) == index.Yes:
			d.export(is)
		case d.x.Refers(u, is) != index.Yes && !slices.ContainsFunc(d.x.Meanings(u), func(other *index.Definition) bool { return other.Owner == "" }):
			d.relocate(u, is)
		}
	}
	d.carries(fmt.Sprintf("your move of `%s` to %s", is.Name, cmp.Or(is.Owner, is.File.Path)), is.Name)
}

// relocate has a use stand for a definition in another module.
func (d *draft) relocate(u *index.Use, to *index.Definition) {
	f := u.File
	switch binding := f.Binding(u.Name); {
	case u.Form == index.Imported && f.Home() == to.File.Home():
		d.edit(f, u.Node, withoutImport(f, u.Import))
	case u.Form == index.Imported:
		d.export(to)
		d.reimport(f, u.Import, d.moduleFor(f, to.File, u.Import.Module), to.Name)
	case u.Form != index.Selected && binding != nil:
	case u.Form == index.Selected && f.Language.Shared && !f.Language.Qualifies:
		written := f.Text(u.Receiver)
		d.edit(f, u.Node, u.Receiver.Replace(written[:strings.IndexFunc(written, unicode.IsLetter)]+to.File.Package))
	default:
		written, imports, ok := d.reach(f, to, d.x.ModuleAt(f, u.Receiver))
		whole := u.Node
		if u.Form == index.Selected {
			whole = u.Node.Parent
		}
		if !ok {
			d.leave(f, u.Node)
		} else if f.Text(whole) == written {
			d.edit(f, u.Node, imports...)
		} else {
			d.edit(f, u.Node, append(imports, whole.Replace(written))...)
		}
	}
}

// include has a file that got a name by including its old file include the new one.
func (d *draft) include(u *index.Use, was, is *index.Definition) {
	includes := func(f, target *index.File) bool {
		return f != nil && (f.Path == target.Path || slices.ContainsFunc(f.Imports(), func(i lang.Import) bool { return f.Denotes(i.Module, target) }))
	}
	if f := u.File; includes(f, was.File) && !includes(f, is.File) && !includes(d.x.File(was.File.Path), is.File) {
		_, imports, _ := d.reach(f, is, "")
		d.edit(f, u.Node, imports...)
	}
}

// requalify mends the uses of a function or constant that left or joined a class, and needs no object.
func (d *draft) requalify(u *index.Use, was, is *index.Definition) {
	f, target := u.File, is
	if d.x.Refers(u, is) == index.Yes || u.Form != index.Bare && index.LastWord(f.Text(u.Receiver)) != was.Owner || d.x.Meanings(u) != nil {
		return
	}
	if is.Owner != "" {
		if target = cmp.Or(is.File.Named(is.Owner)...); target == nil {
			return
		}
	}
	written, imports, ok := d.reach(f, target, "")
	switch {
	case !ok || u.Form == index.Bare && (f.Binding(u.Name) != nil || f.Language.Package == nil && f.Language.Shared):
		d.leave(f, u.Node)
	case u.Form == index.Bare:
		d.edit(f, u.Node, append(imports, u.Node.Replace(strings.TrimSuffix(written+"."+is.Name, "."+target.Name)))...)
	case is.Owner == "":
		d.edit(f, u.Node, append(imports, source.Edit{Start: u.Receiver.Start, End: u.Span.End, New: written})...)
	default:
		d.edit(f, u.Node, append(imports, u.Receiver.Replace(written))...)
	}
}

// movedFiles pairs each deleted file with the one that has most of what it defined.
func (w *work) movedFiles() (moves []version) {
	for _, v := range w.versions {
		if v.old == nil || v.new != nil {
			continue
		}
		counts := map[*index.File]int{}
		for _, c := range w.changes {
			if c.was.File == v.old {
				if counts[c.is.File]++; counts[c.is.File] == len(v.old.Definitions())/2+1 {
					moves = append(moves, version{old: v.old, new: c.is.File})
				}
			}
		}
		// A file that defines nothing is known by its text.
		for _, other := range w.versions {
			if len(v.old.Definitions()) == 0 && other.old == nil && other.new != nil && other.new.File.Text == v.old.File.Text &&
				path.Base(other.new.Path) == path.Base(v.old.Path) {
				moves = append(moves, version{old: v.old, new: other.new})
				break
			}
		}
	}
	return moves
}

// carryFiles mends the imports of files that were moved or renamed, and those inside them.
func (d *draft) carryFiles(w *work) {
	for _, move := range w.movedFiles() {
		stem := stemOf(move.old.Path)
		names := []string{stem, path.Base(path.Dir(move.old.Path)), index.LastWord(move.old.Package)}
		var seen []*index.File
		for _, name := range names {
			for _, f := range d.x.Mentioning(move.old.Language, name) {
				if !slices.Contains(seen, f) {
					seen = append(seen, f)
					d.followFile(f, move)
				}
			}
		}
		if f := d.x.File(move.new.Path); f != nil && f.Language.Locates != nil {
			for _, i := range f.Imports() {
				if meant := d.x.Modules(move.old, i.Module); meant != nil && d.x.Modules(f, i.Module) == nil {
					d.respell(f, i, f.Language.Spell(f.Path, meant[0].Path, i.Module))
				}
			}
		}
		d.carries(fmt.Sprintf("your move of %s to %s", move.old.Path, move.new.Path), stem)
	}
}

func (d *draft) followFile(f *index.File, move version) {
	language := f.Language
	isLost := func(module string) bool {
		// Where only the end of a path has to match, a file that moved may still seem to be found.
		return language.Locates != nil && language.Locates(f.Path, module, move.old.Path) &&
			(d.x.Modules(f, module) == nil || path.Join(path.Dir(f.Path), module) == move.old.Path)
	}
	for _, i := range f.Imports() {
		switch {
		case isLost(i.Module):
			module := language.Spell(f.Path, move.new.Path, i.Module)
			if d.respell(f, i, module); i.Local == i.Module {
				d.renameQualifier(f, i, module)
			}
		case language.Submodule != nil && i.Name != "" && isLost(language.Submodule(i.Module, i.Name)):
			whole := language.Spell(f.Path, move.new.Path, language.Submodule(i.Module, i.Name))
			name := index.LastWord(whole)
			module := strings.TrimSuffix(whole, name)
			if strings.Trim(module, ".") != "" {
				module = strings.TrimSuffix(module, ".")
			}
			if module == "" {
				d.leave(f, i.Item)
			} else if d.reimport(f, &i, module, name); i.Local == i.Name {
				d.renameQualifier(f, i, name)
			}
		case language.Qualifies && i.Module == move.old.Package && !slices.ContainsFunc(d.x.Paths(), func(other string) bool { return path.Dir(other) == path.Dir(move.old.Path) }):
			if d.respell(f, i, move.new.Package); len(i.Item.Items()) == 1 {
				d.renameQualifier(f, i, index.LastWord(move.new.Text(move.new.Root.Items()[0])))
			}
		}
	}
}

func (d *draft) respell(f *index.File, i lang.Import, module string) {
	if module != "" {
		d.edit(f, i.Item, source.Edit{Start: i.ModuleAt.Start, End: i.ModuleAt.End, New: module})
	}
}

// renameQualifier rewrites the name by which a file's code calls an imported module.
func (d *draft) renameQualifier(f *index.File, i lang.Import, name string) {
	for _, u := range f.Uses(index.LastWord(i.Local)) {
		n := u.Node
		if u.Form == index.Selected {
			n = n.Parent
		}
		if name != i.Local && f.Text(n) == i.Local && (u.Form == index.Bare || u.Form == index.Selected) && f.Local(n) == nil && !i.Statement.Contains(n.Span) {
			d.support(f, n.Replace(name))
		}
	}
}

// carrySpace finishes the rename of a namespace. Where other files keep the old one, only what has left it follows.
func (d *draft) carrySpace(s swap) {
	renamed := s.at[0].new
	declares := func(f *index.File, name *syntax.Node) bool { return f.Language.Spaces.Holds(f.Tree, name.Parent) }
	if !declares(renamed, s.at[0].is[0]) {
		return
	}
	uses := d.x.Uses(renamed.Language, s.old)
	isTwin := func(u *index.Use) bool { return stemOf(u.File.Path) == stemOf(renamed.Path) }
	kept := slices.ContainsFunc(uses, func(u *index.Use) bool { return declares(u.File, u.Node) && !isTwin(u) })
	for _, u := range uses {
		holder := u.Node.Parent
		qualifies := holder.Is(syntax.Member) && holder.Operand() == u.Node && u.Node.Field == "scope"
		if declares(u.File, u.Node) && isTwin(u) || !kept && (qualifies || strings.HasPrefix(holder.Kind, "using")) ||
			qualifies && renamed.Named(cmp.Or(index.Words(u.File.Text(holder.Name()))...)) != nil {
			d.edit(u.File, u.Node, u.Node.Replace(s.new))
		}
	}
	d.carries(fmt.Sprintf("your rename of the namespace `%s` to `%s`", s.old, s.new), s.old, s.new)
}
