package java

import (
	"context"
	"reflect"

	"github.com/darn/darn/internal/lang"
	"github.com/darn/darn/internal/lang/kit/wire"
	"github.com/darn/darn/internal/sandbox"
)

// Maven and Gradle have no Renew, since their screens run classes that a real build made.

// Renew implements lang.Renewer.
func (r *program) Renew(ctx context.Context, view *sandbox.View, earlier lang.Screen) (lang.Screen, error) {
	return r.open(ctx, view, workspace{earlier: earlier.(*programScreen).server})
}

// Renew implements lang.Renewer.
func (r *plainJUnit) Renew(ctx context.Context, view *sandbox.View, earlier lang.Screen) (lang.Screen, error) {
	m, err := r.module(ctx, view)
	if err != nil {
		return nil, err
	}
	m.earlier = earlier.(*testScreen).modules[0].server
	return openTests(ctx, view, []module{m}, false)
}

// takeOver starts s in the JVM of an earlier server, which may be nil, if that
// is the JVM it would start. Opening compiles every source afresh.
func (s *server) takeOver(ctx context.Context, earlier *server) error {
	if earlier == nil {
		return s.Start(ctx)
	}
	if !earlier.Running() || !reflect.DeepEqual(s.Command, earlier.Command) {
		earlier.Stop()
		return s.Start(ctx)
	}
	open := s.Setup
	s.Helper, earlier.Helper = earlier.Helper, wire.Helper{}
	s.Setup = open
	err := open(ctx, &s.Helper)
	if err != nil {
		s.Stop()
	}
	return err
}
