package script

import (
	"github.com/darn/darn/internal/source"
	"github.com/darn/darn/internal/syntax"
)

// Probes returns the edits that put probe, a format for its number, at each
// site of one of a project's files, and the lines that each number stands for.
func Probes(tree *syntax.Tree, probe string, site func(*syntax.Tree, *syntax.Node) Site) ([]source.Edit, [][]int) {
	var r runner
	r.Probe, r.Site = probe, site
	probed := r.instrument(tree)
	return probed.edits, probed.lines
}
