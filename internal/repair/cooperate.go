package repair

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"github.com/darn/darn/internal/session"
	"github.com/darn/darn/internal/source"
	"github.com/darn/darn/internal/strategy"
	"github.com/darn/darn/internal/strategy/dialog"
	"github.com/darn/darn/internal/strategy/search"
)

// Limits on what the rungs do for each other.
const (
	// hintWindow is how many candidates can become hints. The search has mostly
	// passed it when a model starts, so that prompts repeat and recordings replay.
	hintWindow = 2_000
	mostHints  = 3
	// A model's near miss gets a search of seedCandidates edits, or of seedTime.
	mostSeeds      = 6
	seedCandidates = 2_000
	seedTime       = 10 * time.Second
)

// cooperation is what the rungs of Auto have left for each other.
type cooperation struct {
	hints  []session.Verdict
	seeds  []source.Key
	values string
	probed bool
}

func (r *run) climbsAll() bool { return cmp.Or(r.options.Strategy, Auto) == Auto }

// keepHint remembers the search's best near misses. The caller holds r.mu.
func (r *run) keepHint(rung string, verdict session.Verdict) {
	if rung != Search || verdict.Kind == session.Passes || len(verdict.Fixed) == 0 || r.result.Tried[Search] > hintWindow {
		return
	}
	key := verdict.Patch.Key()
	hints := slices.DeleteFunc(r.shared.hints, func(h session.Verdict) bool { return h.Patch.Key() == key })
	hints = append(hints, verdict)
	slices.SortStableFunc(hints, func(a, b session.Verdict) int {
		return cmp.Or(cmp.Compare(len(b.Fixed), len(a.Fixed)), cmp.Compare(len(a.Broke), len(b.Broke)))
	})
	r.shared.hints = hints[:min(len(hints), mostHints)]
}

// briefed returns the problem with what the rungs before have found out.
// Only one goroutine, that of the paid rungs, may call it.
func (r *run) briefed(ctx context.Context, lab strategy.Lab) *strategy.Problem {
	if !r.shared.probed {
		// The values are a help that a rung can do without.
		r.shared.values, _ = dialog.SuspectValues(ctx, lab)
		r.shared.probed = true
	}
	problem := *r.problem
	problem.Known.Values = r.shared.values
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, hint := range r.shared.hints {
		problem.Known.NearMisses = append(problem.Known.NearMisses, strategy.NearMiss{Edit: located(hint.Patch, ""), Fixed: hint.Fixed, Broke: hint.Broke})
	}
	if patches := r.result.Patches; len(patches) > 0 && patches[0].Complete {
		problem.Known.Doubted, problem.Known.Doubts = patches[0].Edits, strings.Join(patches[0].Evidence.Reasons, " ")
	}
	return &problem
}

// A modelLab is the lab of a rung of Auto that asks a model.
type modelLab struct {
	*lab
	problem *strategy.Problem
}

func (l modelLab) Problem() *strategy.Problem { return l.problem }

// Test searches around a near miss before the model is asked again, since that
// costs less than a reply.
func (l modelLab) Test(ctx context.Context, patch source.Patch) (session.Verdict, error) {
	verdict, err := l.lab.Test(ctx, patch)
	r := l.run
	if err != nil || !r.takeSeed(verdict) {
		return verdict, err
	}
	r.options.Events.Detail("searching around a near miss of %s", l.rung)
	short, cancel := context.WithTimeout(ctx, seedTime)
	defer cancel()
	around := Rung{l.rung + "+" + Search, search.Around(r.options.Search, verdict, seedCandidates)}
	return verdict, r.runRung(short, around, &lab{run: r, rung: around.Name})
}

// takeSeed accepts a new patch that fixes some test. Where there is only one to
// fix, nothing shows how near a patch is, so any that runs will do.
func (r *run) takeSeed(verdict session.Verdict) bool {
	ran := verdict.Kind == session.Improves || verdict.Kind == session.Fails || verdict.Kind == session.TimesOut
	if !ran || len(verdict.Fixed) == 0 && len(r.baseline.Failing) > 1 {
		return false
	}
	key := verdict.Patch.Key()
	r.mu.Lock()
	defer r.mu.Unlock()
	if len(r.shared.seeds) == mostSeeds || slices.Contains(r.shared.seeds, key) {
		return false
	}
	r.shared.seeds = append(r.shared.seeds, key)
	return true
}
