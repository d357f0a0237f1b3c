package watch

import (
	"context"
	"time"

	"github.com/darn/darn/internal/front/terminal"
	"github.com/darn/darn/internal/project"
	"github.com/darn/darn/internal/repair"
)

// A run is one repair, in the background.
type run struct {
	cancel   context.CancelFunc
	finished chan outcome
}

type outcome struct {
	result *repair.Result
	// root is empty if the subject could not be opened.
	root string
	// minimum is the lowest rating that may be applied.
	minimum repair.Confidence
}

// start withdraws the last patch, and replaces any run that is under way.
func (s *watcher) start(ctx context.Context, why string) {
	s.stopRun()
	s.offer = nil
	s.out.Heading(time.Now().Format(time.TimeOnly) + "  " + why)
	ctx, cancel := context.WithCancel(ctx)
	r := &run{cancel, make(chan outcome, 1)}
	s.run = r
	go func() { r.finished <- s.repair(ctx) }()
}

func (s *watcher) stopRun() {
	if s.run != nil {
		s.run.cancel()
		<-s.run.finished
		s.run = nil
	}
}

func (s *watcher) repair(ctx context.Context) outcome {
	progress := terminal.NewProgress(s.out, s.Verbose)
	defer progress.Close()
	spec, options, err := s.Settings()
	if err != nil {
		return outcome{result: repair.Failure(err)}
	}
	subject, err := project.Open(ctx, spec)
	if err != nil {
		return outcome{result: repair.Failure(err)}
	}
	options.Events, options.Keeper = progress.Event, s.helpers
	// The error is in the result too.
	result, _ := repair.Run(ctx, subject, options)
	return outcome{result, subject.Root, options.MinConfidence}
}
