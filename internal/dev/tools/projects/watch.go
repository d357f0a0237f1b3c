package main

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"github.com/darn/darn/internal/research/report"
)

// idle ends the last line that darn watch prints for a run.
const idle = "waiting for a save"

// watchTable times the first repair in darn watch, and the one after a file gains an empty line.
func watchTable(ctx context.Context, o options) (report.Table, error) {
	table := report.Table{Title: "darn watch, in seconds", Columns: []string{"darn", "plain run", "first repair", "second repair", "beyond one run", "it ends"}}
	if len(o.arguments) != 2 {
		return table, errors.New("name a folder and then the source file in it to save, after the flags")
	}
	dir := o.arguments[0]
	plain, _, err := plainRun(ctx, dir)
	if err != nil {
		return table, err
	}
	for _, d := range o.darns {
		var first, second float64
		var ending string
		if err := d.with(ctx, dir, []string{"watch"}, func(cmd *exec.Cmd) (err error) {
			first, second, ending, err = watchTwice(cmd, filepath.Join(dir, o.arguments[1]))
			return err
		}); err != nil {
			return table, err
		}
		table.Rows = append(table.Rows, append(append([]string{d.path}, cells(plain.seconds, first, second, second-plain.seconds)...), ending))
	}
	return table, nil
}

func watchTwice(cmd *exec.Cmd, file string) (first, second float64, ending string, err error) {
	original, err := os.ReadFile(file)
	if err != nil {
		return 0, 0, "", err
	}
	stdout, err := cmd.StdoutPipe()
	if err != nil {
		return 0, 0, "", err
	}
	cmd.Stderr = os.Stderr
	if err := cmd.Start(); err != nil {
		return 0, 0, "", err
	}
	defer func() {
		_ = cmd.Process.Signal(os.Interrupt)
		_ = cmd.Wait()
		err = errors.Join(err, os.WriteFile(file, original, 0o644))
	}()
	lines := bufio.NewScanner(stdout)
	untilIdle := func() (float64, error) {
		for started := time.Now(); lines.Scan(); {
			if ending = lines.Text(); strings.HasSuffix(ending, idle) {
				return time.Since(started).Seconds(), nil
			}
		}
		return 0, fmt.Errorf("darn watch ended before it said %q", idle)
	}
	if first, err = untilIdle(); err == nil {
		err = os.WriteFile(file, append(original, '\n'), 0o644)
	}
	if err == nil {
		second, err = untilIdle()
	}
	return first, second, ending, err
}
