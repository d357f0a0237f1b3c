// Package cluster is darn-cluster: it carries the units of package remote from
// a submitter to workers, and their outcomes back, through a Temporal server.
package cluster

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"sync"
	"time"

	"github.com/spf13/cobra"
	"go.temporal.io/api/serviceerror"
	"go.temporal.io/sdk/client"
	"go.temporal.io/sdk/log"
	"go.temporal.io/sdk/worker"

	"github.com/darn/darn/internal/base/advice"
	"github.com/darn/darn/internal/base/version"
	"github.com/darn/darn/internal/front/cli"
)

// A cluster is a Temporal server, as the flags describe it.
type cluster struct {
	address, namespace string
	tls                bool
	// patience is how long a worker or a submitter may be silent.
	patience time.Duration
	root     *cobra.Command
}

// Main runs the command in os.Args and returns its exit status.
func Main() int {
	// A unit's workflow wakes twice, and replaying it costs less than waiting for a lost worker's cache.
	worker.SetStickyWorkflowCacheSize(0)

	root := cli.NewRoot("darn-cluster", "Run darn's benchmarks and corpus builds on many machines",
		"darn-cluster runs darn bench, darn eval and darn corpus build on workers that meet at a Temporal server.")
	c := &cluster{root: root}
	flags := root.PersistentFlags()
	flags.StringVar(&c.address, "address", client.DefaultHostPort, "the Temporal server, as HOST:PORT")
	flags.StringVar(&c.namespace, "namespace", client.DefaultNamespace, "the Temporal namespace")
	flags.BoolVar(&c.tls, "tls", false, "connect with TLS, which TEMPORAL_API_KEY also turns on")

	submit := cli.NewSubmitCommand(c.submit)
	submit.PersistentFlags().DurationVar(&c.patience, "worker-timeout", time.Minute, "how long a worker may be silent before its work goes to another")
	root.AddCommand(submit, cli.NewWorkerCommand(c.serve), c.statusCommand(), c.cancelCommand())
	return cli.Execute(root)
}

func (c *cluster) dial(ctx context.Context) (client.Client, error) {
	options := client.Options{HostPort: c.address, Namespace: c.namespace, Logger: log.NewStructuredLogger(slog.New(slog.DiscardHandler))}
	if verbose, _ := c.root.PersistentFlags().GetBool("verbose"); verbose {
		options.Logger = log.NewStructuredLogger(slog.Default())
	}
	key := os.Getenv("TEMPORAL_API_KEY")
	if key != "" {
		options.Credentials = client.NewAPIKeyStaticCredentials(key)
	}
	if c.tls || key != "" {
		options.ConnectionOptions.TLS = &tls.Config{MinVersion: tls.VersionTLS12}
	}
	ctx, cancel := context.WithTimeout(ctx, time.Minute)
	defer cancel()
	server, err := client.DialContext(ctx, options)
	if err != nil {
		return nil, advice.Wrap(fmt.Errorf("no Temporal server answers at %s: %w", c.address, err),
			"Name one with --address, or start one with temporal server start-dev.")
	}
	return server, nil
}

// build is part of every shared queue's name, so that a run's results all come
// from one binary, and no history is replayed by other code.
var build = sync.OnceValue(func() string { return cmp.Or(version.Build(), version.String()) })

// persist repeats a call for as long as the server is away or busy.
func persist(ctx context.Context, away func(error), call func() error) error {
	for {
		err := call()
		if ctx.Err() != nil || !transient(err) {
			return cmp.Or(ctx.Err(), err)
		}
		away(err)
		select {
		case <-ctx.Done():
		case <-time.After(time.Second):
		}
	}
}

func transient(err error) bool {
	return is[*serviceerror.Unavailable](err) || is[*serviceerror.DeadlineExceeded](err) || is[*serviceerror.ResourceExhausted](err) ||
		is[*serviceerror.Canceled](err) || errors.Is(err, context.DeadlineExceeded)
}

func is[E error](err error) bool {
	_, found := errors.AsType[E](err)
	return found
}

// explain adds the next step to an error from the server.
func (c *cluster) explain(err error) error {
	if is[*serviceerror.NamespaceNotFound](err) {
		return advice.Wrap(err, "Name another with --namespace, or make it with temporal operator namespace create -n %s.", c.namespace)
	}
	return err
}
