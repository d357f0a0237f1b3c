package cc

import (
	"context"

	"github.com/darn/darn/internal/lang"
	"github.com/darn/darn/internal/lang/kit/schemata"
	"github.com/darn/darn/internal/sandbox"
	"github.com/darn/darn/internal/syntax"
)

// Cover implements lang.Coverer. Probes write to memory that the fork server
// shares, so a case that crashes or hangs has coverage too.
func (r *runner) Cover(ctx context.Context, view *sandbox.View, req lang.Request, _ []string) (map[string]lang.Coverage, error) {
	tree, err := syntax.Parse(r.Grammar, r.File)
	if err != nil {
		return nil, err
	}
	b, err := r.newBuilder(ctx, view)
	if err != nil {
		return nil, err
	}
	probes := schemata.Probe(r.dialect(), "darn_hits[$probe] = 1;", tree)
	if messages, err := b.linkFirst(ctx, r.unit(generated, probes.Files[r.File.Path]), "probed"); err != nil || messages != "" {
		return nil, err
	}
	server := b.server("probed", probes.Count)
	defer server.Stop()
	return probes.Collect(ctx, r.Set, server, req)
}
