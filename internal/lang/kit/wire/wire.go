// Package wire talks to the long-lived helpers that languages run in a view.
//
// A message is a list of byte strings. It is framed as one line with the
// decimal length of each, separated by spaces, followed by their bytes:
//
//	3 5\nrunhello
//
// A helper moves the pipes off descriptors 0 and 1 before it runs a candidate.
package wire

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"
	"time"

	"github.com/darn/darn/internal/sandbox"
)

// maxMessage bounds what a helper that a candidate has corrupted can make darn allocate.
const maxMessage = 64 << 20

// Write sends one message.
func Write(w io.Writer, fields ...string) error {
	_, err := w.Write(appendFrame(nil, fields))
	return err
}

func appendFrame(frame []byte, fields []string) []byte {
	for i, field := range fields {
		if i > 0 {
			frame = append(frame, ' ')
		}
		frame = strconv.AppendInt(frame, int64(len(field)), 10)
	}
	frame = append(frame, '\n')
	for _, field := range fields {
		frame = append(frame, field...)
	}
	return frame
}

// Read receives one message, which has at least one field.
func Read(r *bufio.Reader) ([]string, error) {
	header, err := r.ReadSlice('\n')
	if err != nil {
		return nil, err
	}
	var sizes []int
	total := 0
	for word := range strings.FieldsSeq(string(header)) {
		size, err := strconv.Atoi(word)
		if err != nil || size < 0 || size > maxMessage-total {
			return nil, fmt.Errorf("malformed message header %.80q", header)
		}
		sizes = append(sizes, size)
		total += size
	}
	if len(sizes) == 0 {
		return nil, errors.New("empty message header")
	}
	body := make([]byte, total)
	if _, err := io.ReadFull(r, body); err != nil {
		return nil, err
	}
	rest := string(body)
	fields := make([]string, len(sizes))
	for i, size := range sizes {
		fields[i], rest = rest[:size], rest[size:]
	}
	return fields, nil
}

// A Helper is a process that is started on first use, and again after it dies.
// One goroutine uses it at a time.
type Helper struct {
	View    *sandbox.View
	Command sandbox.Command
	// Setup, if set, holds the opening exchange with each new process.
	Setup func(context.Context, *Helper) error

	process *sandbox.Process
	replies *bufio.Reader
}

// Died is the error of a call during which the helper ended, garbled its reply
// or ran out of time. The next call starts a new process.
type Died struct {
	Exit     sandbox.Exit
	TimedOut bool
}

func (d *Died) Error() string {
	if d.TimedOut {
		return "the helper did not answer in time"
	}
	return strings.TrimSpace(fmt.Sprintf("the helper ended with status %d %s\n%s", d.Exit.Code, d.Exit.Signal, d.Exit.Stderr))
}

// Call sends a message and waits at most limit for the next one to come back.
func (h *Helper) Call(ctx context.Context, limit time.Duration, fields ...string) ([]string, error) {
	replies, err := h.CallAll(ctx, limit, [][]string{fields})
	if err != nil {
		return nil, err
	}
	return replies[0], nil
}

// CallAll sends messages without waiting in between, and returns a reply for each.
func (h *Helper) CallAll(ctx context.Context, limit time.Duration, messages [][]string) ([][]string, error) {
	if err := h.Start(ctx); err != nil {
		return nil, err
	}
	process := h.process
	kill := func() { process.Kill() }
	timer := time.AfterFunc(limit, kill)
	stopWatching := context.AfterFunc(ctx, kill)

	replies, err := h.exchange(messages)
	timedOut, cancelled := !timer.Stop(), !stopWatching()
	if err == nil && !timedOut && !cancelled {
		return replies, nil
	}
	h.process = nil
	exit := process.Kill()
	if ctx.Err() != nil {
		return nil, ctx.Err()
	}
	return nil, &Died{Exit: exit, TimedOut: timedOut}
}

func (h *Helper) exchange(messages [][]string) (replies [][]string, err error) {
	var frames []byte
	for _, fields := range messages {
		frames = appendFrame(frames, fields)
	}
	if stdin := h.process.Stdin; len(messages) > 1 {
		// Replies may fill their pipe before all is written. If writing fails, so does reading.
		go func() { _, _ = stdin.Write(frames) }()
	} else {
		_, err = stdin.Write(frames)
	}
	for err == nil && len(replies) < len(messages) {
		var reply []string
		reply, err = Read(h.replies)
		replies = append(replies, reply)
	}
	return replies, err
}

// Start starts the process unless it is running. Its error is never a *Died,
// because no candidate is to blame.
func (h *Helper) Start(ctx context.Context) error {
	if err := ctx.Err(); err != nil || h.process != nil {
		return err
	}
	process, err := h.View.Start(h.Command)
	if err != nil {
		return err
	}
	h.process, h.replies = process, bufio.NewReaderSize(process.Stdout, 64<<10)
	if h.Setup == nil {
		return nil
	}
	if err = h.Setup(ctx, h); err != nil {
		h.Stop()
	}
	if died, ok := errors.AsType[*Died](err); ok {
		return errors.New("starting up, " + died.Error())
	}
	return err
}

// Running reports whether the next call goes to the process that took the last.
func (h *Helper) Running() bool { return h.process != nil }

// Stop ends the process, if there is one.
func (h *Helper) Stop() {
	if h.process != nil {
		h.process.Kill()
		h.process = nil
	}
}
