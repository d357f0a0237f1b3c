package cluster

import (
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"time"

	"go.temporal.io/sdk/temporal"
	"go.temporal.io/sdk/workflow"

	"github.com/darn/darn/internal/research/remote"
)

// The names of the workflows, their activities and their signal.
const (
	jobType         = "darn-job"
	unitType        = "darn-unit"
	performActivity = "perform"
	keepActivity    = "keep"
	finishedSignal  = "finished"
)

// jobID is that of the job's workflow, and also names the queue that its submitter polls.
func jobID(job string) string { return "darn/" + job }

// unitPrefix starts the workflow id of each unit of one run of a job.
func unitPrefix(job, run string) string { return jobID(job) + "/" + run + "/" }

func laneQueue(build string, lane remote.Lane) string {
	return workflowQueue(build) + "/" + lane.String()
}

func workflowQueue(build string) string { return "darn-" + build }

// A jobRecord is the memo of a job's workflow.
type jobRecord struct {
	Title string        `json:"title"`
	Build string        `json:"build"`
	Lanes []remote.Lane `json:"lanes"`
	Spec  []byte        `json:"spec"`
}

const recordKey = "job"

// jobWorkflow is open for as long as its job is wanted.
func jobWorkflow(ctx workflow.Context) error {
	workflow.GetSignalChannel(ctx, finishedSignal).Receive(ctx, nil)
	return nil
}

// An order is the input of a unit's workflow.
type order struct {
	Job      string        `json:"job"`
	Run      string        `json:"run"`
	Queue    string        `json:"queue"`
	Input    []byte        `json:"input"`
	Patience time.Duration `json:"patience"`
}

// maxLosses ends a unit that brings down every worker it meets.
const maxLosses = 6

// longestUnit is only there because Temporal needs a limit: heartbeats find lost workers.
const longestUnit = 30 * 24 * time.Hour

// unitWorkflow has one unit done, and stays open until the submitter has kept
// the outcome. Retries add nothing to a history, so its size does not depend
// on the job's, nor on how long anyone is away.
func unitWorkflow(ctx workflow.Context, o order) error {
	var outcome remote.Outcome
	for loss := range maxLosses {
		err := workflow.ExecuteActivity(workflow.WithActivityOptions(ctx, workflow.ActivityOptions{
			TaskQueue: o.Queue, StartToCloseTimeout: longestUnit,
			// A worker that seems lost may only be slow.
			HeartbeatTimeout: o.Patience << loss,
			RetryPolicy:      &temporal.RetryPolicy{MaximumInterval: time.Minute, NonRetryableErrorTypes: []string{"TemporalTimeout:Heartbeat"}},
		}), performActivity, o).Get(ctx, &outcome)
		if err != nil && !temporal.IsTimeoutError(err) {
			return err
		} else if err == nil {
			break
		} else if loss == maxLosses-1 {
			outcome.Failure = fmt.Sprintf("%d workers in a row were lost while they ran it", maxLosses)
		}
	}
	return workflow.ExecuteActivity(workflow.WithActivityOptions(ctx, workflow.ActivityOptions{
		TaskQueue: jobID(o.Job), StartToCloseTimeout: o.Patience, RetryPolicy: &temporal.RetryPolicy{MaximumInterval: o.Patience},
	}), keepActivity, outcome).Get(ctx, nil)
}

// maxPacked stays under Temporal's 2 MB for a payload, once JSON has made it base64.
const maxPacked = 1_400_000

func pack(data []byte) ([]byte, error) {
	var packed bytes.Buffer
	w := gzip.NewWriter(&packed)
	_, err := w.Write(data)
	if err = errors.Join(err, w.Close()); err == nil && packed.Len() > maxPacked {
		err = fmt.Errorf("%d bytes, compressed, are more than a cluster carries at once (%d)", packed.Len(), maxPacked)
	}
	return packed.Bytes(), err
}

func unpack(packed []byte) ([]byte, error) {
	r, err := gzip.NewReader(bytes.NewReader(packed))
	if err != nil {
		return nil, err
	}
	return io.ReadAll(r)
}
