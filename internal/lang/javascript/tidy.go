package javascript

import (
	"github.com/darn/darn/internal/lang"
)

// Tidying implements lang.Tidier.
func (Language) Tidying() *lang.Tidying { return tidying }

var tidying = &lang.Tidying{
	Lexis:    lang.Lexis{Comment: "//", LongQuotes: []string{"`"}},
	Wrappers: [][2]string{{"class " + lang.Snippet + " {\n", "\n}\n"}},
}
