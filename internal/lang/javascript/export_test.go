package javascript

import (
	"time"

	"github.com/darn/darn/internal/lang"
)

// ColdRequest lets tests see the limits of a candidate that runs cold.
var ColdRequest = coldRequest

// LimitBuilds spares tests the wait for the real limit.
func LimitBuilds(s lang.Screen, limit time.Duration) { s.(*screen).buildLimit = limit }
