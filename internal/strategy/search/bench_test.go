package search_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/darn/darn/internal/locate"
	"github.com/darn/darn/internal/strategy/search"
)

// BenchmarkCandidates proposes for a file of 3,000 lines that are all equally suspect.
func BenchmarkCandidates(b *testing.B) {
	var code strings.Builder
	for i := range 300 {
		fmt.Fprintf(&code, `def spread%d(values, limit):
    low = high = values[0]
    for i in range(1, len(values)):
        if values[i] < low and values[i] > -limit:
            low = values[i]
        elif values[i] > high:
            high = min(values[i], limit + %d)
    label = "from %%d to %%d" %% (low, high)
    return high - low, label

`, i, i)
	}
	problem := problemOf(open(b, code.String(), "", "1"), locate.Options{})
	const wanted = 30_000
	for b.Loop() {
		count := 0
		for range search.Candidates(problem) {
			if count++; count == wanted {
				break
			}
		}
	}
	b.ReportMetric(float64(b.Elapsed().Microseconds())/float64(b.N*wanted), "µs/candidate")
}
