package cli

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"iter"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/darn/darn/internal/base/advice"
	"github.com/darn/darn/internal/base/event"
	"github.com/darn/darn/internal/repair"
	"github.com/darn/darn/internal/research/bench"
	"github.com/darn/darn/internal/research/corpus"
	"github.com/darn/darn/internal/research/remote"
	"github.com/darn/darn/internal/research/runstore"
	"github.com/darn/darn/internal/research/suite"
)

// A Submitter has other machines do a job, and returns when each unit's outcome has been kept.
type Submitter func(context.Context, remote.Job, event.Sink) error

// A jobSpec is what a worker is told once. Its fields are for a suite, or for submissions.
type jobSpec struct {
	Data string `json:"data"`
	// Kind is as in runstore.Header, and Flags holds the settings that were given.
	Kind   string              `json:"kind,omitempty"`
	Flags  map[string][]string `json:"flags,omitempty"`
	Priors []byte              `json:"priors,omitempty"`
	Seed   uint64              `json:"seed,omitempty"`

	Languages   []string      `json:"languages,omitempty"`
	MaxChanges  int           `json:"max_changes,omitempty"`
	TestTimeout time.Duration `json:"test_timeout,omitempty"`
}

// A bugOrder names a bug in the worker's own copy of the data.
type bugOrder struct {
	ID          string              `json:"id"`
	Language    string              `json:"language"`
	Split       string              `json:"split,omitempty"`
	Fingerprint string              `json:"fingerprint"`
	Candidates  map[string][]string `json:"candidates,omitempty"`
}

// A bugReply is a result, with the conditions that the run's header records.
type bugReply struct {
	Result    runstore.Result `json:"result"`
	Toolchain string          `json:"toolchain"`
	Isolation string          `json:"isolation"`
}

// A problemOrder names a problem in the worker's own copy of the submissions.
type problemOrder struct {
	Name      string   `json:"name"`
	Digest    string   `json:"digest"`
	Languages []string `json:"languages"`
}

// submissionsLane is not split by language, since one problem's tests are judged by all.
var submissionsLane = remote.Lane{Data: "submissions", Language: "all"}

// NewSubmitCommand returns bench, eval and corpus build, with their work done through submit.
func NewSubmitCommand(submit Submitter) *cobra.Command {
	group := func(use, short string, commands ...*cobra.Command) *cobra.Command {
		cmd := &cobra.Command{Use: use, Short: short, Args: atMost(0), RunE: func(cmd *cobra.Command, _ []string) error { return cmd.Help() }}
		cmd.AddCommand(commands...)
		return cmd
	}
	run := suiteRun{submit: submit}
	return group("submit", "Have the workers run a command, and collect its results here",
		forWorkers((&benchCommand{suiteRun: run}).command()),
		forWorkers((&evalCommand{suiteRun: run}).command()),
		group("corpus", "Build a data set of executable bugs", forWorkers(newCorpusBuildCommand(submit))))
}

// forWorkers hides and refuses what a command cannot do on other machines.
func forWorkers(cmd *cobra.Command) *cobra.Command {
	cmd.Example = strings.ReplaceAll(cmd.Example, "darn ", "darn-cluster submit ")
	cmd.Flags().VisitAll(func(flag *pflag.Flag) {
		flag.Hidden = flag.Annotations[withModel] != nil || slices.Contains([]string{"jobs", "parallel", "replies", "export-cases"}, flag.Name)
	})
	run := cmd.RunE
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if err := refuseLocalFlags(cmd.Flags()); err != nil {
			return err
		}
		return run(cmd, args)
	}
	return cmd
}

func refuseLocalFlags(flags *pflag.FlagSet) error {
	strategy, _ := flags.GetString("strategy")
	variables, _ := flags.GetStringArray("env")
	switch {
	// A configured model counts too: without it, the run would not be the one that darn bench makes.
	case strategy != repair.Search && (flags.Changed("model") || strategy != repair.Auto && strategy != ""):
		return advice.Wrap(errors.New("a cluster asks no model, since no one cap could hold for workers that spend apart and repeat lost work"),
			"Give --strategy search, or run darn bench --shard I/N on each machine with its share of --max-cost.")
	case slices.ContainsFunc(variables, func(v string) bool { return strings.Contains(v, "=") }):
		return advice.Wrap(errors.New("the value in --env NAME=VALUE would be stored on the server"), "Set the variable on each worker, and give --env NAME.")
	case typed(flags, "jobs", "parallel"):
		return advice.Wrap(errors.New("each worker chooses its own --jobs and --parallel"), "Give them to darn-cluster worker.")
	case flags.Changed("export-cases"):
		return advice.Wrap(errors.New("a cluster exports no cases"), "Run darn bench --export-cases on this machine.")
	case flags.Changed("replies"):
		return advice.Wrap(errors.New("a cluster does not score raw replies"), "Run darn eval --replies, or give a file of whole programs.")
	}
	return nil
}

