package java

import (
	"context"
	"path"
	"reflect"
	"slices"

	"github.com/darn/darn/internal/lang"
	"github.com/darn/darn/internal/lang/kit/wire"
	"github.com/darn/darn/internal/sandbox"
)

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
	return m.warm(ctx, view, earlier.(*testScreen).handOver())
}

// Renew implements lang.Renewer. The JVMs wait until their modules are wanted.
func (b *build) Renew(_ context.Context, view *sandbox.View, earlier lang.Screen) (lang.Screen, error) {
	s := b.newScreen(view)
	s.earlier = earlier.(*testScreen).handOver()
	return s, nil
}

// handOver gives up the servers. It ends those with a jar of the project's own, which they load only once.
func (s *testScreen) handOver() map[string]*server {
	servers := s.servers()
	for _, m := range s.modules {
		if m.builds && m.server != nil && slices.ContainsFunc(m.helper.libraries, func(jar string) bool { return !path.IsAbs(jar) }) {
			m.server.Stop()
		}
	}
	s.modules, s.earlier = nil, nil
	return servers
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
