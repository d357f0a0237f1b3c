package cpp

import (
	_ "embed"

	"github.com/darn/darn/internal/lang"
	"github.com/darn/darn/internal/lang/kit/includes"
)

// Tidying implements lang.Tidier.
func (Language) Tidying() *lang.Tidying { return tidying }

var tidying = &lang.Tidying{
	Lexis:      lang.Lexis{Comment: "//"},
	Wrappers:   [][2]string{{"class " + lang.Snippet + " {\n", "\n};\n"}},
	AfterClass: ";",
	Imports:    includes.Finder(stdlibTable),
}

//go:embed stdlib.txt
var stdlibTable string
