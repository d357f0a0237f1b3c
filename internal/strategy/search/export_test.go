package search

import "github.com/darn/darn/internal/strategy"

// SynthesisAlone returns a search with no blind edits.
func SynthesisAlone() strategy.Strategy {
	return New(Settings{Without: []Ability{Combining}, noOperators: true})
}
