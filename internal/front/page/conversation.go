package page

import (
	"slices"

	"github.com/darn/darn/internal/model"
)

// A turn is a call without the messages that an earlier one has shown.
type turn struct {
	model.Call
	// Continues is the number of that call, from 1, or 0.
	Continues int
}

func turns(calls []model.Call) []turn {
	same := func(a, b model.Message) bool { return a.Role == b.Role && a.Text == b.Text }
	all := make([]turn, len(calls))
	for i, call := range calls {
		all[i].Call = call
		for j, earlier := range slices.Backward(calls[:i]) {
			// Its reply is the next message.
			if n := len(earlier.Messages); n < len(call.Messages) && call.Messages[n].Role == model.Assistant &&
				slices.EqualFunc(earlier.Messages, call.Messages[:n], same) {
				all[i].Messages, all[i].Continues = call.Messages[n+1:], j+1
				break
			}
		}
	}
	return all
}
