package repair

import (
	"github.com/darn/darn/internal/strategy"
	"github.com/darn/darn/internal/strategy/revert"
)

func newSearch() strategy.Strategy { return revert.Strategy(nil) }
