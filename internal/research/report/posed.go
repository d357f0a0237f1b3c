package report

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/darn/darn/internal/repair"
	"github.com/darn/darn/internal/research/pose"
	"github.com/darn/darn/internal/research/runstore"
)

// Answers counts what a developer was told. Each case is one of the first five.
type Answers struct {
	// Right is called fixed, with the developer's own result. Equivalent is
	// called fixed, and only judged to be as good. WrongFixed is any other called fixed.
	Right      int `json:"right"`
	Equivalent int `json:"judged_equivalent"`
	WrongFixed int `json:"wrong_fixed"`
	Doubtful   int `json:"doubtful"`
	Nothing    int `json:"nothing"`
	// DoubtfulRight counts the doubtful cases whose patch gives the developer's result.
	DoubtfulRight int `json:"doubtful_but_right"`
	// TestDoubted counts the cases with any doubt about a test, and TestNamed the stale ones where it names the test.
	TestDoubted int `json:"test_doubted"`
	TestNamed   int `json:"test_named"`
}

// An AnswerGroup is the answers to some of the cases.
type AnswerGroup struct {
	Name  string `json:"name"`
	Cases int    `json:"cases"`
	Answers
}

// A Judgement says why a patch is as good as the developer's.
type Judgement struct {
	ID     string `json:"id"`
	By     string `json:"by"`
	Reason string `json:"reason"`
}

// A Spread is the median and the ninth decile of some values.
type Spread struct {
	Median      float64 `json:"median"`
	NinthDecile float64 `json:"ninth_decile"`
}

// Times compares repairs with the plain runs of their tests.
type Times struct {
	Cases int `json:"cases"`
	// PlainRuns is a repair's time over that of one plain run; Beyond is its seconds beyond two.
	PlainRuns Spread `json:"plain_runs"`
	Beyond    Spread `json:"seconds_beyond_two_runs"`
	Within5   int    `json:"within_two_runs_and_5s"`
	Within15  int    `json:"within_two_runs_and_15s"`

	ratios, beyond []float64
}

// Posed is the figures of a run that repaired commits.
type Posed struct {
	As string `json:"as"`
	Answers
	// Groups breaks the answers down by the kind of slip or hunk, and by repository.
	Groups     []AnswerGroup `json:"groups"`
	Judgements []Judgement   `json:"judgements"`
	TimeOfAll  Times         `json:"time_of_all"`
	// TimeOfRight leaves out the cases that are only judged equivalent.
	TimeOfRight Times `json:"time_of_right"`
	// CandidatesASecond is the median, over the time that each case spent searching.
	CandidatesASecond float64 `json:"candidates_a_second"`
	// WholeRuns is nil if the repairs did not count them.
	WholeRuns *Spread `json:"whole_runs,omitempty"`

	kinds, repositories map[string]*AnswerGroup
	rates, wholeRuns    []float64
}

func (t *tally) addPosed(r *runstore.Result) {
	if r.Posed == nil || t.Run.Kind != runstore.Bench {
		return
	}
	if t.Posed == nil {
		t.Posed = &Posed{As: r.Posed.As, Judgements: []Judgement{}, kinds: map[string]*AnswerGroup{}, repositories: map[string]*AnswerGroup{}}
	}
	p := t.Posed
	before := p.Answers
	p.add(r)
	p.TimeOfAll.add(r)
	if p.Right > before.Right {
		p.TimeOfRight.add(r)
	} else if p.Equivalent > before.Equivalent {
		p.Judgements = append(p.Judgements, Judgement{r.ID, cmp.Or(r.Best().LabelledBy, "model"), r.Best().Reason})
	}
	addTo := func(groups map[string]*AnswerGroup, names []string) {
		for _, name := range names {
			group := entry(groups, name)
			group.Name, group.Cases = name, group.Cases+1
			group.add(r)
		}
	}
	addTo(p.kinds, one(r.Posed.Kind))
	addTo(p.repositories, r.Labels)
	if searched := r.Timing["search"]; searched > 0 && r.Candidates > 0 {
		p.rates = append(p.rates, float64(r.Candidates)/searched)
	}
	if runs, counted := r.Timing["whole_runs"]; counted {
		p.wholeRuns = append(p.wholeRuns, runs)
	}
}

