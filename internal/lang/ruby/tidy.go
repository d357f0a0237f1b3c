package ruby

import (
	"github.com/darn/darn/internal/lang"
)

// Tidying implements lang.Tidier.
func (Language) Tidying() *lang.Tidying { return tidying }

var tidying = &lang.Tidying{
	Lexis:       lang.Lexis{Comment: "#"},
	End:         "end",
	ImportCalls: []string{"require", "require_relative"},
}
