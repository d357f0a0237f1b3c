package session

import (
	"context"

	"github.com/darn/darn/internal/lang"
	"github.com/darn/darn/internal/sandbox"
)

// An ExtraScreen screens many patches on tests that are not the subject's own, in a
// view that it has to itself. It is warm if the session is.
type ExtraScreen struct {
	View *sandbox.View
	lang.Screen
}

// ExtraScreen opens one for the experiment that design returns, whose patch and
// selection are not used. Design is told the view's scratch folder.
func (v *Session) ExtraScreen(ctx context.Context, design func(scratch string) Experiment) (*ExtraScreen, error) {
	view, err := v.sandbox.View(ctx)
	if err != nil {
		return nil, err
	}
	screen, err := v.extraScreen(ctx, view, design(view.Scratch()))
	if err != nil {
		_ = view.Close()
		return nil, err
	}
	return &ExtraScreen{view, screen}, nil
}

func (v *Session) extraScreen(ctx context.Context, view *sandbox.View, e Experiment) (lang.Screen, error) {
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
		return warmer.Warm(v.counting(ctx), view)
	}
	return coldScreen{v.runs, runner, view}, nil
}

// Close ends its processes and discards its view.
func (e *ExtraScreen) Close() {
	_ = e.Screen.Close()
	_ = e.View.Close()
}
