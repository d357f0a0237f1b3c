package report

import (
	"slices"

	"github.com/darn/darn/internal/repair"
	"github.com/darn/darn/internal/research/runstore"
	"github.com/darn/darn/internal/research/suite"
)

// A Calibration says how the first plausible patches of one rating fared on
// held-out tests, in one part of a suite. Either may be "all".
type Calibration struct {
	Part       string `json:"part"`
	Confidence string `json:"confidence"`
	Tested     int    `json:"held_out_tested"`
	Passed     int    `json:"held_out_passed"`
}

const everything = "all"

var (
	calibratedParts   = []string{everything, suite.Dev, suite.Rest}
	calibratedRatings = []string{everything, string(repair.High), string(repair.Medium), string(repair.Low)}
)

func (t *tally) calibrate(r *runstore.Result) {
	best := r.Best()
	if best == nil || best.HeldOut == nil || !slices.Contains(calibratedRatings, best.Confidence) {
		return
	}
	if t.Calibration == nil {
		for _, part := range calibratedParts {
			for _, rating := range calibratedRatings {
				t.Calibration = append(t.Calibration, Calibration{Part: part, Confidence: rating})
			}
		}
	}
	for i := range t.Calibration {
		c := &t.Calibration[i]
		if (c.Part == everything || c.Part == r.Part()) && (c.Confidence == everything || c.Confidence == best.Confidence) {
			c.Tested++
			c.Passed += oneIf(*best.HeldOut)
		}
	}
}

func (s *Summary) calibrationTable() Table {
	table := Table{Title: "Held-out pass rate by confidence", Columns: []string{"part and confidence", "first patches", "pass held-out"}}
	inPart := 0
	for _, c := range s.Calibration {
		if c.Confidence == everything {
			inPart = c.Tested
		}
		// The whole would only repeat a part that is all of it.
		if inPart > 0 && (c.Part == everything || inPart < s.Calibration[0].Tested) {
			table.add(c.Part+", "+c.Confidence, outOf(c.Tested, inPart), share(c.Passed, c.Tested))
		}
	}
	return table
}
