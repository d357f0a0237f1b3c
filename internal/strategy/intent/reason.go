package intent

import (
	"context"
	"slices"
	"strings"
)

// plainIntent stands in where the model states none.
const plainIntent = "The code does what its names, comments and tests say."

// reason infers the intents, each against those before it: P4 and P5.
func (r *run) reason(ctx context.Context) error {
	for range r.Intents {
		in, err := r.infer(ctx, r.intents, nil)
		if err != nil {
			return err
		} else if in != nil {
			in.Number = len(r.intents) + 1
			r.intents = append(r.intents, in)
			r.problem.Events.Detail("intent %d: %s", in.Number, in.Text)
		}
	}
	if len(r.intents) == 0 {
		r.intents = []*intent{{Number: 1, Text: plainIntent}}
	}
	return nil
}

// infer returns nil if the model states no intent that is new.
func (r *run) infer(ctx context.Context, others, rejected []*intent) (*intent, error) {
	step := stepRival
	if len(others) == 0 {
		step = stepInfer
	}
	var in *intent
	q := question{Others: others, Rejected: rejected, Named: titles(r.suspects), Files: r.offered()}
	_, err := r.ask(ctx, step, q, func(reply string) bool {
		texts := valuesOf(reply, "INTENT")
		for _, text := range slices.Backward(texts) {
			text = oneLine(text)
			if !slices.ContainsFunc(slices.Concat(others, rejected), func(other *intent) bool { return strings.EqualFold(other.Text, text) }) {
				in = &intent{Text: text, Faulty: valuesOf(reply, "FAULTY")}
				break
			}
		}
		return in != nil
	})
	return in, err
}
