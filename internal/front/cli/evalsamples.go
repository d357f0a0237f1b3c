package cli

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"path/filepath"
	"slices"

	"github.com/spf13/cobra"

	"github.com/darn/darn/internal/base/advice"
	"github.com/darn/darn/internal/base/atomicfile"
	"github.com/darn/darn/internal/base/event"
	"github.com/darn/darn/internal/model"
	"github.com/darn/darn/internal/research/bench"
	"github.com/darn/darn/internal/research/generation"
	"github.com/darn/darn/internal/research/suite"
	"github.com/darn/darn/internal/research/suite/jsonl"
)

type evalSamplesCommand struct {
	formatFlags
	suite            generation.Suite
	tests            runFlags
	model            modelFlags
	data, part, save string
	limit, rounds    int
}

func newEvalSamplesCommand(s generation.Suite) *cobra.Command {
	c := evalSamplesCommand{suite: s, rounds: 1}
	cmd := &cobra.Command{
		Use:   s.Name + " --data DIR [FILE]",
		Short: "Score generated " + s.Stem + " samples before and after each step of tidy",
		Long: `Run the samples in FILE, which has a line for each: {"task_id": ..., "solution": "whole program"}, or "completion" ` +
			"for what follows the problem's prompt. With --model and no FILE, generate them first.",
		Example: "darn eval " + s.Name + " --data data samples.jsonl\ndarn eval " + s.Name + " --data data --model ollama:qwen2.5-coder --samples 10",
		Args:    atMost(1),
		RunE:    c.run,
	}
	flags := cmd.Flags()
	flags.StringVar(&c.data, "data", "", "the folder that holds "+s.Stem+".jsonl or "+s.Stem+".jsonl.gz")
	choiceFlag(cmd, &c.part, "part", "only the problems to study, or those to score", "all", suite.Dev, suite.Rest)
	flags.Var((*natural)(&c.limit), "limit", "only the first so many problems")
	flags.Var((*natural)(&c.rounds), "samples", "how many samples of each problem to ask the model for")
	flags.StringVar(&c.save, "export-samples", "", "write the model's samples to this file, as this command reads them")
	choiceFlag(cmd, &c.format, "format", "what to print on standard output", "text", "markdown", "csv", "json")
	flags.BoolVar(&c.json, "json", false, "short for --format json")
	c.tests.register(cmd)
	c.model.register(cmd, manyBugs)
	return cmd
}

func (c *evalSamplesCommand) run(cmd *cobra.Command, args []string) error {
	// A model from the user's configuration gives way to a file.
	asks := typed(cmd.Flags(), "model", "samples", "export-samples")
	if len(args) == 1 && asks || len(args) == 0 && c.model.options.Model == "" {
		return advice.Wrap(errors.New("the samples come from either a file or a model"), "Give FILE alone, or --model with --samples.")
	}
	problems, err := c.suite.Read(c.data)
	if err != nil {
		return err
	}
	progress := newProgress(cmd)
	defer progress.Close()
	var samples []generation.Sample
	var skipped []string
	var usage *model.Usage
	if len(args) == 1 {
		samples, skipped, err = c.read(args[0], problems, progress.Event)
	} else {
		samples, usage, err = c.generate(cmd, c.choose(problems), progress.Event)
	}
	if err != nil {
		return err
	}
	config := generation.Config{Sandbox: c.tests.sandbox, Timeout: c.tests.verify.TestTimeout, Jobs: c.tests.verify.Jobs, Events: progress.Event}
	// The problems come with their answers.
	for _, path := range append([]string{jsonl.Find(c.data, c.suite.Stem)}, args...) {
		if path, err := filepath.Abs(path); err == nil {
			config.Sandbox.Hide = append(config.Sandbox.Hide, path)
		}
	}
	score, err := c.suite.Evaluate(cmd.Context(), config, samples)
	if err != nil {
		return err
	}
	progress.Close()
	score.Invalid = len(skipped)
	if c.isJSON() {
		return printJSON(cmd.OutOrStdout(), struct {
			*generation.Score
			Usage   *model.Usage `json:"usage,omitempty"`
			Skipped []string     `json:"skipped_lines,omitempty"`
		}{score, usage, skipped})
	}
	return tableWriters[c.format](cmd.OutOrStdout(), score.Tables())
}

