package search

import (
	"cmp"
	"context"
	"slices"

	"github.com/darn/darn/internal/lang"
	"github.com/darn/darn/internal/session"
	"github.com/darn/darn/internal/source"
	"github.com/darn/darn/internal/strategy/search/mutate"
)

const (
	// Synthesis costs a cold run, so it waits until the likeliest edits have failed. A project's are dearer.
	triedInProgram, triedInProject = 1000, 250
	// mostHoles is how many holes one pass takes on, and mostPasses how many passes there are.
	mostHoles, mostPasses = 64, 3
	// mostProven bounds the forcings of a pass that are run against every test.
	mostProven = 40
	// mostRefinements bounds the times that a pass records more cases.
	mostRefinements = 4
)

// A synthesis is the state that its passes share.
type synthesis struct {
	passes int
	// line is the index in the ranking of the first line that no pass has taken.
	line  int
	files map[string]*mutate.File
	last  *pass
}

// An opening is a way to use a hole, with what is known about it.
type opening struct {
	*mutate.Way
	*visitLog
	suspicion float64
	// forced is the verdict of every test on the way's forcing, if that fixed every failure.
	forced *session.Verdict
	// hopeless says that forcing showed that no expression would do.
	hopeless bool
	// fruitful says that it had a well-founded solution.
	fruitful bool
}

// A pass is the work on one set of holes.
type pass struct {
	probes   *mutate.Probes
	traces   []*trace
	openings []*opening
	// unrecorded holds the cases that a refinement could add.
	unrecorded  []lang.Result
	refinements int
}

// synthesize takes the next step of synthesis after a round, if one is due, and reports whether it did.
func (r *run) synthesize(ctx context.Context, round []*attempt, tried int) (bool, error) {
	s := &r.synthesis
	defer func() {
		if fault := recover(); fault != nil { // as with an operator, it must not cost the user the whole search
			r.Events.Note("a fault in darn ended synthesis (%v); please report it", fault)
			s.passes, s.last = mostPasses, nil
		}
	}()
	if r.further > 0 { // there is a fix, and its rivals are not worth a cold run
		return false, nil
	}
	if objections := s.last.objections(round); len(objections) > 0 {
		return true, r.refine(ctx, s.last, objections)
	}
	due := triedInProject
	if r.Subject.Program != nil {
		due = triedInProgram
	}
	// Each pass waits four times as long as the last, unless nothing else is left.
	early := len(round) > 0 && tried < due<<(2*s.passes)
	if early || !r.settings.has(Synthesis) || r.Baseline.BuildError != "" || s.passes == mostPasses || s.line == len(r.Ranking.Lines) {
		return false, nil
	}
	s.passes++
	return true, r.begin(ctx)
}

// begin records values at the likeliest holes that are left, forces each to
// learn what would make the tests pass, and queues the code that does that.
func (r *run) begin(ctx context.Context) (err error) {
	holes, suspicions, paths := r.nextHoles()
	if len(holes) == 0 {
		return nil
	}
	p := &pass{probes: &mutate.Probes{Holes: holes}}
	failing, passing := r.witnesses(paths)
	if p.traces, err = r.record(ctx, p.probes, failing, passing); err != nil || len(p.traces) == 0 {
		return err
	}
	if r.hasCases() {
		p.unrecorded = slices.Concat(failing, passing)
	}
	answer := r.answer()
	for place, hole := range holes {
		sh := p.sheetOf(hole)
		if sh == nil || suspicions[place] == 0 {
			continue
		}
		for _, way := range hole.Ways(answer) {
			// Forcing every visit says little where each has its own line of output.
			if !way.Speculative || !sh.byLines {
				p.openings = append(p.openings, &opening{Way: way, visitLog: sh, suspicion: suspicions[place]})
			}
		}
	}
	slices.SortStableFunc(p.openings, func(a, b *opening) int { return cmp.Compare(b.suspicion*b.Share, a.suspicion*a.Share) })
	proven := r.force(ctx, p.openings)
	r.synthesis.last = p
	r.Events.Detail("synthesis recorded %d places, found %d forcings that fix every failure, and solved for %d edits", len(holes), proven, r.solveAll(ctx, p))
	return nil
}

func (p *pass) sheetOf(hole *mutate.Hole) *visitLog {
	return newVisitLog(hole, slices.Index(p.probes.Holes, hole), slices.Index(p.probes.Holes, hole.Entry()), p.traces)
}

// objections returns the unrecorded cases that rejected a round's synthesised edits.
func (p *pass) objections(round []*attempt) []lang.Result {
	if p == nil || p.refinements == mostRefinements {
		return nil
	}
	var cases []lang.Result
	for _, c := range p.unrecorded {
		rejected := func(a *attempt) bool {
			return a.founded && len(a.verdict.Failures) > 0 && a.verdict.Failures[0].ID == c.ID
		}
		if slices.ContainsFunc(round, rejected) && !slices.ContainsFunc(p.traces, func(t *trace) bool { return t.ID == c.ID }) {
			cases = append(cases, c)
		}
	}
	return spread(cases, mostFailingCases)
}

