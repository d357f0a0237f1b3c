package cli

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/darn/darn/internal/base/advice"
	"github.com/darn/darn/internal/base/event"
	"github.com/darn/darn/internal/base/userdir"
	"github.com/darn/darn/internal/front/terminal"
	"github.com/darn/darn/internal/model"
	"github.com/darn/darn/internal/research/bench"
	"github.com/darn/darn/internal/research/pose"
	"github.com/darn/darn/internal/research/report"
	"github.com/darn/darn/internal/research/runstore"
	"github.com/darn/darn/internal/research/suite"
)

// A suiteRun is what bench and eval share: from the chosen bugs to the summary.
type suiteRun struct {
	suite    suiteFlags
	output   reportFlags
	out      string
	fresh    bool
	holdOut  float64
	parallel int
	pose     pose.Pose
	// submit, if set, has the bugs run by other machines.
	submit Submitter
}

func (r *suiteRun) register(cmd *cobra.Command) {
	r.suite.register(cmd)
	r.output.register(cmd, []string{"part", "language"})
	flags := cmd.Flags()
	flags.StringVar(&r.out, "out", "", "the run store to write or resume (default: one in darn's state folder)")
	flags.BoolVar(&r.fresh, "fresh", false, "discard the run store's results instead of resuming")
	flags.Float64Var(&r.holdOut, "hold-out", 0, "keep this share of each bug's cases as held-out tests, such as 0.5")
	flags.Var((*natural)(&r.parallel), "parallel", "run this many bugs side by side, sharing --jobs")
}

// workers returns how many bugs run side by side, and the jobs of each. A
// repair is timed and keeps every core busy, so it runs alone unless asked.
func (r *suiteRun) workers(kind string, jobs int) (parallel, jobsEach int) {
	jobs = cmp.Or(jobs, runtime.NumCPU())
	parallel = cmp.Or(r.parallel, jobs)
	if kind == runstore.Bench {
		parallel = cmp.Or(r.parallel, 1)
	}
	return parallel, max(jobs/parallel, 1)
}

// A suiteJob is what one command brings to a suiteRun.
type suiteJob struct {
	kind   string
	data   *suite.Data
	filter suite.Filter
	tests  runFlags
	method bench.Method
	// candidates identifies the file that is scored, if any.
	candidates   string
	candidatesOf func(id string) (map[string][]string, error)
	// read, if set, is given each stored result once the run is over.
	read func(runstore.Result)
}

// perform runs a job, and returns its summary for the caller to print.
func (r *suiteRun) perform(cmd *cobra.Command, job suiteJob, progress *terminal.Progress) (*report.Summary, error) {
	events := event.Sink(progress.Event)
	if !(r.holdOut >= 0 && r.holdOut < 1) {
		return nil, advice.Wrap(fmt.Errorf("--hold-out %v is not a share", r.holdOut), "Give a number from 0 to below 1, such as 0.5.")
	}
	bugs, err := r.suite.choose(cmd, job.data, job.filter)
	if err != nil {
		return nil, err
	}
	parallel, jobs := r.workers(job.kind, job.tests.verify.Jobs)
	config := r.rigConfig(job, jobs, events)
	// Stored patches give fixes away too. The default store's folder is always hidden.
	if out, err := filepath.Abs(r.out); err == nil && r.out != "" {
		config.Sandbox.Hide = append(config.Sandbox.Hide, out)
	}
	rig, err := bench.NewRig(config)
	if err != nil {
		return nil, err
	}
	defer rig.Close()
	toolchains, machine := bugs.Languages, fmt.Sprintf(", --parallel %d with %d jobs each", parallel, jobs)
	if r.submit != nil {
		toolchains, machine = nil, ", submitting to a cluster"
	}
	header, err := rig.Header(job.kind, job.data, toolchains, settingsOf(cmd))
	if err != nil {
		return nil, err
	}
	header.Candidates = job.candidates
	header.Machine += machine
	store, err := r.openStore(header)
	if err != nil {
		return nil, err
	}
	defer store.Close()

	events.Phase("%s: %d bugs; results go to %s", job.data.Suite.Name, bugs.Len(), store.Path)
	done, err := bench.Run{
		Rig: rig, Bugs: bugs, Store: store, Method: job.method, Parallel: parallel, Elsewhere: r.elsewhere(cmd, job, rig, store, events),
		OnResult: func(result runstore.Result, p bench.Progress) { events.Phase("%s", progressLine(result, p)) },
	}.Do(cmd.Context())
	if spent, ok := errors.AsType[*model.BudgetError](err); ok {
		events.Note("stopped after %d of %d bugs: %v; the same command resumes", done.Done, done.Total, spent)
	} else if err != nil {
		events.Note("%d of %d results are in %s; the same command resumes", done.Done, done.Total, store.Path)
		return nil, err
	}
	progress.Close()
	run := report.FromStore(store).Only(bugs.Has)
	if err := r.output.export(run); err != nil {
		return nil, err
	}
	if job.read != nil {
		for result, err := range run.Results {
			if err != nil {
				return nil, err
			}
			job.read(result)
		}
	}
	return report.Summarize(run)
}

