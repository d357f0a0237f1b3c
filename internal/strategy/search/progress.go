package search

import (
	"math"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/darn/darn/internal/lang"
	"github.com/darn/darn/internal/session"
)

// How much each sign of progress raises an attempt's promise.
const (
	buildsNow      = 100
	crashesNoMore  = 8
	passesMore     = 6
	failsLater     = 10
	outputIsNearer = 8
)

// A gauge measures how much nearer to passing an attempt is than what it was built on.
type gauge struct {
	baseline *session.Baseline
	failing  map[string]lang.Result
	// harnessLine finds the lines of a harness in a message, and is nil without one.
	harnessLine *regexp.Regexp
}

func newGauge(baseline *session.Baseline, program *lang.Program) *gauge {
	g := &gauge{baseline: baseline, failing: map[string]lang.Result{}}
	for _, failure := range baseline.Failing {
		g.failing[failure.ID] = failure
	}
	if program != nil && program.Harness != nil {
		g.harnessLine = regexp.MustCompile(regexp.QuoteMeta(path.Base(program.Harness.Path)) + `(?::|", line )(\d+)`)
	}
	return g
}

// promised turns the chance of an edit and a gain from the gauge into an
// attempt's promise. The power lets evidence outweigh the prior.
func (a *attempt) promised(gain float64) float64 {
	const likely, plain = 0.01, 0.01 // the chance of a likely edit, and its promise with no sign of progress
	odds := plain * gain * math.Pow(a.chance/likely, 0.7)
	promise := odds / (1 + odds)
	if a.parent != nil {
		promise *= a.parent.promise
	}
	return promise
}

// revived reports whether an edit of the attempt was one that mends code which cannot run.
func (a *attempt) revived() bool {
	return a.own() && (a.edit.Operator.Mends() || a.parent.revived())
}

// gain is 0 for an attempt that is no use, 1 for one that shows nothing, and
// more for one that fails in a better way.
func (g *gauge) gain(a *attempt) float64 {
	now, mends := a.verdict, a.edit.Operator.Mends()
	before := session.Verdict{Kind: session.Fails, Failures: g.baseline.Failing}
	if a.parent != nil {
		before = a.parent.verdict
	} else if g.baseline.BuildError != "" {
		before = session.Verdict{Kind: session.Unbuildable, Reason: g.baseline.BuildError}
	}
	switch {
	case now.Kind == session.Unbuildable && mends && gist(now.Reason) != gist(before.Reason):
		return passesMore
	case now.Kind != session.Fails && now.Kind != session.Improves && now.Kind != session.TimesOut:
		return 0
	case before.Kind == session.Unbuildable && len(now.Failures) > 0 && now.Failures[0].Outcome != lang.Fail:
		return crashesNoMore
	case before.Kind == session.Unbuildable:
		return buildsNow
	case len(now.Failures) == 0 || now.Kind == session.TimesOut:
		return 0
	}
	failure := now.Failures[0]
	was, ok := g.failing[failure.ID]
	for _, earlier := range before.Failures {
		if earlier.ID == failure.ID {
			was, ok = earlier, true
		}
	}
	if !ok {
		return 0.3
	}
	return g.compare(was, failure, mends)
}

// passed is the gain of an attempt that passes tests which failed before it, or 0.
func passed(a *attempt) float64 {
	count := 0
	for _, id := range a.verdict.Fixed {
		if id != session.Build && a.parent.fails(id) {
			count++
		}
	}
	return passesMore * math.Sqrt(float64(count))
}

// fails reports whether one of the baseline's failures is known to fail under a, which may be nil.
func (a *attempt) fails(id string) bool {
	if a == nil {
		return true
	}
	if a.complete() {
		return !slices.Contains(a.verdict.Fixed, id)
	}
	return slices.ContainsFunc(a.verdict.Failures, func(failure lang.Result) bool { return failure.ID == id })
}

// complete reports whether the verdict is of every test that the attempt can affect.
func (a *attempt) complete() bool { return a.thorough || a.verdict.Kind == session.Improves }

// compare says how much better one failure of a test is than another.
func (g *gauge) compare(was, now lang.Result, mends bool) float64 {
	switch lineWas, lineNow := g.reached(was), g.reached(now); {
	case was.Outcome == lang.Error && mends && now.Outcome == lang.Fail:
		return buildsNow
	case was.Outcome == lang.Error && mends && gist(was.Message) != gist(now.Message):
		return buildsNow / 4
	case lineWas > 0 && lineNow > lineWas:
		return failsLater * math.Sqrt(float64(lineNow-lineWas))
	case was.Outcome != lang.Fail && now.Outcome == lang.Fail:
		return crashesNoMore
	case was.Outcome == lang.Fail && now.Outcome != lang.Fail, lineNow > 0 && lineNow < lineWas:
		return 0.3
	case was.Outcome == lang.Error && now.Message != "" && gist(was.Message) != gist(now.Message):
		return 1.5
	}
	if nearer := likeness(was.Expected, now.Actual) - likeness(was.Expected, was.Actual); nearer > 0 && now.Actual != "" {
		return 1 + outputIsNearer*math.Sqrt(nearer)
	}
	return 1
}

// reached returns the last line of the harness that a failure names, or 0.
func (g *gauge) reached(failure lang.Result) int {
	if g.harnessLine == nil {
		return 0
	}
	lines := g.harnessLine.FindAllStringSubmatch(failure.Message, -1)
	if len(lines) == 0 {
		return 0
	}
	// The call that starts the checks comes after them, so the failing check is the least.
	least := math.MaxInt
	for _, match := range lines {
		line, _ := strconv.Atoi(match[1])
		least = min(least, line)
	}
	return least
}

// tested is the gain of an attempt that every test has seen.
func (g *gauge) tested(a *attempt) float64 {
	score := func(v session.Verdict) float64 { return float64(len(v.Fixed) - len(v.Broke)) }
	net, left := score(a.verdict), float64(len(g.baseline.Failing))
	if a.parent != nil {
		net, left = net-score(a.parent.verdict), left-score(a.parent.verdict)
	}
	if left = max(left, net+float64(len(a.verdict.Failures))); net <= 0 {
		return 1
	}
	gain := passesMore + buildsNow*net/left
	if a.verdict.Kind == session.Improves {
		gain *= 3
	}
	return gain
}

var errorLine = regexp.MustCompile(`(?im)^.*(error|exception|undefined).*$`)

// gist is the part of a message that stays the same from one runner to another.
func gist(message string) string {
	line := errorLine.FindString(message)
	return strings.TrimSpace(line[strings.LastIndex(line, ": ")+1:])
}

// likeness is the share of two outputs, from 0 to 1, that is words in common.
func likeness(expected, actual string) float64 {
	const longest = 2000
	want, got := strings.Fields(expected[:min(len(expected), longest)]), strings.Fields(actual[:min(len(actual), longest)])
	if len(want) == 0 {
		return 0
	}
	wanted := map[string]int{}
	for _, word := range want {
		wanted[word]++
	}
	shared := 0.0
	for i, word := range got {
		if wanted[word] > 0 {
			wanted[word]--
			shared++
		}
		if i < len(want) && want[i] == word {
			shared++
		}
	}
	// The right number of words is progress too, even if none of them is right.
	return (shared + float64(min(len(want), len(got)))) / float64(3*max(len(want), len(got)))
}
