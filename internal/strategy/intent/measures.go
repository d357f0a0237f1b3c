package intent

// What the strategy measures of each bug. Run stores hold these names.
const (
	// Intents counts those that were inferred and kept, and Regenerated the
	// rivals that were asked for again.
	Intents     = "intent.intents"
	Regenerated = "intent.regenerated"
	// Score is each rival's adversarial score before any regeneration.
	Score = "intent.score"

	// TestsGenerated is the sum of the five below, unless the run was cut short.
	TestsGenerated = "intent.tests.generated"
	TestsDoubtful  = "intent.tests.doubtful"
	TestsOutranked = "intent.tests.outranked"
	TestsDiscarded = "intent.tests.discarded"
	TestsNotRun    = "intent.tests.not_run"
	TestsValid     = "intent.tests.valid"

	// Plausible counts the distinct patches that pass the original tests, and
	// Overfitting those of them that pass the tests of no intent that proposed them.
	Plausible   = "intent.patches.plausible"
	Overfitting = "intent.patches.overfitting"

	// LocatedBy and AlignedWith, with an intent's number, are 1 or 0: whether it
	// blames a line that the reference fix changes, and whether a model judges
	// it to agree with that fix.
	LocatedBy   = "intent.located."
	AlignedWith = "intent.aligned."
)

// The keys of a patch's details.
const (
	DetailIntent   = "intent"
	DetailNumber   = "intent_number"
	DetailCause    = "root_cause"
	DetailTests    = "tests"
	DetailTestsRun = "tests_run"
	DetailDiffers  = "differs_on"
)
