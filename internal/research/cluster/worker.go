package cluster

import (
	"context"
	"fmt"
	"os"
	"strings"
	"sync"
	"time"

	"go.temporal.io/api/enums/v1"
	"go.temporal.io/api/serviceerror"
	"go.temporal.io/sdk/activity"
	"go.temporal.io/sdk/client"
	"go.temporal.io/sdk/temporal"
	"go.temporal.io/sdk/worker"
	"go.temporal.io/sdk/workflow"

	"github.com/darn/darn/internal/base/advice"
	"github.com/darn/darn/internal/base/event"
	"github.com/darn/darn/internal/research/remote"
)

// A host lends a Performer to the queues of its lanes.
type host struct {
	server    client.Client
	performer remote.Performer
	events    event.Sink
	// slots is shared by the lanes. Temporal's own are held by idle polls, so they cannot be.
	slots   chan struct{}
	specs   sync.Map // a job's run to its spec
	refused sync.Once
}

// heartbeatInterval is the longest that a busy worker stays silent.
const heartbeatInterval = 2 * time.Second

// serve works until ctx ends.
func (c *cluster) serve(ctx context.Context, performer remote.Performer, events event.Sink) error {
	server, err := c.dial(ctx)
	if err != nil {
		return err
	}
	defer server.Close()
	ctx, fail := context.WithCancelCause(ctx)
	defer fail(nil)
	h := &host{server: server, performer: performer, events: events, slots: make(chan struct{}, performer.Slots())}

	// The deadlock detector's default of one second is too short for a machine whose cores are all busy.
	flows := worker.New(server, workflowQueue(build()), worker.Options{LocalActivityWorkerOnly: true, DeadlockDetectionTimeout: time.Minute, OnFatalError: fail})
	flows.RegisterWorkflowWithOptions(unitWorkflow, workflow.RegisterOptions{Name: unitType})
	workers := []worker.Worker{flows}
	var lanes []string
	for _, lane := range performer.Lanes() {
		w := worker.New(server, laneQueue(build(), lane), worker.Options{
			DisableWorkflowWorker: true, MaxConcurrentActivityExecutionSize: performer.Slots(), MaxHeartbeatThrottleInterval: heartbeatInterval,
			BackgroundActivityContext: ctx, WorkerStopTimeout: 10 * time.Second, OnFatalError: fail,
		})
		w.RegisterActivityWithOptions(h.perform, activity.RegisterOptions{Name: performActivity})
		workers, lanes = append(workers, w), append(lanes, lane.String())
	}
	var stopped sync.WaitGroup
	defer stopped.Wait()
	for _, w := range workers {
		if err := w.Start(); err != nil {
			fail(c.explain(err))
			break
		}
		stopped.Go(func() {
			<-ctx.Done()
			w.Stop()
		})
	}
	if ctx.Err() == nil {
		events.Phase("build %s takes %s, %d at a time", build(), strings.Join(lanes, ", "), performer.Slots())
	}
	<-ctx.Done()
	return context.Cause(ctx)
}

func (h *host) perform(ctx context.Context, o order) (remote.Outcome, error) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	go func() {
		for ticks := time.Tick(heartbeatInterval / 2); ctx.Err() == nil; <-ticks {
			activity.RecordHeartbeat(ctx)
		}
	}()
	select {
	case h.slots <- struct{}{}:
		defer func() { <-h.slots }()
	case <-ctx.Done():
		return remote.Outcome{}, ctx.Err()
	}
	spec, err := h.spec(ctx, o)
	if err != nil {
		return remote.Outcome{}, err
	}
	input, err := unpack(o.Input)
	if err != nil {
		return remote.Outcome{}, err
	}
	output, err := h.performer.Perform(ctx, spec, input)
	if ctx.Err() != nil {
		return remote.Outcome{}, ctx.Err()
	} else if err != nil {
		h.refused.Do(func() { h.events.Note("leaving work to other workers: %s", advice.Full(err)) })
		name, _ := os.Hostname()
		return remote.Outcome{}, temporal.NewApplicationError(fmt.Sprintf("the worker on %s refuses: %s", name, advice.Full(err)), refusal)
	}
	if output, err = pack(output); err != nil {
		return remote.Outcome{Failure: "its result is too large: " + err.Error()}, nil
	}
	return remote.Outcome{Output: output}, nil
}

// refusal is the type of the error of a worker that cannot do a unit.
const refusal = "refusal"

// spec reads a job's spec once, so that no unit has to carry it.
func (h *host) spec(ctx context.Context, o order) ([]byte, error) {
	if spec, known := h.specs.Load(o.Run); known {
		return spec.([]byte), nil
	}
	job, err := describe(ctx, h.server, jobID(o.Job), o.Run)
	if is[*serviceerror.NotFound](err) || err == nil && job.WorkflowExecutionInfo.Status != enums.WORKFLOW_EXECUTION_STATUS_RUNNING {
		return nil, temporal.NewNonRetryableApplicationError("the job is over", "", nil)
	} else if err != nil {
		return nil, err
	}
	record, err := recordOf(job.WorkflowExecutionInfo)
	if err != nil {
		return nil, err
	}
	spec, err := unpack(record.Spec)
	if err == nil {
		h.specs.Store(o.Run, spec)
	}
	return spec, err
}
