package wire_test

import (
	"testing"
	"time"

	"github.com/darn/darn/internal/lang"
	"github.com/darn/darn/internal/lang/kit/wire"
)

func TestAColdCandidateHasALimitBeyondItsBudgets(t *testing.T) {
	for _, trial := range []lang.Trial{{DefaultBudget: time.Minute}, {Checks: []lang.Check{{ID: "a", Budget: time.Hour}}}} {
		if req := wire.ColdRequest(trial, time.Minute); req.Timeout <= req.Budget("a", false) {
			t.Errorf("%+v gets the limit %v", trial, req.Timeout)
		}
	}
}
