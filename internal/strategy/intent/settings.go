package intent

// Settings bound and vary the strategy.
type Settings struct {
	// Functions is how many faulty functions the model names, and Alternatives
	// how many places besides those.
	Functions, Alternatives int
	// Intents is the paper's K.
	Intents int
	// Tests is how many inputs are generated, and Keep the percentage of each
	// intent's tests that its ranking keeps.
	Tests, Keep int
	// Threshold is the lowest adversarial score of a rival, as a percentage.
	// Zero means 100/Intents.
	Threshold int
	// Regenerations is how often a rival below the threshold is replaced.
	Regenerations int
	// Mends is how often tests that do not compile go back to the model.
	Mends int
	// Causes is the number of root causes of each intent, and Refinements how
	// often the patch for one is revised.
	Causes, Refinements int
	// Retries is how often a question is put again after a reply of no use.
	Retries     int
	Temperature float64
	// Alignment lets Assess ask the model which intents agree with a reference fix.
	Alignment bool
}

// Defaults are the paper's, but for Regenerations and Retries, which it leaves open.
var Defaults = Settings{
	Functions: 3, Alternatives: 2, Intents: 3, Tests: 10, Keep: 70, Regenerations: 2,
	Mends: 3, Causes: 3, Refinements: 3, Retries: 2, Temperature: 1,
}

func (s Settings) adversarial(score float64) bool {
	if s.Threshold > 0 {
		return score >= float64(s.Threshold)/100
	}
	return score >= 1/float64(s.Intents)
}

// kept rounds up, so that an intent with any test keeps one.
func (s Settings) kept(tests int) int { return (tests*s.Keep + 99) / 100 }