func (a *Answers) add(r *runstore.Result) {
	a.TestDoubted += oneIf(len(r.Posed.TestDoubts) > 0)
	a.TestNamed += oneIf(r.Posed.TestNamed)
	best := r.Best()
	switch fixed := r.Status == runstore.Fixed; {
	case r.Status == string(repair.Doubtful):
		a.Doubtful++
		a.DoubtfulRight += oneIf(best != nil && best.Identical)
	case !fixed || best == nil:
		a.Nothing++
	case best.Identical:
		a.Right++
	// Where the source is the developer's already, no patch to it is as good.
	case isTrue(best.Correct) && r.Posed.As != string(pose.Stale):
		a.Equivalent++
	default:
		a.WrongFixed++
	}
}

func (t *Times) add(r *runstore.Result) {
	if plain := r.Posed.PlainSeconds; plain > 0 && r.Status != runstore.Error {
		beyond := r.Seconds - 2*plain
		t.Cases++
		t.Within5 += oneIf(beyond <= 5)
		t.Within15 += oneIf(beyond <= 15)
		t.ratios, t.beyond = append(t.ratios, r.Seconds/plain), append(t.beyond, beyond)
	}
}

func (p *Posed) finish() {
	for _, groups := range []map[string]*AnswerGroup{p.kinds, p.repositories} {
		for _, name := range sortedKeys(groups) {
			p.Groups = append(p.Groups, *groups[name])
		}
	}
	for _, t := range []*Times{&p.TimeOfAll, &p.TimeOfRight} {
		t.PlainRuns, t.Beyond = spread(t.ratios), spread(t.beyond)
	}
	p.CandidatesASecond = median(p.rates)
	if p.wholeRuns != nil {
		p.WholeRuns = new(spread(p.wholeRuns))
	}
}

// spread takes the ninth decile by rank, so that nine values in ten are at most that.
func spread(values []float64) Spread {
	if len(values) == 0 {
		return Spread{}
	}
	slices.Sort(values)
	return Spread{median(values), values[int(math.Ceil(float64(9*len(values))/10))-1]}
}

func (s Spread) String() string { return fmt.Sprintf("%.1f, %.1f", s.Median, s.NinthDecile) }

func (s *Summary) posedTables() []Table {
	p := s.Posed
	if p == nil {
		return nil
	}
	answers := Table{Title: "Commits posed as " + p.As, Columns: []string{"answer", "cases"}}
	stale := p.As == string(pose.Stale)
	if stale {
		answers.add("the test is named", share(p.TestNamed, s.Valid))
	} else {
		answers.add("right", share(p.Right, s.Valid))
	}
	if p.Equivalent > 0 {
		answers.add("judged equivalent, listed below", share(p.Equivalent, s.Valid))
	}
	answers.add("wrong fixed", share(p.WrongFixed, s.Valid))
	answers.add("doubtful", share(p.Doubtful, s.Valid))
	if p.DoubtfulRight > 0 {
		answers.add("of those, with the developer's result", p.DoubtfulRight)
	}
	answers.add("nothing", share(p.Nothing, s.Valid))
	answers.add("a test is doubted", share(p.TestDoubted, s.Valid))
	if p.CandidatesASecond > 0 {
		answers.add("candidates a second: median", fmt.Sprintf("%.1f", p.CandidatesASecond))
	}
	if p.WholeRuns != nil {
		answers.add("whole runs: median, ninth decile", *p.WholeRuns)
	}

	times := Table{Title: "Time against a plain run (median, ninth decile)", Columns: []string{
		"cases", "in plain runs", "seconds beyond 2 runs", "within 2 runs + 5 s", "within 2 runs + 15 s",
	}}
	for i, t := range []Times{p.TimeOfAll, p.TimeOfRight} {
		if t.Cases > 0 {
			times.add([]string{"all", "right"}[i], t.PlainRuns, t.Beyond, outOf(t.Within5, t.Cases), outOf(t.Within15, t.Cases))
		}
	}

	groups := Table{Title: "Answers by kind and repository", Columns: []string{"group", "cases", "right", "wrong fixed", "doubtful", "nothing", "test doubted"}}
	if stale {
		groups.Columns[2] = "test named"
	}
	for _, g := range p.Groups {
		if stale {
			g.Right = g.TestNamed
		}
		groups.add(g.Name, g.Cases, g.Right, g.WrongFixed, g.Doubtful, g.Nothing, g.TestDoubted)
	}

	judged := Table{Title: "Judged equivalent", Columns: []string{"case", "label", "reason"}}
	for _, j := range p.Judgements {
		judged.add(j.ID, j.By+"-labelled", j.Reason)
	}
	return []Table{answers, times, groups, judged}
}
