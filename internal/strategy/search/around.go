package search

import (
	"slices"

	"github.com/darn/darn/internal/session"
	"github.com/darn/darn/internal/strategy"
)

// Around returns a short search that starts from another strategy's near miss,
// whose verdict is of every test. It tries at most the given number of further
// edits, and prefers the lines that the near miss changed.
func Around(settings Settings, nearMiss session.Verdict, maxCandidates int) strategy.Strategy {
	settings.Without = append(slices.Clip(settings.Without), Synthesis) // it records the original
	return search{Settings: settings, start: &nearMiss, most: maxCandidates}
}

// around returns the queue of the single edits on top of a near miss.
func (s *space) around(nearMiss session.Verdict) *queue {
	for _, change := range nearMiss.Patch {
		path := change.File.Path
		if !slices.Contains(s.files, path) {
			s.files = append(slices.Clip(s.files), path)
		}
		for _, e := range change.Edits {
			if !s.Ranking.Given {
				s.suspect(path, change.File.Line(e.Start), 1)
			}
		}
	}
	s.tried.add(nearMiss.Patch)
	q := &queue{seed: s.Seed}
	s.offer(q, &attempt{patch: nearMiss.Patch, verdict: nearMiss, thorough: true, promise: 1})
	return q
}
