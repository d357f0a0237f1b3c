package cli

import (
	"os"

	"github.com/spf13/cobra"

	"github.com/darn/darn/internal/base/event"
	"github.com/darn/darn/internal/front/shelf"
	"github.com/darn/darn/internal/project"
	"github.com/darn/darn/internal/repair"
)

// A resident is a command that makes many repairs. Its model, and the cap on
// that, last as long as it does; the configuration is read again for each repair.
type resident struct {
	cmd     *cobra.Command
	subject subjectFlags
	repair  repairFlags
	models  rungFlags
	rungs   *rungs
}

func (r *resident) register(cmd *cobra.Command) {
	r.cmd = cmd
	r.subject.register(cmd)
	r.repair.register(cmd)
	r.models.register(cmd, oneBug)
}

// connect opens the model, if there is one. The caller closes rungs.
func (r *resident) connect(events event.Sink) (err error) {
	if r.rungs, err = r.models.open(r.cmd.Context(), r.repair.repair.Strategy, events); r.rungs != nil {
		// Each repair then reports its own usage.
		r.rungs.reach = manyBugs
	}
	return err
}

// Settings returns what the command line and the configuration now say of the subject at path.
func (r *resident) Settings(path string) (project.Spec, repair.Options, error) {
	var s subjectFlags
	var f repairFlags
	fresh := &cobra.Command{Annotations: map[string]string{readsProject: "yes"}}
	s.register(fresh)
	f.register(fresh)
	newRoot().AddCommand(fresh)
	// The command line has been checked, and the flags that are unknown here are the command's own.
	fresh.Flags().ParseErrorsAllowlist.UnknownFlags = true
	if err := fresh.Flags().Parse(os.Args[1:]); err != nil {
		return project.Spec{}, repair.Options{}, err
	}
	if err := configure(fresh, []string{path}); err != nil {
		return project.Spec{}, repair.Options{}, err
	}
	options := f.options(nil)
	options.Focus, options.At, options.Strategy = s.focus, s.at, r.repair.repair.Strategy
	s.spec.Path, s.spec.Sandbox = path, f.sandbox
	r.rungs.equip(&options, "")
	return s.spec, options, nil
}

// Keep stores a result for darn show, apply and undo, and applies it if asked.
func (r *resident) Keep(root string, result *repair.Result, terms shelf.Terms, apply bool) error {
	return (&fixCommand{apply: apply, terms: terms}).keep(r.cmd.Context(), root, result)
}
