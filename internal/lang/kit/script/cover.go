package script

import (
	"context"
	"slices"
	"time"

	"github.com/darn/darn/internal/lang"
	"github.com/darn/darn/internal/sandbox"
	"github.com/darn/darn/internal/source"
	"github.com/darn/darn/internal/syntax"
)

// Cover runs a copy of the program with a probe at each statement. That needs no
// extension of the interpreter, and what was reached is known however a run ends.
func (r runner) Cover(ctx context.Context, view *sandbox.View, req lang.Request, files []string) (map[string]lang.Coverage, error) {
	covered := map[string]lang.Coverage{}
	tree, err := syntax.Parse(r.Grammar, r.File)
	if err != nil || len(tree.Errors()) > 0 || !slices.Contains(files, r.File.Path) {
		return covered, err
	}
	probed := instrument(tree, r.Probe, r.Site)
	text := r.whole(source.Apply(r.File.Text, probed.edits))
	s, err := r.start(ctx, view)
	if err != nil {
		return nil, err
	}
	defer s.helper.Stop()
	started, hung := time.Now(), false
	for _, c := range r.Select(req.Tests) {
		if req.Timeout > 0 && time.Since(started) > req.Timeout {
			break
		}
		execution, reached, err := s.run(ctx, text, c, req.Budget(c.ID, hung), "cover")
		if err != nil {
			return nil, err
		}
		hung = hung || execution.TimedOut
		if reached != "" && execution.Crash != needsCold {
			covered[c.ID] = lang.Coverage{r.File.Path: probed.linesOf(reached)}
		}
	}
	return covered, nil
}
