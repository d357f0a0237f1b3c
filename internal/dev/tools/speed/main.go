// Speed measures the fast path against cold runs, on the same candidates and
// with equal budgets for endless loops.
//
//	go run ./internal/dev/tools/speed [flags] PROJECT...
//	go run ./internal/dev/tools/speed [flags] --cases DIR FILE
//	go run ./internal/dev/tools/speed [flags] --harness TESTS FILE
//	go run ./internal/dev/tools/speed [flags] --suite NAME --data DIR --lang LANG --limit N
//
// The modes are:
//
//	ratio    warm against cold, builds and start-up included, and their agreement
//	workers  two workers against one, also with that one pinned to one core
//	memory   resident memory over a long run
//	setup    the cost of setting up a program ten times as long
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"os/signal"
	"time"

	"github.com/darn/darn/internal/base/advice"
	"github.com/darn/darn/internal/project"
)

type options struct {
	spec                        project.Spec
	suite, data, language, part string
	limit                       int
	mode                        string
	candidates, cold            int
	seed                        uint64
	loopBudget                  time.Duration
	cpu                         bool
}

// A mode measures one subject, and gives a value for each of its columns.
type mode struct {
	columns    []column
	candidates int
	measure    func(context.Context, *trial) (row, error)
}

var modes = map[string]mode{
	"ratio":   {ratioColumns, 500, measureRatio},
	"workers": {workersColumns, 5000, measureWorkers},
	"memory":  {memoryColumns, 100_000, measureMemory},
	"setup":   {setupColumns, 1, measureSetup},
}

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	err := run(ctx, os.Args[1:], os.Stdout)
	stop()
	if err != nil && !errors.Is(err, flag.ErrHelp) {
		fmt.Fprintln(os.Stderr, "speed:", advice.Full(err))
		os.Exit(2)
	}
}

func parse(args []string) (o options, paths []string, err error) {
	flags := flag.NewFlagSet("speed", flag.ContinueOnError)
	flags.StringVar(&o.mode, "mode", "ratio", "what to measure: ratio, workers, memory or setup")
	flags.StringVar(&o.spec.TestCommand, "test", "", "a project's test `command` (default: detected)")
	flags.StringVar(&o.spec.CasesDir, "cases", "", "the `folder` of a program's input/output pairs")
	flags.StringVar(&o.spec.Harness, "harness", "", "the `file` of a program's test harness")
	flags.StringVar(&o.suite, "suite", "", "take the subjects from the benchmark with this `name`")
	flags.StringVar(&o.data, "data", "", "the suite's `folder`")
	flags.StringVar(&o.language, "lang", "", "only the suite's bugs in this `language`")
	flags.StringVar(&o.part, "part", "dev", "the suite's `part`: dev, rest, or empty for both")
	flags.IntVar(&o.limit, "limit", 5, "how many of the suite's bugs to draw")
	flags.IntVar(&o.candidates, "candidates", 0, "candidates a subject (default 500; 5000 for workers, 100000 for memory)")
	flags.IntVar(&o.cold, "cold", 25, "how many of the candidates also run cold")
	flags.Uint64Var(&o.seed, "seed", 1, "draws the bugs, the candidates and the cold sample")
	flags.DurationVar(&o.loopBudget, "loop-budget", 20*time.Millisecond, "a test's CPU time beyond twice its baseline, warm and cold")
	flags.BoolVar(&o.cpu, "cpu", false, "measure the CPU time of all processes, for a busy machine (Linux)")
	if err := flags.Parse(args); err != nil {
		return o, nil, err
	}
	m, known := modes[o.mode]
	switch {
	case !known:
		err = fmt.Errorf("there is no mode %q", o.mode)
	case (o.suite == "") == (flags.NArg() == 0):
		err = errors.New("give either paths, after the flags, or --suite with --data")
	case o.candidates < 0 || o.cold < 1 || o.limit < 1 || o.loopBudget <= 0:
		err = errors.New("counts and budgets must be positive")
	case o.cpu && o.mode == "workers":
		err = errors.New("workers save wall-clock time, which --cpu does not measure")
	}
	if err != nil {
		return o, nil, advice.Wrap(err, "See --help.")
	}
	if o.candidates == 0 {
		o.candidates = m.candidates
	}
	return o, flags.Args(), nil
}

func run(ctx context.Context, args []string, out io.Writer) error {
	o, paths, err := parse(args)
	if err != nil {
		return err
	}
	if o.cpu || o.mode == "memory" || o.mode == "workers" {
		if _, err := os.Stat("/proc/self/stat"); err != nil {
			return errors.New("--cpu and the modes memory and workers need Linux's /proc")
		}
	}
	m := modes[o.mode]
	table := newTable(out, m.columns)
	err = eachSubject(ctx, o, paths, func(name string, spec project.Spec) {
		s, err := project.Open(ctx, spec)
		var r row
		if err == nil {
			r, err = m.measure(ctx, &trial{options: o, spec: spec, subject: s})
		}
		table.add(name, r, err)
	})
	if err != nil {
		return err
	}
	return table.finish()
}
