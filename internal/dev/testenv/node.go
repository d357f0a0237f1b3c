package testenv

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"
)

// Node returns a command that runs a script which requires the given packages.
// They are looked for beside each node_modules/.bin on PATH.
func Node(t testing.TB, script string, packages ...string) *exec.Cmd {
	t.Helper()
	Need(t, "node")
	var folders string
next:
	for _, name := range packages {
		for _, bin := range filepath.SplitList(os.Getenv("PATH")) {
			if _, err := os.Stat(filepath.Join(filepath.Dir(bin), name, "package.json")); err == nil {
				folders += filepath.Dir(bin) + string(filepath.ListSeparator)
				continue next
			}
		}
		Missing(t, name)
	}
	cmd := exec.CommandContext(t.Context(), "node", script)
	cmd.Env = append(os.Environ(), "NODE_PATH="+folders)
	return cmd
}
