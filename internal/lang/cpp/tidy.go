package cpp

import (
	_ "embed"

	"github.com/darn/darn/internal/lang"
	"github.com/darn/darn/internal/lang/kit/includes"
)

var tidying = &lang.Tidying{
	Lexis:      lang.Lexis{Comment: "//"},
	Wrappers:   [][2]string{{"class " + lang.Snippet + " {\n", "\n};\n"}},
	AfterClass: ";",
	Imports:    includes.Finder(stdlibTable),
}

//go:embed stdlib.txt
var stdlibTable string
