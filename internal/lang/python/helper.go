package python

import (
	"embed"
	"encoding/json"
	"fmt"
	"path"
	"sync/atomic"
	"time"

	"github.com/darn/darn/internal/lang"
	"github.com/darn/darn/internal/lang/kit/wire"
	"github.com/darn/darn/internal/sandbox"
)

//go:embed helper/main.py helper/darn_helper/*.py
var helperFiles embed.FS

// A launch says how to start the helper for one subject.
type launch struct {
	interpreter interpreter
	// flags go to the interpreter.
	flags []string
	// importSrc puts the project's src folder on the module path.
	importSrc bool
	config    config
}

// config is what helper/main.py reads.
type config struct {
	Driver string   `json:"driver"`
	Args   []string `json:"args"`
	// Origin is the project's real root, from which a copy's imports are redirected.
	Origin    string         `json:"origin"`
	ImportCwd bool           `json:"import_cwd"`
	Program   *programConfig `json:"program"`
	// Stage, if set, is where the helper stops loading and starts to serve. For a
	// project it is "imported" (the runner), "configured" (pytest's conftest files
	// too) or "collected" (the tests too), and for a single program "program".
	Stage   string  `json:"stage"`
	Request request `json:"request"`
}

// request is one run of the tests. Times are in seconds, and zero is no limit.
type request struct {
	Log        string             `json:"log"`
	Tests      []string           `json:"tests"`
	Done       []string           `json:"done"`
	Budget     float64            `json:"budget"`
	HangBudget float64            `json:"hang_budget"`
	LoadBudget float64            `json:"load_budget"`
	Budgets    map[string]float64 `json:"budgets"`
	AfterHang  bool               `json:"after_hang"`
	FailFast   bool               `json:"fail_fast"`
	Cover      []string           `json:"cover"`
}

// minLoadBudget is the least CPU time that importing one test file may take,
// not counting the libraries that it imports.
const minLoadBudget = 3 * time.Second

func newRequest(req lang.Request) request {
	r := request{
		Tests: req.Tests, FailFast: req.FailFast, Budgets: map[string]float64{},
		Budget: req.TestTimeout.Seconds(), HangBudget: req.HangTimeout.Seconds(),
	}
	if req.TestTimeout > 0 {
		r.LoadBudget = max(req.TestTimeout, minLoadBudget).Seconds()
	}
	for id, budget := range req.Budgets {
		r.Budgets[id] = budget.Seconds()
	}
	return r
}

var runCount atomic.Int64

// newRunDir makes a folder in the view for the files of one run.
func newRunDir(view *sandbox.View) (string, error) {
	dir := path.Join(view.Scratch(), fmt.Sprintf("python-run-%d", runCount.Add(1)))
	return dir, view.WriteFile(path.Join(dir, "log"), nil)
}

// command returns the command that runs the helper with its configuration in dir.
func (l launch) command(view *sandbox.View, dir, stage string, req request) (sandbox.Command, error) {
	main, err := installHelper(view)
	if err != nil {
		return sandbox.Command{}, err
	}
	c := l.config
	c.Stage, c.Request = stage, req
	c.Args = append([]string{}, c.Args...)
	data, err := json.Marshal(c)
	if err != nil {
		return sandbox.Command{}, err
	}
	configPath := path.Join(dir, "config.json")
	argv := append([]string{l.interpreter.path, "--check-hash-based-pycs", "always"}, l.flags...)
	command := sandbox.Command{Argv: append(argv, main, configPath), Env: l.interpreter.env(view)}
	if l.importSrc {
		command.Env = append(command.Env, prepend(view, "PYTHONPATH", path.Join(view.Root(), "src")))
	}
	return command, view.WriteFile(configPath, data)
}

// installHelper writes the helper into the view once, and returns its main file.
func installHelper(view *sandbox.View) (string, error) {
	dir := path.Join(view.Scratch(), "python")
	return path.Join(dir, "helper/main.py"), wire.Install(view, dir, helperFiles)
}
