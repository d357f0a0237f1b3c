package bench

import (
	"testing"

	"github.com/darn/darn/internal/locate"
)

func TestOnlyTheInnermostFunctionHoldsAFault(t *testing.T) {
	ranking := &locate.Ranking{Functions: []locate.Function{
		{Path: "a", FirstLine: 1, LastLine: 30, Outside: true},
		{Path: "a", Name: "outer", FirstLine: 5, LastLine: 20},
		{Path: "b", Name: "elsewhere", FirstLine: 8, LastLine: 9},
		{Path: "a", Name: "inner", FirstLine: 7, LastLine: 10},
	}}
	for want, hunks := range [][]place{
		{{"unranked", 8, 8}}, {{"a", 2, 2}}, {{"a", 10, 11}}, {{"b", 8, 8}, {"a", 8, 8}}, {{"a", 2, 2}, {"a", 8, 8}},
	} {
		if _, got := (fault{hunks: hunks}).ranksIn(ranking); got != want {
			t.Errorf("%v has the rank %d, want %d", hunks, got, want)
		}
	}
}
