package follow

import (
	"fmt"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/darn/darn/internal/lang"
	"github.com/darn/darn/internal/project/index"
	"github.com/darn/darn/internal/syntax"
)

// A newcomer is an entry that the user added to an enum, a table or a type.
type newcomer struct {
	member
	siblings []member
	language *lang.Following
}

// A member is an entry of a list, known by its first name or string.
type member struct {
	name   string
	tokens []string
}

// maxSiblings bounds the lists that are taken for a set of members.
const maxSiblings = 60

// completed returns drafts that handle a new member wherever all its siblings are handled alike.
func (d *draft) completed() (drafts []*draft) {
	for _, w := range d.works() {
		next := d.fork()
		for _, n := range w.newcomers() {
			next.welcome(w, n)
		}
		if next.bears(d) {
			drafts = append(drafts, next)
		}
	}
	return drafts
}

func (w *work) newcomers() (all []newcomer) {
	for _, v := range w.versions {
		for _, diff := range v.differences {
			if diff.around == nil || slices.ContainsFunc(diff.was, func(n *syntax.Node) bool { return n.Named }) {
				continue
			}
			for _, added := range diff.is {
				n := newcomer{member: memberAt(v.new, added), language: v.new.Language}
				if n.name == "" || !isEntry(added) || index.HasWord(v.old.Text(diff.around[len(diff.around)-1][0]), n.name) || len(all) == maxUnknowns {
					continue
				}
				for _, other := range added.Parent.Items() {
					if sibling := memberAt(v.new, other); other.Kind == added.Kind && !slices.Contains(diff.is, other) && sibling.name != "" {
						n.siblings = append(n.siblings, sibling)
					}
				}
				if len(n.siblings) >= 2 && len(n.siblings) <= maxSiblings {
					all = append(all, n)
				}
			}
		}
	}
	return all
}

// isEntry reports whether n is one of a list of members, cases or statements, as opposed to a part of a call or heading.
func isEntry(n *syntax.Node) bool {
	holder := n.Parent
	return holder.Is(syntax.List, syntax.Block, syntax.Declaration, syntax.Other) && holder.Field != "arguments" && holder.Parent != nil && n.Inside(syntax.Import) == nil &&
		(n.Statement || !holder.Is(syntax.Other) || holder.Field == "body" || strings.Contains(holder.Kind, "switch") || strings.Contains(holder.Kind, "list"))
}

func memberAt(f *index.File, entry *syntax.Node) (m member) {
	for n := range entry.Walk() {
		u := f.UseAt(n)
		if u != nil && u.Form == index.Declared || n.Is(syntax.String) && m.name == "" || f.IsName(n) && m.name == "" {
			if m.name, _ = f.NameOf(n); u != nil && u.Form == index.Declared || n.Is(syntax.String) {
				break
			}
		}
	}
	m.tokens = tokensOf(f, entry)
	return m
}

// welcome adds an entry for the newcomer to each list that has one entry for every sibling, all of one pattern.
func (d *draft) welcome(w *work, n newcomer) {
	last := n.siblings[len(n.siblings)-1]
	for _, path := range d.x.Mentions(last.name) {
		if !d.isSource(path) || slices.ContainsFunc(n.siblings, func(m member) bool { return !index.HasWord(d.x.Text(path).Text, m.name) }) {
			continue
		}
		f := d.x.File(path)
		if f == nil || f.Language != n.language {
			continue
		}
		for span := range index.Occurrences(f.File.Text, last.name) {
			for entry := f.Enclosing(span); entry.Parent != nil; entry = entry.Parent {
				entries := entriesFor(f, entry.Parent, n.siblings)
				if entries == nil {
					continue
				}
				if isEntry(entry) && !index.HasWord(f.Text(entry.Parent), n.name) && !w.wrote(f, entry) {
					d.addEntry(f, entries, n)
				}
				break
			}
		}
	}
	d.carries(fmt.Sprintf("your new `%s`", n.name), n.name)
}

// entriesFor returns the item of a list that mentions each sibling and no other, or nil.
func entriesFor(f *index.File, list *syntax.Node, siblings []member) (entries []*syntax.Node) {
	for _, sibling := range siblings {
		items := slices.DeleteFunc(list.Items(), func(item *syntax.Node) bool { return !index.HasWord(f.Text(item), sibling.name) })
		if len(items) != 1 || slices.Contains(entries, items[0]) || entries != nil && entries[0].Kind != items[0].Kind {
			return nil
		}
		entries = append(entries, items[0])
	}
	return entries
}

func (d *draft) addEntry(f *index.File, entries []*syntax.Node, n newcomer) {
	last := slices.MaxFunc(entries, func(a, b *syntax.Node) int { return a.Start - b.Start })
	var texts []string
	for i, entry := range entries {
		texts = append(texts, translated(strings.TrimRight(f.Text(entry), " \t\r\n"), n.siblings[i], n.member))
	}
	text := texts[slices.Index(entries, last)]
	// Siblings that are each handled in their own way say nothing of how the newcomer is.
	if slices.ContainsFunc(texts, func(other string) bool { return squeezed(other) != squeezed(text) }) {
		d.leave(f, last)
		return
	}
	d.edit(f, last, lang.Beside(f.Tree, last, text))
}

// translated rewrites code about one member to be about another: its name in any case, and what else its entry gives it.
func translated(text string, from, to member) string {
	var pairs []string
	if len(from.tokens) == len(to.tokens) {
		for i, token := range from.tokens {
			if token != to.tokens[i] && len(token) > 2 {
				pairs = append(pairs, token, to.tokens[i])
			}
		}
	}
	was, is := wordsIn(from.name), wordsIn(to.name)
	// A prefix that both have, as in KindRed and KindBlue, is left out where they are spelt out.
	for len(was) > 1 && len(is) > 1 && was[0] == is[0] {
		was, is = was[1:], is[1:]
	}
	pairs = append(pairs, from.name, to.name)
	for i, spelling := range spellings(was) {
		if len(spelling) > 2 {
			pairs = append(pairs, spelling, spellings(is)[i])
		}
	}
	return strings.NewReplacer(pairs...).Replace(text)
}

func spellings(words []string) []string {
	var titled []string
	for _, word := range words {
		first, size := utf8.DecodeRuneInString(word)
		titled = append(titled, string(unicode.ToUpper(first))+word[size:])
	}
	snake := strings.Join(words, "_")
	return []string{snake, strings.ToUpper(snake), strings.Join(titled, ""), strings.Join(words, "-"), strings.Join(words, " ")}
}
