package cli

import (
	"context"

	"github.com/darn/darn/internal/base/event"
	"github.com/darn/darn/internal/base/secret"
	"github.com/darn/darn/internal/project"
	"github.com/darn/darn/internal/repair"
	"github.com/darn/darn/internal/research/learn"
)

// remember adds a repair to the pool. Its text will be sent to models, so keys are taken out.
func (f poolFlag) remember(ctx context.Context, s *project.Subject, result *repair.Result, events event.Sink) error {
	example, err := learn.FromRepair(s, result)
	if err != nil {
		return err
	}
	secrets := secret.New(s.Secrets()...)
	for _, text := range []*string{&example.Buggy, &example.Fixed, &example.Failure, &example.Explanation} {
		*text = secrets.Hide(*text)
	}
	examples, err := f.open(ctx)
	if err != nil {
		return err
	}
	defer examples.Close()
	if _, err = examples.Add(ctx, example); err == nil {
		events.Note("the fix is in your pool; darn pool list shows it")
	}
	return err
}
