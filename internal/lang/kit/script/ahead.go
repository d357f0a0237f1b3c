package script

import (
	"cmp"
	"context"
	"errors"
	"time"

	"github.com/darn/darn/internal/lang"
	"github.com/darn/darn/internal/lang/kit/cases"
	"github.com/darn/darn/internal/lang/kit/wire"
)

// A trialCase is one case of a trial, which is known by its index.
type trialCase struct {
	trial int
	id    string
}

// maxAhead bounds the replies that are held at once, and the work that a crash wastes.
const maxAhead = 128

// runAhead runs the cases that are sure to be needed in one exchange, since waking
// the helper costs more than most cases do. What it leaves out must run singly.
func (s *screen) runAhead(ctx context.Context, trials []lang.Trial) (map[trialCase]cases.Execution, error) {
	if !s.AnswersOnce {
		return nil, nil
	}
	var asked []trialCase
	var messages [][]string
	var total time.Duration
	for i, trial := range trials {
		checks := trial.Checks[:min(len(trial.Checks), maxAhead-len(asked))]
		if !trial.Thorough {
			checks = checks[:min(len(checks), 1)]
		}
		text := s.whole(trial.Patch.Text(s.File))
		for _, check := range checks {
			for _, c := range s.Select([]string{check.ID}) {
				budget := cmp.Or(check.Budget, defaultBudget)
				asked, total = append(asked, trialCase{i, c.ID}), total+budget
				messages = append(messages, s.RunMessage(text, c, budget, modeOf(trial)))
			}
		}
	}
	if len(asked) < 2 {
		return nil, nil
	}
	replies, err := s.helper.CallAll(ctx, 2*lang.WallLimit(total), messages)
	if _, died := errors.AsType[*wire.Died](err); died {
		return nil, nil
	}
	executions := map[trialCase]cases.Execution{}
	for i, reply := range replies {
		execution, extra, ok := cases.Done(reply)
		if ok {
			executions[asked[i]] = execution
		}
		if !ok || extra == retire {
			s.helper.Stop()
			break
		}
	}
	return executions, err
}
