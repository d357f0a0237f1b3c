package lang

import (
	"context"
	"sync/atomic"
)

type buildCounterKey struct{}

// WithBuildCounter returns a context under which Run, Cover, Warm and Screen add
// to counter each time that they start a compiler or a build tool.
func WithBuildCounter(ctx context.Context, counter *atomic.Int64) context.Context {
	return context.WithValue(ctx, buildCounterKey{}, counter)
}

// CountBuild notes that a build starts.
func CountBuild(ctx context.Context) {
	if counter, ok := ctx.Value(buildCounterKey{}).(*atomic.Int64); ok {
		counter.Add(1)
	}
}
