package schemata

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/darn/darn/internal/source"
)

// labelSuffix stands for a suffix that is unique to a variant, until it has a number.
const labelSuffix = "_darn\x00"

// A Build is the source of many variants.
type Build struct {
	// Files holds the text of each file in which something is switched.
	Files map[string]string
	// Variants are ordered by Number, which counts from 1.
	Variants []Variant

	origins map[string][]origin
}

// A Variant is one patch in a Build.
type Variant struct {
	// Patch is its index among the patches given.
	Patch int
	// Number is the value of the selector that runs it.
	Number int
	// Site is the same for variants that differ only in their Code at one place,
	// which has this Form. It is 0 for a variant that changes several places.
	Site int
	Form Form
	Code string

	options []option
}

// An origin says where a woven line came from.
type origin struct {
	// number is the variant whose code is on the line, or 0.
	number int
	offset int
}

func compareSites(a, b site) int {
	// An empty site comes before the statement that starts there, and an outer
	// site before an inner one.
	return cmp.Or(cmp.Compare(a.path, b.path), cmp.Compare(a.Start, b.Start),
		cmp.Compare(min(a.End-a.Start, 1), min(b.End-b.Start, 1)), cmp.Compare(b.End, a.End))
}

type choice struct {
	number int
	code   string
}

func (w *Weaver) weave(variants []Variant) *Build {
	// Numbering in the order of sites lets most sites test for one range.
	slices.SortStableFunc(variants, func(a, b Variant) int {
		return slices.CompareFunc(a.options, b.options, func(x, y option) int { return compareSites(x.site, y.site) })
	})
	build := &Build{Files: map[string]string{}, Variants: variants, origins: map[string][]origin{}}
	choices := map[site][]choice{}
	for i := range variants {
		v := &variants[i]
		v.Number = i + 1
		for _, o := range v.options {
			code := strings.ReplaceAll(o.code, labelSuffix, "_darn"+strconv.Itoa(v.Number))
			choices[o.site] = append(choices[o.site], choice{v.Number, code})
			if len(v.options) == 1 {
				v.Site, v.Form, v.Code = choices[o.site][0].number, o.form, code
			}
		}
	}
	sites := slices.SortedFunc(maps.Keys(choices), compareSites)
	for len(sites) > 0 {
		path := sites[0].path
		file := w.layouts[path].tree.File
		out := &writer{selector: w.dialect.Selector, file: file, sites: sites, choices: choices, origins: []origin{{}}}
		out.original(source.Span{End: len(file.Text)}, true)
		build.Files[path], build.origins[path] = out.text.String(), out.origins
		sites = out.sites
	}
	return build
}

// A writer weaves one file.
type writer struct {
	selector string
	file     *source.File
	// sites are those not yet written.
	sites   []site
	choices map[site][]choice
	text    strings.Builder
	origins []origin
	now     origin
}

func (w *writer) write(text string) {
	w.text.WriteString(text)
	for range strings.Count(text, "\n") {
		w.origins = append(w.origins, w.now)
	}
}

// original writes a span of the file, with the sites inside it.
func (w *writer) original(span source.Span, wholeFile bool) {
	at := span.Start
	for len(w.sites) > 0 && w.sites[0].path == w.file.Path && (wholeFile || w.sites[0].Start < span.End) {
		next := w.sites[0]
		w.sites = w.sites[1:]
		w.copy(at, next.Start)
		w.site(next)
		at = next.End
	}
	w.copy(at, span.End)
}

func (w *writer) copy(start, end int) {
	for line := range strings.Lines(w.file.Text[start:end]) {
		start += len(line)
		w.now = origin{offset: start}
		w.write(line)
	}
}

func (w *writer) site(s site) {
	choices := w.choices[s]
	w.write(" ") // what comes before may be a keyword, as in range(s)
	chosen := func() { w.around(s.form.Chosen, "$choice", func() { w.bisect(s, choices) }) }
	// The original comes last, so that no variant shares a line with what follows.
	original := func() { w.leaf(s, 0, func() { w.original(s.Span, false) }) }
	w.around(s.form.Whole, "$choice", func() { w.branch(s.form, w.among(choices), chosen, original) })
	if s.Start == s.End {
		w.write("\n")
	}
}

// bisect keeps the cost of choosing low in a hot loop.
func (w *writer) bisect(s site, choices []choice) {
	if len(choices) == 1 {
		w.leaf(s, choices[0].number, func() { w.write(choices[0].code) })
		return
	}
	half := len(choices) / 2
	w.branch(s.form, fmt.Sprintf("%s < %d", w.selector, choices[half].number),
		func() { w.bisect(s, choices[:half]) }, func() { w.bisect(s, choices[half:]) })
}

func (w *writer) leaf(s site, number int, code func()) {
	w.around(s.form.Leaf, "$code", func() {
		w.now = origin{number, s.Start}
		w.write("\n")
		code()
	})
	w.now.number = 0
}

func (w *writer) branch(form Form, test string, then, otherwise func()) {
	before, rest, _ := strings.Cut(strings.ReplaceAll(form.Branch, "$test", test), "$then")
	w.write(before)
	then()
	w.around(rest, "$else", otherwise)
}

func (w *writer) around(template, hole string, fill func()) {
	before, after, _ := strings.Cut(template, hole)
	w.write(before)
	fill()
	w.write(after)
}

// among returns the test for whether one of choices is selected.
func (w *writer) among(choices []choice) string {
	var tests []string
	for len(choices) > 0 {
		n := 1
		for n < len(choices) && choices[n].number == choices[0].number+n {
			n++
		}
		if n == 1 {
			tests = append(tests, fmt.Sprintf("%s == %d", w.selector, choices[0].number))
		} else {
			tests = append(tests, fmt.Sprintf("%[1]s >= %d && %[1]s <= %[3]d", w.selector, choices[0].number, choices[n-1].number))
		}
		choices = choices[n:]
	}
	return "(" + strings.Join(tests, " || ") + ")"
}
