package cli

import (
	"fmt"
	"maps"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/darn/darn/internal/base/advice"
	"github.com/darn/darn/internal/base/event"
	"github.com/darn/darn/internal/research/bench"
	"github.com/darn/darn/internal/research/generation"
	"github.com/darn/darn/internal/research/report"
	"github.com/darn/darn/internal/research/runstore"
	"github.com/darn/darn/internal/research/suite"
	suites "github.com/darn/darn/internal/research/suite/all"
)

type evalCommand struct {
	suiteRun
	tests    runFlags
	failFast bool
	replies  bool
}

func newEvalCommand() *cobra.Command {
	cmd := new(evalCommand).command()
	for _, s := range generation.Suites {
		cmd.AddCommand(newEvalSamplesCommand(s))
	}
	return cmd
}

func (c *evalCommand) command() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "eval SUITE --data DIR FILE",
		Short: "Score another tool's candidates on a benchmark",
		Long: `Run and score the candidates in FILE, which has a line for each bug: {"id": 7249, "preds": ["whole program", ...]}, ` +
			"best first. Only the bugs that it names are run. The suites are " + strings.Join(suites.Names(), ", ") + ".",
		Example: "darn eval runbugrun --data rbr predictions.jsonl.gz --out codet5.db",
		Args:    suiteArguments("SUITE", "FILE"),
		RunE:    c.run,
	}
	c.register(cmd)
	c.tests.register(cmd)
	cmd.Flags().Uint64("seed", 0, "the seed of every random choice")
	cmd.Flags().BoolVar(&c.failFast, "fail-fast", false, "stop a candidate's tests at its first failure")
	cmd.Flags().BoolVar(&c.replies, "replies", false, `FILE holds a model's raw replies, as {"bug": ID, "answer": TEXT}`)
	return cmd
}

func (c *evalCommand) run(cmd *cobra.Command, args []string) error {
	data, filter, err := c.suite.open(cmd, args[0])
	if err != nil {
		return err
	}
	defer data.Close()
	if c.replies {
		return c.runReplies(cmd, data, filter, args[1])
	}
	candidates, err := bench.ReadCandidates(cmd.Context(), args[1], data)
	if err != nil {
		return err
	}
	defer candidates.Close()
	progress := newProgress(cmd)
	defer progress.Close()
	noteProblems(progress.Event, candidates.Problems)

	answered := candidates.IDs()
	if len(answered) == 0 {
		return advice.Wrap(fmt.Errorf("%s answers no bug of %s", args[1], c.suite.data),
			`Give it one line for each bug, such as {"id": 7249, "preds": ["whole program"]}.`)
	}
	c.narrowTo(args[1], answered, &filter)
	summary, err := c.perform(cmd, suiteJob{
		kind: runstore.Eval, data: data, filter: filter, tests: c.tests,
		method: bench.Eval(candidates.Of, c.failFast), candidates: candidates.Digest, candidatesOf: candidates.Of,
	}, progress)
	if err != nil {
		return err
	}
	return c.print(cmd, summary, struct {
		*report.Summary
		Problems []bench.Problem `json:"skipped_lines"`
	}{summary, append([]bench.Problem{}, candidates.Problems...)})
}

// narrowTo keeps only the bugs that a file answers. It also hides the file from
// the tests, since its other lines may hold fixes that a candidate could read.
func (c *evalCommand) narrowTo(file string, answered map[string]bool, filter *suite.Filter) {
	maps.DeleteFunc(answered, func(id string, _ bool) bool { return filter.IDs != nil && !filter.IDs[id] })
	filter.IDs = answered
	if path, err := filepath.Abs(file); err == nil {
		c.tests.sandbox.Hide = append(c.tests.sandbox.Hide, path)
	}
}

func noteProblems(events event.Sink, problems []bench.Problem) {
	const maxShown = 50
	for _, problem := range problems[:min(len(problems), maxShown)] {
		events.Note("skipped %s", report.Printable(problem.Message))
	}
	if len(problems) > maxShown {
		events.Note("skipped %d more lines; --json lists all", len(problems)-maxShown)
	}
}
