package main

import (
	"context"
	"fmt"
	"os"

	"github.com/darn/darn/internal/project"
	"github.com/darn/darn/internal/research/suite"
	"github.com/darn/darn/internal/research/suite/all"
)

type visitor func(name string, spec project.Spec)

// eachSubject visits the given paths, or the bugs drawn from the suite.
func eachSubject(ctx context.Context, o options, paths []string, visit visitor) error {
	if o.suite == "" {
		for _, o.spec.Path = range paths {
			visit(o.spec.Path, o.spec)
		}
		return ctx.Err()
	}
	data, err := all.Open(o.suite, o.data)
	if err != nil {
		return err
	}
	defer data.Close()
	filter := suite.Filter{Part: o.part, Limit: o.limit, Seed: o.seed}
	if o.language != "" {
		filter.Languages = []string{o.language}
	}
	selection, err := data.Select(ctx, filter)
	if err != nil {
		return err
	}
	for bug, err := range selection.Bugs(ctx) {
		if err == nil {
			err = visitBug(ctx, bug, visit)
		}
		if err != nil {
			return err
		}
	}
	return ctx.Err()
}

func visitBug(ctx context.Context, bug suite.Bug, visit visitor) error {
	task, err := bug.Load(ctx)
	if err != nil {
		return fmt.Errorf("%s: %w", bug.ID, err)
	}
	dir, err := os.MkdirTemp("", "darn-speed-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	spec, err := task.Export(dir)
	if err == nil {
		visit(bug.ID, spec)
	}
	return err
}
