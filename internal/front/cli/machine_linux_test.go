package cli

import (
	"bytes"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/darn/darn/internal/dev/testenv"
)

// A machine is a folder with a project, some data, and all that darn keeps.
type machine struct {
	*testing.T
	root string
}

// dataSize is the number of bugs in a machine's suite, and of its pairs.
const dataSize = 8

var (
	// The fix of this project spans two files.
	buggyProject = map[string]string{
		"low.py":      "def under(a):\n    return a > 5\n",
		"sub/high.py": "def over(a):\n    return a < 5\n",
		"test_it.py": "import unittest\nimport low\nfrom sub import high\n\n\nclass Test(unittest.TestCase):\n" +
			"    def test_under(self):\n        self.assertEqual([low.under(n) for n in (3, 4, 5, 6)], [True, True, False, False])\n\n" +
			"    def test_over(self):\n        self.assertEqual([high.over(n) for n in (4, 5, 6, 7)], [False, False, True, True])\n",
	}
	fixAndApply = []string{"fix", "--apply", "--runner", "unittest", "--jobs", "1", "--timeout", "10m", "--min-confidence", "low"}
	checkSuite  = []string{"bench", "runbugrun", "--data", "../data", "--check-only", "--parallel", "2", "--out", "../runs/run.db", "--json"}
	learnPairs  = []string{"learn", "--pairs", "../pairs.jsonl", "--model", "exec:cat ../reply.md", "--parallel", "2", "--pool", "../pool/pool.db", "--json"}
)

func newMachine(t *testing.T) machine {
	testenv.Need(t, "python3")
	files := map[string]string{"reply.md": "Root cause: the number is wrong.\n", "tmp/.keep": ""}
	for i := range dataSize {
		dir := fmt.Sprintf("data/p-%d/", i)
		files[dir+"buggy.py"], files[dir+"fixed.py"] = "print(-1)", fmt.Sprintf("print(%d)", i)
		files[dir+"input1"], files[dir+"output1"] = "", fmt.Sprint(i)
		files["pairs.jsonl"] += fmt.Sprintf(`{"language": "python", "buggy": "print(-1)\n", "fixed": "print(%d)\n"}`+"\n", i)
	}
	m := machine{t, testenv.Project(t, files)}
	m.write(buggyProject)
	t.Cleanup(m.awaitNoProcessOrMount)
	return m
}

func (m machine) path(name string) string { return filepath.Join(m.root, name) }

func (m machine) check(err error) {
	m.Helper()
	if err != nil {
		m.Fatal(err)
	}
}

func (m machine) write(project map[string]string) {
	for name, text := range project {
		path := m.path("project/" + name)
		m.check(os.MkdirAll(filepath.Dir(path), 0o755))
		m.check(os.WriteFile(path, []byte(text), 0o644))
	}
}

func (m machine) remove(names ...string) {
	for _, name := range names {
		m.check(os.RemoveAll(m.path(name)))
	}
}

// project returns every file in the project, hidden or not.
func (m machine) project() map[string]string {
	files, dir := map[string]string{}, os.DirFS(m.path("project"))
	m.check(fs.WalkDir(dir, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		text, err := fs.ReadFile(dir, name)
		files[name] = string(text)
		return err
	}))
	return files
}

func (m machine) wantProject(want map[string]string) {
	m.Helper()
	if diff := cmp.Diff(want, m.project()); diff != "" {
		m.Fatalf("the project (-want +got):\n%s", diff)
	}
}

// repair fixes the project undisturbed, takes the patch back, and returns the project as it was when fixed.
func (m machine) repair() map[string]string {
	m.succeed(fixAndApply...)
	fixed := m.project()
	if maps.Equal(fixed, buggyProject) {
		m.Fatal("nothing was applied")
	}
	m.succeed("undo")
	m.wantProject(buggyProject)
	return fixed
}

func (m machine) command(args ...string) *exec.Cmd {
	cmd := exec.Command("darn", args...)
	cmd.Dir = m.path("project")
	cmd.Env = append(cmd.Environ(), "TMPDIR="+m.path("tmp"),
		"DARN_CACHE_DIR="+m.path("cache"), "DARN_STATE_DIR="+m.path("state"), "DARN_CONFIG_DIR="+m.path("config"))
	return cmd
}

func (m machine) run(args ...string) (stdout, stderr string, status int) {
	var out, log strings.Builder
	cmd := m.command(args...)
	cmd.Stdout, cmd.Stderr = &out, &log
	if err := cmd.Run(); cmd.ProcessState == nil {
		m.Error(err)
	}
	return out.String(), log.String(), cmd.ProcessState.ExitCode()
}

func (m machine) succeed(args ...string) (stdout, stderr string) {
	m.Helper()
	stdout, stderr, status := m.run(args...)
	if status != 0 {
		m.Fatalf("darn %q: status %d\n%s%s", args, status, stdout, stderr)
	}
	return stdout, stderr
}

// awaitNoProcessOrMount knows darn by its environment, and what it isolates by its mounts.
func (m machine) awaitNoProcessOrMount() {
	for deadline := time.Now().Add(2 * time.Minute); ; time.Sleep(50 * time.Millisecond) {
		environments, _ := filepath.Glob("/proc/[0-9]*/environ")
		mounts, _ := filepath.Glob("/proc/[0-9]*/mountinfo")
		var left []string
		for _, path := range append(environments, mounts...) {
			if data, _ := os.ReadFile(path); bytes.Contains(data, []byte(m.root)) {
				left = append(left, path)
			}
		}
		if left == nil {
			return
		} else if time.Now().After(deadline) {
			m.Fatalf("a process or a mount was left: see %q", left)
		}
	}
}
