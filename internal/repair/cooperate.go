package repair

import (
	"context"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/darn/darn/internal/session"
	"github.com/darn/darn/internal/source"
	"github.com/darn/darn/internal/strategy"
	"github.com/darn/darn/internal/strategy/dialog"
	"github.com/darn/darn/internal/strategy/search"
)

// A model's near miss gets a search of seedCandidates edits, or of seedTime.
const (
	mostSeeds      = 6
	seedCandidates = 2_000
	seedTime       = 10 * time.Second
)

// briefer returns a function that gives the problem with what the rungs so far have found out.
func (a *attempt) briefer(ctx context.Context) func() *strategy.Problem {
	values := sync.OnceValue(func() string {
		// They are a help that a rung can do without.
		text, _ := dialog.SuspectValues(ctx, a.lab("", written))
		return text
	})
	return func() *strategy.Problem {
		problem := *a.problem
		problem.Known = strategy.Known{Values: values(), NearMisses: a.found.knownNearMisses()}
		if patches := a.found.confirmed(); len(patches) > 0 && patches[0].Complete {
			problem.Known.Doubted, problem.Known.Doubts = patches[0].Edits, strings.Join(patches[0].Evidence.Reasons, " ")
		}
		return &problem
	}
}

// A modelLab is the lab of a rung of Auto that asks a model.
type modelLab struct {
	*lab
	briefed *strategy.Problem
}

func (l modelLab) Problem() *strategy.Problem { return l.briefed }

// Test searches around a near miss before the model is asked again, since that
// costs less than a reply.
func (l modelLab) Test(ctx context.Context, patch source.Patch) (session.Verdict, error) {
	verdict, err := l.lab.Test(ctx, patch)
	a := l.a
	if err != nil || !l.takeSeed(verdict) {
		return verdict, err
	}
	a.options.Events.Detail("searching around a near miss of %s", l.rung)
	short, cancel := context.WithTimeout(ctx, seedTime)
	defer cancel()
	around := Rung{l.rung + "+" + Search, search.Around(a.options.Search, verdict, seedCandidates)}
	return verdict, a.runRung(short, around, a.lab(around.Name, written))
}

// takeSeed accepts a new patch that fixes some test. Where there is only one to
// fix, nothing shows how near a patch is, so any that runs will do.
func (l modelLab) takeSeed(verdict session.Verdict) (taken bool) {
	ran := verdict.Kind == session.Improves || verdict.Kind == session.Fails || verdict.Kind == session.TimesOut
	if !ran || len(verdict.Fixed) == 0 && len(l.problem.Baseline.Failing) > 1 {
		return false
	}
	key, f := verdict.Patch.Key(), &l.a.found
	f.locked(func() {
		if taken = len(f.seeds) < mostSeeds && !slices.Contains(f.seeds, key); taken {
			f.seeds = append(f.seeds, key)
		}
	})
	return taken
}
