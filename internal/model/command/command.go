// Package command lets any local program serve as the model: the conversation
// goes to its standard input as JSON, and its standard output is the reply.
package command

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os/exec"
	"strings"
	"syscall"
	"time"

	"github.com/darn/darn/internal/model"
)

const (
	protocolVersion = 1
	longestReply    = 4 << 20
	longestMessage  = 4 << 10
)

// A Provider is a shell command. It is the user's own, and runs unconfined.
type Provider string

// NativeTools is false.
func (Provider) NativeTools() bool { return false }

type input struct {
	Version     int             `json:"version"`
	Step        string          `json:"step"`
	Sample      int             `json:"sample"`
	Temperature *float64        `json:"temperature,omitempty"`
	MaxTokens   int             `json:"max_tokens"`
	Messages    []model.Message `json:"messages"`
}

// Complete runs the command once.
func (p Provider) Complete(ctx context.Context, req model.Request) (model.Reply, error) {
	var stdin bytes.Buffer
	encoder := json.NewEncoder(&stdin)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(input{protocolVersion, req.Step, req.Sample, req.Temperature, req.MaxTokens, req.Messages}); err != nil {
		return model.Reply{}, err
	}
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	stdout, stderr := &capped{limit: longestReply, onFull: stop}, &capped{limit: longestMessage, onFull: func() {}}
	cmd := exec.CommandContext(ctx, "/bin/sh", "-c", string(p))
	cmd.Stdin, cmd.Stdout, cmd.Stderr = &stdin, stdout, stderr
	// A group of its own, so that cancelling ends what it started too.
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }
	// A server that the command left running may hold its output open.
	cmd.WaitDelay = 2 * time.Second
	err := cmd.Run()
	switch {
	case stdout.full:
		return model.Reply{}, &model.Error{Fault: model.Unusable, Message: fmt.Sprintf("the reply is over %d MiB", longestReply>>20), MaybeBilled: true}
	case err != nil && !errors.Is(err, exec.ErrWaitDelay):
		return model.Reply{}, &model.Error{
			Fault: model.Transient, FatalIfFirst: true,
			Message: strings.TrimSuffix(fmt.Sprintf("%v: %s", err, bytes.TrimSpace(stderr.kept)), ": "),
			Next:    "The command must read the messages on standard input, print its reply and exit with status 0.",
		}
	}
	return model.Reply{Text: string(stdout.kept)}, nil
}

// capped keeps the start of a stream.
type capped struct {
	limit  int
	onFull func()
	kept   []byte
	full   bool
}

func (c *capped) Write(p []byte) (int, error) {
	room := c.limit - len(c.kept)
	c.kept = append(c.kept, p[:min(len(p), room)]...)
	if len(p) > room {
		c.full = true
		c.onFull()
	}
	return len(p), nil
}
