// Package inputs makes new inputs by varying those of the tests: standard input
// that keeps its format, and the arguments of calls, which keep their types.
package inputs

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
)

type kind uint8

const (
	opaque  kind = iota // only ever exchanged for another that a test has in its place
	integer             // in number
	decimal             // in number, scaled by places
	text                // its items are characters
	list                // its items are alike
	record              // each of its items has a meaning of its own
)

// A value is an input, or a part of one, in a form that can be changed and written again.
type value struct {
	kind   kind
	number int64
	places int
	items  []*value
	// glue is what is written around and between the items of a record. For the
	// other kinds it is what opens, what separates items and what closes.
	glue []string
	// rigid says that only a count may change the length.
	rigid bool
}

func verbatim(s string) *value { return &value{glue: []string{s, "", ""}} }

var (
	numeral   = regexp.MustCompile(`^(-?(?:0|[1-9]\d{0,17}))(?:\.(\d{1,9}))?([lLuUfFdD]{0,3})$`)
	character = regexp.MustCompile(`(?s)\\.|.`)
)

// parseNumber returns nil for anything but a plain decimal numeral.
func parseNumber(s string) *value {
	match := numeral.FindStringSubmatch(s)
	if match == nil || len(match[1])+len(match[2]) > 18 {
		return nil
	}
	v := &value{kind: integer, places: len(match[2]), glue: []string{"", "", match[3]}}
	if v.number, _ = strconv.ParseInt(match[1]+match[2], 10, 64); v.places > 0 {
		v.kind = decimal
	}
	return v
}

// newText returns the string literal with the given quote, or else a bare word.
func newText(content, quote string) *value {
	units := strings.Split(content, "")
	if quote != "" {
		units = character.FindAllString(content, -1)
	}
	v := &value{kind: text, glue: []string{quote, "", quote}}
	for _, unit := range units {
		v.items = append(v.items, verbatim(unit))
	}
	return v
}

func joined(items []*value, separator string) *value {
	glue := slices.Repeat([]string{separator}, len(items)+1)
	glue[0], glue[len(items)] = "", ""
	return &value{kind: record, items: items, glue: glue}
}

func (v *value) String() string {
	var out strings.Builder
	v.write(&out)
	return out.String()
}

func (v *value) write(out *strings.Builder) {
	out.WriteString(v.glue[0])
	if v.kind == record {
		for i, item := range v.items {
			item.write(out)
			out.WriteString(v.glue[i+1])
		}
		return
	}
	if v.numeric() {
		digits := strconv.FormatInt(max(v.number, -v.number), 10)
		digits = strings.Repeat("0", max(0, v.places+1-len(digits))) + digits
		if v.number < 0 {
			out.WriteByte('-')
		}
		if out.WriteString(digits[:len(digits)-v.places]); v.places > 0 {
			out.WriteString("." + digits[len(digits)-v.places:])
		}
	}
	for i, item := range v.items {
		if i > 0 {
			out.WriteString(v.glue[1])
		}
		// The character may come from a literal with other quotes.
		if v.kind == text && item.glue[0] == v.glue[0] {
			out.WriteByte('\\')
		}
		item.write(out)
	}
	out.WriteString(v.glue[2])
}

func (v *value) numeric() bool  { return v.kind == integer || v.kind == decimal }
func (v *value) sequence() bool { return v.kind == text || v.kind == list }

func (v *value) scale() float64 {
	scale := 1.0
	for range v.places {
		scale *= 10
	}
	return scale
}

func (v *value) amount() float64 { return float64(v.number) / v.scale() }

func (v *value) clone() *value {
	c := *v
	c.items = slices.Clone(v.items)
	if v.kind != text {
		for i, item := range v.items {
			c.items[i] = item.clone()
		}
	}
	return &c
}

// A place names where a value stands in an input, so that the same part of
// different tests has the same place. All items of a list share one.
type place string

func (p place) inList() bool { return strings.Contains(string(p), "/*") }

func (p place) element() place { return p + "/*" }

// walk visits v and then its items, but not the characters of a text.
func (v *value) walk(at place, visit func(*value, place)) {
	visit(v, at)
	switch v.kind {
	case list:
		for _, item := range v.items {
			item.walk(at.element(), visit)
		}
	case record:
		form := strings.Join(strings.Fields(strings.Join(v.glue, "|")), "")
		for i, item := range v.items {
			item.walk(at+place("/"+strconv.Itoa(i)+form), visit)
		}
	}
}
