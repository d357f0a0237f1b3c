package report

import (
	"fmt"

	"github.com/darn/darn/internal/research/runstore"
)

// What the spec strategy records, and its flag.
const (
	retrievalHit  = "spec.retrieval_hit"
	reasoningFlag = "reasoning"
)

// ModelUse is what a run's model strategies spent and measured.
type ModelUse struct {
	// Steps is by the name of the step, such as "think.fix".
	Steps map[string]runstore.Spend `json:"steps,omitempty"`
	// Measures is over all bugs.
	Measures map[string]Measure `json:"measures,omitempty"`
	Intents  *Intents           `json:"intents,omitempty"`
}

// A Measure is the values recorded under one name.
type Measure struct {
	Count int     `json:"count"`
	Sum   float64 `json:"sum"`
}

func (t *tally) addModelUse(r *runstore.Result) {
	for name, spend := range r.Steps {
		sofar := t.Steps[name]
		t.Steps[name] = runstore.Spend{Calls: sofar.Calls + spend.Calls, Input: sofar.Input + spend.Input, Output: sofar.Output + spend.Output}
	}
	for name, values := range r.Measures {
		t.Measures[name] = Measure{t.Measures[name].Count + len(values), t.Measures[name].Sum + sum(values)}
	}
	t.addIntents(r)
}

func (s *Summary) stepTable() Table {
	table := Table{Title: "Tokens by step", Columns: []string{"step", "calls", "input", "output", "tokens a bug"}}
	for _, name := range sortedKeys(s.Steps) {
		step := s.Steps[name]
		table.add(name, step.Calls, step.Input, step.Output, (step.Input+step.Output)/max(s.Valid, 1))
	}
	return table
}

// reasoningTable is VibeRepair's comparison of the modes of its reasoning agent.
func reasoningTable(runs []*Summary) Table {
	table := Table{
		Title:   "Reasoning modes of spec",
		Columns: []string{"run", "reasoning", "plausible", "pass held-out", "identical", "mean seconds", "mean tokens", "mean USD", "retrieval hits"},
	}
	for _, s := range runs {
		if s.Run.Settings["strategy"] != "spec" || s.Valid == 0 {
			continue
		}
		bugs := float64(s.Valid)
		table.add(s.Name, s.Run.Settings[reasoningFlag], outOf(s.Plausible, s.Valid), outOf(s.HeldOutPassed, s.HeldOutTested), s.Identical,
			fmt.Sprintf("%.1f", s.Seconds/bugs), s.Tokens/s.Valid, fmt.Sprintf("%.4f", s.CostUSD/bugs),
			outOf(int(s.Measures[retrievalHit].Sum), s.Measures[retrievalHit].Count))
	}
	return table
}
