package cli

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"runtime"
	"slices"
	"strings"
	"sync"

	"github.com/spf13/cobra"

	"github.com/darn/darn/internal/base/advice"
	"github.com/darn/darn/internal/base/event"
	"github.com/darn/darn/internal/front/doctor"
	languages "github.com/darn/darn/internal/lang/all"
	"github.com/darn/darn/internal/research/bench"
	"github.com/darn/darn/internal/research/corpus"
	"github.com/darn/darn/internal/research/remote"
	"github.com/darn/darn/internal/research/report"
	"github.com/darn/darn/internal/research/runstore"
	"github.com/darn/darn/internal/research/suite"
	suites "github.com/darn/darn/internal/research/suite/all"
)

// A worker does the units that submit.go describes, from its own copy of the data.
type worker struct {
	sources, languages []string
	parallel, jobs     int
	events             event.Sink

	suites      map[string]*suite.Data
	submissions *corpus.Archive
	// secrets lists the paths that give away the fixes of any of the data.
	secrets []string

	mu   sync.Mutex
	bugs map[bugGroup]map[string]suite.Bug
	rigs map[string]*sharedRig // by their job's spec
}

// A bugGroup is the bugs that a worker reads into memory together.
type bugGroup struct{ suite, language, split string }

// NewWorkerCommand returns the command that hands a Performer to serve.
func NewWorkerCommand(serve func(context.Context, remote.Performer, event.Sink) error) *cobra.Command {
	w := &worker{suites: map[string]*suite.Data{}, bugs: map[bugGroup]map[string]suite.Bug{}, rigs: map[string]*sharedRig{}}
	cmd := &cobra.Command{
		Use:     "worker --data NAME=DIR",
		Short:   "Do submitted work on this machine, until interrupted",
		Long:    "Take the bugs of the data sets that this machine has a copy of, in the languages that it has toolchains for.",
		Example: "darn-cluster worker --data runbugrun=rbr --data submissions=Project_CodeNet",
		Args:    atMost(0),
		RunE: func(cmd *cobra.Command, _ []string) error {
			progress := newProgress(cmd)
			defer progress.Close()
			defer w.close()
			w.events = progress.Event
			if err := w.openData(); err != nil {
				return err
			}
			if err := w.findLanguages(cmd.Context()); err != nil {
				return err
			}
			w.jobs = cmp.Or(w.jobs, runtime.NumCPU())
			w.parallel = cmp.Or(w.parallel, w.jobs)
			return serve(cmd.Context(), w, w.events)
		},
	}
	flags := cmd.Flags()
	flags.StringArrayVar(&w.sources, "data", nil, "a copy of a suite as SUITE=DIR, or submissions=DIR for corpus build (repeatable)")
	flags.StringSliceVar(&w.languages, "lang", nil, "take only these languages (default: all that can run here)")
	flags.Var((*natural)(&w.jobs), "jobs", "how many tests to run at once (default: one for each core)")
	flags.Var((*natural)(&w.parallel), "parallel", "run this many bugs side by side, sharing --jobs (default: --jobs)")
	return cmd
}

func (w *worker) openData() (err error) {
	const next = "Give --data SUITE=DIR, such as --data runbugrun=rbr, or --data submissions=DIR."
	if len(w.sources) == 0 {
		return advice.Wrap(errors.New("no data was named"), next)
	}
	for _, source := range w.sources {
		name, dir, named := strings.Cut(source, "=")
		switch name = strings.ToLower(name); {
		case !named:
			return advice.Wrap(fmt.Errorf("--data %s does not say which data set it is", source), next)
		case w.suites[name] != nil || name == submissionsLane.Data && w.submissions != nil:
			return advice.Wrap(fmt.Errorf("--data names %s twice", name), "Keep one of them.")
		case name == submissionsLane.Data:
			if w.submissions, err = corpus.OpenArchive(dir); err != nil {
				return err
			}
		default:
			data, err := suites.Open(name, dir)
			if err != nil {
				return err
			}
			w.suites[name], w.secrets = data, append(w.secrets, data.Secrets()...)
		}
	}
	return nil
}

