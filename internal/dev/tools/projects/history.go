package main

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/darn/darn/internal/lang/all"
	"github.com/darn/darn/internal/project"
	"github.com/darn/darn/internal/research/suite"
	"github.com/darn/darn/internal/source"
)

// How a slip shows in version control.
const (
	noHistory   = "none"
	uncommitted = "uncommitted"
	inCommit    = "commit"
)

// minHunks is how many real changes a commit holds beside its slip.
const minHunks = 10

// makeHistory turns an export that holds a slip into a repository.
func makeHistory(ctx context.Context, dir, mode string, s slip, green, slipped suite.Files) error {
	if mode == noHistory {
		return nil
	}
	before := suite.Files{s.Path: green[s.Path]}
	if mode == inCommit {
		var err error
		if before, err = earlierSources(ctx, s, green); err != nil {
			return err
		}
	}
	write := func(files suite.Files) error {
		for name := range before {
			if err := os.WriteFile(filepath.Join(dir, name), []byte(files[name]), 0o644); err != nil {
				return err
			}
		}
		return nil
	}
	if err := write(before); err != nil {
		return err
	}
	if err := commitAll(ctx, dir); err != nil {
		return err
	}
	if err := write(slipped); err != nil || mode == uncommitted {
		return err
	}
	return commitAll(ctx, dir)
}

// earlierSources goes back in the project's own history until enough has changed.
func earlierSources(ctx context.Context, s slip, now suite.Files) (suite.Files, error) {
	for back := 1; ; back++ {
		then, err := suite.Checkout(ctx, s.Clone, fmt.Sprint(s.Commit, "~", back))
		if err != nil {
			return nil, err
		}
		before, hunks := suite.Files{s.Path: now[s.Path]}, 0
		for name, text := range then {
			if current, kept := now[name]; kept && current != text && all.ForFile(name) != nil && !project.IsTestPath(name) && !project.IsGeneratedPath(name) {
				before[name] = text
				hunks += len(source.NewFile(name, current).Rewrite(text).Split())
			}
		}
		if hunks >= minHunks {
			return before, nil
		}
	}
}

func commitAll(ctx context.Context, dir string) error {
	for _, args := range []string{"init -q", "add -A", "-c user.name=slips -c user.email=slips@example.com commit -qm Work"} {
		cmd := exec.CommandContext(ctx, "git", strings.Fields(args)...)
		cmd.Dir, cmd.Env = dir, append(os.Environ(), "GIT_CONFIG_GLOBAL="+os.DevNull)
		if out, err := cmd.CombinedOutput(); err != nil {
			return fmt.Errorf("git %s: %w: %s", args, err, out)
		}
	}
	return nil
}
