package python

import "github.com/darn/darn/internal/lang"

// Tidying implements lang.Tidier.
func (Language) Tidying() *lang.Tidying { return tidying }

var tidying = &lang.Tidying{
	Comment: "#",
	Offside: true,
}
