package schemata

import (
	"iter"
	"regexp"
	"slices"
	"strings"

	"github.com/darn/darn/internal/source"
	"github.com/darn/darn/internal/syntax"
)

// A site is a place at which a build chooses between pieces of code.
type site struct {
	path string
	source.Span
	form Form
}

// An option is one variant's code for a site.
type option struct {
	site
	code string
}

// A region is a stretch of a file that one variant replaces.
type region struct {
	source.Span
	// units are the sites that it covers. The last one gets the new code and the
	// others none, so that a final return stays final.
	units []source.Span
	form  Form
	// fits reports whether code with the given outline may stand there.
	fits func(outline string) bool
	code string
}

// place finds a site for every edit of a change, or reports that there is none.
// Functions in whole are switched only as a whole.
func (l *layout) place(change source.Change, whole map[*syntax.Node]bool) ([]option, bool) {
	var placed []region
	for _, edit := range change.Edits {
		if len(placed) > 0 && placed[len(placed)-1].Contains(edit.Span()) {
			continue
		}
		found := false
		for r := range l.regions(edit, whole) {
			outside := slices.DeleteFunc(slices.Clone(placed), func(p region) bool { return r.Contains(p.Span) })
			if len(outside) > 0 && outside[len(outside)-1].End >= r.Start {
				continue
			}
			if r.code, found = l.fill(r, change.Edits); found {
				placed = append(outside, r)
				break
			}
		}
		if !found {
			return nil, false
		}
	}
	var options []option
	for _, r := range placed {
		for _, unit := range r.units {
			options = append(options, option{site: site{change.File.Path, unit, r.form}})
		}
		options[len(options)-1].code = l.relabel(r.Span, r.code, labelSuffix)
	}
	return options, true
}

// fill returns the text of r after the edits, if it can be switched there.
func (l *layout) fill(r region, edits []source.Edit) (string, bool) {
	if slices.ContainsFunc(r.units, l.entered) {
		return "", false
	}
	var inside []source.Edit
	for _, e := range edits {
		if r.Contains(e.Span()) {
			inside = append(inside, source.Edit{Start: e.Start - r.Start, End: e.End - r.Start, New: e.New})
		} else if r.Overlaps(e.Span()) {
			return "", false
		}
	}
	code := source.Apply(l.tree.File.Slice(r.Span), inside)
	shape, closed := outline(code)
	return code, closed && r.fits(shape)
}

// regions yields the regions that could hold an edit, smallest first.
func (l *layout) regions(edit source.Edit, whole map[*syntax.Node]bool) iter.Seq[region] {
	return func(yield func(region) bool) {
		n := l.innermost(edit.Span())
		body := l.body(l.tree, n)
		if body == nil {
			for ; l.Globals && n.Parent != nil; n = n.Parent {
				if form, ok := l.Expression(l.tree, n); ok && !yield(l.single(n, form)) {
					return
				}
			}
			return
		}
		if whole[body] {
			if l.standsAlone(body) {
				yield(l.single(body, l.bodyForm()))
			}
			return
		}
		for ; n != body.Parent; n = n.Parent {
			for _, r := range l.regionsAt(n, edit) {
				if !yield(r) {
					return
				}
			}
		}
	}
}

func (l *layout) regionsAt(n *syntax.Node, edit source.Edit) []region {
	var regions []region
	if statements, ok := l.lists[n]; ok && statements.inside.Contains(edit.Span()) {
		regions = l.among(statements, edit)
	}
	switch {
	case l.standsAlone(n) && l.isBody(n):
		regions = append(regions, l.single(n, l.bodyForm()))
	case l.standsAlone(n):
		regions = append(regions, l.single(n, l.Statement))
	case l.Expression != nil:
		if form, ok := l.Expression(l.tree, n); ok {
			regions = append(regions, l.single(n, form))
		}
	}
	return regions
}

func (l *layout) single(n *syntax.Node, form Form) region {
	before, closed := outline(l.tree.Text(n))
	fits := func(after string) bool { return closed && sameShape(before, after) }
	return region{Span: n.Span, units: []source.Span{n.Span}, form: form, fits: fits}
}

var continuation = regexp.MustCompile(`^\s*(?:else|catch|finally)\b|(?:^|[;}\n])\s*(?:case|default|fallthrough)\b`)

// among returns the regions for an edit among the statements of a list.
func (l *layout) among(statements list, edit source.Edit) []region {
	members := statements.members
	// members[from:to] are those that the edit changes.
	from := 0
	for from < len(members) && members[from].End <= edit.Start {
		from++
	}
	to := from
	for to < len(members) && members[to].Start < edit.End {
		to++
	}
	runs := [][2]int{{from, to}}
	var regions []region
	if from == to {
		if from < len(members) && (l.Semicolons || strings.Contains(edit.New, "\n")) {
			// New statements get a site of their own, which saves copying a neighbour.
			at := source.Span{Start: members[from].Start, End: members[from].Start}
			regions = append(regions, l.run(edit.Span(), []source.Span{at}))
		}
		runs = [][2]int{{from - 1, from}, {from, from + 1}}
		if from < len(members) && members[from].Start == edit.End {
			slices.Reverse(runs)
		}
	}
	for _, run := range runs {
		if run[0] < 0 || run[1] > len(members) {
			continue
		}
		covered := members[run[0]:run[1]]
		if slices.ContainsFunc(covered, func(m member) bool { return m.pinned }) {
			continue
		}
		var units []source.Span
		for _, m := range covered {
			units = append(units, m.Span)
		}
		regions = append(regions, l.run(edit.Span(), units))
	}
	return regions
}

func (l *layout) run(edit source.Span, units []source.Span) region {
	span := edit
	if last := units[len(units)-1]; last.Start < last.End {
		span = hull(edit, hull(units[0], last))
	}
	fits := func(after string) bool {
		return l.complete(after) && !continuation.MatchString(after) && !l.declares(after)
	}
	return region{Span: span, units: units, form: l.Statement, fits: fits}
}