// refine records the cases that earlier solutions got wrong, and solves again.
func (r *run) refine(ctx context.Context, p *pass, objections []lang.Result) error {
	p.refinements++
	traces, err := r.recordCases(ctx, p.probes, objections)
	p.traces = append(p.traces, traces...)
	visitLogs := map[*visitLog]*visitLog{}
	p.openings = slices.DeleteFunc(p.openings, func(o *opening) bool {
		if !o.fruitful {
			return true
		}
		if visitLogs[o.visitLog] == nil {
			visitLogs[o.visitLog] = p.sheetOf(o.hole)
		}
		o.visitLog = visitLogs[o.visitLog]
		return o.visitLog == nil
	})
	r.Events.Detail("synthesis recorded %d more cases, and solved for %d edits", len(traces), r.solveAll(ctx, p))
	return err
}

// nextHoles returns the holes of the next lines of the ranking, with their suspicion and their files.
func (r *run) nextHoles() (holes []*mutate.Hole, suspicions []float64, paths []string) {
	add := func(hole *mutate.Hole, suspicion float64) {
		if i := slices.Index(holes, hole); i >= 0 {
			suspicions[i] = max(suspicions[i], suspicion)
		} else if hole != nil {
			holes, suspicions = append(holes, hole), append(suspicions, suspicion)
		}
	}
	for ; r.synthesis.line < len(r.Ranking.Lines) && len(holes) < mostHoles; r.synthesis.line++ {
		line := r.Ranking.Lines[r.synthesis.line]
		file := r.openOriginal(line.Path)
		if file == nil {
			continue
		}
		found := file.Holes(line.Line)
		for _, hole := range found[:min(len(found), mostHoles/2)] {
			add(hole, r.suspicion[line.Path][line.Line])
			add(hole.Entry(), 0)
		}
		if !slices.Contains(paths, line.Path) {
			paths = append(paths, line.Path)
		}
	}
	return holes, suspicions, paths
}

// openOriginal returns nil for a file that synthesis cannot work on.
func (r *run) openOriginal(path string) *mutate.File {
	file, known := r.synthesis.files[path]
	if known {
		return file
	}
	if tree, err := r.Subject.Tree(path); err == nil {
		file = mutate.Open(tree, r.Subject.Language(path).Idioms, r.evidence(r.observations()), &mutate.Priors{})
	}
	r.synthesis.files[path] = file
	return file
}

// answer returns the short line that is expected wherever a case's output is wrong, or "".
func (r *run) answer() string {
	const longest = 20
	var wanted []string
	for _, failure := range r.Baseline.Failing {
		expected, actual := linesOf(failure.Expected), linesOf(failure.Actual)
		if failure.Input == "" {
			return ""
		}
		for i, line := range expected {
			if (len(actual) != len(expected) || actual[i] != line) && !slices.Contains(wanted, line) {
				wanted = append(wanted, line)
			}
			if len(wanted) > 1 || len(line) > longest {
				return ""
			}
		}
	}
	if len(wanted) == 0 {
		return ""
	}
	return wanted[0]
}

// force screens each opening's forcing, and runs those that fix every failure
// against every test. It returns how many of those there were.
func (r *run) force(ctx context.Context, openings []*opening) int {
	var forcible, proven []*opening
	for _, o := range openings {
		if o.Forced == nil || o.byLines {
			continue
		}
		if o.hopeless = !r.worthForcing(o); !o.hopeless {
			forcible = append(forcible, o)
		}
	}
	screen := func(some []*opening, depth session.Depth, judge func(*opening, session.Verdict)) {
		patches, i := make([]source.Patch, len(some)), 0
		for i, o := range some {
			patches[i] = o.Forced.Patch()
		}
		for verdict := range r.lab.Try(ctx, slices.Values(patches), depth) {
			judge(some[i], verdict)
			r.counts["forcing"]++
			i++
		}
	}
	screen(forcible, session.Quick, func(o *opening, verdict session.Verdict) {
		fixes := !slices.ContainsFunc(r.Baseline.Failing, func(failure lang.Result) bool { return !slices.Contains(verdict.Fixed, failure.ID) })
		// Where no test objects to the forcing, none can tell one condition from another.
		o.hopeless = verdict.Kind == session.Passes || verdict.Kind == session.Unbuildable || verdict.Kind == session.Refused || !fixes && o.once()
		if fixes && !o.hopeless && len(proven) < mostProven {
			proven = append(proven, o)
		}
	})
	screen(proven, session.Thorough, func(o *opening, verdict session.Verdict) { o.forced = &verdict })
	return len(proven)
}
