package golang

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/darn/darn/internal/lang"
	"github.com/darn/darn/internal/lang/kit/watch"
	"github.com/darn/darn/internal/sandbox"
)

// A stagedBinary is a test binary, with what listing its tests has shown.
type stagedBinary struct {
	testBinary
	// position is where each test comes in a run. It is nil until they are listed.
	position map[string]int
	// startUp is how the listing ended, which took the time of init and TestMain.
	startUp sandbox.Exit
}

// A topTest is a top-level test, which always runs with all its subtests.
type topTest struct {
	dir, name string
	budget    time.Duration
}

func topTests(checks []lang.Check) []topTest {
	var tests []topTest
	index := map[topTest]int{}
	for _, check := range checks {
		dir, name := splitID(check.ID)
		test := topTest{dir: dir, name: topLevel(name)}
		if _, known := index[test]; !known {
			index[test], tests = len(tests), append(tests, test)
		}
		tests[index[test]].budget = max(tests[index[test]].budget, check.Budget)
	}
	return tests
}

// A trialRun is the processes that one trial takes.
type trialRun struct {
	*stage
	lang.Trial
	variant int
	// wanted holds the ids of the checks, and is nil if all tests are.
	wanted map[string]bool
	report lang.Report
}

// run runs a trial on one variant of the stage's files.
func (s *stage) run(ctx context.Context, trial lang.Trial, variant int) (lang.Report, error) {
	r := &trialRun{stage: s, Trial: trial, variant: variant}
	var err error
	if trial.Checks == nil {
		err = r.runEverything(ctx)
	} else {
		err = r.runChecks(ctx)
	}
	for i, result := range r.report.Results {
		r.report.Results[i].File = s.runner.fileOf(result.ID)
	}
	r.report.BuildError = lang.Clip(r.report.BuildError)
	return r.report, err
}

func (r *trialRun) over() bool {
	return !r.Thorough && (r.report.BuildError != "" || anyFailed(r.report.Results))
}

// orderedRuns is how many processes keep to the order of the checks. After that, each package gets one.
const orderedRuns = 4

func (r *trialRun) runChecks(ctx context.Context) error {
	r.wanted = make(map[string]bool, len(r.Checks))
	for _, check := range r.Checks {
		r.wanted[check.ID] = true
	}
	tests := topTests(r.Checks)
	for n := 0; len(tests) > 0 && !r.over(); n++ {
		dirs := []string{tests[0].dir}
		anyOrder := r.Thorough || n >= orderedRuns
		for _, test := range tests {
			if anyOrder && !slices.Contains(dirs, test.dir) {
				dirs = append(dirs, test.dir)
			}
		}
		if err := r.build(ctx, dirs...); err != nil {
			return err
		}
		binary := r.binaries[dirs[0]]
		if binary == nil {
			r.report.BuildError = r.messages
			tests = slices.DeleteFunc(tests, func(test topTest) bool { return test.dir == dirs[0] })
			continue
		}
		if err := r.list(ctx, binary); err != nil {
			return err
		}
		var group []topTest
		group, tests = binary.group(tests, anyOrder)
		if n == 0 && len(group) > 1 && !r.Thorough {
			// Nearly every candidate ends here, and an endless loop gets only this test's budget.
			if err := r.runGroup(ctx, binary, group[:1]); err != nil || r.over() {
				return err
			}
			r.report = lang.Report{}
		}
		if err := r.runGroup(ctx, binary, group); err != nil {
			return err
		}
	}
	return nil
}

// group splits off the tests for one process, which runs them in the order of their source.
func (b *stagedBinary) group(tests []topTest, anyOrder bool) (group, rest []topTest) {
	for i, test := range tests {
		switch {
		case test.dir == b.dir && (anyOrder || i == 0 || b.position[test.name] > b.position[tests[i-1].name]):
			group = append(group, test)
		case anyOrder:
			rest = append(rest, test)
		default:
			return group, tests[i:]
		}
	}
	return group, rest
}

// unknownTests is how many tests' budgets a package gets when its tests are not known.
const unknownTests = 8

func (r *trialRun) runEverything(ctx context.Context) error {
	if err := r.build(ctx); err != nil {
		return err
	}
	r.report.BuildError = r.messages
	for _, dir := range r.all {
		if r.over() {
			break
		}
		if _, err := r.start(ctx, r.binaries[dir], nil, unknownTests*r.DefaultBudget, !r.Thorough); err != nil {
			return err
		}
	}
	return nil
}

