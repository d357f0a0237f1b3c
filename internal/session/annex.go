package session

import (
	"context"

	"github.com/darn/darn/internal/lang"
	"github.com/darn/darn/internal/sandbox"
)

// An Annex screens many patches on tests that are not the subject's own, in a
// view that it has to itself. It is warm if the verifier is.
type Annex struct {
	View *sandbox.View
	lang.Screen
}

// Annex opens one for the experiment that design returns, whose patch and
// selection are not used. Design is told the view's scratch folder.
func (v *Session) Annex(ctx context.Context, design func(scratch string) Experiment) (*Annex, error) {
	view, err := v.sandbox.View(ctx)
	if err != nil {
		return nil, err
	}
	screen, err := v.annexScreen(ctx, view, design(view.Scratch()))
	if err != nil {
		_ = view.Close()
		return nil, err
	}
	return &Annex{view, screen}, nil
}

func (v *Session) annexScreen(ctx context.Context, view *sandbox.View, e Experiment) (lang.Screen, error) {
	runner, files, err := v.stage(e)
	if err != nil {
		return nil, err
	}
	for _, file := range files {
		if err := view.WriteFile(file.Path, []byte(file.Text)); err != nil {
			return nil, err
		}
	}
	if warmer, ok := runner.(lang.Warmer); ok && v.workers.warm() {
		return warmer.Warm(ctx, view)
	}
	return coldScreen{v, runner, view}, nil
}

// Close ends its processes and discards its view.
func (a *Annex) Close() {
	_ = a.Screen.Close()
	_ = a.View.Close()
}
