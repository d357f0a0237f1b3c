package cluster

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"go.temporal.io/api/enums/v1"
	"go.temporal.io/api/serviceerror"
	"go.temporal.io/sdk/activity"
	"go.temporal.io/sdk/client"
	"go.temporal.io/sdk/worker"
	"go.temporal.io/sdk/workflow"
	"golang.org/x/sync/errgroup"

	"github.com/darn/darn/internal/base/advice"
	"github.com/darn/darn/internal/base/event"
	"github.com/darn/darn/internal/research/remote"
	"github.com/darn/darn/internal/research/report"
)

// A submission starts a workflow for each unit of a job, and keeps the outcomes
// that they bring. A unit's workflow has the same id whenever the command is
// repeated, so a later submission takes over what an earlier one started.
type submission struct {
	server   client.Client
	job      remote.Job
	run      string // of the job's workflow
	patience time.Duration
	events   event.Sink
	noted    sync.Map
	// end ends the wait, with errAllKept or a failure.
	end context.CancelCauseFunc

	mu      sync.Mutex
	pending map[string]*remote.Unit // by workflow id
}

var errAllKept = errors.New("every outcome has been kept")

const serverAway = "the server is away or busy; waiting for it"

// callsAtOnce is how many requests to the server may be under way.
const callsAtOnce = 16

func (c *cluster) submit(ctx context.Context, job remote.Job, events event.Sink) error {
	if c.patience < 2*heartbeatInterval {
		return advice.Wrap(fmt.Errorf("--worker-timeout %s is too short", c.patience), "Give %s or more.", 2*heartbeatInterval)
	}
	server, err := c.dial(ctx)
	if err != nil {
		return err
	}
	defer server.Close()
	waiting, end := context.WithCancelCause(ctx)
	defer end(nil)
	s := &submission{server: server, job: job, patience: c.patience, events: events, end: end, pending: map[string]*remote.Unit{}}
	if err := s.open(ctx); err != nil {
		return c.explain(err)
	}
	collector := worker.New(server, jobID(job.ID), worker.Options{WorkerStopTimeout: 10 * time.Second, DeadlockDetectionTimeout: time.Minute, OnFatalError: end})
	collector.RegisterWorkflowWithOptions(jobWorkflow, workflow.RegisterOptions{Name: jobType})
	collector.RegisterActivityWithOptions(s.keep, activity.RegisterOptions{Name: keepActivity})
	if err := collector.Start(); err != nil {
		return err
	}
	defer collector.Stop()

	events.Phase("job %s: %d to do", job.ID, len(job.Units))
	if len(job.Units) == 0 {
		end(errAllKept)
	}
	s.startAll(waiting, job.Units)
	s.watch(waiting)
	if err := context.Cause(waiting); !errors.Is(err, errAllKept) {
		if !errors.Is(err, errCanceled) {
			events.Note("the workers go on; the same command collects their results, and darn-cluster cancel %s stops them", job.ID)
		}
		return err
	}
	return s.persist(ctx, func() error {
		err := server.SignalWorkflow(ctx, jobID(job.ID), s.run, finishedSignal, nil)
		if err == nil {
			err = server.GetWorkflow(ctx, jobID(job.ID), s.run).Get(ctx, nil)
		}
		if err != nil && !is[*serviceerror.NotFound](err) {
			return err
		}
		// Units may be left of data that has changed since an earlier submission.
		return terminateUnits(ctx, server, job.ID)
	})
}

