package cluster

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"go.temporal.io/api/enums/v1"
	"go.temporal.io/api/serviceerror"

	"github.com/darn/darn/internal/base/advice"
	"github.com/darn/darn/internal/research/remote"
)

const watchInterval = 3 * time.Second

var errCanceled = advice.Wrap(errors.New("the job was canceled"), "The same command starts what is left again.")

// watch looks after the job until ctx ends. Nothing else would tell the
// submitter that an outcome is never going to come.
func (s *submission) watch(ctx context.Context) {
	queue := slices.Clone(s.job.Units)
	for {
		select {
		case <-ctx.Done():
			return
		case <-time.After(watchInterval):
		}
		job, err := describe(ctx, s.server, jobID(s.job.ID), s.run)
		if is[*serviceerror.NotFound](err) || err == nil && job.WorkflowExecutionInfo.Status != enums.WORKFLOW_EXECUTION_STATUS_RUNNING {
			s.end(errCanceled)
			return
		} else if err != nil {
			if ctx.Err() == nil {
				s.noteOnce(serverAway)
			}
			continue
		}
		// Each round looks at a few units, and leaves them for last.
		var few []remote.Unit
		for len(queue) > 0 && len(few) < callsAtOnce {
			if s.isPending(queue[0]) {
				few = append(few, queue[0])
			}
			queue = queue[1:]
		}
		queue = append(queue, few...)
		for _, lane := range lanesOf(few) {
			if workers, err := pollers(ctx, s.server, laneQueue(build(), lane)); err == nil && workers == 0 {
				s.noteOnce(fmt.Sprintf("no worker takes %s now; if none is busy with it, start darn-cluster worker from a copy of this binary (build %s)", lane, build()))
			}
		}
		s.startAll(ctx, slices.DeleteFunc(few, func(unit remote.Unit) bool { return !s.inspect(ctx, unit) }))
	}
}

// inspect passes on why workers refuse a unit, and reports whether its workflow is gone.
func (s *submission) inspect(ctx context.Context, unit remote.Unit) (gone bool) {
	state, err := describe(ctx, s.server, s.idOf(unit), "")
	if err != nil {
		return is[*serviceerror.NotFound](err)
	}
	for _, activity := range state.PendingActivities {
		if failure := activity.GetLastFailure(); failure.GetApplicationFailureInfo().GetType() == refusal {
			// One refusal a worker is enough: the rest differ only in the unit.
			if _, said := s.noted.LoadOrStore(activity.LastWorkerIdentity, true); !said {
				s.noteOnce(failure.Message)
			}
		}
	}
	return state.WorkflowExecutionInfo.Status != enums.WORKFLOW_EXECUTION_STATUS_RUNNING
}
