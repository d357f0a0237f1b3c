package spec

// Settings bound and vary the strategy.
type Settings struct {
	// Attempts is the number of specifications written in a pass, and Rounds the
	// number of times that each is repaired and turned into code.
	Attempts, Rounds int
	// Functions is how many suspects share a specification, unless the user named them.
	Functions int
	Reasoning Reasoning
	// Steps is the most replies that the reasoning agent gives in an attempt.
	Steps int
	// PlainTools describes the tools in the prompt even to a model that has tool calls.
	PlainTools bool
	// Threshold is the cosine that a retrieved example must exceed.
	Threshold   float64
	Temperature float64
}

// Defaults are the paper's, which gives none for Functions and Steps.
var Defaults = Settings{Attempts: 5, Rounds: 3, Functions: 3, Reasoning: OnFailure, Steps: 8, Threshold: 0.6, Temperature: 1}

// Reasoning says when the reasoning agent is used.
type Reasoning string

// The paper calls the last two miniR and maxR.
const (
	Never     Reasoning = "never"
	OnFailure Reasoning = "on-failure"
	Always    Reasoning = "always"
)

// Reasonings lists them, the default first.
var Reasonings = []Reasoning{OnFailure, Never, Always}

// passes says, for each pass, whether the agent takes part.
func (r Reasoning) passes() []bool {
	if r == OnFailure {
		return []bool{false, true}
	}
	return []bool{r == Always}
}
