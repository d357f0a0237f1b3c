package mend

import (
	_ "embed"
	"maps"
	"slices"
	"strings"

	"github.com/darn/darn/internal/lang"
	"github.com/darn/darn/internal/lang/kit/stdindex"
	"github.com/darn/darn/internal/source"
	"github.com/darn/darn/internal/syntax"
)

//go:embed stdlib.txt
var stdlibTable string

var stdlib = stdindex.Lazy(stdlibTable)

// customary holds the imports from outside the standard library that everyone writes alike.
var customary = map[string]string{"np": "import numpy as np", "numpy": "import numpy", "pd": "import pandas as pd"}

// valued lists the modules whose lower-case names are used without being called.
var valued = []string{"math", "string", "sys", "operator"}

// Imports returns the lines that define a file's undefined names.
func Imports(tree *syntax.Tree, _ lang.Surroundings) ([]string, []source.Span) {
	s := analyse(tree)
	plain, from, done := map[string]bool{}, map[string][]string{}, map[string]bool{}
	for _, n := range s.undefined() {
		name := tree.Text(n)
		switch line, home := s.importFor(n); {
		case line != "" && (!done[name] || strings.Contains(line, ".")):
			plain[line], done[name] = true, true
		case home != "" && !done[name]:
			from[home], done[name] = append(from[home], name), true
		}
	}
	lines := slices.Sorted(maps.Keys(plain))
	for _, module := range slices.Sorted(maps.Keys(from)) {
		slices.Sort(from[module])
		lines = append(lines, "from "+module+" import "+strings.Join(from[module], ", "))
	}
	return lines, nil
}

// importFor returns the line that imports the module n, or the module to import n from.
func (s *scopes) importFor(n *syntax.Node) (line, home string) {
	index, name := stdlib(), s.Text(n)
	home = index.Home(name)
	if n.Parent.Kind == "attribute" {
		attribute := s.Text(n.Parent.Name())
		for outer := n.Parent; outer.Kind == "attribute"; outer = outer.Parent {
			if dotted := s.Text(outer); index.Knows(dotted) && dotted != "os.path" {
				return "import " + dotted, ""
			}
		}
		switch {
		case customary[name] != "":
			return customary[name], ""
		case index.Has(name, attribute) || index.Knows(name) && !index.Lists(name):
			return "import " + name, ""
		case name == "datetime" || name == "date" || name == "chain":
			return "", home
		case index.Knows(name) && home == "" && s.resembling(n) == "" && !isContainerMethod(attribute):
			return "import " + name, "" // a newer Python may have the attribute
		}
	}
	if home == "" {
		return "", ""
	}
	lower := name[0] >= 'a'
	passed := n.Field == "function" || n.Parent.Kind == "decorator" || n.Inside(syntax.Type) != nil
	if lower && !passed && (!slices.Contains(valued, home) && name != "deque" || len(name) > 3 && s.resembling(n) != "") {
		return "", ""
	}
	return "", home
}

func isContainerMethod(name string) bool {
	return slices.Contains(strings.Fields("append pop popleft add get items split strip lower upper replace count index sort"), name)
}

// Misnamed corrects each undefined name that exactly one visible name resembles,
// and gives entry to the function that was defined under a name like it.
func Misnamed(tree *syntax.Tree, entry string) []source.Edit {
	s := analyse(tree)
	if entry != "" && !s.bound[s.Root][entry] {
		if written := closest(entry, slices.Collect(maps.Keys(s.bound[s.Root]))); written != "" {
			end, newline := len(tree.File.Text), tree.File.Newline()
			return []source.Edit{{Start: end, End: end, New: newline + newline + entry + " = " + written + newline}}
		}
	}
	var edits []source.Edit
	for _, n := range s.undefined() {
		if meant := s.resembling(n); meant != "" {
			edits = append(edits, source.Edit{Start: n.Start, End: n.End, New: meant})
		}
	}
	return edits
}

func (s *scopes) resembling(n *syntax.Node) string {
	names := []string{"True", "False", "None"}
	for _, scope := range s.chain(n) {
		names = slices.AppendSeq(names, maps.Keys(s.bound[scope]))
	}
	return closest(s.Text(n), names)
}

// closest returns the one name that differs from name only in case and
// underscores, or else by a slip of the fingers. Otherwise it returns "".
func closest(name string, names []string) string {
	fold := func(s string) string { return strings.ToLower(strings.ReplaceAll(s, "_", "")) }
	// item1 and item2 are two things, however alike.
	digits := func(s string) string { return strings.TrimFunc(s, func(r rune) bool { return r < '0' || r > '9' }) }
	slices.Sort(names)
	names = slices.Compact(names)
	for slips := 0; slips <= min(len(fold(name))/4, 1) && len(name) > 2; slips++ {
		near := slices.DeleteFunc(slices.Clone(names), func(other string) bool {
			return digits(other) != digits(name) || !within(fold(name), fold(other), slips)
		})
		if len(near) == 1 {
			return near[0]
		} else if len(near) > 1 {
			break
		}
	}
	return ""
}

// within reports whether a becomes b by at most so many letters added, dropped, changed or swapped.
func within(a, b string, slips int) bool {
	for a != "" && b != "" && a[0] == b[0] {
		a, b = a[1:], b[1:]
	}
	switch {
	case a == "" || b == "":
		return len(a)+len(b) <= slips
	case slips == 0:
		return false
	case len(a) > 1 && len(b) > 1 && a[0] == b[1] && a[1] == b[0] && within(a[2:], b[2:], slips-1):
		return true
	}
	return within(a[1:], b, slips-1) || within(a, b[1:], slips-1) || within(a[1:], b[1:], slips-1)
}
