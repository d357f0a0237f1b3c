package c

import (
	_ "embed"

	"github.com/darn/darn/internal/lang"
	"github.com/darn/darn/internal/lang/kit/includes"
)

var tidying = &lang.Tidying{
	Lexis:   lang.Lexis{Comment: "//"},
	Imports: includes.Finder(stdlibTable),
}

//go:embed stdlib.txt
var stdlibTable string
