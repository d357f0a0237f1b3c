package main

import (
	"context"
	"fmt"
	"os"
	"time"

	"github.com/darn/darn/internal/lang"
	"github.com/darn/darn/internal/project"
	"github.com/darn/darn/internal/research/suite"
	"github.com/darn/darn/internal/sandbox"
)

// patient bounds a run of tests that are expected to pass.
var patient = lang.Request{TestTimeout: time.Minute, Timeout: 10 * time.Minute}

// exported writes a project into a temporary folder for the duration of use.
func exported(task suite.Task, use func(dir string) error) error {
	dir, err := os.MkdirTemp("", "darn-project-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	if _, err := task.Export(dir); err != nil {
		return err
	}
	return use(dir)
}

// A green is a project whose tests pass, with its sandbox.
type green struct {
	*project.Subject
	box *sandbox.Sandbox
	// cost is that of one run of its tests.
	cost cost
}

// withGreen exports a project and checks that its tests pass.
func withGreen(ctx context.Context, task suite.Task, use func(green) error) error {
	return exported(task, func(dir string) (err error) {
		var g green
		if g.Subject, err = project.Open(ctx, project.Spec{Path: dir}); err != nil {
			return err
		}
		if g.box, err = sandbox.New(g.Sandbox); err != nil {
			return err
		}
		defer g.box.Close()
		var report lang.Report
		test := func() error {
			view, err := g.box.View(ctx)
			if err != nil {
				return err
			}
			defer view.Close()
			report, err = g.Runner.Run(ctx, view, patient)
			return err
		}
		if err := test(); err != nil {
			return err
		}
		if failing := firstFailure(report); failing != "" || report.BuildError != "" || report.Incomplete {
			return fmt.Errorf("the project is not green: %s", failing+report.BuildError)
		}
		// The first run may have filled a compiler's cache, which darn then finds full.
		if g.cost, err = measure(test); err != nil {
			return err
		}
		return use(g)
	})
}

func firstFailure(report lang.Report) string {
	for _, result := range report.Results {
		if result.Outcome.Failed() {
			return result.ID
		}
	}
	return ""
}