// specOf passes on the flags that can change a result, but none of a model's.
func specOf(cmd *cobra.Command, job suiteJob) jobSpec {
	spec := jobSpec{Data: job.data.Suite.Name, Kind: job.kind, Seed: job.filter.Seed, Flags: map[string][]string{}}
	for name := range settingsOf(cmd) {
		flag := cmd.Flag(name)
		if !flag.Changed || flag.Hidden {
			continue
		}
		switch value := flag.Value.(type) {
		case *priorsFile:
			spec.Priors = value.table
		case pflag.SliceValue:
			spec.Flags[name] = value.GetSlice()
		default:
			spec.Flags[name] = []string{value.String()}
		}
	}
	return spec
}

// newJob names a job for its settings and for where its results go.
func newJob(title string, spec jobSpec, out, part string) (remote.Job, error) {
	text, err := json.Marshal(spec)
	if err != nil {
		return remote.Job{}, err
	}
	host, _ := os.Hostname()
	out, err = filepath.Abs(out)
	id := strings.TrimPrefix(runstore.Digest(fmt.Sprintf("%q", []string{string(text), host, out, part})), "sha256:")
	return remote.Job{ID: id, Title: fmt.Sprintf("%s, to %s:%s", title, host, out), Spec: text}, err
}

// elsewhere returns nil for a run on this machine.
func (r *suiteRun) elsewhere(cmd *cobra.Command, job suiteJob, rig *bench.Rig, store *runstore.Store, events event.Sink) bench.Delegate {
	if r.submit == nil {
		return nil
	}
	return func(ctx context.Context, bugs iter.Seq2[suite.Bug, error], record func(runstore.Result) error) error {
		work, err := newJob(job.kind+" "+job.data.Suite.Name, specOf(cmd, job), store.Path, r.suite.shard+" "+job.candidates)
		if err != nil {
			return err
		}
		work.Fresh = r.fresh
		for bug, err := range bugs {
			if err != nil {
				return err
			}
			task, err := bug.Load(ctx)
			if err == nil && bug.Language != "" {
				work.Units = append(work.Units, bugUnit(job, bug.Info, bench.Fingerprint(task), store, record))
				continue
			}
			// No worker could run it, and the attempt says why without running anything.
			result, err := rig.Attempt(ctx, bug, bench.CheckOnly)
			if err == nil {
				err = record(result)
			}
			if err != nil {
				return err
			}
		}
		return r.submit(ctx, work, events)
	}
}

func bugUnit(job suiteJob, bug suite.Info, fingerprint string, store *runstore.Store, record func(runstore.Result) error) remote.Unit {
	candidatesOf := job.candidatesOf
	return remote.Unit{
		Lane: remote.Lane{Data: job.data.Suite.Name, Language: bug.Language},
		Name: bug.ID + "@" + fingerprint[:8],
		Input: func() (_ []byte, err error) {
			order := bugOrder{ID: bug.ID, Language: bug.Language, Split: bug.Split, Fingerprint: fingerprint}
			if candidatesOf != nil {
				if order.Candidates, err = candidatesOf(bug.ID); err != nil {
					return nil, err
				}
			}
			return json.Marshal(order)
		},
		Keep: func(outcome remote.Outcome) error {
			if outcome.Failure != "" {
				return record(runstore.Result{Info: bug, Status: runstore.Error, Reason: outcome.Failure, Provisional: true})
			}
			var reply bugReply
			if err := json.Unmarshal(outcome.Output, &reply); err != nil {
				return err
			}
			if err := noteConditions(store, bug.Language, reply); err != nil {
				return err
			}
			return record(reply.Result)
		},
	}
}

// noteConditions keeps in the header each toolchain and sandbox that gave a result.
func noteConditions(store *runstore.Store, language string, reply bugReply) error {
	const separator = " | "
	with := func(list, item string) string {
		if slices.Contains(strings.Split(list, separator), item) {
			return list
		}
		return strings.TrimPrefix(list+separator+item, separator)
	}
	h := &store.Header
	if len(h.Toolchains) == 0 {
		h.Toolchains, h.Isolation = map[string]string{}, "" // The submitter's own sandbox ran nothing.
	}
	toolchains, isolation := with(h.Toolchains[language], reply.Toolchain), with(h.Isolation, reply.Isolation)
	if toolchains == h.Toolchains[language] && isolation == h.Isolation {
		return nil
	}
	h.Toolchains[language], h.Isolation = toolchains, isolation
	return store.SaveHeader()
}

func examineElsewhere(submit Submitter, out string, options corpus.BuildOptions) func(context.Context, []corpus.Problem) error {
	return func(ctx context.Context, problems []corpus.Problem) error {
		spec := jobSpec{Data: submissionsLane.Data, Languages: options.Languages, MaxChanges: options.MaxChanges, TestTimeout: options.TestTimeout}
		work, err := newJob("corpus build", spec, out, "")
		if err != nil {
			return err
		}
		for _, p := range problems {
			work.Units = append(work.Units, remote.Unit{
				Lane: submissionsLane, Name: p.Name + "@" + p.Digest[:8],
				Input: func() ([]byte, error) { return json.Marshal(problemOrder{p.Name, p.Digest, p.Languages}) },
				Keep: func(outcome remote.Outcome) error {
					if outcome.Failure != "" {
						return advice.Wrap(fmt.Errorf("problem %s: %s", p.Name, outcome.Failure),
							"The same command tries again, and darn corpus build does what is left on this machine.")
					}
					return p.Keep(outcome.Output)
				},
			})
		}
		return submit(ctx, work, options.Events)
	}
}
