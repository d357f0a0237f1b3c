package cluster

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"go.temporal.io/api/workflowservice/v1"
	"go.temporal.io/sdk/client"

	"github.com/darn/darn/internal/base/advice"
	"github.com/darn/darn/internal/research/remote"
	"github.com/darn/darn/internal/research/report"
)

// A status lists the jobs that are under way.
type status struct {
	Version int         `json:"version"`
	Jobs    []jobStatus `json:"jobs"`
}

type jobStatus struct {
	ID      string       `json:"id"`
	Title   string       `json:"title"`
	Build   string       `json:"build"`
	Started time.Time    `json:"started"`
	Lanes   []laneStatus `json:"lanes"`
}

type laneStatus struct {
	remote.Lane
	// Left counts the units that wait, run, or are done but not yet collected.
	Left    int64 `json:"left"`
	Workers int   `json:"workers"`
}

func (c *cluster) statusCommand() *cobra.Command {
	var asJSON bool
	cmd := &cobra.Command{
		Use:   "status",
		Short: "List the jobs under way, with what is left and who works on it",
		Args:  cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			server, err := c.dial(cmd.Context())
			if err != nil {
				return err
			}
			defer server.Close()
			s, err := readStatus(cmd.Context(), server)
			if err != nil {
				return c.explain(err)
			}
			if asJSON {
				return json.NewEncoder(cmd.OutOrStdout()).Encode(s)
			}
			return s.write(cmd.OutOrStdout())
		},
	}
	cmd.Flags().BoolVar(&asJSON, "json", false, "print one JSON object")
	return cmd
}

func readStatus(ctx context.Context, server client.Client) (status, error) {
	s := status{Version: 1, Jobs: []jobStatus{}}
	for info, err := range list(ctx, server, openQuery(jobType, jobID(""))) {
		if err != nil {
			return s, err
		}
		record, err := recordOf(info)
		if err != nil {
			return s, err
		}
		job := jobStatus{strings.TrimPrefix(info.Execution.WorkflowId, jobID("")), record.Title, record.Build, info.StartTime.AsTime(), []laneStatus{}}
		for _, lane := range record.Lanes {
			left, err := server.CountWorkflow(ctx, &workflowservice.CountWorkflowExecutionsRequest{
				Query: openQuery(unitType, unitPrefix(job.ID, info.Execution.RunId)+lane.String()+"/"),
			})
			if err != nil {
				return s, err
			}
			workers, err := pollers(ctx, server, laneQueue(record.Build, lane))
			if err != nil {
				return s, err
			}
			job.Lanes = append(job.Lanes, laneStatus{lane, left.Count, workers})
		}
		s.Jobs = append(s.Jobs, job)
	}
	return s, nil
}

func (s status) write(out io.Writer) error {
	if len(s.Jobs) == 0 {
		_, err := fmt.Fprintln(out, "No job is under way.")
		return err
	}
	var tables []report.Table
	for _, job := range s.Jobs {
		table := report.Table{
			Title:   report.Printable(fmt.Sprintf("Job %s: %s (build %s, since %s)", job.ID, job.Title, job.Build, job.Started.Local().Format("2 Jan 15:04"))),
			Columns: []string{"language", "left", "workers"},
		}
		for _, lane := range job.Lanes {
			table.Rows = append(table.Rows, []string{report.Printable(lane.Language), strconv.FormatInt(lane.Left, 10), strconv.Itoa(lane.Workers)})
		}
		tables = append(tables, table)
	}
	return report.WriteText(out, tables)
}

var jobName = regexp.MustCompile(`^[0-9a-f]{12}$`)

func (c *cluster) cancelCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "cancel JOB",
		Short: "Stop a job; the results that were collected stay",
		RunE: func(cmd *cobra.Command, args []string) error {
			const next = "darn-cluster status lists the jobs."
			if len(args) != 1 || !jobName.MatchString(args[0]) {
				return advice.Wrap(errors.New("cancel takes one job's id"), next)
			}
			server, err := c.dial(cmd.Context())
			if err != nil {
				return err
			}
			defer server.Close()
			_, missing := describeJob(cmd.Context(), server, args[0])
			// Even so, an interrupted cancel may have left units.
			if err := cancelJob(cmd.Context(), server, args[0]); err != nil {
				return c.explain(err)
			} else if missing != nil {
				return advice.Wrap(missing, next)
			}
			cmd.PrintErrf("Canceled %s.\n", args[0])
			return nil
		},
	}
}
