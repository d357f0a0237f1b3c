package main

import (
	"context"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/darn/darn/internal/base/advice"
	"github.com/darn/darn/internal/repair"
)

// A darn is the command under measurement.
type darn struct {
	path  string
	flags []string
}

func (d *darn) register(flags *flag.FlagSet) {
	flags.StringVar(&d.path, "darn", "darn", "the binary to measure")
}

// fix runs darn fix in a folder. Its results are stored in a state folder of their own.
func (d darn) fix(ctx context.Context, dir string) (result repair.Result, spent cost, err error) {
	path, err := exec.LookPath(d.path)
	if err == nil {
		path, err = filepath.Abs(path)
	}
	if err != nil {
		return result, spent, advice.Wrap(err, "Build darn, and name it with --darn.")
	}
	state, err := os.MkdirTemp("", "darn-state-")
	if err != nil {
		return result, spent, err
	}
	defer os.RemoveAll(state)
	var stdout, stderr strings.Builder
	cmd := exec.CommandContext(ctx, path, append([]string{"fix", "--json"}, d.flags...)...)
	cmd.Dir, cmd.Env, cmd.Stdout, cmd.Stderr = dir, append(os.Environ(), "DARN_STATE_DIR="+state), &stdout, &stderr
	spent, err = measure(cmd.Run)
	// After a crash, what darn printed is the cause.
	if json.Unmarshal([]byte(stdout.String()), &result) != nil {
		result.Fail(errors.Join(err, fmt.Errorf("darn printed no result: %s", stderr.String())))
	}
	return result, spent, ctx.Err()
}