// listTimeout bounds a start-up that no test's budget says anything about.
const listTimeout = 10 * time.Second

// list has the unpatched code list its tests, once.
func (r *trialRun) list(ctx context.Context, b *stagedBinary) error {
	if b.position != nil {
		return nil
	}
	if err := r.choose(0); err != nil {
		return err
	}
	command := b.with("-test.list=.").command
	command.CPUTime, command.Timeout = listTimeout, lang.WallLimit(listTimeout)
	exit, err := r.view.Run(ctx, command)
	if err != nil {
		return err
	}
	b.position = map[string]int{}
	for i, name := range strings.Fields(exit.Stdout) {
		b.position[name] = i
	}
	if !exit.TimedOut {
		b.startUp = sandbox.Exit{CPU: exit.CPU, Wall: exit.Wall}
	}
	return nil
}

// runGroup starts the binary again after each crash or hang, without the tests that are done.
func (r *trialRun) runGroup(ctx context.Context, b *stagedBinary, group []topTest) error {
	for failFast := !r.Thorough; len(group) > 0 && !r.over(); failFast = false {
		var names []string
		var budget time.Duration
		for _, test := range group {
			names, budget = append(names, test.name), budget+test.budget
		}
		known := len(r.report.Results)
		results, err := r.start(ctx, b, names, budget, failFast)
		if err != nil {
			return err
		}
		if failFast && anyFailed(results) && !r.over() {
			// A test that is no check has stopped the others.
			r.report.Results = r.report.Results[:known]
			continue
		}
		ended := map[string]bool{}
		for _, result := range results {
			ended[result.ID] = true
		}
		group = slices.DeleteFunc(slices.Clone(group), func(test topTest) bool { return ended[testID(b.dir, test.name)] })
		if len(group) == len(names) {
			break
		}
	}
	return nil
}

// start runs one process, adds the checks' results to the report, and returns all results.
func (r *trialRun) start(ctx context.Context, b *stagedBinary, names []string, budget time.Duration, failFast bool) ([]lang.Result, error) {
	if err := r.choose(r.variant); err != nil {
		return nil, err
	}
	// With no alarm pending, the runtime reports a deadlock at once.
	binary := b.with("-test.v=test2json", "-test.timeout=0", fmt.Sprint("-test.failfast=", failFast))
	if names != nil {
		binary = binary.only(names)
	}
	command := binary.command
	command.CPUTime, command.Timeout = budget+3*b.startUp.CPU, lang.WallLimit(budget+b.startUp.Wall)
	exit, err := r.view.Run(ctx, command)
	if err != nil {
		return nil, err
	}
	session := watch.NewSession(r.view, lang.Request{}, &watch.Pace{})
	stream := newTestStream(session, b.dir)
	for line := range strings.Lines(exit.Stdout + exit.Stderr) {
		stream.read(line)
	}
	outcome, why := lang.Error, fmt.Sprintf("the test process ended with status %d %s%s", exit.Code, exit.Signal, exit.Exceeded)
	if exit.TimedOut {
		outcome, why = lang.Timeout, "timed out after "+budget.String()
	}
	if exit.TimedOut && !stream.began && names != nil {
		session.Begin(testID(b.dir, names[0]))
	}
	session.Blame(outcome, why)
	stream.close()
	switch {
	case exit.OK() || anyFailed(session.Results):
	case stream.began:
		r.report.Incomplete = true
	default:
		r.report.BuildError += exit.Stdout + exit.Stderr + why + " before any test ran\n"
	}
	shareTime(session.Results, exit.CPU-b.startUp.CPU)
	for _, result := range session.Results {
		if r.wanted == nil || r.wanted[result.ID] {
			r.report.Results = append(r.report.Results, result)
		}
	}
	return session.Results, nil
}

// shareTime gives each result the time of its top-level test, since that is
// what running it costs. The times that tests print are rounded, and leave out
// parallel subtests and other threads, so a share of the CPU time makes up for them.
func shareTime(results []lang.Result, cpu time.Duration) {
	const rounding = 5 * time.Millisecond
	printed, weights := map[string]time.Duration{}, map[string]time.Duration{}
	var total time.Duration
	for _, result := range results {
		top, weight := topID(result.ID), result.Duration
		if top == result.ID {
			printed[top], weight = result.Duration, weight+rounding
		}
		weights[top], total = weights[top]+weight, total+weight
	}
	for i, result := range results {
		top := topID(result.ID)
		results[i].Duration = max(printed[top], time.Duration(float64(cpu)*float64(weights[top])/float64(max(total, 1))))
	}
}