// open starts the job's workflow, or finds it.
func (s *submission) open(ctx context.Context) error {
	spec, err := pack(s.job.Spec)
	if err != nil {
		return advice.Wrap(fmt.Errorf("the settings are too large: %w", err), "Give a smaller --priors table, or fewer --bug flags.")
	}
	return s.persist(ctx, func() error {
		// Work for another build would never be taken by this one's workers.
		earlier, err := describeJob(ctx, s.server, s.job.ID)
		if err == nil && (s.job.Fresh || earlier.Build != build()) {
			err = cancelJob(ctx, s.server, s.job.ID)
		}
		if err != nil && !errors.Is(err, errNoJob) {
			return err
		}
		run, err := s.server.ExecuteWorkflow(ctx, client.StartWorkflowOptions{
			ID: jobID(s.job.ID), TaskQueue: jobID(s.job.ID), WorkflowIDConflictPolicy: enums.WORKFLOW_ID_CONFLICT_POLICY_USE_EXISTING,
			Memo: map[string]any{recordKey: jobRecord{Title: s.job.Title, Build: build(), Lanes: lanesOf(s.job.Units), Spec: spec}},
		}, jobType)
		if err != nil {
			return err
		}
		s.run = run.GetRunID()
		for i, unit := range s.job.Units {
			s.pending[s.idOf(unit)] = &s.job.Units[i]
		}
		return nil
	})
}

func lanesOf(units []remote.Unit) (lanes []remote.Lane) {
	for _, unit := range units {
		if !slices.Contains(lanes, unit.Lane) {
			lanes = append(lanes, unit.Lane)
		}
	}
	return lanes
}

func (s *submission) idOf(unit remote.Unit) string {
	return unitPrefix(s.job.ID, s.run) + unit.Lane.String() + "/" + unit.Name
}

func (s *submission) isPending(unit remote.Unit) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.pending[s.idOf(unit)] != nil
}

func (s *submission) startAll(ctx context.Context, units []remote.Unit) {
	var group errgroup.Group
	group.SetLimit(callsAtOnce)
	for _, unit := range units {
		group.Go(func() error {
			if ctx.Err() != nil || !s.isPending(unit) {
				return nil
			}
			if err := s.start(ctx, unit); err != nil {
				s.end(err)
			}
			return nil
		})
	}
	_ = group.Wait()
}

// start does nothing to a unit that is under way.
func (s *submission) start(ctx context.Context, unit remote.Unit) error {
	input, err := unit.Input()
	if err != nil {
		return err
	}
	if input, err = pack(input); err != nil {
		return s.keepOnce(s.idOf(unit), remote.Outcome{Failure: "it is too large to send: " + err.Error()})
	}
	return s.persist(ctx, func() error {
		_, err := s.server.ExecuteWorkflow(ctx, client.StartWorkflowOptions{
			ID: s.idOf(unit), TaskQueue: workflowQueue(build()), WorkflowIDConflictPolicy: enums.WORKFLOW_ID_CONFLICT_POLICY_USE_EXISTING,
		}, unitType, order{Job: s.job.ID, Run: s.run, Queue: laneQueue(build(), unit.Lane), Input: input, Patience: s.patience})
		return err
	})
}

// keep is the activity that brings an outcome. Temporal may bring it twice.
func (s *submission) keep(ctx context.Context, outcome remote.Outcome) (err error) {
	if outcome.Output != nil {
		outcome.Output, err = unpack(outcome.Output)
	}
	if err == nil {
		err = s.keepOnce(activity.GetInfo(ctx).WorkflowExecution.ID, outcome)
	}
	if err == nil {
		return nil
	}
	s.end(err)
	if outcome.Failure != "" {
		return nil // The next submission is to try again, not to be told the same.
	}
	return err
}

func (s *submission) keepOnce(id string, outcome remote.Outcome) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	unit := s.pending[id]
	if unit == nil {
		return nil
	}
	if err := unit.Keep(outcome); err != nil {
		return err
	}
	if delete(s.pending, id); len(s.pending) == 0 {
		s.end(errAllKept)
	}
	return nil
}

func (s *submission) persist(ctx context.Context, call func() error) error {
	return persist(ctx, func(error) { s.noteOnce(serverAway) }, call)
}

func (s *submission) noteOnce(text string) {
	if _, said := s.noted.LoadOrStore(text, true); !said {
		s.events.Note("%s", report.Printable(text))
	}
}
