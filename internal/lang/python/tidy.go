package python

import (
	"github.com/darn/darn/internal/lang"
	"github.com/darn/darn/internal/lang/python/mend"
)

var tidying = &lang.Tidying{
	Lexis:    mend.Lexis,
	Offside:  true,
	Pass:     "pass",
	Scan:     mend.Scan,
	Check:    mend.Check,
	Layout:   mend.Layout,
	Strays:   mend.Strays,
	Imports:  mend.Imports,
	Misnamed: mend.Misnamed,
}
