package session

import (
	"context"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/darn/darn/internal/lang"
	"github.com/darn/darn/internal/source"
	"github.com/darn/darn/internal/syntax"
)

// A closedLoop goes on or ends by the values of a few local variables alone. If
// they come back to what they were, it never ends.
type closedLoop struct {
	tree  *syntax.Tree
	node  *syntax.Node
	state []string
}

// endlessLoop runs a test briefly with its loops' states logged, and returns the
// place of one that repeats, or "".
func (r *runs) endlessLoop(ctx context.Context, id string) string {
	const mostFiles, mostLoops, brief = 20, 20, time.Second / 2
	hung := &Baseline{Report: lang.Report{Results: []lang.Result{{ID: id, Outcome: lang.Timeout}}}}
	paths := r.subject.Sources
	if covered := r.cover(ctx, hung, []string{id})[id]; len(covered) > 0 {
		paths = slices.Sorted(maps.Keys(covered))
	}
	var loops []closedLoop
	var patch source.Patch
	for _, path := range paths[:min(len(paths), mostFiles)] {
		tree, err := r.subject.Tree(path)
		if err != nil {
			continue
		}
		log := r.subject.Language(path).Logger(tree)
		var edits []source.Edit
		for n := range tree.Root.Walk() {
			if state, ok := loopState(tree, n); ok && len(loops) < mostLoops {
				loop := closedLoop{tree, n, state}
				edits, loops = append(edits, loop.probes(log, len(loops))...), append(loops, loop)
			}
		}
		patch = append(patch, log.Patch(edits...)...)
	}
	if len(loops) == 0 || r.sandbox.MayRunAltered() != nil {
		return ""
	}
	req := r.only([]string{id})
	if req.TestTimeout = brief; r.indivisible() {
		req.Timeout = quickTest
	}
	// Whatever goes wrong, the test only gets its full time.
	report, _ := r.runWith(ctx, valueLogging{r.subject.Runner, patch}, patch, nil, req)
	for i, loop := range loops {
		if slices.ContainsFunc(report.Results, timedOut) && repeatsState(report.ValueLog, i) {
			return fmt.Sprintf("%s:%d", loop.tree.File.Path, loop.tree.File.Line(loop.node.Start))
		}
	}
	return ""
}

// Each loop logs under three numbers: on entry, for each variable, and after them.
const (
	loopEntered = iota
	loopValue
	loopTurned
	loopNumbers
)

func (l closedLoop) probes(log lang.Logger, index int) []source.Edit {
	base, first := loopNumbers*index, firstStatement(l.node)
	edits := []source.Edit{log.Before(l.node, base+loopEntered, "")}
	for _, name := range l.state {
		edits = append(edits, log.Before(first, base+loopValue, name))
	}
	return append(edits, log.Before(first, base+loopTurned, ""))
}

func repeatsState(log string, index int) bool {
	// Recursion mixes the turns of several calls, so one repeat is not enough. A longer value was cut.
	const often, longest = 20, 250
	seen, state := map[string]int{}, ""
	for _, line := range lang.ReadLog(log) {
		switch n := line.Mark; {
		case n/loopNumbers != index:
		case n%loopNumbers == loopEntered:
			clear(seen)
		case n%loopNumbers == loopValue:
			state += line.Text + "\n"
			if len(line.Text) > longest {
				return false
			}
		default:
			if seen[state]++; seen[state] == often {
				return true
			}
			state = ""
		}
	}
	return false
}

func firstStatement(loop *syntax.Node) *syntax.Node {
	if body := loop.Body(); body != nil {
		for n := range body.Walk() {
			if n.Statement && n != body {
				return n
			}
		}
	}
	return nil
}

var (
	// These kinds of node let something outside the loop decide how it goes on.
	outsideSay = regexp.MustCompile(`await|yield|select|receive|channel|pointer|reference|try|switch|case|match|goto|for_in|range|global|nonlocal`)
	pureCalls  = strings.Fields("len length size strlen count abs min max int floor")
)

