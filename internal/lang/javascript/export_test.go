package javascript

import (
	"time"

	"github.com/darn/darn/internal/lang"
)

// LimitBuilds spares tests the wait for the real limit.
func LimitBuilds(s lang.Screen, limit time.Duration) { s.(*screen).buildLimit = limit }
