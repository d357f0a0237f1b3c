// Package stdindex reads the tables that internal/dev/tools/stdindex writes.
package stdindex

import (
	"strings"
	"sync"
)

// An Index knows which module of a standard library has which name.
type Index struct {
	names map[string]map[string]bool
	homes map[string]string
}

// Lazy returns a function that reads table when it is first called.
func Lazy(table string) func() *Index {
	return sync.OnceValue(func() *Index {
		x := &Index{names: map[string]map[string]bool{}, homes: map[string]string{}}
		for line := range strings.Lines(table) {
			words := strings.Fields(line)
			if len(words) == 0 || words[0] == "#" {
				continue
			}
			names, own := map[string]bool{}, true
			for _, name := range words[1:] {
				names[name], own = true, own && name != ";"
				if own && x.homes[name] == "" {
					x.homes[name] = words[0]
				}
			}
			x.names[words[0]] = names
		}
		return x
	})
}

// Knows reports whether module is in the library.
func (x *Index) Knows(module string) bool { return x.names[module] != nil }

// Lists reports whether the index has the module's names.
func (x *Index) Lists(module string) bool { return len(x.names[module]) > 0 }

// Has reports whether module makes name available.
func (x *Index) Has(module, name string) bool { return x.names[module][name] }

// Home returns the module to get name from, or "".
func (x *Index) Home(name string) string { return x.homes[name] }
