package suite

import (
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
)

// An Origin is the commit that a task's reference is.
type Origin struct {
	// Clone is the absolute path of its repository, and Parent the id of the commit before it.
	Clone, Parent string
	// Before holds the parent's files.
	Before Files
	// Sources and Tests list the files of each kind that it adds, changes or deletes.
	Sources, Tests []string
}

// historyDepth is how many commits an export holds. All of them would cost seconds a case.
const historyDepth = 50

// checkOut makes an empty folder a repository at the parent, less the files that
// work lacks. It returns those of work that are still to be written.
func (o *Origin) checkOut(root *os.Root, work Files, ignored []string) (Files, error) {
	if err := o.copyHistory(root.Name()); err != nil {
		return nil, err
	}
	if err := exportFile(root, ".git/info/exclude", strings.Join(ignored, "\n")+"\n", exportTime); err != nil {
		return nil, err
	}
	work = maps.Clone(work)
	for path, before := range o.Before {
		if text, kept := work[path]; !kept {
			if err := root.Remove(filepath.FromSlash(path)); err != nil {
				return nil, err
			}
			// Git knows no empty folder, but Python would import one.
			for dir := filepath.Dir(path); dir != "." && root.Remove(dir) == nil; {
				dir = filepath.Dir(dir)
			}
		} else if text == before {
			delete(work, path)
		}
	}
	return work, nil
}

// copyHistory fetches by id, which brings only what the parent leads to: no later object, and no ref or tag.
func (o *Origin) copyHistory(dir string) error {
	for _, args := range [][]string{
		{"init", "--quiet", "--template=", "--initial-branch=main"},
		{"-c", "protocol.version=2", "fetch", "--quiet", "--keep", "--no-tags", "--no-write-fetch-head", "--no-auto-gc",
			"--depth=" + strconv.Itoa(historyDepth), "--", o.Clone, o.Parent},
		{"-c", "core.logAllRefUpdates=false", "checkout", "--quiet", "-B", "main", o.Parent},
	} {
		cmd := exec.Command("git", args...)
		// The user's settings could run hooks and filters, or name another repository.
		cmd.Env = slices.DeleteFunc(os.Environ(), func(entry string) bool { return strings.HasPrefix(entry, "GIT_") })
		cmd.Dir, cmd.Env = dir, append(cmd.Env, "GIT_CONFIG_GLOBAL="+os.DevNull, "GIT_CONFIG_NOSYSTEM=1")
		if out, err := cmd.CombinedOutput(); err != nil {
			return fmt.Errorf("cannot copy the history of %s: %w: %s", o.Clone, err, strings.TrimSpace(string(out)))
		}
	}
	return nil
}