func (w *worker) findLanguages(ctx context.Context) error {
	asked := w.languages
	wanted := asked
	if len(asked) == 0 {
		wanted = languages.Names()
	}
	w.languages = nil
	for _, name := range wanted {
		language, err := languages.Named(strings.TrimSpace(name))
		if err != nil {
			return err
		}
		switch found := doctor.Probe(ctx, language); {
		case found.Missing != "" && len(asked) > 0:
			return advice.Wrap(fmt.Errorf("%s cannot be run", found.Missing), "%s", found.Next)
		case found.Missing != "":
			w.events.Note("leaving %s to other workers: %s cannot be run", language.Name, found.Missing)
		case !slices.Contains(w.languages, language.Name):
			w.languages = append(w.languages, language.Name)
		}
	}
	if w.languages == nil {
		return advice.Wrap(errors.New("no language can run here"), "darn doctor says what to install.")
	}
	return nil
}

func (w *worker) close() {
	for _, shared := range w.rigs {
		_ = shared.Close()
	}
	for _, data := range w.suites {
		_ = data.Close()
	}
	if w.submissions != nil {
		w.submissions.Close()
	}
}

func (w *worker) Slots() int { return w.parallel }

func (w *worker) jobsEach() int { return max(w.jobs/w.parallel, 1) }

func (w *worker) Lanes() (lanes []remote.Lane) {
	for _, name := range suites.Names() {
		for _, language := range w.languages {
			if w.suites[name] != nil {
				lanes = append(lanes, remote.Lane{Data: name, Language: language})
			}
		}
	}
	if w.submissions != nil {
		lanes = append(lanes, submissionsLane)
	}
	return lanes
}

func (w *worker) Perform(ctx context.Context, specText, input []byte) ([]byte, error) {
	var spec jobSpec
	if err := json.Unmarshal(specText, &spec); err != nil {
		return nil, err
	}
	if spec.Data == submissionsLane.Data {
		return w.examine(ctx, spec, input)
	}
	var order bugOrder
	if err := json.Unmarshal(input, &order); err != nil {
		return nil, err
	}
	bug, err := w.find(ctx, w.suites[spec.Data], order)
	if err != nil {
		return nil, err
	}
	rig, release, err := w.rigFor(ctx, string(specText), spec)
	if err != nil {
		return nil, err
	}
	defer release()
	reply := bugReply{Isolation: rig.isolation}
	if reply.Toolchain, err = rig.Toolchain(order.Language); err != nil {
		return nil, err
	}
	if reply.Result, err = rig.Attempt(ctx, bug, rig.methodFor(order)); err != nil {
		return nil, err
	}
	w.events.Phase("%s %s: %s", spec.Data, report.Printable(bug.ID), reply.Result.Status)
	return json.Marshal(reply)
}

func (w *worker) examine(ctx context.Context, spec jobSpec, input []byte) ([]byte, error) {
	var order problemOrder
	if err := json.Unmarshal(input, &order); err != nil {
		return nil, err
	}
	for _, language := range order.Languages {
		if !slices.Contains(w.languages, language) {
			return nil, advice.Wrap(fmt.Errorf("the problem %s needs %s, which this worker does not take", order.Name, language),
				"Start a worker with every language of the submissions, or submit with --lang.")
		}
	}
	findings, err := w.submissions.Examine(ctx, order.Name, order.Digest,
		corpus.BuildOptions{Languages: spec.Languages, MaxChanges: spec.MaxChanges, TestTimeout: spec.TestTimeout, Jobs: w.jobsEach()})
	if err == nil {
		w.events.Phase("problem %s: examined", report.Printable(order.Name))
	}
	return findings, err
}

// find returns a bug only if its code and tests here are the submitter's.
func (w *worker) find(ctx context.Context, data *suite.Data, order bugOrder) (suite.Bug, error) {
	bugs, err := w.group(ctx, data, order)
	if err != nil {
		return suite.Bug{}, err
	}
	bug, found := bugs[order.ID]
	if found {
		task, err := bug.Load(ctx)
		if err != nil || bench.Fingerprint(task) == order.Fingerprint {
			return bug, err
		}
	}
	return bug, advice.Wrap(fmt.Errorf("%s is not the submitter's data: the bug %s is missing or differs", data.Path, order.ID),
		"Copy the data again, and restart that worker.")
}

