// Package all lists the languages that darn knows.
package all

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/darn/darn/internal/base/advice"
	"github.com/darn/darn/internal/lang"
	"github.com/darn/darn/internal/lang/c"
	"github.com/darn/darn/internal/lang/cpp"
	"github.com/darn/darn/internal/lang/golang"
	"github.com/darn/darn/internal/lang/java"
	"github.com/darn/darn/internal/lang/javascript"
	"github.com/darn/darn/internal/lang/php"
	"github.com/darn/darn/internal/lang/python"
	"github.com/darn/darn/internal/lang/ruby"
)

// Languages is in the order of their names.
var Languages = []*lang.Language{
	c.Language, cpp.Language, golang.Language, java.Language,
	javascript.Language, php.Language, python.Language, ruby.Language,
}

// Names lists the languages' names.
func Names() []string {
	var names []string
	for _, l := range Languages {
		names = append(names, l.Name)
	}
	return names
}

// Named returns the language with the given name.
func Named(name string) (*lang.Language, error) {
	if i := slices.Index(Names(), strings.ToLower(name)); i >= 0 {
		return Languages[i], nil
	}
	return nil, advice.Wrap(fmt.Errorf("unknown language %q", name), "Use one of %s.", strings.Join(Names(), ", "))
}

// ForFile returns the language of a file by its ending, or nil.
func ForFile(name string) *lang.Language {
	ending := strings.ToLower(path.Ext(name))
	for _, l := range Languages {
		if slices.Contains(l.Extensions, ending) {
			return l
		}
	}
	return nil
}
