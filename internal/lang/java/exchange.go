package java

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"io"
	"io/fs"
	"path"
	"time"

	"github.com/darn/darn/internal/lang"
	"github.com/darn/darn/internal/lang/kit/wire"
	"github.com/darn/darn/internal/sandbox"
)

// exchange runs a command whose standard streams belong to the tests, so that
// the helper in it talks through files in folder: a request in, events out
// as they happen.
func exchange(ctx context.Context, view *sandbox.View, command sandbox.Command, folder string, request []string, onEvent func([]string)) (sandbox.Exit, error) {
	var message bytes.Buffer
	eventFile := path.Join(folder, "events")
	err := errors.Join(wire.Write(&message, request...), view.WriteFile(path.Join(folder, "request"), message.Bytes()), view.WriteFile(eventFile, nil))
	if err != nil {
		return sandbox.Exit{}, err
	}
	stop, err := view.Tail(eventFile, func(events io.Reader) {
		// A process that was killed may have left half a message at the end.
		for reader := bufio.NewReader(events); ; {
			event, cut := wire.Read(reader)
			if cut != nil {
				return
			}
			onEvent(event)
		}
	})
	if err != nil {
		return sandbox.Exit{}, err
	}
	defer stop()
	return run(ctx, view, command)
}

func readIfPresent(view *sandbox.View, file string) ([]byte, error) {
	data, err := view.ReadFile(file)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	return data, err
}

// limits returns a request's budgets as helper/darn/Limits.java reads them.
func limits(req lang.Request, afterHang bool) []string {
	of := func(id string) []string {
		budget := req.Budget(id, afterHang)
		return []string{micros(budget), micros(lang.WallLimit(budget))}
	}
	fields := of("")
	for id := range req.Budgets {
		fields = append(append(fields, id), of(id)...)
	}
	return fields
}

// timeLeft returns what remains of a request's time. Zero means no bound.
func timeLeft(req lang.Request, started time.Time) time.Duration {
	if req.Timeout == 0 {
		return 0
	}
	return max(req.Timeout-time.Since(started), time.Millisecond)
}