// loopState returns the variables that decide whether n, if it is a closed loop, goes on.
func loopState(tree *syntax.Tree, n *syntax.Node) (state []string, closed bool) {
	if !n.Is(syntax.Loop) || !n.Statement || n.Condition() == nil || firstStatement(n) == nil {
		return nil, false
	}
	var conditions, writes []*syntax.Node
	for inner := range n.Walk() {
		switch {
		case inner.Named && outsideSay.MatchString(inner.Kind), inner.Is(syntax.Function), inner.Is(syntax.Loop) && inner.Condition() == nil:
			return nil, false
		case inner.Is(syntax.If, syntax.Loop):
			conditions = append(conditions, inner.Condition())
		case inner.Is(syntax.Assignment, syntax.Declarator, syntax.Update):
			writes = append(writes, inner)
		}
	}
	d := deciders{tree: tree, loop: n, variables: map[*syntax.Variable]bool{}}
	if !d.addAll(conditions, writes) || len(d.variables) == 0 {
		return nil, false
	}
	for inner := range n.Walk() {
		// What holds items may be changed in place, where no log would show it.
		if d.variables[tree.Resolve(inner)] && !slices.ContainsFunc(d.nodes, func(o *syntax.Node) bool { return o.Contains(inner.Span) }) &&
			(inner.Parent.Is(syntax.Member) || slices.Contains(d.holders, tree.Text(inner)) && !inner.Parent.Is(syntax.Index)) {
			return nil, false
		}
	}
	for _, variable := range tree.Visible(firstStatement(n)) {
		if d.variables[variable] && variable.Node.Start < n.Body().Start && !slices.Contains(d.holders, variable.Name) {
			state = append(state, variable.Name)
		}
	}
	return state, true
}

// deciders collects the expressions and variables on which a loop's conditions depend.
type deciders struct {
	tree      *syntax.Tree
	loop      *syntax.Node
	nodes     []*syntax.Node
	variables map[*syntax.Variable]bool
	// holders names the variables whose items or size are read.
	holders []string
}

func (d *deciders) addAll(conditions, writes []*syntax.Node) bool {
	for pending := conditions; len(pending) > 0; {
		if slices.ContainsFunc(pending, func(n *syntax.Node) bool { return !d.add(n) }) {
			return false
		}
		pending = nil
		for _, write := range writes {
			target := write.Operand()
			if target == nil || slices.Contains(d.nodes, write) {
				continue
			}
			for name := range target.Walk() {
				if !d.variables[d.tree.Resolve(name)] || name.Parent.Is(syntax.Index) && name != name.Parent.Operand() {
					continue
				}
				if slices.Contains(d.holders, d.tree.Text(name)) {
					return false
				}
				pending = append(pending, write)
			}
		}
	}
	return true
}

// add reports whether an expression reads nothing but the function's own variables.
func (d *deciders) add(expression *syntax.Node) bool {
	if expression == nil {
		return false
	}
	d.nodes = append(d.nodes, expression)
	function := d.loop.Inside(syntax.Function)
	for n := range expression.Walk() {
		name := d.tree.Text(n)
		switch variable := d.tree.Resolve(n); {
		case variable != nil:
			// C prints a fraction too roughly to show a small step.
			if function == nil || !function.Contains(variable.Node.Span) || variable.Type == "float" || variable.Type == "double" {
				return false
			}
			d.variables[variable] = true
			call := n.Inside(syntax.Call)
			sized := call != nil && slices.Contains([]string{"len", "strlen", "count"}, d.tree.Callee(call))
			if sized || n.Parent.Is(syntax.Index, syntax.Member) && n == n.Parent.Operand() {
				d.holders = append(d.holders, name)
			}
		case n.Is(syntax.Call) && !slices.Contains(pureCalls, d.tree.Callee(n)):
			return false
		case n.Is(syntax.Identifier) && !slices.Contains(pureCalls, name) && name != "Math" && !n.Parent.Is(syntax.Identifier):
			return false
		}
	}
	return true
}
