package strategy

// A Collector is a Lab that wants to see more than the first fix, since passing
// the tests is not being right.
type Collector interface {
	// Further says how many more candidates are worth trying, now that a fix is confirmed.
	Further() int
	// Rival takes a proposal that has passed the screen, and reports whether more are wanted.
	Rival(Proposal) (more bool)
}
