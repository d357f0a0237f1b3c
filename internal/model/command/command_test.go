package command_test

import (
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/darn/darn/internal/model"
	"github.com/darn/darn/internal/model/command"
)

func run(ctx context.Context, script string) (model.Reply, error) {
	return model.New(model.Config{Name: "exec", Provider: command.Provider(script)}).Ask(ctx,
		model.Request{Step: "fix", Sample: 2, Messages: []model.Message{{Role: model.User, Text: "a < $(b)"}}})
}

func TestMessagesInReplyOut(t *testing.T) {
	reply, err := run(t.Context(), "cat")
	want := `{"version":1,"step":"fix","sample":2,"max_tokens":8192,"messages":[{"role":"user","content":"a < $(b)"}]}`
	if err != nil || reply.Text != want || reply.Tokens.Output == 0 {
		t.Errorf("got %+v, %v", reply, err)
	}
}

func TestFailures(t *testing.T) {
	if _, err := run(t.Context(), "echo not logged in >&2; exit 3"); model.FaultOf(err) != model.Fatal || !strings.Contains(err.Error(), "status 3: not logged in") {
		t.Errorf("a failing command gave %v", err)
	}
	if _, err := run(t.Context(), "yes"); !model.CostsAttempt(err) {
		t.Errorf("an endless reply gave %v", err)
	}
}

func TestCancellingEndsGrandchildren(t *testing.T) {
	pipe := filepath.Join(t.TempDir(), "pipe")
	if err := syscall.Mkfifo(pipe, 0o600); err != nil {
		t.Fatal(err)
	}
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	ended := make(chan error)
	go func() {
		_, err := run(ctx, "sleep 900 >'"+pipe+"' & wait")
		ended <- err
	}()
	held, err := os.Open(pipe)
	if err != nil {
		t.Fatal(err)
	}
	defer held.Close()
	cancel()
	// The pipe ends only when the grandchild that holds it has died.
	_, _ = io.Copy(io.Discard, held)
	if err := <-ended; !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}
