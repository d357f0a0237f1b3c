package think

import "github.com/darn/darn/internal/model/pool"

// Settings bound and vary the strategy.
type Settings struct {
	// Attempts is the number of conversations, and Turns the replies in each.
	Attempts, Turns int
	Selection       pool.Selection
	Ablation        Ablation
	Temperature     float64
}

// Defaults are the paper's.
var Defaults = Settings{Attempts: 25, Turns: 5, Selection: pool.Contrastive, Ablation: None, Temperature: 1}

// shots is the number of examples in a prompt.
const shots = 2

// An Ablation leaves out parts of the method, as a row of the paper's Table 8 does.
type Ablation string

// The ablations.
const (
	None       Ablation = "none"
	ZeroShot   Ablation = "zero-shot"
	TwoShot    Ablation = "two-shot"
	NoPool     Ablation = "no-pool"
	NoFeedback Ablation = "no-feedback"
)

// Ablations lists them.
var Ablations = []Ablation{None, ZeroShot, TwoShot, NoPool, NoFeedback}

// parts says what a prompt holds.
type parts struct{ examples, reasoning, tests bool }

func (a Ablation) parts() parts {
	return parts{
		examples:  a != ZeroShot && a != NoPool,
		reasoning: a != ZeroShot && a != TwoShot,
		tests:     a != ZeroShot && a != TwoShot && a != NoFeedback,
	}
}