func (c *evalSamplesCommand) choose(problems []*generation.Problem) []*generation.Problem {
	problems = slices.DeleteFunc(problems, func(p *generation.Problem) bool { return c.part != "all" && p.Part() != c.part })
	if c.limit > 0 {
		return problems[:min(c.limit, len(problems))]
	}
	return problems
}

func (c *evalSamplesCommand) read(path string, problems []*generation.Problem, events event.Sink) ([]generation.Sample, []string, error) {
	samples, skipped, err := c.suite.ReadSamples(path, problems)
	if err != nil {
		return nil, nil, err
	}
	var notes []bench.Problem
	for _, message := range skipped {
		notes = append(notes, bench.Problem{Message: message})
	}
	noteProblems(events, notes)
	if len(samples) == 0 {
		return nil, nil, advice.Wrap(fmt.Errorf("%s holds no sample of %s", path, c.suite.Name), "%s", generation.SampleFormat)
	}
	answered := map[*generation.Problem]bool{}
	for _, sample := range samples {
		answered[sample.Problem] = true
	}
	chosen := c.choose(slices.DeleteFunc(problems, func(p *generation.Problem) bool { return !answered[p] }))
	if len(chosen) == 0 {
		return nil, nil, advice.Wrap(fmt.Errorf("no sample in %s is of the %s part", path, c.part), "Leave out --part.")
	}
	return slices.DeleteFunc(samples, func(s generation.Sample) bool { return !slices.Contains(chosen, s.Problem) }), skipped, nil
}

func (c *evalSamplesCommand) generate(cmd *cobra.Command, problems []*generation.Problem, events event.Sink) ([]generation.Sample, *model.Usage, error) {
	if len(problems) == 0 {
		return nil, nil, advice.Wrap(fmt.Errorf("no problem in %s matches", c.data), "Check --data and --part.")
	}
	templates, err := c.model.prompts.load(generation.Prompts)
	if err != nil {
		return nil, nil, err
	}
	// A place that cannot be written must show before anything is spent.
	if c.save != "" {
		staged, err := atomicfile.Stage(c.save, nil, 0o644)
		if err != nil {
			return nil, nil, advice.Wrap(fmt.Errorf("cannot write %s: %w", c.save, err), "Name another place for --export-samples.")
		}
		staged.Discard()
	}
	connection, err := c.model.connect(events)
	if err != nil {
		return nil, nil, err
	}
	defer connection.Close()
	events.Phase("asking %s for %d samples", connection.client.Name(), c.rounds*len(problems))
	generator := generation.Generator{ClientFor: connection.forBug, Templates: templates, Temperature: c.model.temperature, Rounds: c.rounds}
	samples, err := generator.Generate(cmd.Context(), c.suite, problems)
	if _, capped := errors.AsType[*model.BudgetError](err); capped && len(samples) > 0 {
		events.Note("%v; scoring the %d samples so far", err, len(samples))
		err = nil
	}
	usage := connection.client.Usage()
	return samples, &usage, errors.Join(err, c.export(samples))
}

func (c *evalSamplesCommand) export(samples []generation.Sample) error {
	if c.save == "" || len(samples) == 0 {
		return nil
	}
	var lines bytes.Buffer
	for _, sample := range samples {
		if err := json.NewEncoder(&lines).Encode(generation.Record{ID: jsonl.ID(sample.ID), Solution: &sample.Text}); err != nil {
			return err
		}
	}
	return atomicfile.Write(c.save, lines.Bytes(), 0o644)
}
