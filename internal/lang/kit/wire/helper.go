package wire

import (
	"io/fs"
	"path"
	"sync"
	"time"

	"github.com/darn/darn/internal/lang"
	"github.com/darn/darn/internal/sandbox"
)

// installing keeps a run from starting a helper that another is still writing.
var installing sync.Mutex

// Install writes a helper's files under dir, unless the view has them.
func Install(view *sandbox.View, dir string, files fs.FS) error {
	installing.Lock()
	defer installing.Unlock()
	mark := path.Join(dir, "installed")
	if _, err := view.ReadFile(mark); err == nil {
		return nil
	}
	err := fs.WalkDir(files, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		data, err := fs.ReadFile(files, name)
		if err != nil {
			return err
		}
		return view.WriteFile(path.Join(dir, name), data)
	})
	if err != nil {
		return err
	}
	return view.WriteFile(mark, nil)
}

// Result returns the result of a trial that took its helper with it.
func (d *Died) Result(trial lang.Trial) lang.Result {
	result := lang.Result{Outcome: lang.Error, Message: d.Error()}
	if len(trial.Checks) > 0 {
		result.ID = trial.Checks[0].ID
	}
	return result
}

// ColdRequest is for a trial that no helper can take. Overhead bounds what no
// test's budget covers: build steps, loading, and a runner that never exits.
func ColdRequest(trial lang.Trial, overhead time.Duration) lang.Request {
	// In a fresh process nothing is compiled yet.
	const allowance, unknownSuite = time.Second, 30 * time.Minute
	req := lang.Request{TestTimeout: trial.DefaultBudget + allowance, Timeout: overhead, FailFast: !trial.Thorough, Budgets: map[string]time.Duration{}}
	if trial.Checks == nil {
		req.Timeout = unknownSuite
	}
	for _, check := range trial.Checks {
		req.Tests, req.Budgets[check.ID] = append(req.Tests, check.ID), check.Budget+allowance
		req.Timeout += lang.WallLimit(req.Budgets[check.ID])
	}
	return req
}
