package repair

import (
	"cmp"
	"slices"

	"github.com/darn/darn/internal/rate"
	"github.com/darn/darn/internal/session"
	"github.com/darn/darn/internal/strategy"
)

// A field is the patches that are compared: the confirmed ones, and then rivals
// that have only passed the screen.
type field struct {
	*rate.Contest
	confirmed []Patch
	rivals    []strategy.Proposal
}

// rate gives every confirmed patch its confidence, and puts the best first. A
// rival that the search found may be confirmed, and take the lead.
func (r *run) rate() (err error) {
	if r.options.Unrated {
		return nil
	}
	r.rating.Lock()
	defer r.rating.Unlock()
	r.mu.Lock()
	var f field
	for i, p := range r.result.Patches {
		if p.Complete {
			f.confirmed = append(f.confirmed, p)
		} else {
			r.result.Patches[i].Confidence, r.result.Patches[i].Evidence.Reasons = Low, []string{"Some tests still fail."}
		}
	}
	rivals, searched := slices.Clone(r.rivals), r.result.Tried[Search] > 0
	r.mu.Unlock()
	if !slices.ContainsFunc(f.confirmed, func(p Patch) bool { return p.Confidence == Unrated }) || r.outer.Err() != nil {
		return nil
	}
	defer r.clock.pause()()
	defer r.surviveFault()
	r.options.Events.Detail("comparing the patch with its rivals")
	if !searched {
		rivals = r.challengers()
	}
	f.rivals = r.distinct(rivals, f.confirmed)
	f.Contest = rate.Hold(r.outer, r.problem, r.verifier, f.candidates())
	defer f.Close()
	if searched {
		err = r.confirmFinalists(f)
	}
	r.publish(f)
	return err
}

// surviveFault keeps a fault in rating, which reads tests of any shape, from
// costing the user a confirmed patch.
func (r *run) surviveFault() {
	fault := recover()
	if fault == nil {
		return
	}
	r.options.Events.Note("a fault in darn kept it from judging the patch or the tests (%v); please report it", fault)
	r.mu.Lock()
	defer r.mu.Unlock()
	for i := range r.result.Patches {
		if p := &r.result.Patches[i]; p.Confidence == Unrated {
			p.Confidence, p.Evidence.Reasons = Low, []string{"It could not be compared with other patches."}
		}
	}
}

// candidates gives a patch that has no chance of its own, such as a model's, more
// than the search's have together. Among those, a strategy's first is its best.
func (f field) candidates() []rate.Candidate {
	const lead, fall = 4, 0.7
	var candidates []rate.Candidate
	for _, p := range f.confirmed {
		candidates = append(candidates, rate.Candidate{Patch: p.Edits, Explanation: p.Explanation, Chance: p.chance})
	}
	for _, p := range f.rivals {
		candidates = append(candidates, rate.Candidate{Patch: p.Patch, Explanation: located(p.Patch, p.Explanation), Chance: p.Chance})
	}
	searched := 0.0
	for _, c := range candidates {
		searched += c.Chance
	}
	next := lead * cmp.Or(searched, 1)
	for i := range candidates {
		if candidates[i].Chance == 0 {
			candidates[i].Chance, next = next, next*fall
		}
	}
	return candidates
}

// confirmFinalists confirms the winner and the best patch that disagrees with it.
func (r *run) confirmFinalists(f field) error {
	const mostFailures = 3
	held := map[int]bool{}
	for failures := 0; failures < mostFailures; {
		i := f.Order()[0]
		if i < len(f.confirmed) || held[i] {
			i = f.Opponent(i)
		}
		if i < len(f.confirmed) || held[i] {
			break
		}
		verdict, err := (&lab{run: r, rung: Search}).confirm(f.rivals[i-len(f.confirmed)])
		if err != nil {
			return err
		}
		if held[i] = verdict.Kind == session.Passes; !held[i] {
			f.Withdraw(i)
			failures++
		}
	}
	return nil
}

// publish rates the result's patches that are in the field, and sorts them.
func (r *run) publish(f field) {
	candidates := f.candidates()
	index := func(p Patch) int {
		return slices.IndexFunc(candidates, func(c rate.Candidate) bool { return c.Patch.Key() == p.Edits.Key() })
	}
	r.mu.Lock()
	rated := slices.DeleteFunc(slices.Clone(r.result.Patches), func(p Patch) bool { return !p.Complete || index(p) < 0 })
	r.mu.Unlock()
	order := f.Order()
	slices.SortStableFunc(rated, func(a, b Patch) int { return cmp.Compare(slices.Index(order, index(a)), slices.Index(order, index(b))) })
	for i, p := range rated {
		level, findings := f.Rate(r.outer, index(p), r.support(p))
		rated[i].Confidence, rated[i].Evidence.Findings = Confidence(level), findings
	}
	slices.SortStableFunc(rated, func(a, b Patch) int {
		return cmp.Compare(slices.Index(ratings, b.Confidence), slices.Index(ratings, a.Confidence))
	})
	for _, p := range rated {
		if d := p.Evidence.Difference; d != nil {
			d.RivalPatch = 1 + slices.IndexFunc(rated, func(other Patch) bool { return index(other) == f.Opponent(index(p)) })
		}
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	// Another rung may have confirmed more meanwhile. They follow, until it has them rated.
	r.result.Patches = append(rated, slices.DeleteFunc(r.result.Patches, func(p Patch) bool {
		return slices.ContainsFunc(rated, func(other Patch) bool { return other.Diff == p.Diff })
	})...)
}

func (r *run) support(p Patch) rate.Support {
	_, undoesMeantWork := r.leftBehind(p)
	return rate.Support{Reaching: p.Evidence.Reaching, Opaque: r.baseline.Opaque, CutShort: r.collection.cutShort, UndoesMeantWork: undoesMeantWork}
}