func (w *worker) group(ctx context.Context, data *suite.Data, order bugOrder) (map[string]suite.Bug, error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	key := bugGroup{data.Suite.Name, order.Language, order.Split}
	if w.bugs[key] == nil {
		bugs := map[string]suite.Bug{}
		for bug, err := range data.Bugs(ctx, suite.Filter{Languages: []string{order.Language}, Split: order.Split}) {
			if err != nil {
				return nil, err
			}
			if bug.Language == order.Language && bug.Split == order.Split {
				bugs[bug.ID] = bug
			}
		}
		w.bugs[key] = bugs
	}
	return w.bugs[key], nil
}

// A sharedRig serves the units of one job.
type sharedRig struct {
	*bench.Rig
	isolation string
	methodFor func(bugOrder) bench.Method
	users     int
}

// maxIdleRigs bounds what a worker keeps of jobs that may be over.
const maxIdleRigs = 8

func (w *worker) rigFor(ctx context.Context, key string, spec jobSpec) (rig *sharedRig, release func(), err error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if rig = w.rigs[key]; rig == nil {
		for other, idle := range w.rigs {
			if idle.users == 0 && len(w.rigs) >= maxIdleRigs {
				_ = idle.Close()
				delete(w.rigs, other)
			}
		}
		if rig, err = w.newRig(ctx, spec); err != nil {
			return nil, nil, err
		}
		w.rigs[key] = rig
	}
	rig.users++
	return rig, func() {
		w.mu.Lock()
		defer w.mu.Unlock()
		rig.users--
	}, nil
}

// newRig gives the submitter's flags to the ordinary command, and takes its settings from there.
func (w *worker) newRig(ctx context.Context, spec jobSpec) (_ *sharedRig, err error) {
	var run suiteRun
	var job suiteJob
	shared := &sharedRig{}
	if spec.Kind == runstore.Eval {
		var c evalCommand
		err = spec.apply(c.command())
		run, job.tests = c.suiteRun, c.tests
		shared.methodFor = func(order bugOrder) bench.Method {
			return bench.Eval(func(string) (map[string][]string, error) { return order.Candidates, nil }, c.failFast)
		}
	} else {
		var c benchCommand
		if err = spec.apply(c.command()); err == nil {
			c.checkOnly, c.locateOnly = spec.Kind == runstore.Check, spec.Kind == runstore.Locate
			c.parallel, c.repair.verify.Jobs = w.parallel, w.jobs
			job, _, err = c.job(ctx, w.events)
		}
		run, shared.methodFor = c.suiteRun, func(bugOrder) bench.Method { return job.method }
	}
	if err != nil {
		return nil, err
	}
	job.data, job.filter.Seed, job.tests.sandbox.Hide = w.suites[spec.Data], spec.Seed, w.secrets
	if shared.Rig, err = bench.NewRig(run.rigConfig(job, w.jobsEach(), w.events)); err != nil {
		return nil, err
	}
	header, err := shared.Header(spec.Kind, job.data, nil, nil)
	if err != nil {
		return nil, errors.Join(err, shared.Close())
	}
	shared.isolation = header.Isolation
	return shared, nil
}

// apply sets a command's flags. Only those that submit offers are taken, so no job can reach a worker's model.
func (s jobSpec) apply(cmd *cobra.Command) error {
	flags := forWorkers(cmd).Flags()
	for name, values := range s.Flags {
		if flag := flags.Lookup(name); flag == nil || flag.Hidden {
			return fmt.Errorf("a worker takes no --%s", name)
		}
		for _, value := range values {
			if err := flags.Set(name, value); err != nil {
				return err
			}
		}
	}
	if flag := flags.Lookup("priors"); flag != nil && s.Priors != nil {
		return flag.Value.(*priorsFile).parse(s.Priors)
	}
	return nil
}