func (r *suiteRun) rigConfig(job suiteJob, jobs int, events event.Sink) bench.Config {
	config := bench.Config{
		Sandbox: job.tests.sandbox, TestTimeout: job.tests.verify.TestTimeout, Jobs: jobs,
		HoldOut: r.holdOut, Seed: job.filter.Seed, Pose: r.pose, Events: events,
	}
	config.Sandbox.Hide = slices.Concat(config.Sandbox.Hide, job.data.Secrets())
	return config
}

func (r *suiteRun) openStore(header runstore.Header) (*runstore.Store, error) {
	path := r.out
	if path == "" {
		state, err := userdir.State()
		if err != nil {
			return nil, err
		}
		path = filepath.Join(state, "runs", header.Key()+".db")
	}
	return runstore.Resume(path, header, r.fresh)
}

// print writes a run's summary, or as JSON asJSON, which holds it.
func (r *suiteRun) print(cmd *cobra.Command, summary *report.Summary, asJSON any) error {
	const maxListed = 20
	if err := r.output.print(cmd, &report.Report{Runs: []*report.Summary{summary}}, maxListed, asJSON); err != nil {
		return err
	}
	if summary.Errors > 0 && summary.Errors == summary.Valid {
		return advice.Wrap(errors.New("no bug could be run"), "Mend the cause that is listed; the same command then tries again.")
	}
	return nil
}

// notSettings are the flags that cannot change a result. A cap on the whole
// command's spending is among them, so that a run can go on under a higher one.
var notSettings = []string{
	"help", "verbose", "data", "out", "fresh", "shard", "jobs", "parallel", "check-only", "locate-only", "max-cost", "token-budget",
	"model-jobs", "record",
	"format", "json", "by", "html", "export-results", "export-candidates", "export-diffs",
}

func settingsOf(cmd *cobra.Command) map[string]string {
	settings := map[string]string{}
	cmd.Flags().VisitAll(func(flag *pflag.Flag) {
		if cmd.InheritedFlags().Lookup(flag.Name) != nil || flag.Annotations[withModel] != nil && cmd.Flag("model").Value.String() == "" {
			return
		}
		if value := flag.Value.String(); !slices.Contains(notSettings, flag.Name) && value != "" && value != "[]" {
			settings[flag.Name] = value
		}
	})
	// Run stores are shared, and these values may hold secrets.
	for _, name := range []string{"env", "base-url", "embeddings-url"} {
		if value, ok := settings[name]; ok {
			settings[name] = runstore.Digest(value)
		}
	}
	if command, ok := strings.CutPrefix(settings["model"], "exec:"); ok {
		settings["model"] = "exec:" + runstore.Digest(command)
	}
	return settings
}

func progressLine(result runstore.Result, p bench.Progress) string {
	line := fmt.Sprintf("[%d/%d] %s: %s", p.Done, p.Total, result.ID, result.Status)
	if result.Reason != "" {
		line += " (" + result.Reason + ")"
	} else if result.Status != runstore.Valid {
		line += fmt.Sprintf(" in %.1fs, candidates: %d", result.Seconds, result.Candidates)
	} else if result.LineRank > 0 {
		line += fmt.Sprintf(", function rank %d, line rank %d", result.FunctionRank, result.LineRank)
	}
	if p.Done < p.Total {
		line += fmt.Sprintf("; about %s left", p.Left.Round(time.Second))
	}
	return report.Printable(line)
}
