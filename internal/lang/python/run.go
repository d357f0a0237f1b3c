package python

import (
	"context"
	"fmt"
	"path"
	"strings"
	"time"

	"github.com/darn/darn/internal/base/advice"
	"github.com/darn/darn/internal/lang"
	"github.com/darn/darn/internal/lang/kit/eventlog"
	"github.com/darn/darn/internal/sandbox"
)

// An executor runs one process for a request whose files are in dir.
type executor func(dir string, req request) (sandbox.Exit, error)

// drive runs a request to its end, in a new process after each test that kills one.
func drive(view *sandbox.View, req lang.Request, r request, execute executor) (*transcript, error) {
	t := newTranscript()
	for {
		dir, err := newRunDir(view)
		if err != nil {
			return nil, err
		}
		r.Log = path.Join(dir, "log")
		exit, err := execute(dir, r)
		if err != nil {
			return nil, err
		}
		again := t.read(view, r.Log, exit, func(id string) time.Duration { return req.Budget(id, r.AfterHang) })
		if err := view.RemoveAll(dir); err != nil {
			return nil, err
		}
		if !again || req.FailFast || len(t.results) == len(r.Done) {
			return t, nil
		}
		r.Done = r.Done[:0]
		for _, result := range t.results {
			r.Done = append(r.Done, result.ID)
			r.AfterHang = r.AfterHang || result.Outcome == lang.Timeout
		}
	}
}

// run serves a request cold. With cover, it traces those files.
func (l launch) run(ctx context.Context, view *sandbox.View, req lang.Request, cover []string) (*transcript, error) {
	r := newRequest(req)
	r.Cover = cover
	deadline := time.Now().Add(req.Timeout)
	return drive(view, req, r, func(dir string, r request) (sandbox.Exit, error) {
		command, err := l.command(view, dir, "", r)
		if err != nil {
			return sandbox.Exit{}, err
		}
		if req.Timeout > 0 {
			command.Timeout = max(time.Until(deadline), time.Millisecond)
		}
		stop, err := eventlog.Follow(view, r.Log, req, func(e event) {
			if e.Start != "" {
				req.AnnounceStart(e.Start, e.File)
			} else if e.Result != nil {
				req.Announce(*e.Result)
			}
		})
		if err != nil {
			return sandbox.Exit{}, err
		}
		defer stop()
		exit, err := view.Run(ctx, command)
		if strings.HasPrefix(exit.Stderr, "darn needs Python") {
			err = advice.Wrap(fmt.Errorf("%s is too old: %s", l.interpreter.display, strings.TrimSpace(exit.Stderr)),
				"Create a virtual environment with a newer one in .venv.")
		}
		return exit, err
	})
}
