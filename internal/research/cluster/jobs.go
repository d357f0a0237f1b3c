package cluster

import (
	"context"
	"errors"
	"fmt"
	"iter"

	"go.temporal.io/api/enums/v1"
	"go.temporal.io/api/serviceerror"
	workflowpb "go.temporal.io/api/workflow/v1"
	"go.temporal.io/api/workflowservice/v1"
	"go.temporal.io/sdk/client"
	"go.temporal.io/sdk/converter"
	"golang.org/x/sync/errgroup"
)

var errNoJob = errors.New("no such job is under way")

func recordOf(job *workflowpb.WorkflowExecutionInfo) (record jobRecord, err error) {
	err = converter.GetDefaultDataConverter().FromPayload(job.GetMemo().GetFields()[recordKey], &record)
	return record, err
}

func describeJob(ctx context.Context, server client.Client, job string) (jobRecord, error) {
	state, err := describe(ctx, server, jobID(job), "")
	if is[*serviceerror.NotFound](err) || err == nil && (state.WorkflowExecutionInfo.Status != enums.WORKFLOW_EXECUTION_STATUS_RUNNING ||
		state.WorkflowExecutionInfo.Type.Name != jobType) {
		return jobRecord{}, errNoJob
	} else if err != nil {
		return jobRecord{}, err
	}
	return recordOf(state.WorkflowExecutionInfo)
}

// openQuery finds the open workflows of a type whose ids start with prefix,
// which must need no quoting.
func openQuery(workflowType, prefix string) string {
	return fmt.Sprintf("WorkflowType = '%s' AND ExecutionStatus = 'Running' AND WorkflowId STARTS_WITH '%s'", workflowType, prefix)
}

func list(ctx context.Context, server client.Client, query string) iter.Seq2[*workflowpb.WorkflowExecutionInfo, error] {
	return func(yield func(*workflowpb.WorkflowExecutionInfo, error) bool) {
		for request := (&workflowservice.ListWorkflowExecutionsRequest{Query: query}); ; {
			page, err := server.ListWorkflow(ctx, request)
			if err != nil {
				yield(nil, err)
				return
			}
			for _, info := range page.Executions {
				if !yield(info, nil) {
					return
				}
			}
			if request.NextPageToken = page.NextPageToken; len(page.NextPageToken) == 0 {
				return
			}
		}
	}
}

func terminate(ctx context.Context, server client.Client, id, run string) error {
	if err := server.TerminateWorkflow(ctx, id, run, "its job is over"); !is[*serviceerror.NotFound](err) {
		return err
	}
	return nil
}

func terminateUnits(ctx context.Context, server client.Client, job string) error {
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(callsAtOnce)
	for unit, err := range list(ctx, server, openQuery(unitType, jobID(job)+"/")) {
		if err != nil {
			return errors.Join(group.Wait(), err)
		}
		group.Go(func() error { return terminate(ctx, server, unit.Execution.WorkflowId, unit.Execution.RunId) })
	}
	return group.Wait()
}

// cancelJob ends the job's own workflow first, or its submitter would start the units again.
func cancelJob(ctx context.Context, server client.Client, job string) error {
	if err := terminate(ctx, server, jobID(job), ""); err != nil {
		return err
	}
	return terminateUnits(ctx, server, job)
}

// pollers counts the processes that asked a queue for work in the last few minutes.
func pollers(ctx context.Context, server client.Client, queue string) (int, error) {
	state, err := server.DescribeTaskQueue(ctx, queue, enums.TASK_QUEUE_TYPE_ACTIVITY)
	return len(state.GetPollers()), err
}

func describe(ctx context.Context, server client.Client, id, run string) (*workflowservice.DescribeWorkflowExecutionResponse, error) {
	description, err := server.DescribeWorkflow(ctx, id, run)
	if err != nil {
		return nil, err
	}
	return description.RawResponse, nil
}
