package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/darn/darn/internal/advice"
	"github.com/darn/darn/internal/bench"
	"github.com/darn/darn/internal/event"
	"github.com/darn/darn/internal/pool"
	"github.com/darn/darn/internal/repair"
	"github.com/darn/darn/internal/runstore"
	"github.com/darn/darn/internal/sandbox"
	"github.com/darn/darn/internal/strategy/think"
)

// rungFlags set up the strategies that ask a model.
type rungFlags struct {
	modelFlags
	pool       poolFlag
	embeddings string
	think      think.Settings
}

func (f *rungFlags) register(cmd *cobra.Command, reach reach) {
	defer markModelFlags(cmd)()
	f.modelFlags.register(cmd, reach)
	f.pool.register(cmd)
	flags := cmd.Flags()
	flags.StringVar(&f.embeddings, "embeddings", pool.BuiltIn{}.Name(), "how to compare code with examples: built-in, openai:NAME or ollama:NAME")
	flags.StringVar(&f.options.EmbeddingsURL, "embeddings-url", "", "the address of the embedding model's server, if it is not --base-url")
	f.think = think.Defaults
	flags.Var((*natural)(&f.think.Attempts), "think-attempts", "the most conversations about one bug")
	flags.Var((*natural)(&f.think.Turns), "think-turns", "the most replies in each conversation")
	choiceFlag(cmd, (*string)(&f.think.Selection), "think-selection", "how think chooses examples", asStrings(pool.Selections)...)
	choiceFlag(cmd, (*string)(&f.think.Ablation), "think-ablation", "what think leaves out", asStrings(think.Ablations)...)
}

// hide keeps the pool and the recordings, which hold fixes, from a benchmark's tests.
func (f *rungFlags) hide(box *sandbox.Config) {
	replay, _ := strings.CutPrefix(f.options.Model, "replay:")
	for _, name := range []string{string(f.pool), f.record, replay} {
		if info, err := os.Stat(name); err == nil && info.Mode().IsRegular() {
			path, _ := filepath.Abs(name)
			box.Hide = append(box.Hide, path)
		}
	}
}

func asStrings[S ~string](values []S) []string {
	texts := make([]string, len(values))
	for i, value := range values {
		texts[i] = string(value)
	}
	return texts
}

// rungs is what the model strategies of one command share. Nil stands for no model.
type rungs struct {
	*connection
	pool  *pool.Pool
	think think.Strategy
}

// open returns nil if no model was named, or the strategy asks none.
func (f *rungFlags) open(ctx context.Context, strategy string, events event.Sink) (*rungs, error) {
	if strategy == repair.Search || strategy == repair.Auto && f.options.Model == "" {
		return nil, nil
	}
	if f.embeddings != (pool.BuiltIn{}).Name() {
		f.options.Embeddings = f.embeddings
	}
	connection, err := f.connect(events)
	if err != nil {
		return nil, err
	} else if connection == nil {
		return nil, needsModel("the strategy " + strategy)
	}
	r := &rungs{connection: connection, think: think.Strategy{Settings: f.think}}
	if err := f.prepare(ctx, r); err != nil {
		return nil, errors.Join(err, r.Close())
	}
	return r, nil
}

func needsModel(what string) error {
	return advice.Wrap(fmt.Errorf("%s needs a model", what), "Name one with --model, such as --model ollama:qwen2.5-coder or --model openai:gpt-5-mini.")
}

func (f *rungFlags) prepare(ctx context.Context, r *rungs) (err error) {
	r.think.Temperature = f.temperature
	if r.think.Templates, err = f.prompts.load(think.Prompts); err != nil {
		return err
	}
	if r.pool, err = f.pool.openExisting(ctx); r.pool == nil {
		return err
	}
	var embedder pool.Embedder = pool.BuiltIn{}
	if endpoint := r.client.Embedder(); endpoint != nil {
		embedder = endpoint
	}
	r.think.Examples, err = r.pool.Selector(ctx, pool.Reasoning, embedder)
	return err
}

// equip gives one repair its model and its strategies. In a benchmark, problem
// names the bug's problem, of which no example is then shown.
func (r *rungs) equip(options *repair.Options, problem string) {
	if r == nil {
		return
	}
	options.Model = r.forBug()
	thinking := r.think
	thinking.Model, thinking.Problem = options.Model, problem
	options.ModelRungs = []repair.Rung{{Name: think.Name, Strategy: thinking}}
}

// untilSpent ends a benchmark at the first bug that the whole command's cap cut
// short. That bug gets no result, so a run under a higher cap does it again.
func (r *rungs) untilSpent(method bench.Method) bench.Method {
	if r == nil {
		return method
	}
	return func(ctx context.Context, bug *bench.Case, result *runstore.Result) error {
		err := method(ctx, bug, result)
		if spent := r.client.Exhausted(); err == nil && spent != nil && result.StoppedBy != repair.StoppedByFix {
			return fmt.Errorf("%w: %w", bench.ErrStop, spent)
		}
		return err
	}
}

// Close closes the pool and the recording.
func (r *rungs) Close() (err error) {
	if r == nil {
		return nil
	}
	if r.pool != nil {
		err = r.pool.Close()
	}
	return errors.Join(err, r.connection.Close())
}
