package javascript

import (
	"github.com/darn/darn/internal/lang"
)

var tidying = &lang.Tidying{
	Lexis:    lang.Lexis{Comment: "//", LongQuotes: []string{"`"}},
	Wrappers: [][2]string{{"class " + lang.Snippet + " {\n", "\n}\n"}},
}
