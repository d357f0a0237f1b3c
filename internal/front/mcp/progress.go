package mcp

import (
	"context"
	"fmt"
	"sync"
	"time"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/darn/darn/internal/base/event"
)

// heartbeat is the longest silence. Clients take a notification as a sign of life.
const heartbeat = time.Second

// A progress turns one call's events into notifications, if the client asked for them.
type progress struct {
	stop func()

	mu         sync.Mutex
	phase      string
	candidates int
	// send is nil where nobody listens.
	send func(message string)
}

func startProgress(ctx context.Context, req *sdk.CallToolRequest) *progress {
	p := &progress{stop: func() {}, phase: "waiting for an earlier call"}
	token := req.Params.GetProgressToken()
	if token == nil {
		return p
	}
	sent := 0
	p.send = func(message string) {
		// The number must rise every time, and no total is known. A client that has gone cancels the call.
		sent++
		_ = req.Session.NotifyProgress(ctx, &sdk.ProgressNotificationParams{ProgressToken: token, Progress: float64(sent), Message: message})
	}
	var timer *time.Timer
	p.mu.Lock()
	defer p.mu.Unlock()
	timer = time.AfterFunc(heartbeat, func() {
		p.mu.Lock()
		defer p.mu.Unlock()
		if p.report(); p.send != nil {
			timer.Reset(heartbeat)
		}
	})
	p.stop = func() {
		p.mu.Lock()
		defer p.mu.Unlock()
		p.send = nil
	}
	return p
}

func (p *progress) event(e event.Event) {
	p.mu.Lock()
	defer p.mu.Unlock()
	switch e.Kind {
	case event.Progress:
		p.candidates = e.Done
	case event.Phase:
		p.phase = e.Text
		p.report()
	}
}

func (p *progress) report() {
	switch {
	case p.send == nil:
	case p.candidates > 0:
		p.send(fmt.Sprintf("%s (candidates run: %d)", p.phase, p.candidates))
	default:
		p.send(p.phase)
	}
}
