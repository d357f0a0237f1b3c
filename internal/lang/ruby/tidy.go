package ruby

import (
	"github.com/darn/darn/internal/lang"
)

var tidying = &lang.Tidying{
	Lexis:       lang.Lexis{Comment: "#"},
	End:         "end",
	ImportCalls: []string{"require", "require_relative"},
}
