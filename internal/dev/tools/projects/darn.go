package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/darn/darn/internal/base/advice"
)

// A darn is a binary under measurement, with the flags that it is given.
type darn struct {
	path  string
	flags []string
}

// with prepares a command in a folder, with darn's cache and state empty.
func (d darn) with(ctx context.Context, dir string, args []string, use func(*exec.Cmd) error) error {
	path, err := exec.LookPath(d.path)
	if err == nil {
		path, err = filepath.Abs(path)
	}
	if err != nil {
		return advice.Wrap(err, "Build darn, and name it with --darn.")
	}
	own, err := os.MkdirTemp("", "darn-folders-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(own)
	cmd := exec.CommandContext(ctx, path, append(args, d.flags...)...)
	cmd.Dir, cmd.Env = dir, append(os.Environ(), "DARN_STATE_DIR="+filepath.Join(own, "state"), "DARN_CACHE_DIR="+filepath.Join(own, "cache"))
	cmd.Cancel = func() error { return cmd.Process.Signal(os.Interrupt) }
	return use(cmd)
}

// An answer is the part of darn fix --json that every release prints.
type answer struct {
	Status, Error string
	Candidates    int
	Timing        struct{ Search float64 }
}

func (d darn) fix(ctx context.Context, dir string) (a answer, spent cost, err error) {
	err = d.with(ctx, dir, []string{"fix", "--json"}, func(cmd *exec.Cmd) (err error) {
		var stdout, stderr strings.Builder
		cmd.Stdout, cmd.Stderr = &stdout, &stderr
		if spent, err = measure(cmd); json.Unmarshal([]byte(stdout.String()), &a) != nil {
			return errors.Join(err, fmt.Errorf("darn printed no result: %s", stderr.String()))
		} else if a.Error != "" {
			return fmt.Errorf("%s: %s", dir, a.Error)
		}
		return ctx.Err()
	})
	return a, spent, err
}
