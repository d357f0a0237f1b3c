package suite

import (
	"context"
	"iter"
)

// A List is the Reader of a data set whose index is small.
type List []Bug

// Bugs implements Reader.
func (l List) Bugs(context.Context, Filter) iter.Seq2[Bug, error] {
	return func(yield func(Bug, error) bool) {
		for _, bug := range l {
			if !yield(bug, nil) {
				return
			}
		}
	}
}

// Close implements Reader.
func (List) Close() error { return nil }

// Listed returns the bugs' Reader, or ErrLayout if there are none.
func Listed(bugs []Bug) (Reader, error) {
	if len(bugs) == 0 {
		return nil, ErrLayout
	}
	return List(bugs), nil
}
